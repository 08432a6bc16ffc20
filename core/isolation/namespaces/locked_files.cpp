#include "core/isolation/namespaces/locked_files.h"

#include "core/files/tree/stamp.h"
#include "core/isolation/namespaces/subordinate_ids.h"
#include "core/isolation/wire/containers.h"

#include <array>
#include <utility>

namespace paddock::boot {
namespace {

Result<HelperLink> startWidestHelper()
{
    if (const auto ids = SubordinateIds::find())
        if (auto helper = ids->startHelper())
            return helper;
    return HelperLink::any();
}

} // namespace

template <typename Request>
Result<wire::Message> HelperLockedFiles::ask(const Request& request, int fd)
{
    const std::scoped_lock lock(m_mutex);
    // A helper speaks unasked only as it ends.
    if (m_helper)
        if (const auto unasked = m_helper->channel.tryReceive(); !unasked || *unasked)
            m_helper.reset();
    // The user may have got subordinate ids since it started.
    const auto ids = tree::stampOfPath("/etc/subuid") + tree::stampOfPath("/etc/subgid");
    if (std::exchange(m_ids, ids) != ids)
        m_helper.reset();
    if (!m_helper)
        m_helper = TRY(startWidestHelper());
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

Result<> HelperLockedFiles::changeOwner(int file, std::uint32_t user, std::uint32_t group)
{
    TRY(ask(wire::ChangeOwner{user, group}, file));
    return {};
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
