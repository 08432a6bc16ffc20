#include "core/files/review/repository.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/review/branches.h"
#include "core/files/review/choice.h"
#include "core/files/review/describe.h"
#include "core/files/review/patches.h"
#include "core/files/review/seen.h"

#include <algorithm>
#include <utility>

namespace paddock::review {
namespace {

constexpr std::uint64_t largestPrinted = 64 << 20;
constexpr std::uint64_t largestFinalPatch = 16 << 20;
constexpr std::uint64_t largestInFinalPatch = 1 << 20;
/// Of so many touched files, the fingerprint also watches the project's side, for new conflicts.
constexpr std::size_t mostWatchedInProject = 2000;

bool isTooLargeToPrint(const Row& row)
{
    return std::max(row.before.size, row.after.size) > largestPrinted;
}

Result<std::vector<Row>> allRows(Trees& trees, Depth depth)
{
    return rowsOf(trees, TRY(scan(trees, depth)));
}

Result<Row> rowFor(Trees& trees, const std::string& path)
{
    // Ignored folders can be huge, and are entered only for their own sake.
    for (const auto depth : {Depth::Visible, Depth::Whole}) {
        const auto rows = TRY(allRows(trees, depth));
        if (const auto* row = findRow(rows, path); row && (!row->ignored || depth == Depth::Whole))
            return *row;
    }
    return fail(Error::Code::NotFound, text::visible(path) + " has no change in this sandbox");
}

/// Whether the destination lacks only what the checkout or a branch has been given.
Result<bool> isExportedElsewhere(Trees& trees, const Row& row)
{
    const auto isThere = [&](const std::string& path, const Version& version) -> Result<bool> {
        const auto found = trees.context.ledger.baselines.find(path);
        if (found == trees.context.ledger.baselines.end() || !found->second.ancestor)
            return false;
        const auto& [state, ancestor, checkoutIsAhead] = found->second;
        return trees.contents.same(version, Version::of(checkoutIsAhead ? ancestor.value_or(state) : state));
    };
    return TRY(isThere(row.path, row.after)) && (row.oldPath.empty() || TRY(isThere(row.oldPath, {})));
}

} // namespace

Result<> Repository::setDestination(const std::string& branch)
{
    const auto trees = TRY(Trees::take(*m_context));
    auto ledger = m_context->ledger;
    if (!branch.empty() && lastCommitOn(ledger, branch).empty())
        return fail(Error::Code::NotFound, "this sandbox has not exported to a branch " +
                                               text::visible(branch) +
                                               "; an export to it makes it the destination");
    if (std::exchange(ledger.destination, branch) == branch)
        return {};
    TRY(Seen(*trees).keepForOtherSide());
    return m_context->commit(std::move(ledger));
}

Result<std::uint64_t> Repository::fingerprint()
{
    const auto trees = TRY(Trees::take(*m_context));
    const auto touched = TRY(scan(*trees, Depth::Stat));
    std::uint64_t print = m_context->generation;
    const auto mix = [&](std::uint64_t value) { print = (print ^ value ^ print >> 29) * 0x9e3779b97f4a7c15; };
    const auto mixNode = [&](const tree::Node& node) {
        for (const std::uint64_t value : {node.inode, node.size, std::uint64_t{node.mode}})
            mix(value);
        mix(node.mtime);
        mix(node.ctime);
        // A second write within the clock's tick leaves no trace, so the next poll must differ.
        mix(node.mode && tree::isRacy(node.ctime, tree::fileClock()));
    };
    std::size_t watched = 0;
    for (const auto& difference : touched.differences) {
        mix(std::hash<std::string>()(difference.path));
        mixNode(difference.after.node);
        if (!difference.after.isFolder() && difference.ignoredUnder.empty() &&
            ++watched <= mostWatchedInProject)
            if (const auto project = trees->project())
                mixNode((*project)->find(difference.path).value_or(tree::Node()));
    }
    return print;
}

Result<std::size_t> Repository::countChanges()
{
    const auto trees = TRY(Trees::take(*m_context));
    return std::ranges::count(TRY(allRows(*trees, Depth::Visible)), false, &Row::ignored);
}

Result<std::pair<std::int64_t, std::int64_t>> Repository::countLines()
{
    constexpr std::size_t mostCompared = 2000;
    const auto trees = TRY(Trees::take(*m_context));
    auto rows = TRY(allRows(*trees, Depth::Visible));
    std::erase_if(rows, [](const Row& row) { return row.ignored; });
    std::pair<std::int64_t, std::int64_t> lines;
    if (rows.size() > mostCompared)
        return lines;
    for (const auto& row : rows) {
        const auto compared = TRY(compareOnce(*trees, row, TRY(versionOf(*trees, row))));
        lines.first += compared.added;
        lines.second += compared.removed;
    }
    return lines;
}

Result<Work> Repository::work()
{
    const auto trees = TRY(Trees::take(*m_context));
    const auto found = TRY(scan(*trees, Depth::Visible));
    Work work{.hasUnreadable = !found.complete};
    std::string state = work.lostBranch = TRY(lostBranch(*trees));
    const auto& ledger = m_context->ledger;
    work.hasOtherChanges = !found.differences.empty() || !ledger.exports.empty() || !ledger.discarded.empty();
    for (const auto& row : TRY(rowsOf(*trees, found))) {
        if (row.ignored || isExportedElsewhere(*trees, row).value_or(false))
            continue;
        work.paths.push_back(row.path);
        // Not the ctime, which reading a locked file moves.
        state += '\0' + row.path + '\0' + std::to_string(row.after.mode) + ' ' +
                 std::to_string(row.after.size) + ' ' + std::to_string(row.after.node.mtime);
    }
    work.fingerprint = std::hash<std::string>()(state);
    return work;
}

Result<Changes> Repository::changes()
{
    const auto trees = TRY(Trees::take(*m_context));
    auto found = TRY(scan(*trees, Depth::Whole));
    const auto rows = TRY(rowsOf(*trees, found));
    Describer describer(*trees, rows);
    Changes all{.notes = std::move(found.notes)};
    for (const auto& row : rows)
        all.changes.push_back(TRY(describer.describe(row, false)));
    TRY(trees->judged());
    std::ranges::sort(all.changes, {}, &Change::path);
    if (std::ranges::all_of(all.changes, &Change::ignored))
        if (const auto lost = lostBranch(*trees).value_or(""); !lost.empty())
            all.notes.push_back(
                "The branch " + text::visible(lost) +
                " was deleted, and the project lacks its work; `paddock undo` brings it back");
    const auto& ledger = m_context->ledger;
    all.destination = ledger.destination;
    for (const auto& past : ledger.exports) {
        all.undo = {past.time, past.paths, past.branch()};
        all.branch = past.branches.empty() ? all.branch : all.undo->branch;
    }
    for (const auto& step : ledger.discarded)
        if (journal::hasContent(step.before) || journal::hasContent(step.after))
            all.discarded.push_back(step.path);
    return all;
}

Result<> Repository::markShown(const std::vector<Change>& changes)
{
    Shown shown{.whole = true};
    for (const auto& change : changes)
        shown.versions[change.path] = change.version;
    return saveShown(m_context->file("shown.json"), shown);
}

Result<Change> Repository::file(const std::string& path)
{
    const auto trees = TRY(Trees::take(*m_context));
    auto rows = TRY(allRows(*trees, Depth::Visible));
    const auto* row = findRow(rows, path);
    if (!row || row->ignored) {
        rows.assign(1, TRY(rowFor(*trees, path)));
        row = rows.data();
    }
    return Describer(*trees, rows).describe(*row, true);
}

Result<std::string> Repository::content(const std::string& path, Side side, const std::string& version)
{
    const auto trees = TRY(Trees::take(*m_context));
    const auto row = TRY(rowFor(*trees, path));
    if (!version.empty() && version != TRY(versionOf(*trees, row)))
        return fail(Error::Code::Conflict,
                    text::visible(path) + " has changed in the sandbox since it was shown");
    if (side == Side::Project)
        return trees->contents.read(TRY(Version::in(*TRY(trees->project()), row.source())));
    return trees->contents.read(side == Side::Old ? row.before : row.after);
}

Result<std::string> Repository::patch(std::vector<LeftOut>* tooLarge)
{
    // The agent may be writing. A patch of a moving tree is taken again, not given up at once.
    for (int attempt = 1;; ++attempt) {
        const auto trees = TRY(Trees::take(*m_context));
        auto rows = TRY(allRows(*trees, Depth::Visible));
        std::erase_if(rows, [](const Row& row) { return row.ignored; });
        std::vector<Row> fitting;
        std::ranges::remove_copy_if(rows, std::back_inserter(fitting), isTooLargeToPrint);
        auto patch = patchOfRows(*trees, fitting);
        if (!patch && patch.error().code() == Error::Code::Conflict && attempt < 5)
            continue;
        if (!patch)
            return patch;
        Shown shown{.whole = true};
        for (const auto& row : rows) {
            shown.versions[row.path] = TRY(versionOf(*trees, row));
            if (tooLarge && isTooLargeToPrint(row))
                tooLarge->push_back({row.path, "It is larger than " + text::showSize(largestPrinted) + "."});
        }
        // A full disk must not keep the user from their work.
        ignore(saveShown(m_context->file("shown.json"), shown));
        return patch;
    }
}

Result<std::string> Repository::finalPatch()
{
    const auto trees = TRY(Trees::take(*m_context));
    auto rows = TRY(allRows(*trees, Depth::Visible));
    std::uint64_t size = 0;
    std::erase_if(rows, [&](const Row& row) {
        return row.ignored || std::max(row.before.size, row.after.size) > largestInFinalPatch ||
               (size += row.before.size + row.after.size) > largestFinalPatch;
    });
    return patchOfRows(*trees, rows);
}

Result<Written> Repository::writtenAt(const std::string& path)
{
    const auto trees = TRY(Trees::take(*m_context));
    const auto row = TRY(rowFor(*trees, path));
    auto latest = row.after.node.ctime;
    for (const auto& member : row.members)
        latest = std::max(latest, member.after.node.ctime);
    return Written{row.after.exists() ? latest / 1'000'000 : 0,
                   row.after.isFile() && row.after.size > 0 ? row.after.node.mtime / 1'000'000 : 0};
}

Result<std::string> Repository::patch(const Selection& selection, Exported& chosen)
{
    const auto trees = TRY(Trees::take(*m_context));
    auto choice = TRY(choose(*trees, selection, Purpose::Export));
    chosen = std::move(choice.outcome);
    return patchOfRows(*trees, choice.rows);
}

} // namespace paddock::review
