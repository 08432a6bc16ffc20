#pragma once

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

struct ExportRequest {
    Selection selection;
    bool dryRun = false;
};

struct LeftOut {
    std::string path;
    std::string reason;
};

struct Exported {
    std::vector<std::string> exported;
    std::vector<LeftOut> left;
};

} // namespace paddock::review
