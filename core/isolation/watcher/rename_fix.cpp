#include "core/isolation/watcher/rename_fix.h"

#include "core/base/sys/files.h"

#include <array>
#include <cstdio>
#include <dirent.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace paddock::rename_fix {
namespace {

/// A base is no deeper, and what the sandbox made itself moves in one piece.
constexpr int deepest = 2048;

/// Lowers this thread's capabilities while it lives. The runner has some, to read what the
/// sandbox has locked.
class WithoutCapabilities {
public:
    WithoutCapabilities()
    {
        ::syscall(SYS_capget, &m_header, m_before.data());
        auto lowered = m_before;
        lowered[0].effective = lowered[1].effective = 0;
        m_lowered = ::syscall(SYS_capset, &m_header, lowered.data()) == 0;
    }
    WithoutCapabilities(const WithoutCapabilities&) = delete;
    WithoutCapabilities& operator=(const WithoutCapabilities&) = delete;
    ~WithoutCapabilities() { ::syscall(SYS_capset, &m_header, m_before.data()); }

    bool lowered() const { return m_lowered; }

private:
    __user_cap_header_struct m_header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> m_before{};
    bool m_lowered = false;
};

Result<sys::UniqueFd> openChild(int dir, const std::string& name, int flags)
{
    return sys::openResolved(dir, name, flags | O_NOFOLLOW,
                             RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
}

/// The kernel refuses to rename a mount point only to those in its own namespace, which the runner is not
/// in. Moving one would take a read-only path from under its protection.
Result<> moveName(int from, const std::string& name, int to, const std::string& newName)
{
    if (const auto plain = openChild(from, name, O_PATH); !plain)
        return fail(
            Error::system(plain.error().errnum() == EXDEV ? EBUSY : plain.error().errnum(), "moving", name));
    return check(::renameat2(from, name.c_str(), to, newName.c_str(), RENAME_NOREPLACE), "moving", name);
}

/// Moves all that the folder `name` holds into the folder `newName`, which is made if need be, and removes
/// the first. With `keepGoing` it goes on after a failure, to move back all that it can.
Result<> moveEntries(int from, const std::string& name, int to, const std::string& newName, int depth,
                     bool keepGoing)
{
    if (depth > deepest)
        return fail(Error::Code::Limit, "the folder is too deep to rename");
    const auto source = TRY(openChild(from, name, O_RDONLY | O_DIRECTORY));
    const auto status = TRY(sys::statAt(source.get()));
    if (::mkdirat(to, newName.c_str(), 0700) < 0 && !(keepGoing && errno == EEXIST))
        return failErrno("making", newName);
    const auto target = TRY(openChild(to, newName, O_RDONLY | O_DIRECTORY));

    auto outcome = [&]() -> Result<> {
        for (const int folder : {source.get(), target.get()})
            TRY(check(::fchmod(folder, (status.st_mode & 07777) | 0700), "opening", name));
        for (const auto& entry : TRY(sys::listFolder(source.get()))) {
            auto moved = moveName(source.get(), entry.name, target.get(), entry.name);
            const int errnum = moved ? 0 : moved.error().errnum();
            // Moving a folder rewrites its "..", which a read-only one forbids.
            if (entry.type == DT_DIR &&
                (errnum == EXDEV || errnum == EACCES || (keepGoing && errnum == EEXIST)))
                moved = moveEntries(source.get(), entry.name, target.get(), entry.name, depth + 1, keepGoing);
            if (!moved && !keepGoing && errnum != ENOENT)
                return moved;
        }
        return check(::unlinkat(from, name.c_str(), AT_REMOVEDIR), "removing", name);
    }();
    const std::array times{status.st_atim, status.st_mtim};
    for (const int folder : {source.get(), target.get()}) {
        ::fchmod(folder, status.st_mode & 07777);
        ::futimens(folder, times.data());
    }
    return outcome;
}

} // namespace

Result<> makeRenamable(int root, std::string path)
{
    const WithoutCapabilities unprivileged;
    if (!unprivileged.lowered())
        return fail(Error::Code::System, "the runner could not lower its capabilities");
    while (path.ends_with('/'))
        path.pop_back();
    const auto name = sys::baseName(path);
    if (name.empty() || name == "." || name == "..")
        return {};
    const auto parent = TRY(sys::openResolved(root, sys::parentPath(path), O_PATH | O_DIRECTORY,
                                              RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS));
    struct statfs fileSystem{};
    TRY(check(::fstatfs(parent.get(), &fileSystem), "examining", path));
    if (fileSystem.f_type != OVERLAYFS_SUPER_MAGIC)
        return {};

    // Only trying tells whether it is needed. Any other folder that needs it waits for this thread.
    // If the runner dies here, the review shows the files under the temporary name.
    const int dir = parent.get();
    const auto temporary = ".paddock-moving-" + sys::randomHex(4);
    auto moved = moveName(dir, name, dir, temporary);
    if (!moved && moved.error().errnum() == EXDEV) {
        moved = moveEntries(dir, name, dir, temporary, 0, false);
        if (!moved)
            ignore(moveEntries(dir, temporary, dir, name, 0, true));
    }
    return moved ? moveName(dir, temporary, dir, name) : moved;
}

} // namespace paddock::rename_fix
