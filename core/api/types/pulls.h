#pragma once

#include "core/api/types/context.h"
#include "core/api/types/sandbox.h"

/// Pull requests, through the caller's own `gh`.
namespace paddock::api {

struct PullCheck {
    std::string name;
    ChecksState state = ChecksState::None;
    std::string url;

    bool operator==(const PullCheck&) const = default;
    void fields(auto& visit)
    {
        visit("name", name, "With its workflow, as in `CI / tests`");
        visit("state", state, "`none` if it was skipped");
        visit("url", url, nullIfEmpty, "Its page");
    }
};

struct PullComment {
    std::string author;
    ReviewsState verdict = ReviewsState::None;
    std::string path;
    std::int64_t line = 0;
    std::string body;
    std::string prompt;

    bool operator==(const PullComment&) const = default;
    void fields(auto& visit)
    {
        visit("author", author);
        visit("verdict", verdict, "`none` unless it is a review's own text");
        visit("path", path, nullIfEmpty, "For a comment on a file");
        visit("line", line, nullIfEmpty, "Null if it is on no line, or on one that has since changed");
        visit("body", body, "As it was written, with hidden characters spelled out");
        visit("prompt", prompt, "The same, quoted for `sandbox.send`. Show it to the user first");
    }
};

/// All its texts are other people's.
struct PullRequest {
    static constexpr const char* typeName = "PullRequest";
    PullRequestStatus status;
    std::string title;
    std::string base;
    std::string head;
    bool conflicts = false;
    std::vector<PullCheck> checks;
    std::vector<PullComment> comments;
    std::string problem;

    bool operator==(const PullRequest&) const = default;
    void fields(auto& visit)
    {
        visit("status", status);
        visit("title", title);
        visit("base", base, "The branch that it would be merged into");
        visit("head", head, nullIfEmpty, "Its last commit");
        visit("conflicts", conflicts, "Whether it conflicts with its base");
        visit("checks", checks, "Those that failed come first");
        visit("comments", comments, "Reviews, comments on lines and plain comments, oldest first");
        visit("problem", problem, nullIfEmpty, "Why the comments on lines are missing");
    }
};

/// The parameters that say where a branch goes.
struct PullRoute {
    std::string branch;
    std::string remote;
    std::string into;
    std::string base;

    void fields(auto& visit)
    {
        visit("branch", branch, "One that this sandbox has exported to. By default, its destination");
        visit("remote", remote, "The remote to push to, which git then remembers for the branch");
        visit("into", into,
              "The remote that gets the pull request. By default the one of `gh repo set-default`, else "
              "`upstream`, else `origin`");
        visit("base", base, "The branch to merge into");
    }
};

struct PullPlan {
    static constexpr Method method{"pull.plan", "Where a pull request would go",
                                   "It changes nothing, and the branch need not exist yet."};
    std::string sandbox;
    Context context;
    PullRoute route;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
        route.fields(visit);
    }

    struct Remote {
        std::string name;
        std::string repository;

        void fields(auto& visit)
        {
            visit("name", name);
            visit("repository", repository, nullIfEmpty, "As `HOST/PATH`, or null if it is on no forge");
        }
    };
    struct Reply {
        std::vector<Remote> remotes;
        std::string remote;
        std::string into;
        std::string base;
        std::string description;
        std::string withoutGh;

        void fields(auto& visit)
        {
            visit("remotes", remotes, "All of the project's");
            visit("remote", remote, nullIfEmpty, "The one to push to, or null if that has to be chosen");
            visit("into", into, nullIfEmpty, "The one that gets the pull request");
            visit("base", base, nullIfEmpty, "Null for the repository's default branch");
            visit("description", description, "The project's template for pull requests, or empty");
            visit("without_gh", withoutGh, nullIfEmpty, "Why `gh` would not be used");
        }
    };
};

enum class PullOutcome { Opened, Updated, Unchanged, Page };
constexpr auto namesOf(PullOutcome)
{
    return std::array{"opened", "updated", "unchanged", "page"};
}

struct PullOpen {
    static constexpr Method method{
        "pull.open", "Push a sandbox's branch, and open its pull request unless it has one",
        "It is recorded as a `push` and a `pull-request` event. Nothing is pushed if a merged or closed pull "
        "request holds the whole branch. If it is cancelled, either step may have been taken."};
    std::string sandbox;
    Context context;
    PullRoute route;
    std::string title;
    std::optional<std::string> body;
    bool draft = false;
    bool again = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
        route.fields(visit);
        visit("title", title, "By default, the subject of the branch's first commit");
        visit("body", body, "By default it is made from the commits' messages");
        visit("draft", draft, "Open it as a draft");
        visit("again", again, "Open another although a closed one holds the whole branch");
    }

    struct Reply {
        PullOutcome outcome = PullOutcome::Page;
        std::string branch;
        std::string remote;
        std::vector<std::string> notes;
        std::optional<PullRequest> pullRequest;
        std::string url;
        std::string withoutGh;

        void fields(auto& visit)
        {
            visit("outcome", outcome, "`page` means that the user has to go on at `url`");
            visit("branch", branch);
            visit("remote", remote, nullIfEmpty, "Where it was pushed, or null if it was not");
            visit("notes", notes, "Sentences about commits that the branch first took in");
            visit("pull_request", pullRequest, "Null for `page`");
            visit("url", url, nullIfEmpty,
                  "Of the pull request, or of the forge's form for one. Null if the remote is on no forge");
            visit("without_gh", withoutGh, nullIfEmpty, "For `page`, why `gh` was not used");
        }
    };
};

struct PullGet {
    static constexpr Method method{
        "pull.get", "Ask the forge how a sandbox's pull request stands",
        "The daemon goes on asking with this `context`, and keeps the sandbox's `pull_request` current."};
    std::string sandbox;
    Context context;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
    }
    using Reply = PullRequest;
};

struct PullLog {
    static constexpr Method method{"pull.log", "The end of a failed check's log, as a prompt",
                                   "It sends nothing. Show it to the user before `sandbox.send`."};
    std::string sandbox;
    Context context;
    std::string check;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
        visit("check", check, required, "Its name");
    }

    struct Reply {
        std::string prompt;

        void fields(auto& visit) { visit("prompt", prompt, "Plain text, in which the log is quoted"); }
    };
};

struct PullReady {
    static constexpr Method method{"pull.ready", "Mark a draft as ready for review"};
    std::string sandbox;
    Context context;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
    }
    using Reply = PullRequest;
};

enum class MergeMethod { Squash, Merge, Rebase };
constexpr auto namesOf(MergeMethod)
{
    return std::array{"squash", "merge", "rebase"};
}

struct PullMerge {
    static constexpr Method method{"pull.merge", "Merge a sandbox's pull request",
                                   "The repository's rules apply, and its merge queue if it has one."};
    std::string sandbox;
    Context context;
    MergeMethod how = MergeMethod::Squash;
    std::string head;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
        visit("how", how, required);
        visit("head", head, "Merge only if this is still its last commit");
    }
    using Reply = PullRequest;
};

struct PullCleanUp {
    static constexpr Method method{
        "pull.clean_up", "After the merge, remove the sandbox and delete its local branch",
        "Unexported work, or a commit that the pull request lacks, gives the error `conflict` and changes "
        "nothing."};
    std::string sandbox;
    Context context;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("context", context, required);
    }

    struct Reply {
        std::string branch;
        std::string commit;
        std::string kept;
        bool recoverable = false;

        void fields(auto& visit)
        {
            visit("branch", branch);
            visit("commit", commit, nullIfEmpty, "Where the branch was, or null if it had gone already");
            visit("kept", kept, nullIfEmpty, "Why the branch was not deleted");
            visit("recoverable", recoverable, "Whether `sandbox.recover` can bring the sandbox back");
        }
    };
};

} // namespace paddock::api
