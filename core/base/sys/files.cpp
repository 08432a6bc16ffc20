#include "core/base/sys/files.h"

#include "core/base/sys/reclaim.h"

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <dirent.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::sys {
namespace {

/// If this fails, what comes next says why.
void unlockFolder(int dir, const char* name)
{
    if (::fchmodat(dir, name, 0700, AT_SYMLINK_NOFOLLOW) < 0 && errno == EPERM && reclaim(dir, name))
        unlockFolder(dir, name);
}

/// Empties `dir` of everything but folders, which it moves into `top` under new names and queues.
/// Flattening the tree so needs neither a descriptor nor a stack frame for each level.
Result<> flattenInto(int top, int dir, std::vector<std::string>& queue)
{
    for (const auto& entry : TRY(listFolder(dir))) {
        const char* name = entry.name.c_str();
        if (entry.type != DT_DIR) {
            if (::unlinkat(dir, name, 0) < 0 && errno != ENOENT)
                return failErrno("removing", entry.name);
            continue;
        }
        if (::unlinkat(dir, name, AT_REMOVEDIR) == 0)
            continue;
        unlockFolder(dir, name);
        queue.push_back(dir == top ? entry.name : randomHex(12));
        if (dir != top)
            TRY(check(::renameat(dir, name, top, queue.back().c_str()), "removing", entry.name));
    }
    return {};
}

} // namespace

Result<UniqueFd> openAt(int dir, const std::string& path, int flags, mode_t mode)
{
    return ownFd(retry([&] { return ::openat(dir, path.c_str(), flags | O_CLOEXEC, mode); }), "opening",
                 path);
}

Result<UniqueFd> openResolved(int dir, const std::string& path, int flags, std::uint64_t resolve, mode_t mode)
{
    open_how how{.flags = static_cast<std::uint64_t>(flags | O_CLOEXEC), .mode = mode, .resolve = resolve};
    long fd = -1;
    // EAGAIN means that a rename elsewhere raced with a ".." in the path.
    for (int attempt = 0; attempt < 16; ++attempt) {
        fd = retry([&] { return ::syscall(SYS_openat2, dir, path.c_str(), &how, sizeof how); });
        if (fd >= 0 || errno != EAGAIN)
            break;
    }
    return ownFd(fd, "opening", path);
}

Result<UniqueFd> openBeneath(int dir, const std::string& path, int flags, mode_t mode)
{
    return openResolved(dir, path, flags, RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS, mode);
}

Result<UniqueFd> openFolder(const std::string& path)
{
    return openAt(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
}

Result<struct stat> statAt(int dir, const std::string& path)
{
    struct stat status{};
    if (::fstatat(dir, path.c_str(), &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) < 0)
        return failErrno("examining", path);
    return status;
}

Result<std::string> readLinkAt(int dir, const std::string& path)
{
    std::array<char, PATH_MAX> buffer;
    const auto count = ::readlinkat(dir, path.c_str(), buffer.data(), buffer.size());
    if (count < 0)
        return failErrno("reading the link", path);
    return std::string(buffer.data(), count);
}

Result<std::string> realPath(const std::string& path)
{
    std::array<char, PATH_MAX> buffer;
    if (!::realpath(path.c_str(), buffer.data()))
        return failErrno("finding", path);
    return std::string(buffer.data());
}

bool exists(const std::string& path)
{
    return ::access(path.c_str(), F_OK) == 0;
}

bool isFolder(const std::string& path)
{
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

Result<std::vector<FolderEntry>> listFolder(int dir)
{
    TRY(check(::lseek(dir, 0, SEEK_SET), "listing a folder"));
    std::vector<FolderEntry> entries;
    alignas(dirent64) std::array<char, 32768> buffer;
    for (;;) {
        const auto count = ::getdents64(dir, buffer.data(), buffer.size());
        if (count < 0)
            return failErrno("listing a folder");
        if (count == 0)
            return entries;
        for (ssize_t offset = 0; offset < count;) {
            const auto* raw = reinterpret_cast<const dirent64*>(buffer.data() + offset);
            offset += raw->d_reclen;
            FolderEntry entry{raw->d_name, raw->d_type};
            if (entry.name == "." || entry.name == "..")
                continue;
            if (entry.type == DT_UNKNOWN)
                if (const auto status = statAt(dir, entry.name))
                    entry.type = IFTODT(status->st_mode);
            entries.push_back(std::move(entry));
        }
    }
}

Result<std::string> readFileAt(int dir, const std::string& path, std::size_t limit)
{
    // Non-blocking, so that a FIFO in the file's place cannot hang the caller.
    const auto file = TRY(openAt(dir, path, O_RDONLY | O_NONBLOCK | O_NOCTTY));
    auto bytes = readAll(file.get(), limit);
    if (!bytes)
        return fail(bytes.error().during(path));
    return bytes;
}

Result<std::string> readFile(const std::string& path, std::size_t limit)
{
    return readFileAt(AT_FDCWD, path, limit);
}

Result<> writeFileAt(int dir, const std::string& path, std::string_view bytes, mode_t mode)
{
    const auto file = TRY(openAt(dir, path, O_WRONLY | O_CREAT | O_TRUNC, mode));
    if (const auto written = writeAll(file.get(), bytes); !written)
        return fail(written.error().during(path));
    return {};
}

Result<> replaceFile(const std::string& path, std::string_view bytes, mode_t mode, Durability durability)
{
    const std::string parent = parentPath(path);
    const auto folder = TRY(openFolder(parent.empty() ? "." : parent));
    const std::string temporary = ".paddock-" + randomHex(6);
    const auto write = [&]() -> Result<> {
        const auto file = TRY(openAt(folder.get(), temporary, O_WRONLY | O_CREAT | O_EXCL, mode));
        TRY(writeAll(file.get(), bytes));
        if (durability == Durability::Synced)
            TRY(check(::fsync(file.get()), "syncing"));
        TRY(check(::renameat(folder.get(), temporary.c_str(), folder.get(), baseName(path).c_str()),
                  "renaming"));
        return durability == Durability::Synced ? check(::fsync(folder.get()), "syncing") : Result<>{};
    };
    if (const auto written = write(); !written) {
        ::unlinkat(folder.get(), temporary.c_str(), 0);
        return fail(written.error().during("saving", path));
    }
    return {};
}

Result<> makeFolders(const std::string& path, mode_t mode)
{
    if (::mkdir(path.c_str(), mode) == 0)
        return {};
    int error = errno;
    if (const auto parent = parentPath(path); error == ENOENT && !parent.empty() && parent != path) {
        TRY(makeFolders(parent, mode));
        error = ::mkdir(path.c_str(), mode) == 0 ? 0 : errno;
    }
    if (error == 0 || isFolder(path))
        return {};
    return fail(Error::system(error, "making the folder", path));
}

Result<> removeTree(const std::string& path)
{
    if (::unlink(path.c_str()) == 0 || errno == ENOENT)
        return {};
    if ((errno == EACCES || errno == EPERM) && path.contains('/') &&
        reclaim(AT_FDCWD, parentPath(path) + '/'))
        return removeTree(path);
    if (errno != EISDIR)
        return failErrno("removing", path);
    unlockFolder(AT_FDCWD, path.c_str());
    const auto top = TRY(openAt(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    std::vector<std::string> queue;
    TRY(flattenInto(top.get(), top.get(), queue));
    while (!queue.empty()) {
        const std::string name = std::move(queue.back());
        queue.pop_back();
        const auto dir = TRY(openResolved(top.get(), name, O_RDONLY | O_DIRECTORY,
                                          RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV));
        TRY(flattenInto(top.get(), dir.get(), queue));
        TRY(check(::unlinkat(top.get(), name.c_str(), AT_REMOVEDIR), "removing a folder in", path));
    }
    return check(::rmdir(path.c_str()), "removing", path);
}

std::string joinPath(std::string_view parent, std::string_view child)
{
    std::string path(parent);
    if (!path.empty() && !child.empty() && path.back() != '/')
        path += '/';
    return path.append(child);
}

std::string parentPath(std::string_view path)
{
    const auto slash = path.rfind('/');
    if (slash == std::string_view::npos)
        return {};
    return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string baseName(std::string_view path)
{
    return std::string(path.substr(path.rfind('/') + 1));
}

bool isWithin(std::string_view path, std::string_view folder)
{
    if (!path.starts_with(folder))
        return false;
    return path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/';
}

} // namespace paddock::sys
