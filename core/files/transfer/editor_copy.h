#pragma once

#include "core/files/review/access.h"
#include "core/files/review/review.h"

/// A copy of a sandbox's files for the user's editor. An editor runs what it finds in a project, so the
/// copy has no ".git", nothing ignored, and nothing that a review holds back.
namespace paddock::inbound {

struct EditorCopy {
    std::string folder;
    std::vector<std::string> left;    ///< What would run by itself.
    std::vector<std::string> carried; ///< Edits that were waiting in an earlier copy.
};

/// Makes the copy, or carries its edits over and brings it up to date.
Result<EditorCopy> openCopy(review::Review& review, const review::Access& access);

bool hasCopy(const workspace::Workspace& workspace);

/// Call before the user's operation replaces files of the sandbox. The next carryEdits(), also after a crash,
/// then brings the copy up to date, so that no later save is merged from what is gone.
Result<> outdateCopy(const workspace::Workspace& workspace);

/// Merges the user's edits into the sandbox, and returns their paths. Where both changed the same lines
/// it writes markers; where that cannot be done the user wins, and undiscard() brings the agent's back.
Result<std::vector<std::string>> carryEdits(review::Review& review, const review::Access& access);

/// Carries the last edits over, and removes the copy. Code::State, and the copy stays, if it has files
/// of the user's that are never carried over.
Result<std::vector<std::string>> closeCopy(review::Review& review, const review::Access& access);

} // namespace paddock::inbound
