#include "core/features/automation/transfer.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"

#include <algorithm>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace paddock::automation {
namespace {

Result<sys::UniqueFd> openInRoot(int root, const std::string& path, int flags, mode_t mode = 0)
{
    for (int attempt = 0;; ++attempt) {
        auto opened = sys::openResolved(root, path, flags, RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS, mode);
        if (opened)
            return opened;
        const int errnum = opened.error().errnum();
        // A rename anywhere on the machine makes the kernel give up on a path with "..".
        if (errnum == EAGAIN && attempt < 100)
            continue;
        if (errnum == ENOENT)
            return fail(Error(Error::Code::NotFound, "the sandbox has no " + text::visible(path), errnum));
        return fail(Error::system(errnum, "opening", text::visible(path)));
    }
}

/// Looks before it opens, since merely opening a device or a FIFO can block or act.
Result<sys::UniqueFd> openPlain(int root, const std::string& path, mode_t type, int flags)
{
    const auto found = TRY(openInRoot(root, path, O_PATH));
    struct statfs fileSystem{};
    TRY(check(::fstatfs(found.get(), &fileSystem), "examining", path));
    if (fileSystem.f_type == PROC_SUPER_MAGIC || fileSystem.f_type == SYSFS_MAGIC)
        return fail(Error::Code::Invalid,
                    text::visible(path) + " belongs to the kernel; read it with a command in the sandbox");
    if ((TRY(sys::statAt(found.get())).st_mode & S_IFMT) != type)
        return fail(Error::Code::Invalid,
                    text::visible(path) +
                        (type == S_IFDIR ? " is not a folder"
                                         : " is not a plain file; pack a folder with tar in the sandbox"));
    // Without O_NONBLOCK, a lease that the sandbox holds on the file would stall the worker.
    const int opened = ::open(sys::fdPath(found.get()).c_str(), flags | O_CLOEXEC | O_NONBLOCK);
    if (opened < 0)
        return fail(Error::system(errno, "opening", text::visible(path)));
    return sys::UniqueFd(opened);
}

Result<> makeFoldersInRoot(int root, const std::string& path)
{
    if (const auto found = openInRoot(root, path, O_PATH); found || found.error().errnum() != ENOENT)
        return {};
    const std::string parent = sys::parentPath(path);
    TRY(makeFoldersInRoot(root, parent));
    const auto folder = TRY(openInRoot(root, parent, O_PATH | O_DIRECTORY));
    if (::mkdirat(folder.get(), sys::baseName(path).c_str(), 0755) < 0 && errno != EEXIST)
        return fail(Error::system(errno, "making the folder", text::visible(path)));
    return {};
}

api::FolderEntryType entryTypeOf(mode_t mode)
{
    if (S_ISREG(mode))
        return api::FolderEntryType::File;
    if (S_ISDIR(mode))
        return api::FolderEntryType::Folder;
    return S_ISLNK(mode) ? api::FolderEntryType::Link : api::FolderEntryType::Other;
}

} // namespace

Result<Piece> readPiece(int root, const std::string& path, std::uint64_t offset, std::size_t length)
{
    const auto file = TRY(openPlain(root, path, S_IFREG, O_RDONLY));
    const auto status = TRY(sys::statAt(file.get()));
    Piece piece{.fileSize = static_cast<std::uint64_t>(status.st_size), .mode = status.st_mode & 0777};
    piece.bytes.resize(std::min<std::uint64_t>(length, piece.fileSize - std::min(offset, piece.fileSize)));
    const auto count = sys::retry([&] {
        return ::pread(file.get(), piece.bytes.data(), piece.bytes.size(), static_cast<off_t>(offset));
    });
    TRY(check(count, "reading", path));
    piece.bytes.resize(count);
    return piece;
}

Result<std::uint64_t> writePiece(int root, const Upload& upload)
{
    TRY(makeFoldersInRoot(root, sys::parentPath(upload.path)));
    if (const auto made = openInRoot(root, upload.path, O_WRONLY | O_CREAT | O_EXCL, 0644);
        !made && made.error().errnum() != EEXIST)
        return fail(made.error());
    const auto file =
        TRY(openPlain(root, upload.path, S_IFREG, O_WRONLY | (upload.append ? O_APPEND : O_TRUNC)));
    TRY(sys::writeAll(file.get(), upload.bytes));
    if (upload.mode)
        TRY(check(::fchmod(file.get(), *upload.mode), "setting the mode of", upload.path));
    return TRY(sys::statAt(file.get())).st_size;
}

Result<std::vector<api::FolderEntry>> listInside(int root, const std::string& path)
{
    const auto folder = TRY(openPlain(root, path, S_IFDIR, O_RDONLY | O_DIRECTORY));
    const auto entries = TRY(sys::listFolder(folder.get()));
    if (entries.size() > mostListed)
        return fail(Error::Code::Limit, text::visible(path) + " has more than " + std::to_string(mostListed) +
                                            " entries; list it with a command in the sandbox");
    std::vector<api::FolderEntry> listed;
    for (const auto& entry : entries)
        if (const auto status = sys::statAt(folder.get(), entry.name))
            listed.push_back({entry.name, entryTypeOf(status->st_mode),
                              S_ISREG(status->st_mode) ? static_cast<std::uint64_t>(status->st_size) : 0});
    std::ranges::sort(listed, {}, &api::FolderEntry::name);
    return listed;
}

} // namespace paddock::automation
