#pragma once

#include "core/api/types/context.h"
#include "core/api/types/sandbox.h"
#include "core/api/types/snapshot_reason.h"

namespace paddock::api {

struct Snapshot {
    static constexpr const char* typeName = "Snapshot";
    std::string tag;
    SnapshotReason reason = SnapshotReason::User;
    Time time;
    std::uint64_t changes = 0;
    std::uint64_t bytes = 0;

    bool operator==(const Snapshot&) const = default;
    void fields(auto& visit)
    {
        visit("tag", tag, "Its name");
        visit("reason", reason, "The user asked for it, or a discard, restore or rewind took it first");
        visit("time", time, "When it was taken");
        visit("changes", changes, "How many files were left to review");
        visit("bytes", bytes, "What it added to the disk");
    }
};

struct SnapshotCreate {
    static constexpr Method method{"snapshot.create", "Take a snapshot",
                                   "Answers once the copy is on disk, and can be cancelled until then."};
    std::string sandbox;
    std::string tag;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("tag", tag, "What to call it. Without one, a tag is chosen");
    }

    using Reply = Snapshot;
};

struct SnapshotList {
    static constexpr Method method{"snapshot.list", "A sandbox's snapshots, the oldest first",
                                   "The sandbox's `revision` grows when they change."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    using Reply = std::vector<Snapshot>;
};

struct SnapshotRemove {
    static constexpr Method method{"snapshot.remove", "Delete a snapshot"};
    std::string sandbox;
    std::string tag;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("tag", tag, required, "The snapshot's tag");
    }

    using Reply = Empty;
};

struct SnapshotRestore {
    static constexpr Method method{
        "snapshot.restore", "Go back to a snapshot",
        "A running sandbox is stopped first, and started again afterwards. The call can be cancelled until "
        "the copy is on disk; the sandbox then starts again on the files that it had."};
    std::string sandbox;
    std::string tag;
    Context context;
    bool backup = true;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("tag", tag, required, "The snapshot's tag, or `start`");
        visit("context", context, required);
        visit("backup", backup, "Take a snapshot first");
    }

    struct Reply {
        Sandbox sandbox;
        std::string backup;
        std::string notRestarted;

        void fields(auto& visit)
        {
            visit("sandbox", sandbox);
            visit("backup", backup, nullIfEmpty, "The tag of the snapshot that was taken first");
            visit("not_restarted", notRestarted, nullIfEmpty, "Why the sandbox did not start again");
        }
    };
};

struct SandboxFork {
    static constexpr Method method{
        "sandbox.fork", "Copy a sandbox's workspace into a new one",
        "Answers with the new sandbox, which is stopped. It can be cancelled until the copy is on disk. A "
        "cancelled fork keeps its name until its files are deleted."};
    std::string sandbox;
    std::string name;
    std::string tag = "now";

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of the sandbox to copy");
        visit("name", name, "The new sandbox's name. Without one, a name is chosen");
        visit("tag", tag, "What to copy: a snapshot's tag, `start` or `now`");
    }

    using Reply = Sandbox;
};

} // namespace paddock::api
