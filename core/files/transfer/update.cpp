#include "core/files/transfer/update.h"

#include "core/base/text/bytes.h"
#include "core/files/review/baselines.h"
#include "core/files/review/seen.h"
#include "core/files/review/together.h"
#include "core/files/transfer/deliver.h"
#include "core/files/transfer/dropped_work.h"
#include "core/files/transfer/new_commits.h"
#include "core/files/transfer/project_scan.h"
#include "core/files/tree/folder_lock.h"

#include <algorithm>

namespace paddock::inbound {
namespace {

using review::Version;

constexpr std::string_view updateAdvice = "choose which side to keep";
constexpr int mostUpdateAttempts = 3;

/// The baseline of a path whose project file `now` has just come in. If the path has gone to a branch
/// that the user has not merged, it is both: neither is left to review.
Result<review::Baseline> baselineWith(review::Trees& trees, const std::string& path, const Version& now,
                                      const DroppedWork& dropped)
{
    auto& contents = trees.contents;
    const auto state = TRY(contents.store(now));
    const auto older = dropped.contains(path) ? dropped.at(path) : TRY(trees.ancestor(path));
    const auto exported = TRY(trees.branchBaseline(path));
    if (TRY(contents.same(older, exported)) || !older.isFile() || !exported.isFile() || !now.isFile() ||
        std::max({older.size, exported.size, now.size}) > review::largestCompared)
        return review::Baseline{state};
    const auto olderText = TRY(contents.read(older));
    const auto nowText = TRY(contents.read(now));
    const auto exportedText = TRY(contents.read(exported));
    const auto merged = TRY(diff::merge(trees.worker, olderText, nowText, exportedText));
    if (!merged.clean || merged.content.empty())
        return review::Baseline{state};
    auto both = TRY(contents.store(Version::of(exported.mode, merged.content)));
    return review::Baseline{std::move(both), state,
                            !dropped.contains(path) &&
                                trees.context.ledger.baselines.at(path).checkoutIsAhead};
}

Result<review::Ledger> ledgerAfterUpdate(review::Trees& trees, tree::Tree& project,
                                         const std::vector<review::Row>& rows, const DroppedWork& dropped)
{
    auto ledger = trees.context.ledger;
    for (auto& [path, baseline] : ledger.baselines)
        if (baseline.ancestor && TRY(trees.ancestor(path)).blob == baseline.state.blob &&
            !baseline.state.blob.empty() && baseline.state.blob != baseline.ancestor->blob)
            baseline = {baseline.state};
    for (const auto& [path, version] : TRY(baselinesAfter(trees, review::originIn(project), rows)))
        ledger.baselines[path] = TRY(baselineWith(trees, path, version, dropped));
    for (const auto& [path, original] : dropped) {
        if (!TRY(trees.contents.same(original, TRY(Version::in(project, path)))))
            continue;
        review::Baseline both{TRY(trees.contents.store(TRY(trees.branchBaseline(path)))),
                              TRY(trees.contents.store(original))};
        ledger.baselines[path] = both.state == both.ancestor ? review::Baseline{both.state} : both;
    }
    return ledger;
}

/// What is written to such a file afterwards would go nowhere.
Result<> refuseDeletingOpenFiles(const review::Context& context, const journal::Steps& steps)
{
    auto upper = TRY(tree::Root::at(context.workspace.upper, context.locked.get()));
    for (const auto& step : steps)
        if (S_ISREG(step.before.mode) && !S_ISREG(step.after.mode) &&
            journal::isOpenForWriting(upper, step.path))
            return fail(Error::Code::Conflict,
                        text::visible(step.path) +
                            " would be removed while a program in the sandbox has it open for "
                            "writing, so nothing was written; end that program first");
    return {};
}

/// One reading of the project, and what it would take to bring the sandbox up to it.
class Updating {
public:
    Updating(const review::Access& access, const UpdateRequest& request)
        : m_access(access), m_request(request)
    {}

    /// Fails if there is a conflict.
    Result<> read(review::Context& context)
    {
        if (context.workspace.options.mode == workspace::Mode::Empty)
            return fail(Error::Code::State, "this sandbox was started without the project's files");
        m_trees = TRY(openForDelivery(context, m_access));
        TRY(m_trees->project());
        // Half of another sandbox's export must not come in.
        m_turn.emplace(TRY(journal::FolderLock::take(context.workspace.project)));
        // No LockedFiles: what the user has made unreadable stays out, as it did at the start.
        m_project = TRY(tree::Tree::ofFolder(context.workspace.project, nullptr));
        m_found = TRY(scanProject(*m_trees, *m_project));
        m_dropped = TRY(leaveDroppedWorkOut(*m_trees, m_found.scan));
        m_rows = TRY(rowsOf(*m_trees, m_found.scan));
        m_plan = TRY(makePlan(*m_trees, m_trees->sandbox, m_rows,
                              {.origin = review::originIn(*m_project),
                               .intoSandbox = true,
                               .resolutions = m_request.resolutions}));
        return refuseConflicts(*m_trees, m_plan, updateAdvice);
    }

    /// Returns whether any has commits for the sandbox.
    Result<bool> readRepositories()
    {
        m_repositories = TRY(findRepositories(*m_trees, m_found.checkouts, m_request.environment, m_notes));
        return std::ranges::any_of(m_repositories, &Repository::isBehind);
    }

    /// If there are commits, the files have to be read again afterwards.
    Result<PreparedCommits> prepare()
    {
        if (std::ranges::any_of(m_repositories, &Repository::isBehind)) {
            if (!m_access.run)
                return fail(Error::Code::State,
                            "the sandbox is not running, so nothing was written; try again");
            // A sandbox must not be able to keep the exports of others waiting.
            m_turn.reset();
        }
        auto prepared = TRY(prepareCommits(*m_trees, m_access, m_repositories, m_found.hidden));
        std::ranges::copy(m_notes, std::back_inserter(prepared.notes));
        return prepared;
    }

    Updated outcome() const
    {
        Updated outcome{.merged = m_plan.merged, .notes = m_found.scan.notes};
        for (const auto& [path, write] : m_plan.writes)
            if (write.before.hasContent() || write.after.hasContent())
                outcome.updated.push_back(path);
        return outcome;
    }

    Result<Updated> write(const PreparedCommits& commits)
    {
        auto steps = TRY(stepsOf(*m_trees, m_plan, updateAdvice));
        auto ledger = TRY(ledgerAfterUpdate(*m_trees, *m_project, m_rows, m_dropped));
        m_turn.reset();
        if (m_access.mounted >= 0)
            TRY(refuseDeletingOpenFiles(m_trees->context, steps));
        TRY(keepOverridden(*m_trees, m_plan, ledger));
        TRY(review::Seen(*m_trees).keepThrough(m_rows, m_plan, review::Seen::Earlier::Forgotten));
        TRY(addCommitSteps(*m_trees, m_access, commits, steps));
        for (const auto& [checkout, head] : commits.heads)
            ledger.heads[checkout] = head;
        TRY(deliver(*m_trees, m_access, std::move(steps), std::move(ledger)));

        auto done = outcome();
        std::ranges::copy(commits.notes, std::back_inserter(done.notes));
        if (const auto head = commits.heads.find(""); head != commits.heads.end())
            done.commit = head->second;
        return done;
    }

private:
    const review::Access& m_access;
    const UpdateRequest& m_request;
    std::unique_ptr<review::Trees> m_trees;
    std::optional<journal::FolderLock> m_turn;
    std::optional<tree::Tree> m_project;
    ProjectScan m_found;
    DroppedWork m_dropped;
    std::vector<review::Row> m_rows;
    review::Plan m_plan;
    std::vector<Repository> m_repositories;
    std::vector<std::string> m_notes;
};

Result<Updated> writeWith(const PreparedCommits& commits, review::Context& context,
                          const review::Access& access, const UpdateRequest& request)
{
    Updating updating(access, request);
    TRY(updating.read(context));
    return updating.write(commits);
}

Result<PreparedCommits> prepareIn(review::Review& review, const review::Access& access,
                                  const UpdateRequest& request)
{
    Updating updating(access, request);
    TRY(updating.read(review.context()));
    TRY(updating.readRepositories());
    return updating.prepare();
}

Result<Updated> updateIn(review::Review& review, const review::Access& access, const UpdateRequest& request)
{
    auto& context = review.context();
    if (request.commits && !request.dryRun)
        return writeWith(*request.commits, context, access, request);
    for (int attempt = 1;; ++attempt) {
        std::optional<Updating> updating(std::in_place, access, request);
        TRY(updating->read(context));
        const bool hasCommits = TRY(updating->readRepositories());
        if (request.dryRun) {
            auto outcome = updating->outcome();
            outcome.commitsWait = hasCommits;
            return outcome;
        }
        const auto commits = TRY(updating->prepare());
        if (!hasCommits)
            return updating->write(commits);
        updating.reset();
        // Agents run `git status` all the time, and that may write the index.
        auto outcome = writeWith(commits, context, access, request);
        if (outcome || outcome.error().code() != Error::Code::Conflict || !context.conflicts.empty() ||
            attempt == mostUpdateAttempts)
            return outcome;
    }
}

/// Calls `step` for each repository that has the user's files, with its part of the request and its number.
Result<> forEachRepository(
    review::Review& review, const review::Access& access, const UpdateRequest& request,
    const std::function<Result<>(const review::Share&, const UpdateRequest&, std::size_t)>& step)
{
    const auto shares = TRY(withAccess(TRY(divide(review, {})), access));
    return changeTogether(
        review, shares, review::Turn::ForWriting, [&](const review::Share& share) -> Result<> {
            const auto& context = share.review->context();
            if (shares.size() > 1 && context.workspace.options.mode == workspace::Mode::Empty)
                return {};
            const auto number = static_cast<std::size_t>(&share - shares.data());
            UpdateRequest own{resolutionsIn(context, request.resolutions), request.dryRun,
                              request.environment};
            if (request.commits)
                own.commits = number == 0 ? *request.commits : request.commits->siblings.at(number - 1);
            return step(share, own, number);
        });
}

} // namespace

Result<PreparedCommits> prepareUpdate(review::Review& review, const review::Access& access,
                                      const UpdateRequest& request)
{
    std::vector<PreparedCommits> all(TRY(repositoriesOf(review)).size());
    TRY(forEachRepository(
        review, access, request,
        [&](const review::Share& share, const UpdateRequest& own, std::size_t number) -> Result<> {
            all[number] = TRY(prepareIn(*share.review, *share.access, own));
            return {};
        }));
    auto prepared = all.front();
    prepared.siblings.assign(all.begin() + 1, all.end());
    return prepared;
}

Result<Updated> update(review::Review& review, const review::Access& access, const UpdateRequest& request)
{
    Updated all;
    const auto updateShare = [&](const review::Share& share, const UpdateRequest& own,
                                 std::size_t number) -> Result<> {
        const auto& context = share.review->context();
        const auto done = TRY(updateIn(*share.review, *share.access, own));
        addPaths(all.updated, context, done.updated);
        addPaths(all.merged, context, done.merged);
        addNotes(all.notes, context, done.notes);
        all.commitsWait = all.commitsWait || done.commitsWait;
        if (number == 0)
            all.commit = done.commit;
        else if (!done.commit.empty())
            addNotes(all.notes, context, {"the sandbox now has your commit " + done.commit.substr(0, 12)});
        return {};
    };
    TRY(forEachRepository(review, access, request, updateShare));
    return all;
}

} // namespace paddock::inbound
