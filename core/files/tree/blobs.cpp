#include "core/files/tree/blobs.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/cancellation.h"
#include "core/files/tree/copy.h"

#include <array>
#include <climits>
#include <cstdio>
#include <unistd.h>

namespace paddock::journal {

Result<std::string> hashFile(int fd, std::uint64_t limit)
{
    digest::Sha256 hash;
    std::array<char, 65536> buffer;
    for (std::uint64_t at = 0; at < limit;) {
        TRY(sys::checkCancelled());
        const auto wanted = std::min<std::uint64_t>(buffer.size(), limit - at);
        const auto count = sys::retry([&] { return ::pread(fd, buffer.data(), wanted, at); });
        TRY(check(count, "reading"));
        if (count == 0)
            break;
        hash.add({buffer.data(), static_cast<std::size_t>(count)});
        at += count;
    }
    return hash.finish();
}

Result<> syncFiles(int folder, const std::vector<std::string>& names)
{
    // One commit of the whole file system is quicker than many of one file.
    if (names.size() > 64)
        return check(::syncfs(folder), "syncing");
    for (const auto& name : names) {
        const auto file = sys::openAt(folder, name, O_RDONLY | O_NOFOLLOW);
        if (file)
            TRY(check(::fsync(file->get()), "syncing"));
        else if (file.error().errnum() != ELOOP)
            return check(::syncfs(folder), "syncing");
    }
    return check(::fsync(folder), "syncing");
}

template <typename Fill>
Result<std::string> Blobs::addWith(Fill fill)
{
    TRY(sys::checkCancelled());
    TRY(sys::makeFolders(m_folder));
    const auto temporary = m_folder + "/new";
    auto added = [&]() -> Result<std::string> {
        const auto file = TRY(sys::openAt(AT_FDCWD, temporary, O_RDWR | O_CREAT | O_TRUNC, 0600));
        TRY(fill(file.get()));
        // The copy is hashed, since the original may be changing.
        auto hash = TRY(hashFile(file.get()));
        const auto path = m_folder + '/' + hash;
        const auto stored = sys::statAt(AT_FDCWD, path);
        // One that is there already may be in use, and must not be replaced by bytes that are not yet synced.
        if (!stored || stored->st_size != TRY(sys::statAt(file.get())).st_size)
            TRY(check(::rename(temporary.c_str(), path.c_str()), "storing"));
        m_unsynced.push_back(hash);
        return hash;
    }();
    ::unlink(temporary.c_str());
    return added;
}

Result<std::string> Blobs::add(std::string_view bytes)
{
    return addWith([&](int to) { return sys::writeAll(to, bytes); });
}

Result<std::string> Blobs::addFile(int fd)
{
    return addWith([&](int to) { return tree::copyContent(fd, to); });
}

Result<> Blobs::sync()
{
    if (m_unsynced.empty())
        return {};
    return syncFiles(TRY(sys::openFolder(m_folder)).get(), std::exchange(m_unsynced, {}));
}

Result<sys::UniqueFd> Blobs::open(const std::string& hash) const
{
    return sys::openAt(AT_FDCWD, m_folder + '/' + hash, O_RDONLY);
}

Result<std::string> Blobs::read(const std::string& hash, std::size_t limit) const
{
    return sys::readAll(TRY(open(hash)).get(), limit);
}

Result<> Blobs::materialise(const State& state, int dir, const std::string& name) const
{
    TRY(sys::checkCancelled());
    if (S_ISLNK(state.mode)) {
        const auto target = TRY(read(state.blob, PATH_MAX));
        return check(::symlinkat(target.c_str(), dir, name.c_str()), "linking");
    }
    const auto from = TRY(open(state.blob));
    const auto to = TRY(sys::openAt(dir, name, O_WRONLY | O_CREAT | O_EXCL, 0600));
    TRY(tree::copyContent(from.get(), to.get()));
    return check(::fchmod(to.get(), state.mode & 0777), "setting the mode");
}

Result<> Blobs::keepOnly(const std::set<std::string>& hashes)
{
    m_unsynced.clear();
    if (!sys::exists(m_folder))
        return {};
    const auto folder = TRY(sys::openFolder(m_folder));
    for (const auto& entry : TRY(sys::listFolder(folder.get())))
        if (!hashes.contains(entry.name))
            TRY(check(::unlinkat(folder.get(), entry.name.c_str(), 0), "removing", entry.name));
    return {};
}

} // namespace paddock::journal
