#include "core/isolation/helper/seccomp.h"

#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

#include "filters.inc"

} // namespace

std::span<const sock_filter> filterFor(const wire::Launch& request, bool forContainers)
{
    using Program = std::span<const sock_filter>;
    if (forContainers)
        return request.trapRenames ? Program(filterContainersRenames) : Program(filterContainers);
    if (request.unconfinedNestedNamespaces)
        return request.trapRenames ? Program(filterNestedRenames) : Program(filterNested);
    return request.trapRenames ? Program(filterRenames) : Program(filter);
}

Result<sys::UniqueFd> installFilter(std::span<const sock_filter> instructions)
{
    const sock_fprog program{static_cast<unsigned short>(instructions.size()),
                             const_cast<sock_filter*>(instructions.data())};
    // Once the daemon has read a call, only a fatal signal interrupts it, so it is never acted on twice.
    const long listener =
        ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                  SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, &program);
    if (listener < 0 && (errno == EINVAL || errno == ENOSYS))
        return fail(Error::Code::Unsupported,
                    "this kernel lacks seccomp notifications, which Paddock needs to watch "
                    "programs; use Linux 6.1 or later with CONFIG_SECCOMP_FILTER");
    if (listener < 0 && errno == EBUSY)
        return fail(Error::Code::Unsupported, "another sandbox already watches this process's system calls; "
                                              "start Paddock outside it");
    return sys::ownFd(listener, "installing the system call filter");
}

Result<> pretendOwnershipChanges()
{
    const sock_fprog program{std::size(filterPretending), const_cast<sock_filter*>(filterPretending)};
    return check(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program),
                 "installing set-up's system call filter");
}

} // namespace paddock::isolation
