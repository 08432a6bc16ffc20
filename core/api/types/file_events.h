#pragma once

#include "core/api/types/event.h"
#include "core/api/types/snapshot_reason.h"

/// The events of a sandbox's files: what went in or out, the review, and snapshots.
namespace paddock::api {

struct GivenEvent {
    static constexpr auto kind = EventKind::Given;
    static constexpr const char* summary = "The user handed in a file";
    std::string path;

    void fields(auto& visit) { visit("path", path, "In the sandbox"); }
};

struct UploadEvent {
    static constexpr auto kind = EventKind::Upload;
    static constexpr const char* summary = "`file.upload` wrote a piece of a file";
    std::string path;
    std::uint64_t bytes = 0;

    void fields(auto& visit)
    {
        visit("path", path, "In the sandbox");
        visit("bytes", bytes);
    }
};

struct DownloadEvent {
    static constexpr auto kind = EventKind::Download;
    static constexpr const char* summary = "`file.download` read a piece of a file";
    std::string path;
    std::int64_t offset = 0;
    std::uint64_t bytes = 0;

    void fields(auto& visit)
    {
        visit("path", path, "In the sandbox");
        visit("offset", offset);
        visit("bytes", bytes);
    }
};

struct KeepEvent {
    static constexpr auto kind = EventKind::Keep;
    static constexpr const char* summary = "Files of the sandbox's home were kept for later sandboxes";
    std::vector<std::string> paths;

    void fields(auto& visit) { visit("paths", paths); }
};

struct ExportEvent {
    static constexpr auto kind = EventKind::Export;
    static constexpr const char* summary = "Changes were exported to the project, a branch or a folder";
    std::vector<std::string> paths;
    std::string branch;
    std::string commit;
    std::string folder;

    void fields(auto& visit)
    {
        visit("paths", paths);
        visit("branch", branch, omitIfEmpty, "If they went to a branch");
        visit("commit", commit, omitIfEmpty, "That branch's new commit");
        visit("folder", folder, omitIfEmpty, "If they went to a folder other than the project");
    }
};

struct PatchEvent {
    static constexpr auto kind = EventKind::Patch;
    static constexpr const char* summary = "A selection of changes was handed out as a patch";
    std::vector<std::string> paths;

    void fields(auto& visit) { visit("paths", paths); }
};

struct PushEvent {
    static constexpr auto kind = EventKind::Push;
    static constexpr const char* summary = "An exported branch was pushed";
    std::vector<std::string> paths;
    std::string branch;

    void fields(auto& visit)
    {
        visit("paths", paths, "Always empty");
        visit("branch", branch);
    }
};

struct UndoEvent {
    static constexpr auto kind = EventKind::Undo;
    static constexpr const char* summary = "An export was undone";
    std::vector<std::string> paths;

    void fields(auto& visit) { visit("paths", paths); }
};

struct DiscardEvent {
    static constexpr auto kind = EventKind::Discard;
    static constexpr const char* summary = "Changes to files, or a piece of git work, were discarded";
    std::vector<std::string> paths;
    std::optional<std::string> snapshot;
    std::string work;

    void fields(auto& visit)
    {
        visit("paths", paths, "Empty for git work");
        visitIfAny(visit, "snapshot", snapshot,
                   "The tag of the snapshot that was taken first. Git work has no such field");
        visit("work", work, omitIfEmpty, "The id of the piece of git work");
    }
};

struct UndiscardEvent {
    static constexpr auto kind = EventKind::Undiscard;
    static constexpr const char* summary = "Something that was discarded was brought back";
    std::vector<std::string> paths;
    std::string work;

    void fields(auto& visit)
    {
        visit("paths", paths, "Empty for git work");
        visit("work", work, omitIfEmpty, "The id of the piece of git work");
    }
};

struct UpdateEvent {
    static constexpr auto kind = EventKind::Update;
    static constexpr const char* summary =
        "The project's newer files were brought into the sandbox, or hidden ones were revealed";
    std::vector<std::string> paths;
    std::optional<std::string> commit;

    void fields(auto& visit)
    {
        visit("paths", paths);
        visitIfAny(visit, "commit", commit, "As `review.update` answered. Revealing has no such field");
    }
};

struct EditEvent {
    static constexpr auto kind = EventKind::Edit;
    static constexpr const char* summary = "The user's edits in an editor were carried into the sandbox";
    std::vector<std::string> paths;
    std::string folder;

    void fields(auto& visit)
    {
        visit("paths", paths);
        visit("folder", folder, omitIfEmpty, "The editor's copy, if `review.open` carried them");
    }
};

struct FetchEvent {
    static constexpr auto kind = EventKind::Fetch;
    static constexpr const char* summary = "The user's git fetched from a remote for the sandbox";
    std::string remote;
    std::string url;

    void fields(auto& visit)
    {
        visit("remote", remote, "Its name in the project");
        visit("url", url, "Without a password or token");
    }
};

struct PullRequestEvent {
    static constexpr auto kind = EventKind::PullRequest;
    static constexpr const char* summary = "A pull request was opened for an exported branch";
    std::string branch;
    std::string url;

    void fields(auto& visit)
    {
        visit("branch", branch);
        visit("url", url, "Its page");
    }
};

struct SnapshotEvent {
    static constexpr auto kind = EventKind::Snapshot;
    static constexpr const char* summary = "A snapshot was taken";
    std::string tag;
    SnapshotReason reason = SnapshotReason::User;

    void fields(auto& visit)
    {
        visit("tag", tag);
        visit("reason", reason);
    }
};

struct SnapshotRemovedEvent {
    static constexpr auto kind = EventKind::SnapshotRemoved;
    static constexpr const char* summary = "The user removed a snapshot";
    std::string tag;

    void fields(auto& visit) { visit("tag", tag); }
};

struct RestoreEvent {
    static constexpr auto kind = EventKind::Restore;
    static constexpr const char* summary = "The sandbox went back to a snapshot";
    std::string tag;
    std::string backup;

    void fields(auto& visit)
    {
        visit("tag", tag, "The snapshot's tag, or `start`");
        visit("backup", backup, nullIfEmpty, "The tag of the snapshot that was taken first");
    }
};

struct ForkEvent {
    static constexpr auto kind = EventKind::Fork;
    static constexpr const char* summary = "A sandbox was forked. The event is in the records of both";
    std::string from;
    std::string to;
    std::string at;

    void fields(auto& visit)
    {
        visit("from", from, "The name of the original");
        visit("to", to, "The name of the fork");
        visit("at", at, "The point of the original that the fork starts from");
    }
};

} // namespace paddock::api
