#include "core/files/snapshots/packing.h"

#include "core/base/sys/cancellation.h"
#include "core/files/snapshots/stat_pass.h"
#include "core/files/tree/layer_copy.h"
#include "core/files/tree/stamp.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

namespace paddock::snapshots {
namespace {

/// A packed file shares the blocks that are as before, so a log or a database costs what was written to it.
constexpr std::size_t comparedBlock = 16 << 10;
/// A project's file is read through memory if it is packed, and on Btrfs and XFS a copy would have been free.
constexpr std::uint64_t largestPacked = 1 << 20;
constexpr std::uint64_t largestPackedInHome = 1 << 30;

bool haveSameTime(const Entry::Status& left, const Entry::Status& right)
{
    return left.mtimeSeconds == right.mtimeSeconds && left.mtimeNanoseconds == right.mtimeNanoseconds;
}

/// Goes through a stored file's content from its start.
class ExtentCursor {
public:
    explicit ExtentCursor(std::string_view data) : m_extents(extentsIn(data)) {}

    /// None if less is left.
    std::vector<Extent> take(std::uint64_t length)
    {
        std::vector<Extent> taken;
        while (length > 0) {
            if (m_next == m_extents.size())
                return {};
            auto& extent = m_extents[m_next];
            const auto part = std::min(length, extent.length);
            taken.push_back({extent.file, extent.offset, part});
            extent.offset += part;
            extent.length -= part;
            length -= part;
            m_next += extent.length == 0 ? 1 : 0;
        }
        return taken;
    }

private:
    std::vector<Extent> m_extents;
    std::size_t m_next = 0;
};

void appendExtent(std::vector<Extent>& extents, const Extent& next)
{
    if (!extents.empty() && extents.back().file == next.file &&
        extents.back().offset + extents.back().length == next.offset)
        extents.back().length += next.length;
    else
        extents.push_back(next);
}

class Packer {
public:
    Packer(const Packing& packing, Packs& packs, PackWriter& writer, tree::Root root)
        : m_packing(packing), m_packs(packs), m_writer(writer), m_root(std::move(root))
    {}

    Result<std::string> run()
    {
        if (const Entry* upper = m_packing.earlier.find(upperName); upper && !m_packing.isUnpacked)
            m_doubts = findDoubts(m_root.fd(), *upper, m_packs.folder());
        TRY(enter({.isPartial = true}, m_packing.earlier));
        for (;;) {
            if (auto& waiting = m_folders.back().waiting; !waiting.empty()) {
                Subfolder next = std::move(waiting.back());
                waiting.pop_back();
                // An earlier listing that cannot be read only saves nothing.
                auto earlier = m_packs.listing(next.earlierData);
                next.hasSameNames = next.hasSameNames && earlier;
                TRY(enter(std::move(next), std::move(earlier).value_or(Listing())));
            } else if (m_folders.size() > 1) {
                TRY(leave());
            } else {
                return std::move(m_folders.back().listing);
            }
        }
    }

private:
    struct Subfolder {
        std::string name;
        std::string earlierData;
        std::size_t dataAt = 0; ///< In its parent's listing.
        bool hasSameNames = false;
        bool isPartial = false; ///< It only leads to what is selected.
        bool isChecked = false; ///< `m_doubts` says all that differs from its earlier listing.
    };
    struct Folder {
        Subfolder self;
        Listing earlier;
        std::size_t parentPathSize = 0;
        std::string listing;
        std::vector<Subfolder> waiting;
    };

    /// Lists all of a folder before going deeper, so that depth costs no descriptors.
    Result<> enter(Subfolder self, Listing earlier)
    {
        m_folders.push_back({std::move(self), std::move(earlier), m_path.size()});
        Folder& folder = m_folders.back();
        m_path.append(m_path.empty() ? "" : "/").append(folder.self.name);
        m_dir = TRY(m_root.folder(m_path));
        folder.listing.reserve(folder.earlier.bytes().size());
        if (folder.self.hasSameNames) {
            for (const auto& entry : folder.earlier.entries())
                TRY(add(folder, m_name.assign(entry.name), &entry));
            return {};
        }
        auto entries = TRY(sys::listFolder(m_dir));
        std::ranges::sort(entries, {}, &sys::FolderEntry::name);
        for (const auto& entry : entries)
            TRY(add(folder, entry.name, folder.earlier.find(entry.name)));
        return {};
    }

    Result<> leave()
    {
        const Folder folder = std::move(m_folders.back());
        m_folders.pop_back();
        m_path.resize(folder.parentPathSize);
        auto data = folder.self.earlierData;
        if (folder.listing.empty() || folder.listing != folder.earlier.bytes())
            data = encodeExtents({TRY(m_writer.add(folder.listing))});
        m_folders.back().listing.replace(folder.self.dataAt, data.size(), data);
        return {};
    }

    Result<sys::UniqueFd> openEntry(const std::string& name, int flags) const
    {
        auto file = sys::openAt(m_dir, name, flags | O_NOFOLLOW);
        if (!file && file.error().errnum() == EACCES && m_packing.locked)
            return m_packing.locked->open(m_dir, name, flags | O_NOFOLLOW);
        return file;
    }

    Result<> add(Folder& folder, const std::string& name, const Entry* earlier)
    {
        TRY(sys::checkCancelled());
        const auto reach = folder.self.isPartial ? m_packing.selection.reachOf(sys::joinPath(m_path, name))
                                                 : Selection::Reach::Whole;
        if (reach == Selection::Reach::None)
            return {};
        struct stat status{};
        if (::fstatat(m_dir, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) < 0) {
            if (errno != EACCES)
                return failErrno("examining a file");
            status = TRY(sys::statAt(TRY(openEntry(name, O_PATH)).get()));
        }
        Entry entry{.status = statusOf(status), .name = name};
        if (earlier && (earlier->status.mode & S_IFMT) != (status.st_mode & S_IFMT))
            earlier = nullptr;
        if (reach == Selection::Reach::Through) {
            entry.status = {.mode = S_IFDIR | 0700};
            if (S_ISDIR(status.st_mode))
                addFolder(folder, entry, earlier, {.isPartial = true});
            return {};
        }
        const bool isSame = earlier && earlier->vouchesFor(entry.status);
        const auto doubt = earlier && S_ISDIR(status.st_mode) ? doubtAbout(folder, name) : std::nullopt;
        if (isSame && !doubt) {
            appendEntry(folder.listing, *earlier);
            return {};
        }
        if (isSame)
            addFolder(folder, *earlier, earlier, {.hasSameNames = true});
        else
            TRY(addChanged(folder, entry, status, earlier));
        if (earlier && S_ISDIR(status.st_mode))
            folder.waiting.back().isChecked =
                doubt != Doubt::Unchecked && folder.waiting.back().earlierData == earlier->data;
        return {};
    }

    /// For a folder that the earlier listing has under that name.
    std::optional<Doubt> doubtAbout(const Folder& parent, const std::string& name) const
    {
        if (!parent.self.isChecked && (!m_path.empty() || name != upperName || m_packing.isUnpacked))
            return Doubt::Unchecked;
        const auto found = m_doubts.find(sys::joinPath(m_path, name));
        return found == m_doubts.end() ? std::nullopt : std::optional(found->second);
    }

    Result<> addChanged(Folder& folder, Entry entry, const struct stat& status, const Entry* earlier)
    {
        const std::string name(entry.name);
        entry.flags = isSettled(entry.status.ctime) ? Entry::vouched : 0;
        if (S_ISREG(status.st_mode) && status.st_nlink > 1)
            entry.flags |= Entry::linked;
        std::string data;
        std::string attributes;
        if (S_ISLNK(status.st_mode)) {
            data = TRY(sys::readLinkAt(TRY(openEntry(name, O_PATH)).get(), ""));
        } else if (m_packing.isUnpacked && S_ISREG(status.st_mode) && earlier &&
                   earlier->status.size == entry.status.size && haveSameTime(earlier->status, entry.status)) {
            data = earlier->data;
            attributes = earlier->attributes;
        } else if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) {
            const auto file = TRY(openEntry(name, O_RDONLY | O_NONBLOCK | O_NOCTTY));
            attributes = encodeAttributes(TRY(tree::attributesToCopy(file.get(), m_packing.locked)));
            if (S_ISDIR(status.st_mode) || entry.status.size > largestPacked)
                earlier = beforeRename(entry.status, earlier);
            if (S_ISREG(status.st_mode)) {
                data = TRY(storeFile(file.get(), status, earlier));
                // A write through a mapping that is there already changes no time.
                if (tree::writersOf(file.get()) != tree::Writers::None)
                    entry.flags &= ~Entry::vouched;
            }
        }
        entry.attributes = attributes;
        entry.data = data;
        if (S_ISDIR(status.st_mode))
            addFolder(folder, entry, earlier, {});
        else
            appendEntry(folder.listing, entry);
        return {};
    }

    /// Its data is filled in when it is left.
    static void addFolder(Folder& parent, Entry entry, const Entry* earlier, Subfolder folder)
    {
        static const std::string blank(sizeof(Extent), '\0');
        entry.data = blank;
        appendEntry(parent.listing, entry);
        folder.name = entry.name;
        folder.earlierData = earlier ? earlier->data : "";
        folder.dataAt = parent.listing.size() - blank.size();
        parent.waiting.push_back(std::move(folder));
    }

    /// Whether any later write gives a file another ctime. A short wait saves reading it again next time.
    bool isSettled(std::int64_t ctime)
    {
        // A ctime from the fine clock can be ahead of the coarse one, by up to a tick.
        for (; tree::isRacy(ctime, m_now) && m_ticksLeft > 0; --m_ticksLeft) {
            tree::awaitClockTick();
            m_now = tree::fileClock();
        }
        return !tree::isRacy(ctime, m_now);
    }

    /// The earlier entry of a folder or a large file, wherever that was. It is only a guess at what to
    /// compare.
    const Entry* beforeRename(const Entry::Status& status, const Entry* byName)
    {
        if (m_packing.isUnpacked || (byName && byName->status.inode == status.inode))
            return byName;
        if (!m_movable) {
            m_movable.emplace();
            ignore(m_packs.walk(m_packing.earlier, [this](const Entry& entry) {
                if (S_ISDIR(entry.status.mode) || entry.status.size > largestPacked) {
                    auto& [copy, data] = (*m_movable)[entry.status.inode];
                    data = entry.data;
                    copy = {.status = entry.status, .data = data};
                }
                return true;
            }));
        }
        const auto found = m_movable->find(status.inode);
        if (found == m_movable->end())
            return byName;
        const Entry& moved = found->second.first;
        return moved.status.mode == status.mode && (!byName || haveSameTime(moved.status, status)) ? &moved
                                                                                                   : byName;
    }

    Result<std::string> storeFile(int file, const struct stat& status, const Entry* earlier)
    {
        // Without this, one large file under a thousand names would be stored a thousand times.
        if (const auto first = m_linked.find(status.st_ino); first != m_linked.end())
            return first->second;
        const auto size = static_cast<std::uint64_t>(status.st_size);
        const bool hasHoles = size > comparedBlock && status.st_blocks * 512 < status.st_size;
        const auto largest = sys::isWithin(m_path, homeName) ? largestPackedInHome : largestPacked;
        const auto earlierData = earlier ? earlier->data : "";
        std::string data;
        if (size <= largest && !hasHoles)
            data = TRY(packBlocks(file, isWholeFile(earlierData) ? "" : earlierData));
        else if (earlier && earlier->status.size == size && isWholeFile(earlierData) &&
                 (!hasHoles || size <= largestPackedInHome) && TRY(isAsStored(file, earlierData)))
            data = earlierData;
        else
            data = encodeExtents({TRY(m_writer.addWhole(file))});
        if (status.st_nlink > 1)
            m_linked[status.st_ino] = data;
        return data;
    }

    Result<> readBlock(int file, std::uint64_t at)
    {
        TRY(sys::checkCancelled());
        m_block.clear();
        return readRange(file, at, comparedBlock, m_block);
    }

    Result<std::string> packBlocks(int file, std::string_view earlierData)
    {
        ExtentCursor earlier(earlierData);
        std::vector<Extent> extents;
        for (std::uint64_t at = 0; at % comparedBlock == 0; at += m_block.size()) {
            TRY(readBlock(file, at));
            if (m_block.empty())
                break;
            auto stored = earlier.take(m_block.size());
            if (m_packs.read(stored).value_or("") != m_block)
                stored = {TRY(m_writer.add(m_block))};
            for (const auto& extent : stored)
                appendExtent(extents, extent);
        }
        return encodeExtents(extents);
    }

    Result<bool> isAsStored(int file, std::string_view data)
    {
        ExtentCursor stored(data);
        for (std::uint64_t at = 0;; at += m_block.size()) {
            TRY(readBlock(file, at));
            if (m_block.empty())
                return true;
            if (m_packs.read(stored.take(m_block.size())).value_or("") != m_block)
                return false;
        }
    }

    const Packing& m_packing;
    Packs& m_packs;
    PackWriter& m_writer;
    tree::Root m_root;
    Doubts m_doubts;
    std::vector<Folder> m_folders;
    std::string m_path; ///< Of the last of them.
    int m_dir = -1;     ///< The one being listed.
    std::string m_name;
    std::string m_block;
    std::int64_t m_now = tree::fileClock();
    int m_ticksLeft = 2;
    std::unordered_map<ino_t, std::string> m_linked;
    /// By inode, each with the bytes of its data.
    std::optional<std::unordered_map<std::uint64_t, std::pair<Entry, std::string>>> m_movable;
};

} // namespace

Result<std::string> pack(const Packing& packing, Packs& packs, PackWriter& writer)
{
    return Packer(packing, packs, writer, TRY(tree::Root::at(packing.folder, packing.locked))).run();
}

} // namespace paddock::snapshots
