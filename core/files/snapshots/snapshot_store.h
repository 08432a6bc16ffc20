#pragma once

#include "core/base/sys/result.h"
#include "core/files/workspace/workspace.h"

/// Snapshots of a workspace: copies of its upper layer, each with the review's state at that moment.
namespace paddock::snapshots {

/// The names of the two points that every sandbox has.
constexpr std::string_view startPoint = "start";
constexpr std::string_view nowPoint = "now";

enum class Reason { User, Discard, Restore };
/// "user", "discard" or "restore".
std::string_view nameOf(Reason reason);

struct Snapshot {
    std::string tag;
    Reason reason = Reason::User;
    std::int64_t time = 0;     ///< Milliseconds since 1970.
    std::uint64_t changes = 0; ///< How many files were left to review.
    std::uint64_t bytes = 0;   ///< What it added to the disk.
    std::uint64_t number = 0;  ///< Higher for a later one.
    std::string folder;        ///< Laid out as a workspace's: `upper` and `review`.

    std::string upper() const { return folder + "/upper"; }
};

/// Where one workspace keeps its snapshots. Reading is safe on any thread; changes must not overlap.
class SnapshotStore {
public:
    explicit SnapshotStore(const workspace::Workspace& workspace) : m_folder(workspace.folder + "/snapshots")
    {}

    /// Oldest first.
    Result<std::vector<Snapshot>> list() const;
    /// Code::NotFound if there is none.
    Result<Snapshot> find(const std::string& tag) const;

    /// Checks the tag, or chooses one if it is empty, and makes an empty folder that list() does not show.
    Result<Snapshot> draft(const std::string& tag, Reason reason) const;
    /// Syncs a draft to disk and lists it.
    Result<Snapshot> publish(Snapshot draft) const;
    /// Drops a draft that failed, or that a crash left.
    Result<> dropDraft() const;

    Result<> remove(const Snapshot& snapshot) const;
    /// Removes the oldest of too many that were taken automatically.
    Result<> trim() const;

    /// For tree::Sharing.
    std::string sharedFiles() const { return m_folder + "/shared"; }

private:
    std::string m_folder;
};

} // namespace paddock::snapshots
