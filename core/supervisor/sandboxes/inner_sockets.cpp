#include "core/supervisor/sandboxes/inner_sockets.h"

#include <netinet/in.h>

namespace paddock::supervisor {
namespace {

/// Tries the sockets of wire::SocketsMade in turn, and then deletes itself.
class InnerDial : public QObject {
public:
    InnerDial(Run& run, std::uint16_t port, std::vector<sys::UniqueFd> sockets,
              loop::Done<sys::UniqueFd> done)
        : QObject(&run), m_port(port), m_sockets(std::move(sockets)), m_done(std::move(done))
    {}

    void attempt(std::size_t index, int lastError)
    {
        if (index == m_sockets.size())
            return finish(
                fail(Error::system(lastError, "connecting to the sandbox's port", std::to_string(m_port))));
        const int socket = m_sockets[index].get();
        const sockaddr_in four{AF_INET, htons(m_port), {htonl(INADDR_LOOPBACK)}};
        const sockaddr_in6 six{AF_INET6, htons(m_port), 0, in6addr_loopback};
        const int begun = index == 0
                              ? ::connect(socket, reinterpret_cast<const sockaddr*>(&four), sizeof four)
                              : ::connect(socket, reinterpret_cast<const sockaddr*>(&six), sizeof six);
        if (begun != 0 && errno != EINPROGRESS)
            return attempt(index + 1, errno);
        m_writable = {socket, loop::FdWatch::Ready::ToWrite, [this, index] { settle(index); }, this};
        m_writable.setEnabled(true);
    }

private:
    void settle(std::size_t index)
    {
        m_writable = {};
        int number = 0;
        socklen_t size = sizeof number;
        ::getsockopt(m_sockets[index].get(), SOL_SOCKET, SO_ERROR, &number, &size);
        if (number == 0)
            finish(std::move(m_sockets[index]));
        else
            attempt(index + 1, number);
    }

    void finish(Result<sys::UniqueFd> result)
    {
        deleteLater();
        m_done(std::move(result));
    }

    std::uint16_t m_port;
    std::vector<sys::UniqueFd> m_sockets;
    loop::Done<sys::UniqueFd> m_done;
    loop::FdWatch m_writable;
};

} // namespace

void connectInside(Run& run, std::uint16_t port, loop::Done<sys::UniqueFd> done)
{
    run.makeSockets(0, [&run, port, done = std::move(done)](Result<std::vector<sys::UniqueFd>> sockets) {
        if (!sockets)
            return done(fail(sockets.error()));
        (new InnerDial(run, port, std::move(*sockets), done))->attempt(0, ECONNREFUSED);
    });
}

} // namespace paddock::supervisor
