#pragma once

#include "core/files/workspace/manifest.h"
#include "core/files/workspace/workspace.h"

#include <map>
#include <set>
#include <span>

namespace paddock::workspace {

/// One look at the project: what a base made now would hold.
struct Survey {
    struct Checkout {
        std::string top;
        std::string gitFolder;
    };
    /// A git folder that has objects.
    struct Repository {
        std::string path; ///< In the base.
        std::string own;  ///< Outside the sandbox, as is the next.
        std::string common;
        bool hasKey = false; ///< The policy reveals git-crypt's.
        std::vector<std::string>
            lenders; ///< The folders of objects outside the sandbox that it borrows from.
    };

    Manifest manifest; ///< Without the facts about copies.
    /// The contents of the entries that are Treatment::Given.
    std::map<std::string, std::string> given;
    std::vector<Checkout> checkouts;
    std::vector<Repository> repositories;

    std::vector<HiddenFile> hidden;
    std::vector<std::string> suspects;     ///< They come in, and seem to hold a key.
    std::vector<std::string> keptFromGit;  ///< Left out of a git folder.
    std::set<std::string> stashed;         ///< What a stash that stays out holds.
    std::set<std::string> readableFromGit; ///< Hidden, but in the history or a pack.
    std::vector<std::string> unreadable;
    std::vector<std::string> notices;

    /// Where one of the entries is outside the sandbox.
    static std::string sourceOf(const std::string& project, const Entry& entry);
    /// The content that one of the entries will have; empty if there is none.
    std::string read(const std::string& project, const std::string& path) const;
    std::span<const Entry> beneath(const std::string& folder) const;

    /// Makes the base hold this in place of the machine's file, if there is one.
    void give(const std::string& path, std::string content);
    /// Takes entries out. A folder's have to be named too.
    void drop(const std::set<std::string>& paths);
};

/// Reads stat data, and the files that `memory`, a folder for this project and these options alone, has no
/// finding about. `goOn` is asked now and then, and false is Code::Cancelled.
Result<Survey> survey(const std::string& project, const Options& options, const std::string& memory,
                      const std::function<bool()>& goOn);

} // namespace paddock::workspace
