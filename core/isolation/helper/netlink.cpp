#include "core/isolation/helper/netlink.h"

namespace paddock::isolation {

std::size_t Batch::size() const
{
    return m_last ? static_cast<const char*>(mnl_nlmsg_get_payload_tail(m_last)) - m_buffer.data() : 0;
}

nlmsghdr* Batch::start(std::uint16_t type, std::uint16_t flags)
{
    m_last = mnl_nlmsg_put_header(m_buffer.data() + size());
    m_last->nlmsg_type = type;
    m_last->nlmsg_flags = NLM_F_REQUEST | flags;
    return m_last;
}

Result<> Batch::send(int bus, std::string_view operation)
{
    const auto socket = TRY(sys::ownFd(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, bus), operation));
    TRY(check(::send(socket.get(), m_buffer.data(), size(), 0), operation));

    // The kernel does the work during send(), and we ask for no acknowledgements. So whatever is
    // waiting now is the first error, and silence is success.
    const auto length = ::recv(socket.get(), m_buffer.data(), m_buffer.size(), MSG_DONTWAIT);
    if (length < 0)
        return errno == EAGAIN ? Result<>() : failErrno(operation);
    const auto* reply = reinterpret_cast<const nlmsghdr*>(m_buffer.data());
    const bool isError = static_cast<std::size_t>(length) >= mnl_nlmsg_size(sizeof(nlmsgerr)) &&
                         reply->nlmsg_type == NLMSG_ERROR;
    const int number = isError ? -static_cast<const nlmsgerr*>(mnl_nlmsg_get_payload(reply))->error : EPROTO;
    return fail(Error::system(number, operation));
}

} // namespace paddock::isolation
