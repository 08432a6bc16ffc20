#include "core/supervisor/runner/ask_channel.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <array>
#include <poll.h>
#include <unistd.h>

namespace paddock::runner {
namespace {

constexpr std::size_t mostExchanges = 128;
/// Each takes room on the disk that no limit counts.
constexpr std::ptrdiff_t mostFiles = 16;
constexpr std::size_t mostUnsent = 16 << 20;
constexpr std::chrono::milliseconds moment{50};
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
    // The list runs from the runner's namespace inwards.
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

Exchange::Exchange(AskChannel& channel, sys::UniqueFd socket)
    : m_channel(channel), m_socket(std::move(socket)),
      m_readable(channel.m_loop, m_socket.get(), POLLIN, [this] { read(); }),
      m_writable(channel.m_loop, m_socket.get(), POLLOUT, [this] { flush(); }),
      m_asker(identify(m_socket.get()))
{
    updateWatches();
}

void Exchange::wantInput(std::function<void(const std::string&)> onInput)
{
    m_onInput = std::move(onInput);
    post(wire::ask::Type::WantInput, {});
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
        if (frame.type == wire::ask::Type::Input && m_onInput)
            m_onInput(frame.payload);
        return frame.type == wire::ask::Type::Input;
    }
    if (frame.type != wire::ask::Type::Arguments || !frame.payload.ends_with('\0'))
        return false;
    for (std::size_t at = 0; at < frame.payload.size(); at += m_arguments.back().size() + 1)
        m_arguments.emplace_back(frame.payload.c_str() + at);
    m_folder = m_arguments.front();
    m_arguments.erase(m_arguments.begin());
    m_channel.m_onCalled(*this);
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

bool Exchange::finishWith(sys::UniqueFd file)
{
    const auto hasFile = [](const auto& entry) { return static_cast<bool>(entry.second->m_file); };
    if (std::ranges::count_if(m_channel.m_exchanges, hasFile) >= mostFiles)
        return false;
    m_file = std::move(file);
    postFromFile();
    return true;
}

void Exchange::postFromFile()
{
    std::string buffer(wire::ask::largestFrame, '\0');
    const auto count = sys::retry([&] { return ::read(m_file.get(), buffer.data(), buffer.size()); });
    if (count > 0)
        return print(std::string_view(buffer).substr(0, static_cast<std::size_t>(count)));
    m_file.reset();
    finish(count == 0 ? 0 : 1);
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
    if (m_file && m_outbox.empty())
        return postFromFile();
    updateWatches();
}

void Exchange::close()
{
    if (std::exchange(m_closed, true))
        return;
    m_channel.m_unsent -= std::exchange(m_outbox, {}).size();
    updateWatches();
    m_channel.m_loop.post([&channel = m_channel, this] { channel.m_exchanges.erase(this); });
}

void Exchange::updateWatches()
{
    m_readable.setEnabled(!m_closed && !m_finished && !m_channel.m_paused);
    m_writable.setEnabled(!m_outbox.empty());
}

AskChannel::AskChannel(Loop& loop, sys::UniqueFd listener, std::function<void(Exchange&)> onCalled)
    : m_loop(loop), m_listener(std::move(listener)), m_onCalled(std::move(onCalled)),
      m_acceptable(loop, m_listener.get(), POLLIN, [this] { accept(); }), m_moment(loop, [this] {
          m_spent = 0;
          setPaused(false);
      })
{
    m_acceptable.setEnabled(true);
}

void AskChannel::accept()
{
    spend(0);
    sys::UniqueFd socket(::accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!socket)
        return;
    if (m_exchanges.size() < mostExchanges) {
        auto exchange = std::make_unique<Exchange>(*this, std::move(socket));
        const Exchange* key = exchange.get();
        m_exchanges.emplace(key, std::move(exchange));
        return;
    }
    ignore(sys::sendWithFds(
        socket.get(),
        wire::ask::encode(wire::ask::Type::Errors, "paddock-ask: denied: too many are running at once\n") +
            wire::ask::encode(wire::ask::Type::Exit, "\1"),
        {}));
}

void AskChannel::spend(std::size_t bytes)
{
    if (!m_moment.isActive())
        m_moment.start(moment);
    m_spent += bytes + costOfAWaking;
    if (m_spent >= bytesPerMoment)
        setPaused(true);
}

void AskChannel::setPaused(bool paused)
{
    if (std::exchange(m_paused, paused) == paused)
        return;
    m_acceptable.setEnabled(!paused);
    for (const auto& [key, exchange] : m_exchanges)
        exchange->updateWatches();
}

} // namespace paddock::runner
