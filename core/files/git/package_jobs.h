#pragma once

#include "core/base/confined/job.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

/// What a change to a lock file means.
namespace paddock::locks {

enum class Format : std::uint8_t { Npm, Pnpm, Yarn, Uv, Cargo, GoMod, GoSum };

struct PackageChange {
    enum class Kind : std::uint8_t { Added, Removed, Raised, Lowered, Source, Hash };
    enum class Origin : std::uint8_t { Untold, Usual, Unusual, Changed };

    std::string name;
    std::string alias; ///< The name that it is installed under, if that is another.
    Kind kind = Kind::Added;
    std::string from;
    std::string to;
    std::string beside; ///< For an addition or a removal, its versions that stay.
    Origin origin = Origin::Untold;
    /// Empty for a source that the file leaves to the tool's settings.
    std::string oldSource;
    std::string newSource;
    bool hashChanged = false;
    bool hashDropped = false;
    std::optional<bool> direct;
    std::optional<bool> installScript;
};

struct Summary {
    Format format = Format::Npm;
    /// Why one side cannot be read, such as "it has conflict markers". Then there is nothing else.
    std::string problem;
    std::vector<PackageChange> packages; ///< The most notable first.
    std::uint32_t unexplainedLines = 0;
    bool endingsChanged = false;
    /// Where most packages come from, if the old side had none to go by.
    std::string commonSource;
    /// A package runs a script at install, and either did not before, or is other code under its old version.
    bool bringsInstallScript = false;
};

} // namespace paddock::locks

/// What paddock-worker does with the files of package managers. core/files/package_parsers has the other
/// side.
namespace paddock::jobs {

/// A side that does not exist is empty.
struct CompareLocks {
    static constexpr std::string_view name = "compare-locks";
    static constexpr std::size_t mostPackages = 10'000;
    static constexpr std::size_t largestReply = 2 << 20;
    locks::Format format = locks::Format::Npm;
    std::string before, after;
    using Reply = locks::Summary;
    bool admits(const Reply& reply) const
    {
        return reply.format == format && reply.packages.size() <= mostPackages &&
               (reply.problem.empty() || reply.packages.empty()) &&
               reply.unexplainedLines <= before.size() + after.size();
    }
};

/// What a file has a package manager run at install.
struct ReadInstallSteps {
    static constexpr std::string_view name = "read-install-steps";
    /// A file's name in lower case, such as "package.json". Any other is taken for a script.
    std::string file;
    std::string text;
    struct Reply {
        /// Only to compare with those of another version of the file.
        std::set<std::string> steps;
        /// What it runs, from the package's folder, and what a script imports, from its own. They may lead
        /// anywhere.
        std::set<std::string> runs, imports;
    };
    bool admits(const Reply& /*reply*/) const { return true; }
};

} // namespace paddock::jobs

namespace paddock::codec {
template <>
inline constexpr std::optional<locks::Format> last<locks::Format> = locks::Format::GoSum;
template <>
inline constexpr std::optional<locks::PackageChange::Kind> last<locks::PackageChange::Kind> =
    locks::PackageChange::Kind::Hash;
template <>
inline constexpr std::optional<locks::PackageChange::Origin> last<locks::PackageChange::Origin> =
    locks::PackageChange::Origin::Changed;
} // namespace paddock::codec
