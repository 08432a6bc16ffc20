#pragma once

#include "core/workspace/manifest.h"
#include "core/workspace/workspace.h"

namespace paddock::workspace {

/// One look at the project: what a base made now would hold.
struct Survey {
    struct Checkout {
        std::string top;
        std::string gitFolder;
    };

    Manifest manifest; ///< Without the facts about copies.
    std::vector<Checkout> checkouts;
    std::vector<HiddenFile> hidden;
    std::vector<std::string> unreadable;
    std::vector<std::string> notices;

    /// The path on the host of one of the entries.
    static std::string sourceOf(const std::string& project, const Entry& entry);
    /// The content of one of the entries, read from the host; empty if there is none.
    std::string read(const std::string& project, const std::string& path) const;
};

/// Reads stat data and little else. `goOn` is asked now and then, and false is Code::Cancelled.
Result<Survey> survey(const std::string& project, const Options& options, const std::function<bool()>& goOn);

} // namespace paddock::workspace
