#include "core/features/ask/channel.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/words.h"

#include <array>

namespace paddock::ask {
namespace {

constexpr std::size_t mostExchanges = 128;
constexpr std::size_t mostUnsent = 16 << 20;
constexpr int momentMs = 50;
constexpr std::size_t bytesPerMoment = 64 << 10;
constexpr std::size_t costOfAWaking = 1 << 10;
constexpr std::size_t largestRead = 16 << 10;

std::vector<std::string> statusFields(const std::string& status, const std::string& key)
{
    const auto start = status.find('\n' + key + ":\t");
    if (start == std::string::npos)
        return {};
    const auto line = std::string_view(status).substr(start + key.size() + 3);
    return text::split(line.substr(0, line.find('\n')), '\t');
}

Asker identify(int socket)
{
    const auto peer = sys::peerCredentials(socket);
    if (!peer)
        return {};
    const auto nameOf = [](const std::string& pid) {
        return std::string(text::trim(sys::readFile("/proc/" + pid + "/comm").value_or("")));
    };
    const std::string status = sys::readFile("/proc/" + std::to_string(peer->pid) + "/status").value_or("");
    // The list runs from the daemon's namespace inwards.
    const auto pids = statusFields(status, "NStgid");
    const auto parent = statusFields(status, "PPid");
    if (pids.size() < 2 || parent.empty())
        return {};
    Asker asker{std::atoi(pids[1].c_str()), nameOf(pids[0])};
    if (const auto name = nameOf(parent[0]);
        asker.process == wire::ask::programName && name != "paddock-init")
        asker.process = name;
    return asker;
}

} // namespace

Exchange::Exchange(Channel& channel, sys::UniqueFd socket)
    : QObject(&channel), m_channel(channel), m_socket(std::move(socket)),
      m_readable(
          m_socket.get(), loop::FdWatch::Ready::ToRead, [this] { read(); }, this),
      m_writable(
          m_socket.get(), loop::FdWatch::Ready::ToWrite, [this] { flush(); }, this),
      m_asker(identify(m_socket.get()))
{
    m_channel.m_exchanges.insert(this);
    updateWatches();
}

Exchange::~Exchange()
{
    m_channel.m_exchanges.erase(this);
}

void Exchange::read()
{
    std::array<char, largestRead> buffer{};
    const auto count = sys::retry([&] { return ::recv(m_socket.get(), buffer.data(), buffer.size(), 0); });
    if (count < 0 && errno == EAGAIN)
        return;
    if (count <= 0)
        return close();
    m_channel.spend(static_cast<std::size_t>(count));
    m_inbox.append(buffer.data(), static_cast<std::size_t>(count));
    while (!m_closed && !m_finished) {
        if (wire::ask::announcedSize(m_inbox) > wire::ask::largestFrame)
            return close();
        const auto frame = wire::ask::take(m_inbox);
        if (!frame)
            return;
        if (!handle(*frame))
            return close();
    }
}

bool Exchange::handle(const wire::ask::Frame& frame)
{
    if (std::exchange(m_started, true)) {
        if (frame.type == wire::ask::Type::Input)
            emit input(frame.payload);
        return frame.type == wire::ask::Type::Input;
    }
    if (frame.type != wire::ask::Type::Arguments || !frame.payload.ends_with('\0'))
        return false;
    for (std::size_t at = 0; at < frame.payload.size(); at += m_arguments.back().size() + 1)
        m_arguments.emplace_back(frame.payload.c_str() + at);
    m_folder = m_arguments.front();
    m_arguments.erase(m_arguments.begin());
    emit m_channel.called(*this);
    return true;
}

void Exchange::post(wire::ask::Type type, std::string_view payload)
{
    if (m_closed || m_finished)
        return;
    if (m_channel.m_unsent + payload.size() > mostUnsent)
        return close();
    m_outbox += wire::ask::encode(type, payload);
    m_channel.m_unsent += wire::ask::headerSize + payload.size();
    updateWatches();
}

void Exchange::finish(int status)
{
    post(wire::ask::Type::Exit, std::string(1, static_cast<char>(status)));
    m_finished = true;
    flush();
}

void Exchange::flush()
{
    if (m_closed)
        return;
    const auto sent = sys::sendWithFds(m_socket.get(), m_outbox, {});
    if (!sent && sent.error().errnum() != EAGAIN)
        return close();
    m_outbox.erase(0, sent.value_or(0));
    m_channel.m_unsent -= sent.value_or(0);
    if (m_finished && m_outbox.empty())
        return close();
    updateWatches();
}

void Exchange::close()
{
    if (std::exchange(m_closed, true))
        return;
    m_channel.m_unsent -= std::exchange(m_outbox, {}).size();
    updateWatches();
    deleteLater();
}

void Exchange::updateWatches()
{
    m_readable.setEnabled(!m_closed && !m_finished && !m_channel.m_paused);
    m_writable.setEnabled(!m_outbox.empty());
}

Channel::Channel(sys::UniqueFd listener)
    : m_listener(std::move(listener)),
      m_acceptable(m_listener.get(), loop::FdWatch::Ready::ToRead, [this] { accept(); }, this)
{
    m_acceptable.setEnabled(true);
    m_moment.setSingleShot(true);
    connect(&m_moment, &QTimer::timeout, this, [this] {
        m_spent = 0;
        setPaused(false);
    });
}

Channel::~Channel()
{
    qDeleteAll(std::exchange(m_exchanges, {}));
}

void Channel::accept()
{
    spend(0);
    sys::UniqueFd socket(::accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!socket)
        return;
    if (m_exchanges.size() < mostExchanges) {
        new Exchange(*this, std::move(socket));
        return;
    }
    ignore(sys::sendWithFds(
        socket.get(),
        wire::ask::encode(wire::ask::Type::Errors, "paddock-ask: denied: too many are running at once\n") +
            wire::ask::encode(wire::ask::Type::Exit, "\1"),
        {}));
}

void Channel::spend(std::size_t bytes)
{
    if (!m_moment.isActive())
        m_moment.start(momentMs);
    m_spent += bytes + costOfAWaking;
    if (m_spent >= bytesPerMoment)
        setPaused(true);
}

void Channel::setPaused(bool paused)
{
    if (std::exchange(m_paused, paused) == paused)
        return;
    m_acceptable.setEnabled(!paused);
    for (Exchange* exchange : m_exchanges)
        exchange->updateWatches();
}

} // namespace paddock::ask
