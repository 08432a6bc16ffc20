#pragma once

#include "core/base/sys/fd.h"
#include "core/files/snapshots/listing.h"

#include <functional>
#include <map>
#include <set>

/// The data files of a workspace's snapshots. Each snapshot adds at most one pack, with its new listings and
/// small files, and a copy of each large file that changed. A `data` is an Entry's.
namespace paddock::snapshots {

class Packs {
public:
    explicit Packs(std::string folder) : m_folder(std::move(folder)) {}

    Result<std::string> read(const std::vector<Extent>& extents);
    Result<Listing> listing(std::string_view data);
    /// `to` is empty.
    Result<> copyTo(std::string_view data, int to);
    Result<sys::UniqueFd> open(std::string_view data);

    /// Calls `visit` for each entry of `top` and beneath it. It returns whether to enter a folder.
    Result<> walk(const Listing& top, const std::function<bool(const Entry&)>& visit);

    const std::string& folder() const { return m_folder; }

private:
    Result<sys::UniqueFd> openData(std::uint64_t file) const;

    std::string m_folder;
    std::map<std::uint64_t, sys::UniqueFd> m_open;
};

/// What it adds can be read only after sync(). After a failure, UsedData::dropTheRest() removes that.
class PackWriter {
public:
    explicit PackWriter(std::string folder);

    Result<Extent> add(std::string_view bytes);
    Result<Extent> addWhole(int file);
    Result<> sync();
    /// Of disk.
    std::uint64_t added() const { return m_size + m_wholeBytes; }

private:
    Result<sys::UniqueFd> create(std::uint64_t file);
    Result<> flush();

    std::string m_folder;
    std::uint64_t m_id;
    sys::UniqueFd m_pack;
    std::string m_waiting;
    std::uint64_t m_size = 0;
    std::vector<std::uint64_t> m_created;
    std::uint64_t m_wholeBytes = 0;
};

/// Finds what some snapshots need, in order to free the rest.
class UsedData {
public:
    explicit UsedData(std::string folder) : m_packs(std::move(folder)) {}

    /// Returns how many bytes of disk `top` needs that no earlier one did.
    Result<std::uint64_t> add(const Listing& top);
    /// For an entry of the folder that is no data file.
    void keep(std::string name) { m_kept.insert(std::move(name)); }
    /// Deletes what is unused, and punches holes into packs, so no extent in use ever moves.
    Result<> dropTheRest();

private:
    std::uint64_t use(const Extent& extent);

    Packs m_packs;
    std::set<Extent> m_listings;
    /// For each file, ranges that do not overlap: their ends by their starts.
    std::map<std::uint64_t, std::map<std::uint64_t, std::uint64_t>> m_ranges;
    std::set<std::string> m_kept;
};

/// Shorter only at the file's end.
Result<> readRange(int file, std::uint64_t offset, std::size_t length, std::string& onto);
/// Unlike sys::exists(), it does not take a failure for absence.
Result<bool> isThere(const std::string& path);
/// fsync() of a file or folder.
Result<> syncPath(const std::string& path);

} // namespace paddock::snapshots
