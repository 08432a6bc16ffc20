#include "core/files/transfer/branch.h"

#include "core/base/text/bytes.h"
#include "core/base/text/commit_message.h"
#include "core/base/text/words.h"
#include "core/files/review/baselines.h"
#include "core/files/review/choice.h"
#include "core/files/transfer/agents_commits.h"
#include "core/files/tree/direct.h"

#include "core/base/text/urls.h"
#include <algorithm>
#include <ranges>

namespace paddock::branch {
namespace {

Result<git::Command> gitFor(const review::Context& context, const std::string& name,
                            const sys::Environment& environment)
{
    auto git = TRY(git::Command::in(context.workspace.project, environment));
    if (name.starts_with('-') || name == "HEAD" || name.contains('\0') ||
        !git.run({"check-ref-format", "refs/heads/" + name}))
        return fail(Error::Code::Invalid,
                    "'" + text::visible(name) + "' is not a name that git takes for a branch");
    return git;
}

std::string remoteFor(const git::Command& git, const std::string& name)
{
    for (const auto& key : {"branch." + name + ".pushRemote", std::string("remote.pushDefault")})
        if (auto remote = git.word({"config", key}))
            return std::move(*remote);
    const auto remotes = text::split(git.run({"remote"}).value_or(""), '\n');
    if (std::ranges::find(remotes, "origin") != remotes.end())
        return "origin";
    return remotes.size() == 1 ? remotes[0] : "";
}

void leaveOut(review::Exported& outcome, const std::string& path, const char* reason)
{
    std::erase(outcome.deleted, path);
    if (std::erase(outcome.exported, path))
        outcome.left.push_back({path, reason});
}

/// Git has no empty folders, and no modes for folders.
void leaveFoldersOut(review::Choice& choice)
{
    std::erase_if(choice.rows, [&](const review::Row& row) {
        if (row.before.hasContent() || row.after.hasContent())
            return false;
        leaveOut(choice.outcome, row.path, "A commit holds no folders, only files.");
        return true;
    });
}

/// A change that lost its conflicts, and has nothing else, is in no commit. `merged` are `rows` as planned.
Result<> leaveOverruledOut(review::Trees& trees, tree::Tree& committed, const review::Plan& plan,
                           const std::vector<review::Row>& merged, std::vector<review::Row>& rows,
                           review::Exported& outcome)
{
    std::set<std::string> overruled;
    for (const auto& row : merged) {
        if (plan.writes.contains(row.path) || plan.writes.contains(row.source()) ||
            TRY(trees.contents.sameContent(TRY(review::Version::in(committed, row.path)), row.after)))
            continue;
        // Otherwise the branch has the change already, beside others.
        auto alone = TRY(makePlan(trees, committed, {row}, {}));
        if (!alone.conflicts.empty())
            leaveOut(outcome, *overruled.insert(row.path).first, "The branch keeps your side of it.");
    }
    std::erase_if(rows, [&](const review::Row& row) { return overruled.contains(row.path); });
    return {};
}

Result<std::string> commitDraft(const Draft& draft, const std::string& message)
{
    const auto& git = draft.git;
    if (!draft.parent.empty() && TRY(git.word({"rev-parse", draft.parent + "^{tree}"})) == draft.tree)
        return draft.parent;
    std::vector<std::string> arguments{"commit-tree", draft.tree};
    if (!draft.parent.empty())
        arguments.insert(arguments.end(), {"-p", draft.parent});
    // Unlike `git commit`, the plumbing does not look at this setting by itself.
    if (git.word({"config", "--bool", "commit.gpgsign"}).value_or("") == "true")
        arguments.emplace_back("-S");
    return git.word(arguments, message.ends_with('\n') ? message : message + '\n');
}

/// Moves the branches and writes the export down, or does neither.
Result<> publish(review::Context& context, const std::vector<Draft>& drafts, const Request& request,
                 review::Ledger ledger)
{
    std::vector<review::BranchMove> moves;
    for (const auto& draft : std::views::reverse(drafts))
        moves.push_back({draft.checkout, request.name, draft.tip, draft.commit});
    ledger.exports.back().branches = moves;
    ledger.branches.insert(request.name);
    return context.commitWithBranches(std::move(ledger), moves, request.environment);
}

} // namespace

Result<Outcome> exportBranch(review::Review& review, const review::Access& access, const Request& request)
{
    constexpr std::string_view advice = "the branch lacks your uncommitted edits there, so commit them and "
                                        "update the sandbox, or choose a side";
    auto& context = review.context();
    const auto trees = TRY(review::Trees::take(context));
    const auto git = TRY(gitFor(context, request.name, request.environment));
    auto choice = TRY(choose(*trees, request.changes.selection, review::Purpose::Branch));
    leaveFoldersOut(choice);
    Outcome outcome{std::move(choice.outcome), {}, remoteFor(git, request.name)};
    if (choice.rows.empty())
        return outcome;

    // Merging the rows into the commit's files is what leaves the user's uncommitted edits behind.
    Drafts drafts(*trees, request.name, request.environment);
    TRY(drafts.begin(choice.rows));
    auto committed = TRY(tree::Tree::ofFolder(drafts.folder(), nullptr));
    const auto rows = TRY(drafts.asCheckedOut(choice.rows));
    const auto plan = TRY(
        makePlan(*trees, committed, rows,
                 {.origin = review::originIn(trees->sandbox), .resolutions = request.changes.resolutions}));
    auto steps = TRY(stepsOf(*trees, plan, advice));
    TRY(leaveOverruledOut(*trees, committed, plan, rows, choice.rows, outcome.changes));
    if (choice.rows.empty())
        return outcome;
    if (request.changes.dryRun && !request.agentsCommits)
        return outcome;
    if (request.agentsCommits && drafts.all.size() > 1)
        return fail(Error::Code::State,
                    "the selection reaches into a submodule; export as one commit instead");
    auto ledger = TRY(ledgerAfterExport(*trees, choice.rows, {.paths = outcome.changes.exported}, true));
    for (auto& step : steps)
        if (step.after.mode && !S_ISLNK(step.after.mode))
            step.after.mode |= S_ISDIR(step.after.mode) ? 0700 : 0400;
    auto root = TRY(tree::Root::at(drafts.folder(), nullptr));
    TRY(journal::writeIntoFolder(root, steps, context.blobs));

    const auto message = !text::trim(request.message).empty() ? request.message
                         : request.proposeMessage ? request.proposeMessage(review, outcome.changes.exported)
                                                  : text::suggestMessage(outcome.changes.exported);
    for (auto& draft : std::views::reverse(drafts.all)) {
        if (request.agentsCommits)
            draft.scratch = TRY(draft.scratch.storingIn(drafts.scratchFile("objects")));
        TRY(drafts.writeTree(draft, steps));
        draft.commit = TRY(request.agentsCommits
                               ? takeAgentsCommits(trees->worker, access, draft, choice.rows,
                                                   drafts.scratchFile("objects"), request.changes.dryRun)
                               : commitDraft(draft, message));
    }
    if (const auto& own = drafts.all.front(); own.tip.empty() && own.commit == own.parent) {
        for (const auto& path : std::vector(outcome.changes.exported))
            leaveOut(outcome.changes, path, "To git, this is the same as in the commit.");
        return outcome;
    }
    if (request.changes.dryRun)
        return outcome;
    TRY(publish(context, drafts.all, request, std::move(ledger)));
    outcome.commit = drafts.all.front().commit;
    return outcome;
}

Result<Pushed> push(review::Review& review, const std::string& name, const sys::Environment& environment)
{
    auto& context = review.context();
    TRY(context.prepare());
    const auto git = TRY(gitFor(context, name, environment));
    if (!context.ledger.branches.contains(name))
        return fail(Error::Code::NotFound,
                    "this sandbox has not exported to a branch " + text::visible(name));
    const auto remote = remoteFor(git, name);
    if (remote.empty())
        return fail(Error::Code::State,
                    "the project has no remote to push to; add one with `git remote add`");
    const auto ref = "refs/heads/" + name;
    auto output = TRY(
        git.run({"push", "--porcelain", "--recurse-submodules=on-demand", "--", remote, ref + ':' + ref}));
    return Pushed{remote, text::withoutUrlCredentials(output)};
}

} // namespace paddock::branch
