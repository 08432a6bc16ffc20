#include "core/isolation/helper/privilege.h"

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"

#include <array>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

bool settingIs(const std::string& name, std::string_view value)
{
    const auto content = sys::readFile("/proc/sys/" + name);
    return content && content->starts_with(value);
}

/// Several unrelated settings give the same errno, so look for the one that is set.
Error explainRefusal(int errnum)
{
    const auto refused = [](const std::string& cause) { return Error(Error::Code::Unsupported, cause); };
    // An installed Paddock has the script with it, since the checkout may be gone.
    const std::string script = sys::siblingProgram("installers/system.sh").value_or("installers/system.sh");
    const std::string service = "; install Paddock's system service with `sudo " + script + " service`";
    if (errnum == ENOSPC)
        return refused("this host allows no more user namespaces; ask its administrator to raise "
                       "user.max_user_namespaces");
    if (errnum == EINVAL || errnum == ENOSYS)
        return refused("this kernel lacks user namespaces; use one built with CONFIG_USER_NS");
    if (settingIs("kernel/apparmor_restrict_unprivileged_userns", "1"))
        return refused("AppArmor restricts user namespaces on this host; install Paddock's profile with "
                       "`sudo " +
                       script + " apparmor`");
    if (settingIs("kernel/unprivileged_userns_clone", "0"))
        return refused(
            "this host forbids unprivileged user namespaces (kernel.unprivileged_userns_clone is 0)" +
            service);
    if (errnum == EPERM || errnum == EACCES)
        return refused("user namespaces are refused here, as they are in a chroot and in most containers; "
                       "run Paddock on the host itself");
    return Error::system(errnum, "making a user namespace");
}

Result<> mapOwnIds(uid_t uid, gid_t gid, bool toZero)
{
    // After a change of uid the process is not dumpable, which makes root the owner of these files.
    TRY(check(::prctl(PR_SET_DUMPABLE, 1), "reclaiming /proc/self"));
    const auto self = [=](unsigned id) {
        return std::to_string(toZero ? 0 : id) + ' ' + std::to_string(id) + " 1";
    };
    TRY(sys::writeFileAt(AT_FDCWD, "/proc/self/setgroups", "deny"));
    TRY(sys::writeFileAt(AT_FDCWD, "/proc/self/uid_map", self(uid)));
    return sys::writeFileAt(AT_FDCWD, "/proc/self/gid_map", self(gid));
}

Result<> denyRootItsCapabilities()
{
    if (::prctl(PR_SET_SECUREBITS, SECBIT_NOROOT | SECBIT_NOROOT_LOCKED) < 0)
        return fail(explainRefusal(errno));
    return {};
}

Result<> enterNamespaceAs(bool uidZero)
{
    const uid_t uid = ::geteuid();
    const gid_t gid = ::getegid();
    if (::unshare(CLONE_NEWUSER) < 0)
        return fail(explainRefusal(errno));
    // Ubuntu lets the namespace be made, and then refuses every use of a capability in it.
    if (const auto mapped = mapOwnIds(uid, gid, uidZero); !mapped)
        return fail(explainRefusal(mapped.error().errnum()));
    return denyRootItsCapabilities();
}

} // namespace

Result<> enterUserNamespace()
{
    return enterNamespaceAs(false);
}

Result<> enterUnmappedUserNamespace()
{
    if (::unshare(CLONE_NEWUSER) < 0)
        return fail(explainRefusal(errno));
    return denyRootItsCapabilities();
}

Result<> becomeUidZero()
{
    if (::geteuid() == 0)
        return {};
    auto entered = enterNamespaceAs(true);
    // The sandbox itself came from the system service, so that is no cure.
    if (!entered && settingIs("kernel/unprivileged_userns_clone", "0"))
        return fail(
            Error::Code::Unsupported,
            "set-up steps on an image need a user namespace, even with the system service; use an image "
            "that needs no steps, or set kernel.unprivileged_userns_clone to 1");
    return entered;
}

Result<> keepCapabilities(std::uint64_t bits)
{
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    const auto low = static_cast<std::uint32_t>(bits);
    const auto high = static_cast<std::uint32_t>(bits >> 32);
    std::array<__user_cap_data_struct, 2> data{{{low, low, 0}, {high, high, 0}}};
    return check(::syscall(SYS_capset, &header, data.data()), "giving up capabilities");
}

Result<> dropCapabilities()
{
    int capability = 0;
    while (::prctl(PR_CAPBSET_DROP, capability) == 0)
        ++capability;
    if (errno != EINVAL || capability == 0)
        return failErrno("emptying the capability bounding set");
    return keepCapabilities(0);
}

Result<> dropStandardStreams()
{
    const auto null = TRY(sys::openAt(AT_FDCWD, "/dev/null", O_RDWR));
    for (const int stream : {0, 1, 2})
        TRY(check(::dup2(null.get(), stream), "replacing a standard stream"));
    return {};
}

} // namespace paddock::isolation
