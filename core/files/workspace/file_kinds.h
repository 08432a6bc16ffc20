#pragma once

#include <array>
#include <string_view>

/// What a name says about a file or folder of the project, before anything is read.
namespace paddock::workspace {

enum class FileKind {
    Opaque,       ///< Pictures, packages, object code: never read.
    Archive,      ///< Read only if git does not track it.
    Source,       ///< Always comes in.
    Text,         ///< Prose, data, samples and translations.
    Key,          ///< Named like a key, as certificates and slide shows are too.
    ToolSettings, ///< A tool needs what is around the secret.
    Listing,      ///< A lock file, which is needed likewise.
    Settings,     ///< Everything else.
};
FileKind fileKindOf(std::string_view path);

/// Whether it is of FileKind::Key. Quicker than asking for the kind.
bool hasKeyName(std::string_view name);
/// Whether the name alone makes it a secret, unless git tracks it.
bool hasSecretName(std::string_view name);
/// Likewise, even if git tracks it.
bool hasLoginName(std::string_view name);

enum class Region {
    Own,
    Output,   ///< A build may copy the user's keys here, so names still count.
    Packages, ///< What installed packages hold is public, and some need their sample keys.
};
/// What a folder of this name always is.
Region regionNamed(std::string_view name);
/// What it is if git tracks nothing in it.
Region regionNamedIfUntracked(std::string_view name);
/// Tools put one of these into a folder that they make, whatever the user calls it.
constexpr std::array<std::string_view, 4> outputMarks{"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt",
                                                      "conda-meta"};
/// Whether any folder of the path always holds packages.
bool liesInPackages(std::string_view path);
/// Whether it lies where projects keep keys that were made to be published.
bool liesInTests(std::string_view path);

} // namespace paddock::workspace
