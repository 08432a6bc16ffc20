#pragma once

#include "core/base/sys/result.h"
#include "core/files/tree/locked_files.h"

#include <cstdint>
#include <set>

namespace paddock::storage {

/// The final diffs of removed sandboxes, and how long they and the records are kept. It holds nothing but
/// its folder's path, so any thread may use one.
class Archive {
public:
    static constexpr int defaultDays = 30;
    static constexpr int mostDays = 36'500;

    explicit Archive(const std::string& state) : m_folder(state + "/removed") {}

    int keepDays() const;
    Result<> setKeepDays(int days) const;
    /// What was removed before this time, in milliseconds since 1970, is due to go.
    std::int64_t cutOff() const;

    Result<> saveDiff(const std::string& id, std::string_view patch) const;
    /// Empty if the sandbox had no changes left.
    Result<std::string> readDiff(const std::string& id) const;
    std::uint64_t diffBytes(const std::string& id) const;
    /// Leaves those of the `spared` ids. Returns how many bytes that freed.
    std::uint64_t eraseBefore(std::int64_t time, const std::set<std::string>& spared) const;

private:
    std::string m_folder;
};

/// What removing a folder would free, as far as it can be read. A file with other names counts in part.
std::uint64_t diskUse(const std::string& folder, tree::LockedFiles* locked = nullptr);

} // namespace paddock::storage
