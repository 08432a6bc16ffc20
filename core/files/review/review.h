#pragma once

#include "core/files/review/change.h"
#include "core/files/review/selection.h"
#include "core/files/workspace/locked_files.h"
#include "core/files/workspace/workspace.h"

#include <memory>

namespace paddock::review {

struct Context;

enum class Side { Old, New, Project };

/// What removing a workspace would lose of its files. What git holds is core/files/git_work's subject.
struct Work {
    std::vector<std::string> paths; ///< Of the changes, without ignored ones.
    std::string lostBranch;         ///< One that was exported to, and deleted unmerged; or empty.
    bool hasUnreadable = false;
    bool hasOtherChanges = false; ///< Ignored files, or an export or discard that could be taken back.
    /// Differs once a changed file is written again. It reads no content.
    std::size_t fingerprint = 0;

    bool any() const { return !paths.empty() || !lostBranch.empty() || hasUnreadable; }
};

/// In milliseconds since 1970.
struct Written {
    std::int64_t changed = 0; ///< The last change of any kind; 0 for a deletion.
    std::int64_t filled = 0;  ///< The last write of content; 0 unless it is a file that has some.
};

/// What one sandbox changed, and the way from there into the project. That includes its siblings: see
/// routing.h.
///
/// Keep one for as long as the workspace: it remembers what it has hashed and compared. Making one
/// touches no file. Calls block and must not overlap, and work whether or not the sandbox is running.
class Review {
public:
    /// Without `lockedFiles`, what the agent made unreadable is named in the notes and not exported.
    explicit Review(workspace::Workspace workspace, std::shared_ptr<workspace::LockedFiles> lockedFiles = {});
    ~Review();

    /// The branch that the changes are meant for, or "" for the checkout. They are those that it lacks.
    Result<std::string> destination();
    /// In each repository that has had an export to the branch. Code::NotFound if none has.
    Result<> setDestination(const std::string& branch);

    /// Differs whenever the review may have: cheap enough to poll, since it reads no file.
    Result<std::uint64_t> fingerprint();
    /// How many changes are left to review, without ignored ones. Makes no diff.
    Result<std::size_t> countChanges();
    /// The lines that those add and remove. Both are 0 if there are too many changes to compare in passing.
    Result<std::pair<std::int64_t, std::int64_t>> countLines();
    Result<Work> work();

    Result<Changes> changes();
    /// Notes that the user has read these changes. Until the next export, one that names no versions is
    /// refused if it would write anything else.
    Result<> markShown(const std::vector<Change>& changes);
    /// One change with its lines. Code::NotFound if the path has none.
    Result<Change> file(const std::string& path);
    /// The whole of one side of a change, as far as it can be compared. Code::Conflict if `version` is
    /// not empty and no longer the change's.
    Result<std::string> content(const std::string& path, Side side, const std::string& version);
    /// Every change but ignored ones and very large files, for `git apply`. It counts as shown.
    Result<std::string> patch(std::vector<LeftOut>* tooLarge = nullptr);
    /// The same for a selection, as export would make it. The changes stay in the review.
    Result<std::string> patch(const Selection& selection, Exported& chosen);

    /// What is worth keeping of a sandbox that is being removed: the patch of its smaller files.
    Result<std::string> finalPatch();
    Result<Written> writtenAt(const std::string& path);

    /// Writes all of the selection into the project, or nothing. Code::Conflict if that would lose an edit
    /// of the user's, or if a change is no longer what was shown.
    Result<Exported> exportChanges(const ExportRequest& request);
    /// Takes back the last export that still stands, and returns its paths. Code::Conflict if one of them
    /// has been edited since, and Code::State if there is none.
    /// `environment` is the caller's, for their git.
    Result<std::vector<std::string>> undo(const sys::Environment& environment = {});

    /// What made the last call fail with Code::Conflict, if it was a merge.
    const std::vector<Conflict>& conflicts() const;

    /// For the operations of core/files/transfer, which follow the same rules as these calls.
    Context& context() { return *m_context; }

private:
    std::unique_ptr<Context> m_context;
};

/// Finishes or takes back an export that a crash interrupted. Quick if there was none.
/// Returns whether one was taken back.
Result<bool> recover(const workspace::Workspace& workspace);

} // namespace paddock::review
