#include "core/rootfs/private_folder.h"

#include "core/digest/sha256.h"
#include "core/sys/files.h"

#include <dirent.h>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

void unlockFolder(int folder)
{
    if (const auto status = sys::statAt(folder); status && (status->st_mode & S_IRWXU) != S_IRWXU)
        ::chmod(sys::fdPath(folder).c_str(), (status->st_mode & 07777) | S_IRWXU);
}

} // namespace

Result<PrivateFolder> PrivateFolder::open(const std::string& path, std::string records)
{
    TRY(sys::makeFolders(path));
    PrivateFolder folder;
    folder.m_top = TRY(sys::openAt(AT_FDCWD, path, O_PATH | O_DIRECTORY));
    folder.m_records = std::move(records);
    unlockFolder(folder.m_top.get());
    return folder;
}

void PrivateFolder::removeFifoDotfiles() const
{
    if (const auto top = sys::openBeneath(m_top.get(), ".", O_RDONLY | O_DIRECTORY))
        for (const auto& entry : sys::listFolder(top->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (entry.type == DT_FIFO && entry.name.starts_with('.'))
                ::unlinkat(top->get(), entry.name.c_str(), 0);
}

void PrivateFolder::unlockWayTo(const std::string& path)
{
    const std::string parent = sys::parentPath(path);
    if (parent.empty() || !m_unlocked.insert(parent).second)
        return;
    unlockWayTo(parent);
    if (const auto folder = sys::openBeneath(m_top.get(), parent, O_PATH | O_DIRECTORY))
        unlockFolder(folder->get());
}

Result<sys::UniqueFd> PrivateFolder::makeFolder(const std::string& path) const
{
    if (path.empty())
        return sys::duplicate(m_top.get());
    const auto parent = TRY(makeFolder(sys::parentPath(path)));
    ::mkdirat(parent.get(), sys::baseName(path).c_str(), 0755);
    return sys::openBeneath(parent.get(), sys::baseName(path), O_PATH | O_DIRECTORY);
}

Result<> PrivateFolder::offer(const std::string& path, const std::string& content) const
{
    const auto file = sys::openBeneath(m_top.get(), path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (!file && (file.error().errnum() != ENOENT || content.empty()))
        return {};
    const auto record = [&] { return sys::joinPath(m_records, digest::sha256(path).substr(0, 16)); };
    if (file) {
        const auto present = sys::readAll(file->get(), 1 << 20);
        if (!present || *present == content)
            return {};
        if (const auto offered = sys::readFile(record()); !offered || *offered != *present)
            return {};
    }
    const auto parent = TRY(makeFolder(sys::parentPath(path)));
    if (content.empty())
        return check(::unlinkat(parent.get(), sys::baseName(path).c_str(), 0), "removing", path);
    TRY(sys::makeFolders(m_records));
    TRY(sys::replaceFile(record(), content, 0600, sys::Durability::Unsynced));
    return sys::replaceFile(sys::joinPath(sys::fdPath(parent.get()), sys::baseName(path)), content, 0600,
                            sys::Durability::Unsynced);
}

} // namespace paddock::rootfs
