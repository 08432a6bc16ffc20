#include "core/files/transfer/branch.h"

#include "core/base/text/bytes.h"
#include "core/base/text/commit_message.h"
#include "core/base/text/words.h"
#include "core/files/git/history.h"
#include "core/files/review/baselines.h"
#include "core/files/review/branch_plan.h"
#include "core/files/review/branches.h"
#include "core/files/review/choice.h"
#include "core/files/review/repository.h"
#include "core/files/review/together.h"
#include "core/files/transfer/agents_commits.h"
#include "core/files/tree/direct.h"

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

std::string freeName(const git::Command& git, const std::string& wanted)
{
    const auto refs = text::split(
        git.run({"for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"}).value_or(""), '\n');
    const auto remote = "refs/remotes/" + git::pushRemoteOf(git, wanted) + '/';
    auto name = wanted;
    const auto isInTheWay = [&](const std::string& ref) {
        return sys::isWithin(ref, "refs/heads/" + name) || ref == remote + name;
    };
    for (int number = 2; std::ranges::any_of(refs, isInTheWay); ++number)
        name = wanted + '-' + std::to_string(number);
    return name;
}

/// A branch that an export made is free to go on with, once no other sandbox is bound for it.
Result<> checkMayMove(const review::Ledger& ledger, const git::Command& git, const Request& request)
{
    const auto& name = request.name;
    if (!ledger.branches.contains(name) && !TRY(git.tipOf(name)).empty()) {
        const auto log = text::split(
            git.run({"log", "-g", "--no-show-signature", "--format=%gs", "refs/heads/" + name, "--"})
                .value_or(""),
            '\n');
        const bool wasExported =
            !review::lastCommitOn(ledger, name).empty() || (!log.empty() && log.back() == "paddock");
        if (request.isTaken || !wasExported)
            return fail(Error::Code::Exists, "the branch " + text::visible(name) +
                                                 " exists, and this sandbox did not make it; choose another "
                                                 "name, such as " +
                                                 text::visible(freeName(git, name)));
    }
    return git.checkNotInUse(name);
}

/// The trunk may be at another remote than the branch, as for a fork.
void fetchMerge(const git::Command& git, const review::Ledger& ledger, const std::string& pushRemote)
{
    const auto trunks =
        ledger.trunk.empty()
            ? ""
            : git.word({"for-each-ref", "--format=%(upstream:remotename)", ledger.trunk}).value_or("");
    for (const auto& remote : std::set{pushRemote, trunks})
        if (!remote.empty())
            ignore(
                git.run({"fetch", "-q", "--no-write-fetch-head", "--no-recurse-submodules", "--", remote}));
}

std::string_view adviceOn(const Base& base)
{
    return base.isNew && base.tip.empty() ? "the branch lacks your uncommitted edits there, so commit them "
                                            "and update the sandbox, or choose a side"
                                          : "choose which side to keep; the branch has edits of others "
                                            "there, or lacks your uncommitted ones";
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

/// Names the files that earlier exports wrote into the checkout, and that a new branch goes without.
std::string noteOnUncommitted(const review::Context& context, const git::Command& git,
                              const std::vector<std::string>& taken)
{
    constexpr std::size_t mostAsked = 500;
    std::set<std::string> earlier;
    for (const auto& past : context.ledger.exports)
        if (past.folder == context.workspace.project)
            earlier.insert(past.paths.begin(), past.paths.end());
    for (const auto& path : taken)
        earlier.erase(path);
    if (earlier.empty())
        return {};
    std::vector<std::string> arguments{"status", "--porcelain", "-z", "--no-renames", "-uall", "--"};
    std::ranges::copy(earlier | std::views::take(mostAsked), std::back_inserter(arguments));
    auto lines = text::split(
        git.with("GIT_LITERAL_PATHSPECS", "1").with("GIT_OPTIONAL_LOCKS", "0").run(arguments).value_or(""),
        '\0');
    std::erase_if(lines, [](const std::string& line) { return line.size() <= 3; });
    if (lines.empty())
        return {};
    return "the branch lacks " + text::count(lines.size(), "file") +
           " that went to your checkout earlier, such as " + text::visible(lines.front().substr(3)) +
           "; to have it all, `paddock undo` back to that export and export again";
}

Result<std::string> commitDraft(const Draft& draft, const std::string& message)
{
    const auto& git = draft.git;
    if (!draft.parent.empty() && TRY(git.word({"rev-parse", draft.parent + "^{tree}"})) == draft.tree)
        return draft.parent;
    return git::commitTree(git, draft.tree, {draft.parent}, message);
}

/// Moves the branches and writes the export down, or does neither.
Result<> publish(review::Context& context, const BranchPlan& onto, const Request& request,
                 review::Ledger ledger)
{
    const auto& drafts = onto.drafts->all;
    std::vector<review::BranchMove> moves;
    for (const auto& draft : std::views::reverse(drafts))
        moves.push_back({draft.checkout, request.name, draft.tip, draft.commit});
    ledger.exports.back().branches = moves;
    ledger.branches.insert(request.name);
    moveDestination(ledger, request.name);

    const auto& own = drafts.front();
    const auto made = git::listCommits(own.git, {own.commit, own.parent.empty() ? "--" : '^' + own.parent});
    ledger.commits.insert(made.begin(), made.end());
    if (!onto.base.merges.empty())
        ledger.commits.insert(own.parent);
    if (onto.base.isNew) {
        ledger.trunk = own.git.word({"symbolic-ref", "-q", "HEAD"}).value_or("");
        ledger.trunkCommit = own.git.commitOf("HEAD");
    }
    return context.commitWithBranches(std::move(ledger), moves, request.environment);
}

Result<Outcome> exportBranchIn(review::Review& review, const review::Access& access, const Request& request)
{
    auto& context = review.context();
    const auto trees = TRY(review::Trees::take(context));
    const auto git = TRY(gitFor(context, request.name, request.environment));
    const auto remote = git::pushRemoteOf(git, request.name);
    if (request.wasMerged)
        fetchMerge(git, context.ledger, remote);
    BranchPlan onto(*trees, request.name, request.environment, BranchPlan::Use::Export);
    TRY(onto.findBase());
    auto choice =
        TRY(chooseToward(onto.base.hasEarlierWork ? review::Toward::Branch : review::Toward::Checkout, *trees,
                         request.changes.selection, review::Purpose::Branch));
    leaveFoldersOut(choice);
    Outcome outcome{std::move(choice.outcome), {}, remote};
    if (choice.rows.empty())
        return outcome;

    TRY(checkMayMove(context.ledger, git, request));
    TRY(onto.make(choice.rows, request.changes.resolutions));
    auto& drafts = *onto.drafts;
    for (const auto& draft : drafts.all | std::views::drop(1))
        TRY(checkMayMove(context.ledger, draft.git, request));
    auto steps = TRY(stepsOf(*trees, onto.plan, adviceOn(onto.base)));
    TRY(leaveOverruledOut(*trees, *onto.committed, onto.plan, onto.rows, choice.rows, outcome.changes));
    outcome.note = onto.base.isNew && onto.base.note.empty()
                       ? noteOnUncommitted(context, git, outcome.changes.exported)
                       : onto.base.note;
    if (choice.rows.empty())
        return outcome;
    if (request.changes.dryRun && !request.agentsCommits)
        return outcome;
    if (request.agentsCommits && drafts.all.size() > 1)
        return fail(Error::Code::State,
                    "the selection reaches into a submodule; export as one commit instead");
    if (auto& own = drafts.all.front(); !onto.base.merges.empty() && !request.agentsCommits)
        own.parent =
            TRY(git::commitTree(git, own.parent + "^{tree}", onto.base.merges,
                                "Merge " + onto.base.merges.back().substr(0, 12) + " into " + request.name));
    else if (request.agentsCommits && !onto.base.merges.empty())
        own.parent = onto.base.merges.front();
    auto ledger = TRY(ledgerAfterExport(*trees, choice.rows, {.paths = outcome.changes.exported},
                                        review::Reached::OnlyBranch));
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
    if (const auto& own = drafts.all.front(); onto.base.isNew && own.commit == own.parent) {
        for (const auto& path : std::vector(outcome.changes.exported))
            leaveOut(outcome.changes, path, "To git, this is the same as in the commit.");
        return outcome;
    }
    if (request.changes.dryRun)
        return outcome;
    TRY(publish(context, onto, request, std::move(ledger)));
    outcome.commit = drafts.all.front().commit;
    return outcome;
}

} // namespace

Result<Outcome> exportBranch(review::Review& review, const review::Access& access, const Request& request)
{
    const auto shares = TRY(withAccess(TRY(divide(review, request.changes.selection)), access));
    Outcome all;
    std::vector<std::string> notes;
    const auto exportShare = [&](const review::Share& share) -> Result<> {
        const auto& context = share.review->context();
        review::Repository repository(*share.review);
        auto own = request;
        own.changes.selection = share.selection;
        own.changes.resolutions = resolutionsIn(context, request.changes.resolutions);
        if (request.followsDestinations)
            own.name = TRY(share.review->destination());
        if (request.followsDestinations && own.name.empty()) {
            addOutcome(all.changes, context, TRY(repository.exportChanges(own.changes)));
            return {};
        }
        // One that has nothing to give need not be a repository of git's.
        if (shares.size() > 1 && !share.selection.files && context.ledger.branches.empty() &&
            TRY(repository.countChanges()) == 0)
            return {};
        const auto outcome = TRY(exportBranchIn(*share.review, *share.access, own));
        addOutcome(all.changes, context, outcome.changes);
        if (!outcome.note.empty())
            addNotes(notes, context, {outcome.note});
        if (!all.commit.empty() && !outcome.commit.empty())
            addNotes(notes, context, {text::visible(own.name) + " is at " + outcome.commit.substr(0, 12)});
        if (all.commit.empty())
            all = {std::move(all.changes), outcome.commit, outcome.remote, {}, own.name};
        return {};
    };
    TRY(changeTogether(review, shares,
                       request.followsDestinations ? review::Turn::Throughout : review::Turn::ForWriting,
                       exportShare));
    all.note = text::join(notes, "; ");
    return all;
}

Result<std::string> ownBranch(review::Review& review)
{
    for (auto* each : TRY(repositoriesOf(review))) {
        const auto destination = TRY(each->destination());
        const auto& ledger = each->context().ledger;
        if (const auto last = review::lastBranch(ledger);
            !destination.empty() || ledger.branches.contains(last))
            return destination.empty() ? last : destination;
    }
    return std::string();
}

Result<std::string> unusedName(review::Review& review, const std::string& wanted)
{
    auto name = wanted;
    for (auto* each : TRY(repositoriesOf(review))) {
        const auto trees = TRY(review::Trees::take(each->context()));
        if (const auto git = git::Command::in(trees->context.workspace.project, trees->gitVariables))
            name = freeName(*git, name);
    }
    return name;
}

} // namespace paddock::branch
