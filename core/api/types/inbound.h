#pragma once

#include "core/api/types/export.h"

/// Writing into a sandbox's files.
namespace paddock::api {

struct ReviewDiscard {
    static constexpr Method method{
        "review.discard", "Throw changes away",
        "It needs a selection, and is recorded as a `discard` event. It can be cancelled until it begins to "
        "write into the sandbox."};
    std::string sandbox;
    Selection selection;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        selection.fields(visit);
    }

    struct Reply {
        std::vector<std::string> discarded;
        std::string snapshot;

        void fields(auto& visit)
        {
            visit("discarded", discarded, "The paths that are as their baseline again");
            visit("snapshot", snapshot, nullIfEmpty, "The tag of the snapshot that was taken first");
        }
    };
};

struct ReviewUndiscard {
    static constexpr Method method{
        "review.undiscard", "Take back the last discard",
        "Answers with the paths that are back, and is recorded as an `undiscard` event. The discard before "
        "it is then the last. It can be cancelled until it begins to write into the sandbox."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    using Reply = Paths;
};

struct ReviewUpdate {
    static constexpr Method method{
        "review.update", "Bring the project's changes into the sandbox",
        "It is recorded as an `update` event. The error is `conflict` if there are new commits while the "
        "agent is in the middle of a merge or rebase, or if it would delete a file that is open for writing. "
        "It can be cancelled until it begins to write files into the sandbox; the commits come after those."};
    std::string sandbox;
    Context context;
    Merging merging;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
        merging.fields(visit);
    }

    struct Reply {
        std::vector<std::string> updated;
        std::vector<std::string> merged;
        std::string commit;
        std::vector<std::string> notes;

        void fields(auto& visit)
        {
            visit("updated", updated, "The paths that came into the sandbox");
            visit("merged", merged, "Those that were merged with the agent's edits");
            visit("commit", commit, nullIfEmpty, "The project's commit that the sandbox has now");
            visit("notes", notes, "Sentences for the user");
        }
    };
};

struct ReviewOpen {
    static constexpr Method method{
        "review.open", "Make a copy of the sandbox's files for an editor",
        "Edits there are carried into the sandbox, and recorded as `edit` events. It can be cancelled until "
        "a first copy is complete. Refreshing a copy that is open cannot be cancelled."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    struct Reply {
        std::string folder;
        std::vector<std::string> left;
        std::string warning;

        void fields(auto& visit)
        {
            visit("folder", folder, "Where the copy is");
            visit("left", left, "The files that it lacks, since they would run by themselves");
            visit("warning", warning, "To show to the user before an editor starts");
        }
    };
};

struct ReviewClose {
    static constexpr Method method{
        "review.close", "Carry the last edits over from the editor's copy, and remove it",
        "It is refused while the copy has files that are never carried over. It can be cancelled only while "
        "it waits for the sandbox's earlier calls."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }

    using Reply = Empty;
};

struct PolicyReveal {
    static constexpr Method method{
        "policy.reveal", "Let a sandbox, and the later ones of its project, read hidden files",
        "Brings hidden, stripped or encrypted files into the sandbox, and adds them to `files.reveal` in the "
        "user's private settings for the project."};
    std::string sandbox;
    std::vector<std::string> files;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("files", files, required, "Their paths, relative to the project");
    }

    using Reply = Empty;
};

} // namespace paddock::api
