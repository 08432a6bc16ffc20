#include "core/network/gate/dialer.h"

#include "core/base/sys/fd.h"
#include "core/policy/model/host.h"

namespace paddock::gate {
namespace {

constexpr auto headStart = std::chrono::milliseconds(250);
/// With two attempts under way, the older gives up its place after this long.
constexpr auto turnLength = std::chrono::seconds(4);
constexpr auto lastAttemptTime = std::chrono::seconds(30);
constexpr std::size_t maxAttempts = 2;

std::deque<policy::Address> alternateFamilies(Addresses addresses)
{
    for (auto next = addresses.begin() + 1; next < addresses.end(); ++next) {
        const bool previous = (next - 1)->isV4();
        const auto other = std::find_if(next, addresses.end(),
                                        [&](const auto& address) { return address.isV4() != previous; });
        if (other != addresses.end())
            std::rotate(next, other, other + 1);
    }
    return {addresses.begin(), addresses.end()};
}

struct Connector : asio::execution_context::service {
    static inline asio::execution_context::id id;
    explicit Connector(asio::execution_context& context) : service(context) {}
    void shutdown() override {}

    Dialer::Connect connect = [](int socket, const sockaddr* address, socklen_t size) {
        return ::connect(socket, address, size) == 0 ? 0 : errno;
    };
};

} // namespace

void Dialer::connectWith(asio::io_context& io, Connect connect)
{
    if (connect)
        asio::use_service<Connector>(io).connect = std::move(connect);
}

Dialer::Dialer(asio::io_context& io, const Addresses& addresses, std::uint16_t port, Done done)
    : m_io(io), m_untried(alternateFamilies(addresses)), m_port(port), m_done(std::move(done)), m_timer(io)
{}

void Dialer::start()
{
    const auto self = shared_from_this();
    tryNext();
}

void Dialer::cancel()
{
    m_done = nullptr;
    m_timer.cancel();
    for (const auto& attempt : std::exchange(m_attempts, {}))
        resetAndClose(attempt->socket);
}

void Dialer::tryNext()
{
    while (!m_untried.empty()) {
        if (m_attempts.size() == maxAttempts) {
            resetAndClose(m_attempts.front()->socket);
            m_attempts.pop_front();
        }
        const auto begun = begin(m_untried.front());
        m_untried.pop_front();
        if (begun)
            break;
        m_error = m_error.value_or(begun.error());
    }
    if (m_attempts.empty())
        return finish(fail(*m_error));

    const bool last = m_untried.empty();
    m_timer.expires_after(last ? lastAttemptTime : m_attempts.size() < maxAttempts ? headStart : turnLength);
    m_timer.async_wait([this, self = shared_from_this(), last](const ErrorCode& error) {
        if (error || !m_done)
            return;
        if (last)
            finish(fail(failure(ETIMEDOUT, m_attempts.front()->address)));
        else
            tryNext();
    });
}

Result<> Dialer::begin(const policy::Address& address)
{
    const auto endpoint = toAsio(address, m_port);
    sys::UniqueFd socket(
        ::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!socket)
        return fail(failure(errno, address));
    const int begun =
        asio::use_service<Connector>(m_io).connect(socket.get(), endpoint.data(), endpoint.size());
    if (begun != 0 && begun != EINPROGRESS)
        return fail(failure(begun, address));
    tuneForRelay(socket.get());

    const auto attempt = std::make_shared<Connected>(Connected{Socket(m_io), address});
    ErrorCode error;
    attempt->socket.assign(endpoint.protocol(), socket.get(), error);
    if (error)
        return fail(failure(error.value(), address));
    socket.release();
    m_attempts.push_back(attempt);
    attempt->socket.async_wait(Socket::wait_write,
                               [this, self = shared_from_this(), attempt](const ErrorCode&) {
                                   if (m_attempts.remove(attempt) > 0)
                                       settle(attempt);
                               });
    return {};
}

void Dialer::settle(const std::shared_ptr<Connected>& attempt)
{
    int number = 0;
    socklen_t size = sizeof number;
    ::getsockopt(attempt->socket.native_handle(), SOL_SOCKET, SO_ERROR, &number, &size);
    if (number == 0)
        return finish(std::move(*attempt));
    // This says more than an earlier "network is unreachable" for a family that the machine lacks.
    m_error = failure(number, attempt->address);
    tryNext();
}

void Dialer::finish(Result<Connected> result)
{
    const Done done = std::move(m_done);
    cancel();
    done(std::move(result));
}

Error Dialer::failure(int number, const policy::Address& address) const
{
    return Error::system(number, "connecting to", policy::Host(address).withPort(m_port));
}

} // namespace paddock::gate
