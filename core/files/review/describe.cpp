#include "core/files/review/describe.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/jobs.h"
#include "core/files/review/branch_plan.h"
#include "core/files/review/lock_files.h"
#include "core/files/review/plan.h"

#include <algorithm>

namespace paddock::review {
namespace {

std::string sizesOf(const Row& row)
{
    if (row.before.hasContent() && row.after.hasContent() && row.before.size != row.after.size)
        return text::showSize(row.before.size) + " before and " + text::showSize(row.after.size) + " after";
    return text::showSize((row.after.hasContent() ? row.after : row.before).size);
}

} // namespace

Change changeOf(const Row& row)
{
    return {.path = row.path,
            .oldPath = row.oldPath,
            .status = row.status(),
            .oldMode = row.before.mode,
            .newMode = row.after.mode,
            .oldSize = row.before.size,
            .newSize = row.after.size,
            .ignored = row.ignored,
            .files = std::max<std::size_t>(row.members.size(), 1)};
}

Result<Comparison> compareRow(Trees& trees, const Row& row)
{
    if (!row.members.empty())
        return Comparison{.summary =
                              "An ignored folder with " + text::count(row.members.size(), "changed file")};
    if (!row.before.hasContent() && !row.after.hasContent())
        return Comparison{.summary = row.status() == Status::Modified ? "The folder's mode changed"
                                                                      : "An empty folder"};
    if (std::max(row.before.size, row.after.size) > largestCompared)
        return Comparison{.summary = "Too large to show: " + sizesOf(row)};
    auto before = TRY(trees.contents.read(row.before));
    auto after = TRY(trees.contents.read(row.after));
    const auto linesIn = [](const std::string& text) {
        return static_cast<int>(std::ranges::count(text, '\n') +
                                (text.empty() || text.ends_with('\n') ? 0 : 1));
    };
    Comparison comparison{linesIn(before), linesIn(after)};
    if (before == after)
        return comparison;
    if (diff::isBinary(before) || diff::isBinary(after))
        return Comparison{.summary = "A binary file: " + sizesOf(row)};

    auto compared = trees.worker.ask(jobs::Compare{std::move(before), std::move(after), flags::tokens()});
    if (!compared)
        return fail(compared.error().during("comparing", text::visible(row.path)));
    comparison.hunks = std::move(compared->hunks);
    diff::nameHunks(sys::joinPath(trees.context.prefix, row.path), comparison.hunks);
    flags::addForLines(comparison.flags, compared->found);
    for (const auto& hunk : comparison.hunks) {
        for (const auto& line : hunk.lines) {
            comparison.added += line[0] == '+';
            comparison.removed += line[0] == '-';
        }
    }
    return comparison;
}

Describer::Describer(Trees& trees, const std::vector<Row>& rows)
    : m_trees(trees), m_rows(rows),
      m_flagger(trees.toward == Toward::Branch ? Flagger(trees) : Flagger(trees, rows))
{
    const std::size_t deleted = std::ranges::count_if(
        rows, [](const Row& row) { return !row.ignored && row.status() == Status::Deleted; });
    m_massDeletion = deleted > 0 && deleted >= flags::massDeletion();
}

Result<Comparison> compareOnce(Trees& trees, const Row& row, const std::string& version)
{
    auto& known = trees.context.compared;
    if (!known.contains(version)) {
        auto made = TRY(compareRow(trees, row));
        for (auto& hunk : made.hunks)
            hunk.lines = std::vector<std::string>();
        known.emplace(version, std::move(made));
    }
    return known.at(version);
}

bool Describer::wouldConflict(const Row& row)
{
    if (m_trees.toward == Toward::Branch) {
        if (!m_branchConflicts)
            m_branchConflicts = branch::conflictsOnBranch(m_trees, m_rows).value_or(std::set<std::string>());
        return m_branchConflicts->contains(row.path);
    }
    const auto project = m_trees.project();
    if (!project || !row.members.empty())
        return false;
    // The row is judged together with the deletions that make room for it.
    std::vector<Row> rows{row};
    const auto makesRoom = [&](const Row& other) {
        return other.source() != row.path && (!other.oldPath.empty() || !other.after.exists()) &&
               (tree::isBeneath(other.source(), row.path) || tree::isBeneath(row.path, other.source()));
    };
    const auto conflicts = [&] {
        const auto plan = makePlan(m_trees, **project, rows, {.origin = originIn(m_trees.sandbox)});
        return plan && std::ranges::find(plan->conflicts, row.path, &Conflict::path) != plan->conflicts.end();
    };
    if (!conflicts())
        return false;
    std::ranges::copy_if(m_rows, std::back_inserter(rows),
                         [&](const Row& other) { return &other != &row && makesRoom(other); });
    return rows.size() == 1 || conflicts();
}

Result<Change> Describer::describe(const Row& row, bool withLines)
{
    Change change = changeOf(row);
    change.flags = m_flagger.of(row);
    auto compared = [&]() -> Result<Comparison> {
        change.version = TRY(versionOf(m_trees, row));
        change.newVersion =
            TRY(versionOf(m_trees, {.path = row.path, .after = row.after, .members = row.members}));
        return withLines ? compareRow(m_trees, row) : compareOnce(m_trees, row, change.version);
    }();
    if (!compared &&
        (compared.error().code() == Error::Code::Conflict || compared.error().errnum() == EACCES)) {
        // No export can match this version, as nothing was shown.
        change.version = "unread";
        change.newVersion.clear();
        compared =
            Comparison{.summary = compared.error().errnum() == EACCES ? "Its mode forbids reading it"
                                                                      : "It is being written right now"};
    }
    auto [oldCount, newCount, added, removed, summary, lineFlags, hunks] = TRY(std::move(compared));
    change.oldCount = oldCount;
    change.newCount = newCount;
    change.added = added;
    change.removed = removed;
    change.summary = std::move(summary);
    change.hunks = std::move(hunks);
    change.lock = lockSummaryOf(m_trees, row);
    for (const auto& flag : lineFlags)
        flags::add(change.flags, flag.id);
    if (m_massDeletion && !row.ignored && change.status == Status::Deleted)
        flags::add(change.flags, "mass-deletion");
    change.selected = !row.ignored && !flags::holdingBack(change.flags);
    change.conflict = wouldConflict(row);
    TRY(m_trees.worker.answered());
    return change;
}

} // namespace paddock::review
