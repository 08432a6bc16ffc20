#pragma once

#include "core/files/workspace/file_filter.h"
#include "core/files/workspace/survey.h"

namespace paddock::workspace {

/// One of a survey's repositories. It points into the survey.
struct GitSubject {
    Survey::Repository repository;
    std::vector<std::string> tops;                 ///< Of its checkouts in the project, the main one first.
    std::multimap<std::string, HiddenFile> hidden; ///< By their paths in those checkouts.
    std::vector<std::pair<std::string, const Entry*>> files; ///< By their paths in the git folder.
    std::string start; ///< The commit that the sandbox starts from, to which no ref need lead. May be empty.
};

/// What a walk through the history found, from which the next can go on.
struct GitWalk {
    std::string premise; ///< All else that it depends on.
    std::set<std::string> packs;
    std::set<std::string> tips;
    std::set<std::string> reached; ///< Of the loose objects.
    std::set<std::string> named;   ///< Of the hidden files, by their paths in the project.
};

/// What of a repository stays out. Its files are named by their paths in the git folder.
struct GitAudit {
    std::string fingerprint;
    GitWalk walk;
    std::set<std::string> dropped;
    std::set<std::string> withheldRefs;
    bool dropsLogs = false; ///< And the refs that isKeepsake() names, but not the stash's log.
    /// If there are any, these files replace every reftable.
    std::map<std::string, std::string> tables;
    std::set<std::string> stashed; ///< As in Survey, like the next.
    std::set<std::string> readable;
};

/// `scratch` is a folder to make, which the caller removes. Git's refusal is an error without an errno.
Result<GitAudit> auditRepository(const GitSubject& subject, const GitWalk& earlier, FileFilter& fileFilter,
                                 const sys::Environment& environment, const std::string& scratch);

/// The id of the loose object at this path in a git folder, or "".
std::string looseIdOf(std::string_view path);
/// Whether this ref only remembers where something was, as a reflog does.
bool isKeepsake(std::string_view ref);

} // namespace paddock::workspace
