#include "core/files/tree/layer_copy.h"

#include "core/base/sys/cancellation.h"
#include "core/files/tree/copy.h"
#include "core/files/tree/tree.h"

#include "core/files/tree/stamp.h"
#include <array>
#include <climits>
#include <cstring>
#include <map>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::tree {
namespace {

/// Such a link only saves a later copy, so going without it is no failure.
void tryToLink(int fromFolder, const char* from, int toFolder, const char* to)
{
    ignore(check(::linkat(fromFolder, from, toFolder, to, 0), "linking"));
}

/// Each costs a descriptor, since there is no way back up out of them.
constexpr std::size_t mostNestedLocked = 500;

std::string sharedName(const struct stat& status)
{
    const auto node = Node::of(status);
    return std::to_string(node.inode) + '-' + std::to_string(node.size) + '-' + std::to_string(node.mtime) +
           '-' + std::to_string(node.ctime);
}

Result<> copyModeAndTimes(const struct stat& status, int to)
{
    TRY(check(::fchmod(to, status.st_mode & 07777), "setting a mode"));
    return check(::futimens(to, std::array{status.st_atim, status.st_mtim}.data()), "setting a time");
}

/// Holds one folder of each side open and climbs back by "..", so that depth costs no descriptors.
class LayerCopier {
public:
    LayerCopier(LockedFiles* locked, sys::UniqueFd shared) : m_locked(locked), m_shared(std::move(shared)) {}

    Result<> run(const std::string& from, const std::string& to, const std::string& links)
    {
        m_from = TRY(sys::openFolder(sys::parentPath(from)));
        m_to = TRY(sys::openFolder(sys::parentPath(to)));
        m_path = to;
        m_linkFolder = links;
        TRY(enter(sys::baseName(from), sys::baseName(to)));
        while (!m_folders.empty()) {
            TRY(sys::checkCancelled());
            auto& waiting = m_folders.back().waiting;
            if (waiting.empty()) {
                TRY(leave());
                continue;
            }
            const std::string name = std::move(waiting.back().name);
            waiting.pop_back();
            TRY(copyEntry(name));
        }
        return {};
    }

private:
    struct Folder {
        struct stat status;
        std::vector<sys::FolderEntry> waiting;
        std::size_t parentPathSize;
        sys::UniqueFd parent; ///< Only if its mode forbids going through "..".
    };

    Result<sys::UniqueFd> openSource(const std::string& name, int flags) const
    {
        auto file = sys::openAt(m_from.get(), name, flags | O_NOFOLLOW);
        if (!file && file.error().errnum() == EACCES && m_locked)
            return m_locked->open(m_from.get(), name, flags | O_NOFOLLOW);
        return file;
    }

    Result<> copyAttributes(int from, int to) const
    {
        for (const auto& [name, value] : TRY(attributesToCopy(from, m_locked)))
            if (::fsetxattr(to, name.c_str(), value.data(), value.size(), 0) < 0 && name == opaqueAttribute)
                return failErrno("marking a folder");
        return {};
    }

    Result<> enter(const std::string& name, const std::string& newName)
    {
        auto from = TRY(openSource(name, O_RDONLY | O_DIRECTORY));
        TRY(check(::mkdirat(m_to.get(), newName.c_str(), 0700), "making a folder"));
        m_to = TRY(sys::openAt(m_to.get(), newName, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
        TRY(copyAttributes(from.get(), m_to.get()));

        Folder folder{.parentPathSize = m_path.size()};
        folder.status = TRY(sys::statAt(from.get()));
        folder.waiting = TRY(sys::listFolder(from.get()));
        if (!(folder.status.st_mode & S_IXUSR)) {
            ++m_lockedAbove;
            folder.parent = std::move(m_from);
        }
        if (m_lockedAbove > mostNestedLocked)
            return fail(Error::Code::Limit, "more than 500 folders that their owner cannot enter lie inside "
                                            "one another; remove them, or `chmod -R u+x` them");
        if (!m_folders.empty())
            m_path += '/' + name;
        m_folders.push_back(std::move(folder));
        m_from = std::move(from);
        return {};
    }

    Result<> leave()
    {
        Folder folder = std::move(m_folders.back());
        m_folders.pop_back();
        auto above = TRY(sys::openAt(m_to.get(), "..", O_RDONLY | O_DIRECTORY));
        TRY(copyModeAndTimes(folder.status, m_to.get()));
        m_to = std::move(above);
        m_path.resize(folder.parentPathSize);
        m_lockedAbove -= folder.parent ? 1 : 0;
        m_from = folder.parent ? std::move(folder.parent)
                               : TRY(sys::openAt(m_from.get(), "..", O_PATH | O_DIRECTORY));
        if (!m_folders.empty() && TRY(sys::statAt(m_from.get())).st_ino != m_folders.back().status.st_ino)
            return fail(Error::Code::Conflict, "a folder was moved while it was being copied; try again");
        return {};
    }

    Result<> copyEntry(const std::string& name)
    {
        auto found = sys::statAt(m_from.get(), name);
        if (!found && found.error().errnum() == EACCES)
            found = sys::statAt(TRY(openSource(name, O_PATH)).get());
        const struct stat status = TRY(std::move(found));
        if (S_ISDIR(status.st_mode))
            return enter(name, name);
        if (S_ISREG(status.st_mode))
            return copyFile(name, status);
        if (S_ISCHR(status.st_mode))
            return makeWhiteout(m_to.get(), name);
        if (S_ISLNK(status.st_mode)) {
            const auto target = TRY(sys::readLinkAt(TRY(openSource(name, O_PATH)).get(), ""));
            TRY(check(::symlinkat(target.c_str(), m_to.get(), name.c_str()), "making a link"));
        } else {
            TRY(check(::mknodat(m_to.get(), name.c_str(), status.st_mode, 0), "making a FIFO or socket"));
            TRY(check(::fchmodat(m_to.get(), name.c_str(), status.st_mode & 0777, 0), "setting a mode"));
        }
        return check(::utimensat(m_to.get(), name.c_str(), std::array{status.st_atim, status.st_mtim}.data(),
                                 AT_SYMLINK_NOFOLLOW),
                     "setting a time");
    }

    Result<> copyFile(const std::string& name, const struct stat& status)
    {
        if (m_shared &&
            ::linkat(m_shared.get(), sharedName(status).c_str(), m_to.get(), name.c_str(), 0) == 0)
            return {};
        if (const auto first = m_links.find(status.st_ino);
            first != m_links.end() &&
            ::linkat(AT_FDCWD, first->second.c_str(), m_to.get(), name.c_str(), 0) == 0)
            return {};

        const auto from = TRY(openSource(name, O_RDONLY | O_NONBLOCK | O_NOCTTY));
        const auto to = TRY(sys::openAt(m_to.get(), name, O_WRONLY | O_CREAT | O_EXCL, 0600));
        TRY(copyContent(from.get(), to.get()));
        TRY(copyAttributes(from.get(), to.get()));
        TRY(copyModeAndTimes(status, to.get()));
        if (status.st_nlink > 1)
            TRY(rememberLink(name, status.st_ino));

        // Only a file that surely has no writer is the same for as long as its times are.
        if (m_shared && !isRacy(nanoseconds(status.st_ctim), m_began) &&
            writersOf(from.get()) == Writers::None)
            tryToLink(m_to.get(), name.c_str(), m_shared.get(), sharedName(status).c_str());
        return {};
    }

    /// Without this, one large file under a thousand names would be copied a thousand times.
    Result<> rememberLink(const std::string& name, ino_t inode)
    {
        if (m_lockedAbove == 0 && m_path.size() + name.size() + 1 < PATH_MAX) {
            m_links[inode] = m_path + '/' + name;
            return {};
        }
        TRY(sys::makeFolders(m_linkFolder));
        m_links[inode] = m_linkFolder + '/' + std::to_string(inode);
        tryToLink(m_to.get(), name.c_str(), AT_FDCWD, m_links[inode].c_str());
        return {};
    }

    LockedFiles* m_locked;
    sys::UniqueFd m_shared;
    const std::int64_t m_began = fileClock();
    sys::UniqueFd m_from;
    sys::UniqueFd m_to;
    std::string m_path; ///< Of m_to.
    std::vector<Folder> m_folders;
    std::size_t m_lockedAbove = 0;
    std::map<ino_t, std::string> m_links; ///< The first copy of each file that has several names.
    std::string m_linkFolder;             ///< For those that no path reaches.
};

} // namespace

void awaitClockTick()
{
    for (const auto before = fileClock(); fileClock() == before;)
        ::usleep(500);
}

Result<std::vector<std::pair<std::string, std::string>>> attributesToCopy(int file, LockedFiles* locked)
{
    static thread_local std::array<char, XATTR_LIST_MAX> names;
    static thread_local std::array<char, XATTR_SIZE_MAX> value;
    std::vector<std::pair<std::string, std::string>> found;
    // Asking for the size first spares the kernel a large buffer for each file.
    auto length = ::flistxattr(file, nullptr, 0);
    if (length > 0)
        length = ::flistxattr(file, names.data(), names.size());
    if (length < 0 && errno != ENOTSUP)
        return failErrno("listing attributes");
    for (const char* name = names.data(); name - names.data() < length; name += std::strlen(name) + 1) {
        const std::string_view known(name);
        const bool isOverlays =
            known.starts_with("user.overlay.") && !known.starts_with("user.overlay.overlay.");
        if (!known.starts_with("user.") || (isOverlays && known != opaqueAttribute))
            continue;
        if (const auto size = ::fgetxattr(file, name, value.data(), value.size()); size >= 0)
            found.emplace_back(name, std::string(value.data(), size));
        else if (errno == EACCES && locked && isOverlays)
            found.emplace_back(name, TRY(locked->readAttribute(file, name)));
        else if (errno != ENODATA && (errno != EACCES || isOverlays))
            return failErrno("reading an attribute");
        if (isOverlays && !found.empty() && found.back().first == known && found.back().second != "y")
            found.pop_back();
    }
    return found;
}

Result<> copyLayer(const std::string& from, const std::string& to, LockedFiles* locked,
                   const std::string& shared)
{
    sys::UniqueFd sharedFolder;
    if (!shared.empty()) {
        TRY(sys::makeFolders(shared));
        sharedFolder = TRY(sys::openFolder(shared));
    }
    const std::string links = to + ".links";
    TRY(sys::removeTree(links));
    awaitClockTick();
    auto copied = LayerCopier(locked, std::move(sharedFolder)).run(from, to, links);
    awaitClockTick();
    ignore(sys::removeTree(links));
    return copied;
}

Result<> pruneShared(const std::string& folder)
{
    if (!sys::exists(folder))
        return {};
    const auto shared = TRY(sys::openFolder(folder));
    std::map<std::pair<ino_t, nlink_t>, std::vector<std::string>> names;
    for (auto& entry : TRY(sys::listFolder(shared.get()))) {
        const auto status = TRY(sys::statAt(shared.get(), entry.name));
        names[{status.st_ino, status.st_nlink}].push_back(std::move(entry.name));
    }
    for (const auto& [file, all] : names)
        if (all.size() >= file.second)
            for (const auto& name : all)
                TRY(check(::unlinkat(shared.get(), name.c_str(), 0), "removing", name));
    return {};
}

} // namespace paddock::tree
