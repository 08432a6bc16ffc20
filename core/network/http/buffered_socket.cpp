#include "core/network/http/buffered_socket.h"

#include <openssl/err.h>

namespace paddock::http {

BufferedSocket::BufferedSocket(asio::io_context& io, sys::UniqueFd socket) : m_socket(io)
{
    gate::ErrorCode error;
    m_socket.assign(socket.get(), error);
    if (error) {
        m_failure = error.message();
        m_inputEnded = m_outputEnded = true;
    } else {
        socket.release();
    }
}

void BufferedSocket::useTls(Owned<SSL> session)
{
    m_session = std::move(session);
    ::SSL_set_fd(m_session.get(), m_socket.native_handle());
    m_shaking = true;
}

std::optional<char> BufferedSocket::peek()
{
    char first = 0;
    if (stepOf(::recv(m_socket.native_handle(), &first, 1, MSG_PEEK), m_readable) == Step::Stalled)
        return std::nullopt;
    return first;
}

bool BufferedSocket::move()
{
    m_readable.needed = m_writable.needed = false;
    if (m_shaking)
        return shakeHands();
    const bool wrote = write();
    return read() || wrote;
}

bool BufferedSocket::shakeHands()
{
    if (m_inputEnded)
        return false;
    ::ERR_clear_error();
    const Step step = stepOf(::SSL_do_handshake(m_session.get()), m_readable);
    m_shaking = step != Step::Moved;
    if (step == Step::Ended) {
        m_inputEnded = m_outputEnded = true;
        if (const long verdict = ::SSL_get_verify_result(m_session.get()); verdict != X509_V_OK)
            m_failure =
                std::string("its certificate was not accepted: ") + ::X509_verify_cert_error_string(verdict);
        else if (!m_failure)
            m_failure = "it hung up during the TLS handshake";
    }
    return step != Step::Stalled;
}

bool BufferedSocket::write()
{
    std::size_t done = 0;
    const bool hadEnded = m_outputEnded;
    while (!m_outputEnded && done < output.size()) {
        const auto size = output.size() - done;
        ::ERR_clear_error();
        const long count = m_session ? ::SSL_write(m_session.get(), &output[done], static_cast<int>(size))
                                     : ::send(m_socket.native_handle(), &output[done], size, MSG_NOSIGNAL);
        const Step step = stepOf(count, m_writable);
        if (step == Step::Stalled)
            break;
        m_outputEnded = step == Step::Ended;
        done += std::max(count, 0L);
    }
    m_written += done;
    const auto dropped = m_outputEnded ? output.size() : done;
    output.erase(0, dropped);

    if (m_ending && output.empty() && !m_outputEnded) {
        ::ERR_clear_error();
        const int said = m_session ? ::SSL_shutdown(m_session.get()) : 0;
        m_outputEnded = said >= 0 || stepOf(said, m_writable) != Step::Stalled;
        if (m_outputEnded)
            ::shutdown(m_socket.native_handle(), SHUT_WR);
    }
    return dropped > 0 || m_outputEnded != hadEnded;
}

bool BufferedSocket::read()
{
    bool moved = false;
    std::array<char, 16 << 10> buffer; // NOLINT(*-member-init): it is written before it is read.
    while (!m_inputEnded && input.size() < largestHead) {
        ::ERR_clear_error();
        const long count = m_session ? ::SSL_read(m_session.get(), buffer.data(), buffer.size())
                                     : ::recv(m_socket.native_handle(), buffer.data(), buffer.size(), 0);
        const Step step = stepOf(count, m_readable);
        if (step == Step::Stalled)
            break;
        moved = true;
        m_inputEnded = step == Step::Ended;
        if (step == Step::Moved) {
            input.append(buffer.data(), count);
            m_read += count;
        }
    }
    return moved;
}

BufferedSocket::Step BufferedSocket::stepOf(long returned, Wait& plainWait)
{
    if (returned > 0)
        return Step::Moved;
    const int number = errno;
    const int cause = m_session       ? ::SSL_get_error(m_session.get(), static_cast<int>(returned))
                      : returned == 0 ? SSL_ERROR_ZERO_RETURN
                                      : SSL_ERROR_SYSCALL;
    Wait* wait = cause == SSL_ERROR_WANT_READ                     ? &m_readable
                 : cause == SSL_ERROR_WANT_WRITE                  ? &m_writable
                 : !m_session && returned < 0 && number == EAGAIN ? &plainWait
                                                                  : nullptr;
    if (wait) {
        wait->needed = true;
        return Step::Stalled;
    }
    if (cause != SSL_ERROR_ZERO_RETURN && !m_failure)
        m_failure = cause == SSL_ERROR_SYSCALL ? Error::system(number, "the connection broke").message()
                                               : failOpenSsl("TLS failed").error().message();
    return Step::Ended;
}

void BufferedSocket::await(const std::function<void()>& ready)
{
    arm(m_readable, gate::Watched::wait_read, ready);
    arm(m_writable, gate::Watched::wait_write, ready);
}

void BufferedSocket::arm(Wait& wait, gate::Watched::wait_type type, const std::function<void()>& ready)
{
    if (!wait.needed || std::exchange(wait.armed, true))
        return;
    m_socket.async_wait(type, [weak = weak_from_this(), &wait, ready](const gate::ErrorCode& error) {
        const auto self = weak.lock();
        if (!self || error)
            return;
        wait.armed = false;
        ready();
    });
}

void BufferedSocket::close(bool reset)
{
    const linger none{.l_onoff = 1, .l_linger = 0};
    if (reset && m_socket.is_open())
        ::setsockopt(m_socket.native_handle(), SOL_SOCKET, SO_LINGER, &none, sizeof none);
    // The session knows the descriptor by its number, which may soon be another's.
    m_session.reset();
    m_inputEnded = m_outputEnded = true;
    gate::ErrorCode ignored;
    m_socket.close(ignored);
}

} // namespace paddock::http
