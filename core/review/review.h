#pragma once

#include "core/review/change.h"
#include "core/review/selection.h"
#include "core/workspace/locked_files.h"
#include "core/workspace/workspace.h"

#include <memory>

namespace paddock::review {

struct Context;

/// What one sandbox changed, and the way from there into the project.
///
/// Keep one for as long as the workspace: it remembers what it has hashed and compared. Making one
/// touches no file. Calls block and must not overlap, and work whether or not the sandbox is running.
class Review {
public:
    /// Without `lockedFiles`, what the agent made unreadable is named in the notes and not exported.
    explicit Review(workspace::Workspace workspace, std::shared_ptr<workspace::LockedFiles> lockedFiles = {});
    ~Review();

    /// Differs whenever the review may have: cheap enough to poll, since it reads no file.
    Result<std::uint64_t> fingerprint();
    /// How many changes are left to review, without ignored ones. Makes no diff.
    Result<std::size_t> countChanges();
    /// Whether removing the workspace would lose anything but ignored files: changes, or commits and
    /// stashes that exist nowhere else.
    Result<bool> hasWork();

    Result<Changes> changes();
    /// One change with its lines. Code::NotFound if the path has none.
    Result<Change> file(const std::string& path);
    /// Every change but the ignored ones, for `git apply`.
    Result<std::string> patch();

    /// Writes all of the selection into the project, or nothing. Code::Conflict if that would lose an edit
    /// of the user's, or if a change is no longer what was shown.
    Result<Exported> exportChanges(const ExportRequest& request);

private:
    std::unique_ptr<Context> m_context;
};

/// Finishes or takes back an export that a crash interrupted. Quick if there was none.
Result<> recover(const workspace::Workspace& workspace);

} // namespace paddock::review
