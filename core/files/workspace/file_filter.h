#pragma once

#include "core/files/workspace/checkouts.h"
#include "core/files/workspace/file_kinds.h"
#include "core/files/workspace/findings.h"
#include "core/files/workspace/hiding.h"

namespace paddock::workspace {

/// Decides how a file of the project comes into a sandbox, for a start, an update and an export alike.
/// It remembers what git tracks, so make a new one for each operation. Paths are relative to the project.
class FileFilter {
public:
    enum class Verdict {
        Visible,
        Suspect, ///< It comes in, though it seems to hold a key.
        Stripped,
        Hidden,
    };
    struct Decision {
        Verdict verdict = Verdict::Visible;
        std::string content; ///< What comes in of a stripped file.
    };

    FileFilter(std::string ofProject, const Options& options);

    /// Reads the file, if it is a regular one and its content counts.
    Result<Decision> rule(const std::string& path);

    // The steps of that, for a caller that has the content or remembers the finding.
    bool hidesByName(const std::string& path, bool isFolder);
    bool contentCounts(const std::string& path);
    Verdict verdictOn(const std::string& path, Finding finding);
    /// `file` is where the path is outside the sandbox.
    Decision decideOn(const std::string& path, Finding finding, const std::string& file);

    /// Whether the folder is a repository without a checkout, and no fixture that git tracks.
    bool isBareRepository(const std::string& folder);

    const std::string project;
    const Hiding hiding;
    Checkouts checkouts;

private:
    Region regionOf(const std::string& folder);

    std::map<std::string, Region> m_regions;
};

} // namespace paddock::workspace
