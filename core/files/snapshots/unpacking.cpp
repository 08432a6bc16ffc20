#include "core/files/snapshots/unpacking.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/files/tree/copy.h"

#include <array>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::snapshots {
namespace {

std::array<timespec, 2> timesOf(const Entry& entry)
{
    return {timespec{0, UTIME_OMIT}, timespec{entry.status.mtimeSeconds, entry.status.mtimeNanoseconds}};
}

/// The attributes first, since the mode may forbid writing them.
Result<> applyMetadata(const Entry& entry, int to)
{
    for (const auto& [name, value] : attributesIn(entry.attributes))
        TRY(check(::fsetxattr(to, name.c_str(), value.data(), value.size(), 0), "setting an attribute"));
    TRY(check(::fchmod(to, entry.status.mode & 07777), "setting a mode"));
    return check(::futimens(to, timesOf(entry).data()), "setting a time");
}

/// Holds one folder open and climbs back by "..", so that depth costs no descriptors.
class Unpacker {
public:
    Unpacker(Packs& packs, const LeaveOut& leaveOut, std::string links)
        : m_packs(packs), m_leaveOut(leaveOut), m_links(std::move(links))
    {}

    Result<> run(const Entry& top, const std::string& to)
    {
        m_to = TRY(sys::openFolder(sys::parentPath(to)));
        TRY(enter(top, sys::baseName(to)));
        while (!m_folders.empty()) {
            TRY(sys::checkCancelled());
            auto& folder = m_folders.back();
            if (folder.next == folder.listing.entries().size())
                TRY(leave());
            else
                TRY(make(folder.listing.entries()[folder.next++]));
        }
        return {};
    }

private:
    struct Folder {
        Entry self;
        Listing listing;
        std::size_t parentPathSize = 0;
        std::size_t next = 0;
    };

    Result<> enter(const Entry& entry, const std::string& name)
    {
        Folder folder{entry, TRY(m_packs.listing(entry.data)), m_path.size()};
        TRY(check(::mkdirat(m_to.get(), name.c_str(), 0700), "making a folder"));
        m_to = TRY(sys::openAt(m_to.get(), name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
        if (!m_folders.empty())
            m_path.append(name).append("/");
        m_folders.push_back(std::move(folder));
        return {};
    }

    Result<> leave()
    {
        auto above = TRY(sys::openAt(m_to.get(), "..", O_RDONLY | O_DIRECTORY));
        TRY(applyMetadata(m_folders.back().self, m_to.get()));
        m_to = std::move(above);
        m_path.resize(m_folders.back().parentPathSize);
        m_folders.pop_back();
        return {};
    }

    Result<> make(const Entry& entry)
    {
        const std::string name(entry.name);
        const auto mode = entry.status.mode;
        if (S_ISDIR(mode))
            return m_leaveOut && TRY(m_leaveOut(m_path + name, entry)) ? Result<>() : enter(entry, name);
        if (S_ISREG(mode))
            return makeFile(entry, name);
        if (S_ISCHR(mode))
            return tree::makeWhiteout(m_to.get(), name);
        if (S_ISLNK(mode)) {
            TRY(check(::symlinkat(std::string(entry.data).c_str(), m_to.get(), name.c_str()),
                      "making a link"));
        } else {
            TRY(check(::mknodat(m_to.get(), name.c_str(), mode, 0), "making a FIFO or socket"));
            TRY(check(::fchmodat(m_to.get(), name.c_str(), mode & 0777, 0), "setting a mode"));
        }
        return check(::utimensat(m_to.get(), name.c_str(), timesOf(entry).data(), AT_SYMLINK_NOFOLLOW),
                     "setting a time");
    }

    Result<> makeFile(const Entry& entry, const std::string& name)
    {
        const bool isLinked = (entry.flags & Entry::linked) != 0;
        // The first name may lie where no path reaches.
        const auto first = isLinked ? m_links + '/' + std::to_string(entry.status.inode) : "";
        if (isLinked && ::linkat(AT_FDCWD, first.c_str(), m_to.get(), name.c_str(), 0) == 0)
            return {};
        const auto file = TRY(sys::openAt(m_to.get(), name, O_WRONLY | O_CREAT | O_EXCL, 0600));
        TRY(m_packs.copyTo(entry.data, file.get()));
        TRY(applyMetadata(entry, file.get()));
        if (!isLinked)
            return {};
        TRY(sys::makeFolders(m_links));
        // It is there already if the file has as many names as it can.
        if (::linkat(m_to.get(), name.c_str(), AT_FDCWD, first.c_str(), 0) < 0 && errno != EEXIST)
            return failErrno("making a hard link");
        return {};
    }

    Packs& m_packs;
    const LeaveOut& m_leaveOut;
    std::string m_links;
    sys::UniqueFd m_to;
    std::string m_path; ///< Of m_to, with a slash after it.
    std::vector<Folder> m_folders;
};

} // namespace

Result<> unpack(Packs& packs, const Entry& folder, const std::string& to, const LeaveOut& leaveOut)
{
    const std::string links = to + ".links";
    TRY(sys::removeTree(links));
    const auto unpacked = Unpacker(packs, leaveOut, links).run(folder, to);
    const auto removed = sys::removeTree(links);
    return unpacked ? removed : unpacked;
}

} // namespace paddock::snapshots
