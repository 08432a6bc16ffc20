#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/command.h"
#include "core/files/git/config.h"
#include "core/files/review/baselines.h"
#include "core/files/review/branch_plan.h"
#include "core/files/review/choice.h"
#include "core/files/review/plan.h"
#include "core/files/review/repository.h"
#include "core/files/review/seen.h"
#include "core/files/tree/folder_lock.h"

#include <algorithm>
#include <filesystem>
#include <unistd.h>

namespace paddock::review {
namespace {

Result<std::vector<BranchMove>> movesBack(const Context& context, const PastExport& past,
                                          const sys::Environment& environment)
{
    std::vector<BranchMove> moves;
    for (const auto& move : past.branches) {
        const auto git =
            TRY(git::Command::in(sys::joinPath(context.workspace.project, move.checkout), environment));
        const auto tip = TRY(git.tipOf(move.name));
        if (tip == move.before || tip.empty())
            continue;
        if (tip != move.after)
            return fail(Error::Code::Conflict,
                        "the branch " + text::visible(move.name) +
                            " has been changed since; taking the export back would lose that");
        moves.push_back({move.checkout, move.name, move.after, move.before});
    }
    return moves;
}

/// Where an update has since put the user's edits into a baseline, the branch keeps its earlier rounds.
Result<> keepEarlierRounds(Trees& trees, const PastExport& past, Ledger& ledger)
{
    for (const auto& [path, before, after] : past.baselines) {
        const auto now = trees.context.ledger.baselines.find(path);
        if (!before || !before->ancestor || now == trees.context.ledger.baselines.end() ||
            now->second == after || !now->second.ancestor)
            continue;
        const auto older = trees.contents.read(Version::of(*before->ancestor));
        const auto users = trees.contents.read(Version::of(*now->second.ancestor));
        const auto earlier = trees.contents.read(Version::of(before->state));
        if (!older || !users || !earlier || !S_ISREG(before->state.mode))
            continue;
        if (auto merged = TRY(diff::merge(trees.worker, *older, *users, *earlier)); merged.clean)
            ledger.baselines[path] = {
                TRY(trees.contents.store(Version::of(before->state.mode, std::move(merged.content)))),
                now->second.ancestor};
    }
    return {};
}

/// Folders made for an export, which go again unless it is written.
class NewFolders {
public:
    NewFolders() = default;
    NewFolders(const NewFolders&) = delete;
    NewFolders& operator=(const NewFolders&) = delete;
    ~NewFolders()
    {
        for (const auto& folder : m_made)
            ::rmdir(folder.c_str());
    }

    Result<> make(const std::string& path)
    {
        for (auto folder = path; folder.size() > 1 && !sys::exists(folder); folder = sys::parentPath(folder))
            m_made.push_back(folder);
        return sys::makeFolders(path, 0755);
    }
    void keep() { m_made.clear(); }

private:
    std::vector<std::string> m_made; ///< The deepest first.
};

/// The real path of a folder to export into.
Result<std::string> otherFolder(const workspace::Workspace& workspace, const std::string& folder)
{
    std::error_code problem;
    auto real = std::filesystem::weakly_canonical(folder, problem).string();
    if (real.size() > 1 && real.ends_with('/'))
        real.pop_back();
    const auto overlaps = [&](const std::string& own) {
        return sys::isWithin(real, own) || (sys::isWithin(own, real) && real != workspace.project);
    };
    if (!folder.starts_with('/') || problem || std::ranges::any_of(workspace.options.leaveOut, overlaps) ||
        std::ranges::any_of(text::split(real, '/'), git::isDotGit))
        return fail(Error::Code::Invalid, "cannot export into " + text::visible(folder) +
                                              "; choose a folder apart from git's and Paddock's own");
    return real;
}

/// A folder that is not the project lacks the files that were changed, and simply gets them.
Result<Plan> planForFolder(Trees& trees, tree::Tree& target, std::vector<Row> rows,
                           const Resolutions& resolutions)
{
    for (auto& row : rows) {
        if (row.after.exists() && !TRY(target.find(row.source())).mode) {
            row.before = {};
            row.oldPath.clear();
        }
    }
    return makePlan(trees, target, rows,
                    {.origin = originIn(trees.sandbox), .elsewhere = true, .resolutions = resolutions});
}

} // namespace

Result<Exported> Repository::exportChanges(const ExportRequest& request)
{
    constexpr std::string_view advice = "choose which side to keep, or leave it out";
    const auto trees = TRY(Trees::take(*m_context));
    const auto& workspace = m_context->workspace;
    const auto folder =
        request.folder.empty() ? workspace.project : TRY(otherFolder(workspace, request.folder));
    const bool toProject = folder == workspace.project;
    auto [rows, outcome] = TRY(chooseToward(toProject ? Toward::Checkout : trees->toward, *trees,
                                            request.selection, Purpose::Export));
    if (rows.empty())
        return std::move(outcome);
    if (!toProject && request.dryRun && !sys::exists(folder))
        return std::move(outcome);
    NewFolders made;
    if (toProject)
        TRY(trees->project());
    else
        TRY(made.make(folder));
    const auto folderLock = TRY(journal::FolderLock::take(folder));
    // Opened only now, since a tree remembers the folders that it has seen.
    auto target = TRY(tree::Tree::ofFolder(folder, m_context->locked.get()));
    const auto plan =
        TRY(toProject ? makePlan(*trees, target, rows,
                                 {.origin = originIn(trees->sandbox), .resolutions = request.resolutions})
                      : planForFolder(*trees, target, rows, request.resolutions));
    TRY(refuseConflicts(*trees, plan, advice));
    outcome.merged = plan.merged;
    if (request.dryRun)
        return std::move(outcome);

    PastExport past{.paths = outcome.exported, .folder = folder};
    past.steps = TRY(stepsOf(*trees, plan, advice));
    // What went elsewhere has still to reach the project, if there is one.
    if (!toProject && workspace.options.mode != workspace::Mode::Empty)
        rows.clear();
    const bool branchWaits = toProject && branch::hasOpenBranch(*trees);
    auto ledger =
        TRY(ledgerAfterExport(*trees, rows, past, branchWaits ? Reached::OnlyCheckout : Reached::Everywhere));
    if (toProject && !branchWaits)
        moveDestination(ledger, {});
    TRY(m_context->commit(std::move(ledger), past.folder, std::move(past.steps)));
    made.keep();
    return std::move(outcome);
}

Result<std::vector<std::string>> Repository::undo(const sys::Environment& environment)
{
    const auto trees = TRY(Trees::take(*m_context));
    auto ledger = m_context->ledger;
    if (ledger.exports.empty())
        return fail(Error::Code::State, "there is no export to take back");
    auto past = std::move(ledger.exports.back());
    ledger.exports.pop_back();
    restoreBaselines(ledger, past);
    ledger.undone.insert(past.time);
    Seen seen(*trees);
    seen.keepExported(past);
    // Unless the user has chosen another since.
    if (past.formerDestination && ledger.destination == past.branch()) {
        ignore(seen.keepForOtherSide());
        ledger.destination = *past.formerDestination;
    }

    if (past.steps.empty()) {
        TRY(keepEarlierRounds(*trees, past, ledger));
        const auto usersGit = environment.empty() ? ledger.gitEnvironment : environment;
        const auto moves = TRY(movesBack(*m_context, past, usersGit));
        TRY(m_context->commitWithBranches(std::move(ledger), moves, usersGit));
        return std::move(past.paths);
    }
    std::vector<Row> rows;
    rows.reserve(past.steps.size());
    for (const auto& step : past.steps)
        rows.push_back({step.path, {}, Version::of(step.after), Version::of(step.before)});
    const auto folderLock = TRY(journal::FolderLock::take(past.folder));
    auto target = TRY(tree::Tree::ofFolder(past.folder, m_context->locked.get()));
    const auto plan = TRY(makePlan(*trees, target, rows, {.strict = true}));
    auto steps = TRY(stepsOf(*trees, plan, "taking the export back would lose that edit"));
    TRY(m_context->commit(std::move(ledger), past.folder, std::move(steps)));
    return std::move(past.paths);
}

Result<bool> recover(const workspace::Workspace& workspace)
{
    return Context(workspace, {}).recover();
}

} // namespace paddock::review
