#pragma once

#include "core/files/workspace/manifest.h"

#include <optional>

namespace paddock::workspace {

/// What reading a file showed. It depends on the name and the content alone.
enum class Finding : std::uint8_t {
    Nothing,
    KeyInSource,
    Password, ///< A secret only by the name that it stands under.
    Key,
};

Finding findingIn(std::string_view path, std::string_view content);
/// Reads `file`, which is at `path` in the project. Safe on any thread.
Result<Finding> findingInFile(const std::string& file, std::string_view path);

/// The findings of a project's last start, by the stat data that vouches for them.
class Findings {
public:
    /// A missing or damaged file has none.
    explicit Findings(std::string file);

    std::optional<Finding> recall(const Entry& entry);
    void note(const Entry& entry, Finding finding);
    /// Keeps those that were recalled or noted, if any were noted.
    Result<> save();

private:
    std::string m_file;
    std::vector<std::uint64_t> m_before; ///< Sorted. Each is a hash, with the finding in its lowest bits.
    std::vector<std::uint64_t> m_now;
    bool m_grown = false;
};

} // namespace paddock::workspace
