#pragma once

#include "core/api/types/context.h"
#include "core/api/types/error_data.h"
#include "core/api/types/review.h"

/// Taking a sandbox's changes out of it.
namespace paddock::api {

/// The parameters of a call that merges.
struct Merging {
    std::map<std::string, Resolution> resolve;
    bool dryRun = false;

    void fields(auto& visit)
    {
        visit("resolve", resolve,
              "A merge that fails gives the error `conflict`, with `data.conflicts`. Repeat the call with a "
              "choice for each path. A folder's choice holds for what is in it, and that of `.` for all");
        visit("dry_run", dryRun, "Write nothing. It answers, or fails, as the real call would");
    }
};

struct Paths {
    static constexpr const char* typeName = "Paths";
    std::vector<std::string> paths;

    void fields(auto& visit) { visit("paths", paths, "Relative to the project"); }
};

struct ReviewExport {
    static constexpr Method method{
        "review.export", "Write changes into the project, a folder or a branch",
        "It is recorded as an `export` event. It can be cancelled until the first file is put in place, or "
        "the branch is moved. As with an interrupted `git add`, what git had stored stays until `git gc`."};
    std::string sandbox;
    std::string work;
    Selection selection;
    Merging merging;
    std::string folder;
    std::optional<std::string> branch;
    std::optional<Context> context;
    std::optional<std::string> message;
    bool commits = false;
    bool ownDestinations = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, workHelp);
        selection.fields(visit);
        merging.fields(visit);
        visit("folder", folder, "An absolute path to write into, in place of the project");
        visit("branch", branch, "A branch to commit to, in place of writing files");
        visit("context", context, "Required with `branch`");
        visit("message", message, "With `branch`, the commit's message");
        visit("commits", commits, "With `branch`, take the agent's own commits in place of a new one");
        visit("own_destinations", ownDestinations,
              "With `branch`, each repository goes to its own destination instead, also if that is its "
              "checkout");
    }

    struct Overlap {
        std::string path;
        std::vector<std::string> sandboxes;

        void fields(auto& visit)
        {
            visit("path", path);
            visit("sandboxes", sandboxes, "Their names");
        }
    };
    struct Reply {
        std::vector<std::string> exported;
        std::vector<std::string> deleted;
        std::vector<LeftOut> left;
        std::vector<std::string> merged;
        std::vector<Overlap> overlaps;
        std::string folder;
        std::string branch;
        std::string commit;
        std::string remote;
        std::string note;

        void fields(auto& visit)
        {
            visit("exported", exported, "The paths that were written");
            visit("deleted", deleted, "Those of them that are deletions");
            visit("left", left, "The changes that are exported only when they are named");
            visit("merged", merged, "The paths that were merged with the user's edits");
            visit("overlaps", overlaps, "The exported paths that other sandboxes have changed too");
            visit("folder", folder, omitIfEmpty, "As it was given");
            visit("branch", branch, omitIfEmpty, "As it was given");
            const Rule onlyWithBranch = branch.empty() ? omitIfEmpty : nullIfEmpty;
            visit("commit", commit, nullIfEmpty, onlyWithBranch,
                  "With `branch`: the commit that it is at now, or null if none was made");
            visit("remote", remote, nullIfEmpty, onlyWithBranch,
                  "With `branch`: the remote that a push would go to, or null");
            visit("note", note, omitIfEmpty,
                  "A sentence for the user, such as that a merged branch began again");
        }
    };
};

struct ReviewPush {
    static constexpr Method method{
        "review.push", "Push an exported branch",
        "Commits of others that only the remote has are merged into the branch first; if they cannot be, the "
        "error is `conflict`. It is recorded as a `push` event. Cancelling it ends git and what git started, "
        "but the remote may "
        "have taken the branch by then."};
    std::string sandbox;
    std::string work;
    std::string branch;
    Context context;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work, workHelp);
        visit("branch", branch, required, "One that this sandbox has exported to");
        visit("context", context, required);
    }

    struct Reply {
        std::string branch;
        std::string remote;
        std::string output;
        std::vector<std::string> notes;

        void fields(auto& visit)
        {
            visit("branch", branch);
            visit("remote", remote, "Where it went");
            visit("output", output, "What git printed");
            visit("notes", notes, "Sentences about commits that only the remote had");
        }
    };
};

struct ReviewUndo {
    static constexpr Method method{
        "review.undo", "Take back the last export",
        "Answers with that export's paths, and is recorded as an `undo` event. It can be cancelled until the "
        "first file is put in place, or the branch is moved."};
    std::string sandbox;
    std::optional<std::string> work;
    std::optional<Context> context;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("work", work,
              "The id of a piece of git work, or empty for the sandbox's files. Without it, the last export "
              "of any of them is taken back");
        visit("context", context, "For the user's git");
    }

    using Reply = Paths;
};

} // namespace paddock::api
