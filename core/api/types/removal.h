#pragma once

#include "core/api/types/change.h"
#include "core/api/types/sandbox.h"
#include "core/api/types/storage.h"

/// Removing a sandbox, and bringing it back.
namespace paddock::api {

struct SandboxLeftovers {
    static constexpr Method method{"sandbox.leftovers", "What removing a sandbox would lose"};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    struct Reply {
        bool work = false;
        std::size_t changes = 0;
        std::vector<std::string> paths;
        bool commits = false;
        std::vector<GitWork> gitWork;
        bool unreadable = false;
        std::vector<std::string> snapshots;
        bool recoverable = false;
        std::string fingerprint;

        bool operator==(const Reply&) const = default;
        void fields(auto& visit)
        {
            visit("work", work, "Whether removing it would lose anything");
            visit("changes", changes, "How many files are changed, without ignored ones");
            visit("paths", paths, "The first 100 of them");
            visit("commits", commits, "Whether git holds work that exists nowhere else");
            visit("git_work", gitWork, "That work");
            visit("unreadable", unreadable, "Whether it has files that the review cannot read");
            visit("snapshots", snapshots, "The tags of the snapshots that hold unexported work");
            visit("recoverable", recoverable, "Whether it would be put aside, rather than deleted at once");
            visit("fingerprint", fingerprint, "Differs once those changes or commits do");
        }
    };
};

struct SandboxRemove {
    static constexpr Method method{
        "sandbox.remove", "Stop a sandbox, and put it aside or delete it",
        "Unexported work gives the error `conflict`. The call can be cancelled until it has found none."};
    std::string sandbox;
    bool force = false;
    bool purge = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("force", force, "Even if it has unexported work. The call cannot be cancelled then");
        visit("purge", purge, "Delete it for good, also if it was removed before");
    }

    struct Reply {
        Time recoverableUntil;
        std::vector<std::string> deletedForRoom;
        std::vector<std::string> spared;

        void fields(auto& visit)
        {
            visit("recoverable_until", recoverableUntil, nullIfEmpty, "Null if it was deleted");
            visit("deleted_for_room", deletedForRoom,
                  "The names of the removed sandboxes that were deleted early for lack of room");
            visit("spared", spared, "Of those that would have been, but for their unexported work");
        }
    };
};

struct SandboxRemoved {
    static constexpr Method method{"sandbox.removed", "The removed sandboxes that can be recovered"};

    void fields(auto& /*visit*/) {}

    struct Reply {
        std::vector<RemovedSandbox> sandboxes;
        std::uint64_t bytes = 0;
        std::uint64_t limit = 0;

        void fields(auto& visit)
        {
            visit("sandboxes", sandboxes, "The last one removed comes first");
            visit("bytes", bytes, "What they take together");
            visit("limit", limit, "Their share of the disk, in bytes");
        }
    };
};

struct SandboxRecover {
    static constexpr Method method{"sandbox.recover", "Bring a removed sandbox back",
                                   "Answers with the sandbox, which is listed again and stopped. A name that "
                                   "is taken gives the error `exists`."};
    std::string sandbox;
    std::string name;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "Its id, or a name for the last one removed that had it");
        visit("name", name, "A new name for it");
    }

    using Reply = Sandbox;
};

} // namespace paddock::api
