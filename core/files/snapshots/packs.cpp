#include "core/files/snapshots/packs.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/files/tree/copy.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <dirent.h>
#include <sys/mman.h>
#include <unistd.h>

namespace paddock::snapshots {
namespace {

constexpr std::uint64_t packStep = 1 << 20;
constexpr std::size_t mostOpenPacks = 32;
constexpr std::uint64_t largestListing = std::uint64_t{4} << 30;

/// Random, so that no extent of a removed snapshot can come to mean other bytes.
std::uint64_t newDataId()
{
    return std::strtoull(sys::randomHex(8).c_str(), nullptr, 16) & ~Extent::wholeFile;
}

std::string dataPath(const std::string& folder, std::uint64_t file)
{
    return folder + '/' + std::to_string(file);
}

} // namespace

Result<> readRange(int file, std::uint64_t offset, std::size_t length, std::string& onto)
{
    const auto start = onto.size();
    onto.resize(start + length);
    for (std::size_t done = 0; done < length;) {
        const auto count = sys::retry([&] {
            return ::pread(file, onto.data() + start + done, length - done,
                           static_cast<off_t>(offset + done));
        });
        TRY(check(count, "reading"));
        if (count == 0) {
            onto.resize(start + done);
            break;
        }
        done += static_cast<std::size_t>(count);
    }
    return {};
}

Result<bool> isThere(const std::string& path)
{
    const auto status = sys::statAt(AT_FDCWD, path);
    if (!status && status.error().errnum() != ENOENT)
        return fail(status.error());
    return status.has_value();
}

Result<> syncPath(const std::string& path)
{
    const auto file = TRY(sys::openAt(AT_FDCWD, path, O_RDONLY));
    return check(::fsync(file.get()), "syncing", path);
}

Result<sys::UniqueFd> Packs::openData(std::uint64_t file) const
{
    auto opened = sys::openAt(AT_FDCWD, dataPath(m_folder, file), O_RDONLY);
    // It would pass for a path that the snapshot does not have.
    if (!opened && opened.error().errnum() == ENOENT)
        return fail(damagedSnapshot());
    return opened;
}

Result<std::string> Packs::read(const std::vector<Extent>& extents)
{
    std::string bytes;
    for (const auto& extent : extents) {
        if (extent.length == 0)
            continue;
        auto pack = m_open.find(extent.file);
        if (pack == m_open.end()) {
            if (m_open.size() >= mostOpenPacks)
                m_open.clear();
            auto opened = TRY(openData(extent.file));
            pack = m_open.emplace(extent.file, std::move(opened)).first;
        }
        const auto expected = bytes.size() + extent.length;
        if (extent.length <= largestListing)
            TRY(readRange(pack->second.get(), extent.offset, extent.length, bytes));
        if (bytes.size() != expected)
            return fail(damagedSnapshot());
    }
    return bytes;
}

Result<Listing> Packs::listing(std::string_view data)
{
    return Listing::parse(TRY(read(extentsIn(data))));
}

Result<> Packs::copyTo(std::string_view data, int to)
{
    const auto extents = extentsIn(data);
    if (isWholeFile(data)) {
        const auto from = TRY(openData(extents[0].file));
        return tree::copyContent(from.get(), to);
    }
    for (const auto& extent : extents)
        for (std::uint64_t at = 0; at < extent.length; at += packStep) {
            TRY(sys::checkCancelled());
            const Extent part{extent.file, extent.offset + at, std::min(packStep, extent.length - at)};
            TRY(sys::writeAll(to, TRY(read({part}))));
        }
    return {};
}

Result<sys::UniqueFd> Packs::open(std::string_view data)
{
    if (isWholeFile(data))
        return openData(extentsIn(data)[0].file);
    auto file = TRY(sys::ownFd(::memfd_create("snapshot", MFD_CLOEXEC), "reading a snapshot"));
    TRY(copyTo(data, file.get()));
    TRY(check(::lseek(file.get(), 0, SEEK_SET), "reading a snapshot"));
    return file;
}

Result<> Packs::walk(const Listing& top, const std::function<bool(const Entry&)>& visit)
{
    std::vector<std::string> waiting;
    for (Listing next = top;;) {
        for (const auto& entry : next.entries())
            if (visit(entry) && S_ISDIR(entry.status.mode))
                waiting.emplace_back(entry.data);
        if (waiting.empty())
            return {};
        next = TRY(listing(waiting.back()));
        waiting.pop_back();
    }
}

PackWriter::PackWriter(std::string folder) : m_folder(std::move(folder)), m_id(newDataId()) {}

Result<sys::UniqueFd> PackWriter::create(std::uint64_t file)
{
    if (m_created.empty())
        TRY(sys::makeFolders(m_folder));
    m_created.push_back(file);
    return sys::openAt(AT_FDCWD, dataPath(m_folder, file), O_WRONLY | O_CREAT | O_EXCL, 0600);
}

Result<Extent> PackWriter::add(std::string_view bytes)
{
    if (bytes.empty())
        return Extent{};
    const Extent extent{m_id, m_size, bytes.size()};
    m_waiting += bytes;
    m_size += bytes.size();
    if (m_waiting.size() >= packStep)
        TRY(flush());
    return extent;
}

Result<Extent> PackWriter::addWhole(int file)
{
    const auto id = newDataId() | Extent::wholeFile;
    const auto copy = TRY(create(id));
    TRY(tree::copyContent(file, copy.get()));
    const auto status = TRY(sys::statAt(copy.get()));
    m_wholeBytes += static_cast<std::uint64_t>(status.st_blocks) * 512;
    return Extent{id, 0, static_cast<std::uint64_t>(status.st_size)};
}

Result<> PackWriter::flush()
{
    if (m_waiting.empty())
        return {};
    if (!m_pack)
        m_pack = TRY(create(m_id));
    TRY(sys::writeAll(m_pack.get(), m_waiting));
    m_waiting.clear();
    return {};
}

Result<> PackWriter::sync()
{
    TRY(flush());
    for (const auto file : m_created) {
        TRY(sys::checkCancelled());
        TRY(syncPath(dataPath(m_folder, file)));
    }
    return m_created.empty() ? Result<>() : syncPath(m_folder);
}

std::uint64_t UsedData::use(const Extent& extent)
{
    if (extent.length == 0)
        return 0;
    auto& ranges = m_ranges[extent.file];
    auto start = extent.offset;
    auto end = extent.offset + extent.length;
    std::uint64_t known = 0;
    auto next = ranges.upper_bound(start);
    if (next != ranges.begin() && std::prev(next)->second >= start)
        --next;
    for (; next != ranges.end() && next->first <= end; next = ranges.erase(next)) {
        known += next->second - next->first;
        start = std::min(start, next->first);
        end = std::max(end, next->second);
    }
    ranges.emplace_hint(next, start, end);
    if (known == 0 && (extent.file & Extent::wholeFile) != 0)
        if (const auto status = sys::statAt(AT_FDCWD, dataPath(m_packs.folder(), extent.file)))
            return static_cast<std::uint64_t>(status->st_blocks) * 512;
    return end - start - known;
}

Result<std::uint64_t> UsedData::add(const Listing& top)
{
    std::uint64_t bytes = 0;
    TRY(m_packs.walk(top, [&](const Entry& entry) {
        if (!S_ISDIR(entry.status.mode) && !S_ISREG(entry.status.mode))
            return false;
        const auto extents = extentsIn(entry.data);
        for (const auto& extent : extents)
            bytes += use(extent);
        return S_ISDIR(entry.status.mode) && m_listings.insert(extents.at(0)).second;
    }));
    return bytes;
}

Result<> UsedData::dropTheRest()
{
    if (!sys::exists(m_packs.folder()))
        return {};
    const auto folder = TRY(sys::openFolder(m_packs.folder()));
    for (const auto& entry : TRY(sys::listFolder(folder.get()))) {
        const auto used = m_ranges.find(std::strtoull(entry.name.c_str(), nullptr, 10));
        if (used == m_ranges.end() && !m_kept.contains(entry.name)) {
            // Half a folder must not be found under its name.
            const auto gone = entry.type == DT_DIR ? "gone-" + sys::randomHex(8) : entry.name;
            if (gone != entry.name)
                TRY(check(::renameat(folder.get(), entry.name.c_str(), folder.get(), gone.c_str()),
                          "removing"));
            TRY(sys::removeTree(sys::joinPath(m_packs.folder(), gone)));
        }
        if (used == m_ranges.end() || (used->first & Extent::wholeFile) != 0)
            continue;
        const auto pack = TRY(sys::openAt(folder.get(), entry.name, O_WRONLY));
        const auto status = TRY(sys::statAt(pack.get()));
        const auto block = static_cast<std::uint64_t>(status.st_blksize);
        // Only whole blocks: zeroing a part of one frees nothing. Without holes, the room stays taken.
        const auto punch = [&](std::uint64_t from, std::uint64_t to) {
            from = (from + block - 1) / block * block;
            to = to / block * block;
            if (from < to)
                ::fallocate(pack.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(from),
                            static_cast<off_t>(to - from));
        };
        std::uint64_t free = 0;
        for (const auto& [start, end] : used->second) {
            punch(free, start);
            free = end;
        }
        punch(free, static_cast<std::uint64_t>(status.st_size) + block - 1);
    }
    return {};
}

} // namespace paddock::snapshots
