#include "core/isolation/namespaces/locked_files.h"

#include <array>

namespace paddock::boot {

template <typename Request>
Result<wire::Message> HelperLockedFiles::ask(const Request& request, int fd)
{
    const std::scoped_lock lock(m_mutex);
    // A helper speaks unasked only as it ends.
    if (m_helper)
        if (const auto unasked = m_helper->channel.tryReceive(); !unasked || *unasked)
            m_helper.reset();
    if (!m_helper)
        m_helper = TRY(HelperLink::any());
    TRY(m_helper->channel.send(request, std::array{fd}));
    return m_helper->receive();
}

Result<sys::UniqueFd> HelperLockedFiles::open(int dir, const std::string& name, int flags)
{
    auto reply = TRY(ask(wire::OpenLocked{name, flags}, dir));
    if (reply.fds.size() != 1)
        return fail(Error::Code::Protocol, "paddock-helper sent no file");
    return std::move(reply.fds.front());
}

Result<std::string> HelperLockedFiles::readAttribute(int fd, const std::string& name)
{
    const auto reply = ask(wire::ReadAttribute{name}, fd);
    if (!reply && reply.error().errnum() == ENODATA)
        return std::string();
    if (!reply)
        return fail(reply.error());
    const auto found = TRY(reply->as<wire::Found>());
    return std::string(found.value.begin(), found.value.end());
}

} // namespace paddock::boot
