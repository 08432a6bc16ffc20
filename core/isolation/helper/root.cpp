#include "core/isolation/helper/root.h"

#include "core/base/sys/files.h"

#include <cstdio>
#include <dirent.h>
#include <linux/openat2.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::isolation {
namespace {

using wire::Mount;

/// The root is put together here: a folder that every kernel has and that holds no source.
constexpr const char* stage = "/proc/fs";
constexpr std::uint64_t harmless = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV;

/// The home outlives the sandbox that wrote it, so what is in the way of a mount is never followed.
/// It is moved aside if it holds data, and else removed.
void clearAway(int parent, const std::string& name, const struct stat& found)
{
    if (S_ISDIR(found.st_mode) || (S_ISREG(found.st_mode) && found.st_size > 0))
        ::renameat(parent, name.c_str(), parent, (name + ".moved-" + sys::randomHex(3)).c_str());
    else
        ::unlinkat(parent, name.c_str(), 0);
}

/// Makes `name` a folder or a plain file. Another start may be doing the same.
Result<sys::UniqueFd> makeEntry(int parent, const std::string& name, bool folder)
{
    const auto found = sys::statAt(parent, name);
    const bool fits = found && (folder ? S_ISDIR(found->st_mode) : S_ISREG(found->st_mode));
    if (found && !fits)
        clearAway(parent, name, *found);
    if (!fits) {
        const int made = folder ? ::mkdirat(parent, name.c_str(), 0755)
                                : ::mknodat(parent, name.c_str(), S_IFREG | 0644, 0);
        if (made < 0 && errno != EEXIST)
            return failErrno("making", name);
    }
    return sys::openBeneath(parent, name, O_PATH | (folder ? O_DIRECTORY : 0));
}

Result<sys::UniqueFd> openTarget(int root, const std::string& target, int flags = 0)
{
    return sys::openBeneath(root, "." + target, O_PATH | flags);
}

Result<sys::UniqueFd> makeTarget(int root, const std::string& target, bool folder = true)
{
    if (folder)
        if (auto existing = openTarget(root, target, O_DIRECTORY))
            return existing;
    const auto parent = TRY(makeTarget(root, sys::parentPath(target)));
    return makeEntry(parent.get(), sys::baseName(target), folder);
}

Result<> restrictMount(int mount, std::uint64_t attributes, unsigned flags)
{
    mount_attr change{.attr_set = attributes};
    return check(::mount_setattr(mount, "", AT_EMPTY_PATH | flags, &change, sizeof change), "restricting it");
}

/// The copy is restricted while it is still detached, so it is never visible with more rights.
Result<> bindOnto(int source, int target, std::uint64_t attributes)
{
    const auto copy = TRY(sys::ownFd(
        ::open_tree(source, "", AT_EMPTY_PATH | AT_RECURSIVE | OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC),
        "copying it"));
    TRY(restrictMount(copy.get(), attributes, AT_RECURSIVE));
    return check(::move_mount(copy.get(), "", target, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH),
                 "attaching it");
}

Result<> bindFromMachine(int root, const Mount& planned, std::uint64_t attributes, std::uint64_t resolve)
{
    const auto source = TRY(sys::openResolved(AT_FDCWD, planned.sources.front(), O_PATH, resolve));
    const mode_t mode = TRY(sys::statAt(source.get())).st_mode;
    if (S_ISSOCK(mode) || S_ISFIFO(mode))
        return fail(Error::Code::Invalid,
                    planned.sources.front() + " is a socket or a FIFO, which would be a way out");
    const auto target = TRY(makeTarget(root, planned.target, S_ISDIR(mode)));
    return bindOnto(source.get(), target.get(), attributes);
}

Result<> mountOnto(int target, const char* type, unsigned long flags, const std::string& options = {})
{
    if (::mount(type, sys::fdPath(target).c_str(), type, flags | MS_NOSUID, options.c_str()) == 0)
        return {};
    if (errno == ENODEV)
        return fail(Error::Code::Unsupported,
                    std::string("this kernel lacks the ") + type +
                        " file system; load its module or use a kernel that has it");
    return failErrno("mounting", type);
}

Result<> mountNew(int root, const Mount& planned, const char* type, unsigned long flags,
                  const std::string& options = {})
{
    const auto target = TRY(makeTarget(root, planned.target));
    return mountOnto(target.get(), type, flags, options);
}

Result<> mountOverlay(int root, const Mount& planned, std::uint64_t resolve)
{
    // Layers are named by descriptor, so that commas and colons in their paths need no quoting.
    std::vector<sys::UniqueFd> layers;
    std::string options = "userxattr";
    const auto addLayer = [&](std::string_view prefix, const std::string& path) -> Result<> {
        layers.push_back(TRY(sys::openResolved(AT_FDCWD, path, O_PATH | O_DIRECTORY, resolve)));
        options.append(prefix).append(sys::fdPath(layers.back().get()));
        return {};
    };
    for (const auto& lower : planned.sources)
        TRY(addLayer(layers.empty() ? ",lowerdir=" : ":", lower));
    if (!planned.upper.empty()) {
        TRY(addLayer(",upperdir=", planned.upper));
        TRY(addLayer(",workdir=", planned.work));
    }
    if (planned.options == "volatile")
        options += ",volatile";
    auto mounted =
        mountNew(root, planned, "overlay", MS_NODEV | (planned.upper.empty() ? MS_RDONLY : 0), options);
    if (!mounted && mounted.error().errnum() == EINVAL && !planned.upper.empty())
        return fail(Error::Code::Unsupported, "the file system of " + planned.upper +
                                                  " cannot hold an overlay; set "
                                                  "PADDOCK_HOME to a folder on ext4, XFS or Btrfs");
    return mounted;
}

Result<> mask(int target)
{
    if (S_ISDIR(TRY(sys::statAt(target)).st_mode))
        return mountOnto(target, "tmpfs", MS_RDONLY | MS_NODEV | MS_NOEXEC, "mode=0755,size=4k");
    const auto null = TRY(sys::openAt(AT_FDCWD, "/dev/null", O_PATH));
    return bindOnto(null.get(), target, MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID);
}

/// Uid 0 owns the kernel's entries in /proc, and needs no capability to write or chmod many of them.
Result<> protectProc(int proc)
{
    const bool root = ::geteuid() == 0;
    for (const auto& entry : TRY(sys::listFolder(proc))) {
        const bool secret = entry.name == "keys" || entry.name == "key-users";
        if (entry.type == DT_LNK || entry.name == "1" || !(root || secret))
            continue;
        const auto target = TRY(sys::openBeneath(proc, entry.name, O_PATH));
        if (secret || (TRY(sys::statAt(target.get())).st_mode & S_IROTH) == 0)
            TRY(mask(target.get()));
        else
            TRY(bindOnto(target.get(), target.get(), harmless | MOUNT_ATTR_RDONLY));
    }
    return {};
}

Result<> mountProc(int root, const Mount& planned, bool nested)
{
    const auto mounted = mountNew(root, planned, "proc", MS_NODEV | MS_NOEXEC);
    if (!mounted && mounted.error().errnum() == EPERM)
        return fail(Error::Code::Unsupported,
                    "parts of /proc are covered here, as in most containers, so the kernel "
                    "refuses a new one; run Paddock on the host itself");
    TRY(Result<>(mounted));
    // With anything covered, the kernel refuses a nested sandbox a /proc of its own. For root that must stay
    // so.
    if (nested && ::geteuid() != 0)
        return {};
    const auto proc = TRY(sys::openBeneath(root, "." + planned.target, O_RDONLY | O_DIRECTORY));
    return protectProc(proc.get());
}

Result<> mountSys(int root, const Mount& planned)
{
    auto mounted = mountNew(root, planned, "sysfs", MS_RDONLY | MS_NODEV | MS_NOEXEC);
    // Where the machine has no complete /sys the kernel refuses one, and the folder stays empty.
    if (!mounted)
        return mounted.error().errnum() == EPERM ? Result<>{} : mounted;
    if (::geteuid() != 0)
        return {};
    // Only uid 0 can read the firmware's tables, the serial numbers, and the power meter, which is a side
    // channel.
    for (const char* part : {"/firmware", "/devices/virtual/dmi", "/devices/virtual/powercap"})
        if (const auto target = openTarget(root, planned.target + part))
            TRY(mask(target->get()));
    return {};
}

Result<> makeLink(int root, const Mount& planned)
{
    const auto parent = TRY(makeTarget(root, sys::parentPath(planned.target)));
    const std::string name = sys::baseName(planned.target);
    if (const auto found = sys::statAt(parent.get(), name)) {
        if (sys::readLinkAt(parent.get(), name).value_or("") == planned.sources.front())
            return {};
        clearAway(parent.get(), name, *found);
    }
    if (::symlinkat(planned.sources.front().c_str(), parent.get(), name.c_str()) < 0 && errno != EEXIST)
        return failErrno("linking");
    return {};
}

Result<> changeExisting(int root, const Mount& planned)
{
    const auto target = TRY(openTarget(root, planned.target));
    if (planned.type == Mount::Type::Mask)
        return mask(target.get());
    if (planned.type == Mount::Type::Freeze)
        return bindOnto(target.get(), target.get(), harmless | MOUNT_ATTR_RDONLY);
    return restrictMount(target.get(), MOUNT_ATTR_RDONLY, 0);
}

Result<> validate(const Mount& planned)
{
    const std::string closed = planned.target + '/';
    if (!planned.target.starts_with('/') || planned.target.size() > 4000 || closed.contains("//") ||
        closed.contains("/../") || closed.contains("/./"))
        return fail(Error::Code::Protocol, "the target is not a plain absolute path");
    using enum Mount::Type;
    const bool single = planned.type == Link || planned.type == BindReadOnly ||
                        planned.type == BindWritable || planned.type == Device;
    const std::size_t most = planned.type == Overlay ? 64 : single ? 1 : 0;
    if (planned.sources.size() > most || (most > 0 && planned.sources.empty()))
        return fail(Error::Code::Protocol, "wrong number of sources");
    return {};
}

/// `resolve` has the RESOLVE_* flags for the sources.
Result<> applyMount(int root, const Mount& planned, bool nested, std::uint64_t resolve = 0)
{
    TRY(validate(planned));
    switch (planned.type) {
        using enum Mount::Type;
    case Folder:
        TRY(makeTarget(root, planned.target));
        return {};
    case Link:
        return makeLink(root, planned);
    case Memory:
        return mountNew(root, planned, "tmpfs", MS_NODEV, planned.options);
    case BindReadOnly:
        return bindFromMachine(root, planned, harmless | MOUNT_ATTR_RDONLY, resolve);
    case BindWritable:
        return bindFromMachine(root, planned, harmless, resolve);
    case Device:
        // Read-only stops chmod on the machine's node; it does not stop writes to the device.
        return bindFromMachine(root, planned, MOUNT_ATTR_NOSUID | MOUNT_ATTR_RDONLY, resolve);
    case Overlay:
        return mountOverlay(root, planned, resolve);
    case Proc:
        return mountProc(root, planned, nested);
    case Sys:
        return mountSys(root, planned);
    case Terminals:
        return mountNew(root, planned, "devpts", MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620,max=256");
    case Mask:
    case Freeze:
    case Seal:
        return changeExisting(root, planned);
    }
    return fail(Error::Code::Protocol, "unknown kind of mount");
}

Result<sys::UniqueFd> makeStage()
{
    TRY(check(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "making mounts private"));
    TRY(check(::mount("tmpfs", stage, "tmpfs", MS_NOSUID | MS_NODEV, "mode=0755,size=1m"),
              "making the root"));
    ::umask(022);
    return sys::openAt(AT_FDCWD, stage, O_PATH | O_DIRECTORY);
}

/// The root is read-only for the sandbox, so a new folder in it is made through a writable copy of its mount.
Result<sys::UniqueFd> makeLiveTarget(int root, const std::string& target, bool folder)
{
    auto made = makeTarget(root, target, folder);
    if (made || made.error().errnum() != EROFS)
        return made;
    const auto copy = TRY(sys::ownFd(
        ::open_tree(root, "", AT_EMPTY_PATH | OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC), "copying the root"));
    mount_attr change{.attr_clr = MOUNT_ATTR_RDONLY};
    TRY(check(::mount_setattr(copy.get(), "", AT_EMPTY_PATH, &change, sizeof change), "unlocking the root"));
    ignore(makeTarget(copy.get(), target, folder));
    return makeTarget(root, target, folder);
}

} // namespace

Result<sys::UniqueFd> buildRoot(const wire::Launch& request)
{
    auto root = TRY(makeStage());
    std::span mounts(request.mounts);
    if (!mounts.empty() && mounts.front().type == Mount::Type::Overlay && mounts.front().target == "/") {
        if (const auto mounted = mountOverlay(root.get(), mounts.front(), 0); !mounted)
            return fail(mounted.error().during("setting up the image"));
        root = TRY(sys::openAt(AT_FDCWD, stage, O_PATH | O_DIRECTORY));
        mounts = mounts.subspan(1);
    }
    for (const auto& planned : mounts) {
        const auto applied = applyMount(root.get(), planned, request.unconfinedNestedNamespaces);
        if (!applied && applied.error().code() == Error::Code::Unsupported)
            return fail(applied.error());
        if (!applied)
            return fail(applied.error().during("setting up", planned.target + " in the sandbox"));
    }
    if (!request.installsIntoImage)
        TRY(restrictMount(root.get(), MOUNT_ATTR_RDONLY, 0));
    return root;
}

Result<> enterRoot(int root)
{
    TRY(check(::fchdir(root), "entering the new root"));
    TRY(check(::syscall(SYS_pivot_root, ".", "."), "changing the root"));
    TRY(check(::umount2(".", MNT_DETACH), "detaching the host's root"));
    return check(::chdir("/"), "entering the new root");
}

Result<sys::UniqueFd> attachLive(const wire::Attach& request, int init)
{
    TRY(validate({.target = request.target}));
    TRY(check(::unshare(CLONE_NEWNS), "making a mount namespace"));
    const auto staging = TRY(makeStage());
    TRY(check(::mkdir(wire::Attach::emptyFolder, 0755), "making an empty folder"));
    for (const auto& planned : request.mounts)
        TRY(applyMount(staging.get(), planned, false, RESOLVE_NO_SYMLINKS));
    const auto staged = TRY(openTarget(staging.get(), wire::Attach::stagedPath));
    auto tree = TRY(sys::ownFd(
        ::open_tree(staged.get(), "", AT_EMPTY_PATH | AT_RECURSIVE | OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC),
        "copying it"));
    const bool folder = S_ISDIR(TRY(sys::statAt(tree.get())).st_mode);

    TRY(check(::setns(init, CLONE_NEWNS), "entering the sandbox"));
    const auto root = TRY(sys::openAt(AT_FDCWD, "/", O_PATH | O_DIRECTORY));
    const auto target = TRY(makeLiveTarget(root.get(), request.target, folder));
    TRY(check(
        ::move_mount(tree.get(), "", target.get(), "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH),
        "attaching it"));
    return tree;
}

Result<> detachLive(int mount, int init)
{
    // The sandbox's own /proc does not list this process.
    const auto own = TRY(sys::openFolder("/proc/self/fd"));
    TRY(check(::setns(init, CLONE_NEWNS), "entering the sandbox"));
    TRY(check(::fchdir(own.get()), "finding the mount"));
    return check(::umount2(std::to_string(mount).c_str(), MNT_DETACH), "unmounting it");
}

} // namespace paddock::isolation
