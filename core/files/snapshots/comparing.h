#pragma once

#include "core/files/review/change.h"
#include "core/files/workspace/locked_files.h"
#include "core/files/workspace/workspace.h"

#include <functional>
#include <memory>

namespace paddock::snapshots {

/// A sandbox's files at "start", "now" or a snapshot's tag.
struct Point {
    workspace::Workspace workspace;
    std::string at;
};

/// What changes from one point to another, git's own folder aside. It writes nothing, so any thread may use
/// one while the sandboxes go on. On one base, it costs what the two changed, and between two
/// snapshots of one sandbox only what changed between them. The changes in the sandbox's worktrees are part
/// of it, under paths such as `../fix/a.c`; see pairWorktrees().
class PointDiff {
public:
    /// `scratch` takes the contents that replay() stores.
    static Result<PointDiff> between(const Point& from, const Point& to,
                                     const std::shared_ptr<workspace::LockedFiles>& locked,
                                     const std::string& scratch = {});
    PointDiff(PointDiff&&) noexcept;
    ~PointDiff();

    /// Without lines, flags or conflicts.
    Result<std::vector<review::Change>> changes();
    struct Outlined {
        std::string path;
        int added = 0;
        int removed = 0;
        std::int64_t writtenMs = 0; ///< 0 for a deletion.
        std::shared_ptr<const locks::Summary> lock;
    };
    /// The changes that git does not ignore. It enters no ignored folder.
    Result<std::vector<Outlined>> outline();
    /// Each change but ignored ones, with its lines and its version. Its path is within `worktree`, if that
    /// is not empty.
    Result<>
    forEachChange(const std::function<void(const review::Change&, const std::string& worktree)>& visit);
    /// One change with its lines. Code::NotFound if the path has none.
    Result<review::Change> file(const std::string& path);
    /// The whole of a file at the later point, as far as it can be compared.
    Result<std::string> laterContent(const std::string& path);
    /// All but ignored files, for `git apply`.
    Result<std::string> patch();

    /// Writes what `source` has changed since its start into `fresh`, a new workspace on the same base that
    /// is not yet mounted. It leaves out ignored files, and the changes that are not `wanted`. Those in the
    /// project's worktrees are merged in.
    static Result<> replay(const workspace::Workspace& source, const workspace::Workspace& fresh,
                           const std::shared_ptr<workspace::LockedFiles>& locked,
                           const std::function<bool(const review::Change&)>& wanted);

private:
    struct Sides;
    PointDiff();
    Result<> addSiblings(const Point& from, const Point& to,
                         const std::shared_ptr<workspace::LockedFiles>& locked);
    /// The part that has the path, and the path within that.
    std::pair<Sides*, std::string> locate(const std::string& path) const;

    std::vector<std::shared_ptr<void>> m_holds;
    std::vector<std::unique_ptr<Sides>> m_parts; ///< The project, then each worktree and sibling.
};

} // namespace paddock::snapshots
