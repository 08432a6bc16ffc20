#pragma once

#include "core/files/review/change.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace paddock::review {

struct FileChoice {
    std::string path;    ///< A change, or a folder of changes.
    std::string version; ///< Empty, or what the change has to be still.
};

/// Which changes an operation is about.
struct Selection {
    /// With no list and no hunks, the default selection.
    std::optional<std::vector<FileChoice>> files;
    std::vector<std::string> hunks;
};

enum class Resolution {
    Project, ///< Keep the user's side.
    Sandbox, ///< Take the agent's.
    Markers, ///< Write both, between conflict markers.
};
using Resolutions = std::map<std::string, Resolution>;

struct ExportRequest {
    Selection selection;
    Resolutions resolutions;
    bool dryRun = false;
    std::string folder; ///< An absolute path to write into in place of the project, or empty.
};

struct LeftOut {
    std::string path;
    std::string reason;
};

struct Exported {
    std::vector<std::string> exported;
    std::vector<LeftOut> left;
    std::vector<std::string> merged;  ///< Those that now hold the user's edits too.
    std::vector<std::string> deleted; ///< Those of `exported` that are deletions.
};

} // namespace paddock::review
