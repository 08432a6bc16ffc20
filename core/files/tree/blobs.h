#pragma once

#include "core/base/sys/files.h"
#include "core/files/tree/step.h"

#include <functional>
#include <set>

namespace paddock::journal {

/// The SHA-256 of a file's first `limit` bytes.
Result<std::string> hashFile(int fd, std::uint64_t limit = UINT64_MAX);

/// Makes files of one folder, and their names, survive a power cut.
Result<> syncFiles(int folder, const std::vector<std::string>& names);

/// Contents, stored by hash in a folder that is made when first needed.
class Blobs {
public:
    explicit Blobs(std::string folder) : m_folder(std::move(folder)) {}

    /// These return the hash of what was stored.
    Result<std::string> add(std::string_view bytes);
    Result<std::string> addFile(int fd);
    /// Whether anything was added since the last sync() or keepOnly().
    bool hasNew() const { return !m_unsynced.empty(); }
    /// Call before writing down a hash that add() returned.
    Result<> sync();

    Result<sys::UniqueFd> open(const std::string& hash) const;
    Result<std::string> read(const std::string& hash, std::size_t limit) const;
    /// Makes `name` in `dir`, as a file or a link.
    Result<> materialise(const State& state, int dir, const std::string& name) const;

    /// Removes all others.
    Result<> keepOnly(const std::set<std::string>& hashes);

private:
    template <typename Fill>
    Result<std::string> addWith(Fill fill);

    std::string m_folder;
    std::vector<std::string> m_unsynced;
};

} // namespace paddock::journal
