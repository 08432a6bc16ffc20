#include "core/api/server/unix_server.h"

#include "core/api/types/protocol.h"
#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/sys/sockets.h"

#include <QTimer>
#include <array>
#include <deque>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::rpc {
namespace {

class UnixPeer : public Peer {
public:
    UnixPeer(sys::UniqueFd socket, QObject* parent)
        : Peer(parent), m_socket(std::move(socket)),
          m_readable(m_socket.get(), loop::FdWatch::Ready::ToRead, [this] { read(); }),
          m_writable(m_socket.get(), loop::FdWatch::Ready::ToWrite, [this] { resume(); })
    {
        m_readable.setEnabled(true);
    }

    int socket() const { return m_socket.get(); }

protected:
    void transmit(std::string message) override
    {
        if (m_gone)
            return;
        message += '\n';
        m_unsent += message.size();
        m_outbox.push_back(std::move(message));
        if (m_outbox.size() == 1)
            flush();
    }

    std::size_t unsentBytes() const override { return m_unsent; }

private:
    /// A client that asks without reading the answers is not listened to until it does.
    static constexpr std::size_t deafBytes = 32 << 20;

    void read()
    {
        std::array<char, 65536> buffer;
        const auto count = sys::retry([&] { return ::read(m_socket.get(), buffer.data(), buffer.size()); });
        if (count < 0 && errno == EAGAIN)
            return;
        if (count <= 0)
            return onEndOfInput();
        std::size_t start = 0;
        std::size_t end = m_inbox.size();
        m_inbox.append(buffer.data(), count);
        for (; (end = m_inbox.find('\n', end)) != std::string::npos; start = ++end)
            if (end > start)
                emit received(std::string_view(m_inbox).substr(start, end - start));
        m_inbox.erase(0, start);
        if (m_inbox.size() > api::largestRequest) {
            Call(*this, {}, {}, true).fail({Error::Code::Limit, "the message is larger than 16 MiB"});
            sendWaiting();
            return hangUp();
        }
        m_readable.setEnabled(!m_gone && m_unsent < deafBytes);
    }

    /// A script may close its writing side and still wait for its replies, as `socat` does.
    void onEndOfInput()
    {
        m_readable = {};
        if (sys::waitFor(m_socket.get(), 0, 0))
            return hangUp();
        QTimer::singleShot(200, this, [this] { onEndOfInput(); });
    }

    void flush()
    {
        while (!m_outbox.empty()) {
            const auto sent =
                sys::sendWithFds(m_socket.get(), std::string_view(m_outbox.front()).substr(m_offset), {});
            if (!sent && sent.error().errnum() == EAGAIN)
                break;
            if (!sent)
                return hangUp();
            m_unsent -= *sent;
            m_offset += *sent;
            if (m_offset == m_outbox.front().size()) {
                m_outbox.pop_front();
                m_offset = 0;
            }
        }
        m_writable.setEnabled(!m_outbox.empty());
    }

    void resume()
    {
        flush();
        if (!m_gone && !isCongested()) {
            m_readable.setEnabled(true);
            emit drained();
        }
    }

    void hangUp()
    {
        m_gone = true;
        m_readable.setEnabled(false);
        m_writable.setEnabled(false);
        deleteLater();
    }

    sys::UniqueFd m_socket;
    loop::FdWatch m_readable;
    loop::FdWatch m_writable;
    std::string m_inbox;
    std::deque<std::string> m_outbox;
    std::size_t m_offset = 0;
    std::size_t m_unsent = 0;
    bool m_gone = false;
};

} // namespace

sys::UniqueFd processOf(const Peer& peer)
{
    const auto* local = dynamic_cast<const UnixPeer*>(&peer);
    const pid_t pid = local ? sys::peerCredentials(local->socket()).value_or(ucred{}).pid : 0;
    return sys::openPidFd(pid).value_or(sys::UniqueFd());
}

Result<> UnixServer::listen(const std::string& path)
{
    m_socket = TRY(sys::listenUnix(path));
    m_path = path;
    TRY(check(::chmod(path.c_str(), 0600), "protecting", path));
    TRY(sys::setNonBlocking(m_socket.get()));
    m_readable = {m_socket.get(), loop::FdWatch::Ready::ToRead, [this] { accept(); }};
    m_readable.setEnabled(true);
    return {};
}

void UnixServer::close()
{
    if (m_socket)
        ::unlink(m_path.c_str());
    abandon();
}

void UnixServer::abandon()
{
    m_readable = {};
    m_socket.reset();
}

void UnixServer::accept()
{
    sys::UniqueFd client(::accept4(m_socket.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!client && (errno == EMFILE || errno == ENFILE)) {
        m_readable.setEnabled(false);
        QTimer::singleShot(100, this, [this] { m_readable.setEnabled(true); });
    }
    if (const auto peer = sys::peerCredentials(client.get()); peer && peer->uid == ::geteuid())
        m_router.serve(*new UnixPeer(std::move(client), this));
}

} // namespace paddock::rpc
