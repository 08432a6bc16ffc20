#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "core/api/types/pulls.h"
#include "core/api/types/sandbox_methods.h"
#include "core/base/text/words.h"

namespace paddock::cli {
namespace {

struct PullArguments {
    api::PullOpen open;
    std::string body;
    std::string prompt;
    std::string merge;
    bool show = false;
    bool ready = false;
    bool cleanUp = false;
    bool json = false;
};

void printLines(const std::string& lead, std::string_view lines)
{
    while (!lines.empty()) {
        const auto line = lines.substr(0, lines.find('\n'));
        printLine(lead + std::string(line));
        lines.remove_prefix(std::min(lines.size(), line.size() + 1));
    }
}

/// Failed checks and comments are numbered, in this order.
void printPullRequest(const api::PullRequest& pull, const std::string& sandbox)
{
    const auto& status = pull.status;
    printLine(status.url);
    printLine('#' + std::to_string(status.number) + ' ' + pull.title);
    std::vector<std::string> facts{nameOf(status.state), status.branch + " into " + pull.base};
    if (status.checks != api::ChecksState::None)
        facts.push_back(std::string("checks ") + nameOf(status.checks));
    if (status.reviews != api::ReviewsState::None)
        facts.emplace_back(status.reviews == api::ReviewsState::ChangesRequested ? "changes requested"
                                                                                 : nameOf(status.reviews));
    if (pull.conflicts)
        facts.emplace_back("conflicts with its base");
    printLine(text::join(facts, ", "));

    int items = 0;
    const auto nextItem = [&] { return '[' + std::to_string(++items) + "] "; };
    for (const auto& check : pull.checks)
        printLine((check.state == api::ChecksState::Failed ? nextItem() : "    ") +
                  (check.state == api::ChecksState::None ? "skipped" : nameOf(check.state)) + ": " +
                  check.name);
    for (const auto& comment : pull.comments) {
        printLine(nextItem() + comment.author + (comment.path.empty() ? "" : " on " + comment.path) +
                  (comment.line > 0 ? ':' + std::to_string(comment.line) : ""));
        printLines("    > ", comment.body);
    }
    if (!pull.problem.empty())
        say("the comments on lines are missing: " + pull.problem);
    if (status.state == api::PullRequestState::Merged)
        say("`paddock pr " + sandbox + " --clean-up` removes the sandbox and its local branch");
    else if (status.state == api::PullRequestState::Closed)
        say("`paddock pr " + sandbox + " --again` opens another");
    else if (items > 0)
        say("`paddock pr " + sandbox + " --prompt K` prints one of these as a prompt for `paddock send`");
}

Result<> printPrompt(client::Connection& daemon, const PullArguments& arguments)
{
    const auto& open = arguments.open;
    const auto pull = TRY(daemon.call(api::PullGet{open.sandbox, open.context}));
    int items = 0;
    const auto isWanted = [&] { return std::to_string(++items) == arguments.prompt; };
    std::string prompt;
    for (const auto& check : pull.checks)
        if (check.state == api::ChecksState::Failed && isWanted())
            prompt = TRY(daemon.call(api::PullLog{open.sandbox, open.context, check.name})).prompt;
    for (const auto& comment : pull.comments)
        if (isWanted())
            prompt = comment.prompt;
    if (prompt.empty())
        return fail(Error::Code::NotFound, "it has no failed check or comment " + arguments.prompt +
                                               "; `paddock pr " + open.sandbox + " --show` numbers them");
    printLines("", prompt);
    return {};
}

Result<> cleanUpAfterMerge(client::Connection& daemon, const PullArguments& arguments)
{
    const auto& sandbox = arguments.open.sandbox;
    const auto done = TRY(daemon.call(api::PullCleanUp{sandbox, arguments.open.context}));
    if (arguments.json)
        printJson(done);
    say("removed " + sandbox +
        (done.recoverable ? "; `paddock recover " + sandbox + "` brings it back" : ""));
    if (!done.kept.empty())
        say("kept the branch " + done.branch + ", since " + done.kept);
    else if (!done.commit.empty())
        say("deleted the branch " + done.branch + ", which was at " + done.commit.substr(0, 12));
    return {};
}

Result<> pushAndOpen(client::Connection& daemon, const PullArguments& arguments)
{
    auto open = arguments.open;
    if (!arguments.body.empty())
        open.body = arguments.body;
    const auto result = TRY(daemon.call(open));
    for (const auto& note : result.notes)
        say(note);
    if (result.outcome != api::PullOutcome::Unchanged)
        say("pushed " + result.branch + " to " + result.remote +
            (result.outcome == api::PullOutcome::Opened ? ", and opened a pull request" : ""));
    if (!result.pullRequest)
        say(result.withoutGh + (result.url.empty() ? "" : ". Open the pull request on this page:"));
    if (arguments.json)
        printJson(result);
    else if (result.pullRequest)
        printPullRequest(*result.pullRequest, open.sandbox);
    else if (!result.url.empty())
        printLine(result.url);
    if (const auto left = TRY(daemon.call(api::SandboxGet{open.sandbox})).changes; left > 0)
        say("the branch lacks " + text::count(left, "changed file") + "; `paddock export " + open.sandbox +
            " --branch " + result.branch + "` commits what is left");
    return {};
}

Result<> runPull(PullArguments arguments)
{
    auto daemon = TRY(connectDaemon());
    arguments.open.context = TRY(ownContext());
    const auto& open = arguments.open;
    if (arguments.cleanUp)
        return cleanUpAfterMerge(daemon, arguments);
    if (!arguments.prompt.empty())
        return printPrompt(daemon, arguments);
    const auto how = api::named<api::MergeMethod>(arguments.merge);
    if (!how && !arguments.ready && !arguments.show)
        return pushAndOpen(daemon, arguments);
    const auto pull = TRY(how               ? daemon.call(api::PullMerge{open.sandbox, open.context, *how})
                          : arguments.ready ? daemon.call(api::PullReady{open.sandbox, open.context})
                                            : daemon.call(api::PullGet{open.sandbox, open.context}));
    if (arguments.json)
        printJson(pull);
    else
        printPullRequest(pull, open.sandbox);
    return {};
}

} // namespace

void addPullCommand(Command top)
{
    const auto arguments = std::make_shared<PullArguments>();
    auto& open = arguments->open;
    top.command("pr", "Push a sandbox's branch, and open or show its pull request")
        .sandbox(open.sandbox)
        .option("--title", "TEXT", open.title, "Its title; by default, the first commit's subject")
        .option("--body", "TEXT", arguments->body, "Its description; by default, from the commits' messages")
        .flag("--draft", open.draft, "Open it as a draft")
        .option("--base", "BRANCH", open.route.base, "The branch to merge into")
        .option("--branch", "NAME", open.route.branch, "Another branch that the sandbox has exported to")
        .option("--remote", "REMOTE", open.route.remote, "The remote to push to")
        .option("--into", "REMOTE", open.route.into, "The remote that gets the pull request")
        .flag("--again", open.again, "Open another in place of one that was closed")
        .flag("--show", arguments->show, "Only show it, and push nothing")
        .option("--prompt", "K", arguments->prompt, "Print a failed check's log or a comment, as a prompt")
        .flag("--ready", arguments->ready, "Mark a draft as ready for review")
        .choice("--merge", {"squash", "merge", "rebase"}, arguments->merge, "Merge it")
        .flag("--clean-up", arguments->cleanUp, "After the merge, remove the sandbox and its local branch")
        .flag("--json", arguments->json, "Print JSON")
        .footer("It uses your own `gh`. Without that, or for another forge, it prints the page to go on at.")
        .action([arguments]() -> Result<int> {
            if (arguments->show + arguments->ready + arguments->cleanUp + !arguments->prompt.empty() +
                    !arguments->merge.empty() >
                1) {
                say("give only one of --show, --prompt, --ready, --merge and --clean-up");
                return exit_status::usage;
            }
            TRY(runPull(*arguments));
            return exit_status::done;
        });
}

} // namespace paddock::cli
