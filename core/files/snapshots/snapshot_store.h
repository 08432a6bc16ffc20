#pragma once

#include "core/base/sys/result.h"
#include "core/files/git_work/worktrees.h"
#include "core/files/workspace/workspace.h"

#include <memory>
#include <optional>

/// Snapshots of a workspace: its upper layer, with the review's state at that moment. A checkpoint is one
/// that was taken for a turn.
namespace paddock::snapshots {

class Listing;
class UsedData;

/// The names of the two points that every sandbox has.
constexpr std::string_view startPoint = "start";
constexpr std::string_view nowPoint = "now";

enum class Reason { User, Discard, Restore, Rewind, Turn };
/// "user", "discard", "restore", "rewind" or "turn".
std::string_view nameOf(Reason reason);

struct Snapshot {
    std::string tag;
    Reason reason = Reason::User;
    std::int64_t time = 0;              ///< Milliseconds since 1970.
    std::uint64_t changes = 0;          ///< How many files were left to review. 0 for a checkpoint.
    std::uint64_t bytes = 0;            ///< What it added to the disk.
    std::uint64_t number = 0;           ///< Higher for a later one. Checkpoints are counted apart.
    std::string folder;                 ///< Has `review`, as a workspace's does.
    std::vector<std::string> homePaths; ///< See Extras.
    std::string note;
    /// Their files are in it too. Without a list, it knows nothing of worktrees outside the project.
    std::optional<std::vector<git_work::Worktree>> worktrees;

    /// Only for one of version 1, which is a plain copy.
    std::string upper() const { return folder + "/upper"; }
};

/// How many checkpoints stay.
struct Thinning {
    std::size_t newest = 4; ///< These always do.
    std::size_t most = 400;
    /// Of disk, for what only the others need.
    std::uint64_t bytes = std::uint64_t{2} << 30;
};

/// Where one workspace keeps its snapshots. Reading is safe on any thread; changes must not overlap.
class SnapshotStore {
public:
    /// A sibling has a part of each of the project's snapshots. Its store is a view of those, for reading.
    explicit SnapshotStore(const workspace::Workspace& workspace);

    /// All but the checkpoints, oldest first.
    Result<std::vector<Snapshot>> list() const;
    /// Oldest first.
    Result<std::vector<Snapshot>> checkpoints() const;
    /// A snapshot or a checkpoint. Code::NotFound if there is none, as after thinning.
    Result<Snapshot> find(const std::string& tag) const;

    /// Keeps the data of the snapshots that are found afterwards readable, also if they are removed.
    Result<std::shared_ptr<void>> hold() const;
    /// The listing with its layers. Nothing for one of version 1.
    Result<std::optional<Listing>> filesOf(const Snapshot& snapshot) const;
    std::string dataFolder() const { return m_folder + "/data"; }
    /// For work on a snapshot's files. dropDraft() removes it.
    std::string draftFolder() const { return m_folder + "/draft"; }

    /// What the next snapshot is likely to have the most in common with. Any listing would be right.
    Listing basis() const;
    /// Until the next snapshot is taken or removed. Its data is synced.
    Result<> setBasis(std::string_view listing) const;

    /// Checks the tag, or chooses one if it is empty, and makes an empty folder that list() does not show.
    Result<Snapshot> draft(const std::string& tag, Reason reason) const;
    /// Syncs a draft to disk and lists it. The data that `files` names is synced.
    Result<Snapshot> publish(Snapshot draft, std::string_view files) const;
    /// Drops a draft that failed, or that a crash left.
    Result<> dropDraft() const;

    Result<> remove(const Snapshot& snapshot) const;
    /// Removes the oldest of too many that were taken before other work.
    Result<> trim() const;
    /// Removes the oldest checkpoints.
    Result<> thin(const Thinning& limits = {}) const;

private:
    Result<std::vector<std::uint64_t>> numbers(std::string_view prefix) const;
    Result<std::vector<Snapshot>> loadAll(std::string_view prefix) const;
    Result<Snapshot> load(std::string_view prefix, std::uint64_t number) const;
    Result<std::uint64_t> markUsed(UsedData& used, const Snapshot& snapshot) const;
    Result<> putAside(const std::string& folder) const;
    Result<> removeAll(const std::vector<Snapshot>& snapshots) const;
    Result<> freeUnused() const;

    std::string m_place; ///< Of a sibling, in the project's folder and so in a snapshot's.
    std::string m_folder;
};

} // namespace paddock::snapshots
