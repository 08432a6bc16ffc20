#include "core/files/review/plan.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/jobs.h"
#include "core/files/review/hidden_files.h"

#include <algorithm>
#include <ranges>

namespace paddock::review {
namespace {

/// The target's permissions, with those bits changed that the row changed.
std::uint32_t mergeModes(const Version& base, const Version& ours, const Version& theirs)
{
    if ((base.mode & S_IFMT) != (theirs.mode & S_IFMT))
        return theirs.mode;
    const auto changed = base.mode ^ theirs.mode;
    return (ours.mode & ~changed) | (theirs.mode & changed);
}

Version withMode(Version version, std::uint32_t mode)
{
    version.mode = mode;
    return version;
}

/// The merge of three text files in which one side wins each conflict.
Result<Version> settled(Trees& trees, const Version& base, const Version& ours, const Version& theirs,
                        diff::Favour favour)
{
    auto& contents = trees.contents;
    const auto baseText = TRY(contents.read(base));
    const auto ourText = TRY(contents.read(ours));
    const auto theirText = TRY(contents.read(theirs));
    if (diff::isBinary(baseText) || diff::isBinary(ourText) || diff::isBinary(theirText))
        return favour == diff::Favour::Ours ? ours : theirs;
    auto content = TRY(trees.worker.ask(jobs::Merge{
                           .base = baseText, .ours = ourText, .theirs = theirText, .favour = favour}))
                       .content;
    return Version::of(mergeModes(base, ours, theirs), std::move(content));
}

/// Plans in the order in which a tree can be written: files go, then their folders, then all else comes.
class Planner {
public:
    Planner(Trees& trees, tree::Tree& target, const PlanOptions& options)
        : m_trees(trees), m_target(target), m_options(options), m_hiddenFiles(trees),
          m_users(options.place.empty() ? "your project" : options.place),
          m_here(options.intoSandbox ? "the sandbox" : m_users),
          m_there(options.intoSandbox ? m_users : "the sandbox")
    {}

    Result<Plan> run(const std::vector<Row>& rows)
    {
        std::map<std::string, Row, tree::PathOrder> arrivals;
        std::set<std::string, tree::PathOrder> leavingFolders;
        for (auto row : rows) {
            if (!TRY(sparesHiddenContent(row)))
                continue;
            if (TRY(isOnlySetUps(row))) {
                row.before = {};
                row.oldPath.clear();
            }
            const bool changesKind = row.before.exists() && row.before.isFolder() != row.after.isFolder();
            if (row.before.isFolder() && !row.after.isFolder())
                leavingFolders.insert(row.path);
            else if (row.before.exists() && (changesKind || !row.after.exists()))
                TRY(removeFile(row));
            if (changesKind)
                row.before = {};
            if (!row.oldPath.empty() && !TRY(liftRenamed(row)))
                continue;
            if (!row.oldPath.empty() || !row.after.exists())
                TRY(addEmptiedFolders(row.source(), leavingFolders));
            if (row.after.exists())
                arrivals.insert_or_assign(row.path, row);
        }
        for (const auto& path : std::views::reverse(leavingFolders))
            if (TRY(now(path)).isFolder() && TRY(isEmptied(path)))
                TRY(write(path, {}));
        for (const auto& [path, row] : arrivals)
            TRY(arrive(row));
        return std::move(m_plan);
    }

private:
    enum class Pick { Undecided, Keep, Take, Mark };

    Pick pickFor(const std::string& path) const
    {
        // The choice for a folder holds for what is in it, and that for "." everywhere.
        const auto& all = m_options.resolutions;
        auto found = all.end();
        for (auto above = path; found == all.end() && !above.empty(); above = sys::parentPath(above))
            found = all.find(above);
        if (found == all.end())
            found = all.find(".");
        if (found == all.end())
            return Pick::Undecided;
        if (found->second == Resolution::Markers)
            return Pick::Mark;
        return (found->second == Resolution::Sandbox) == m_options.intoSandbox ? Pick::Keep : Pick::Take;
    }

    /// Returns whether the incoming side is to be written all the same.
    bool clash(const std::string& path, std::string reason, bool canTake = true)
    {
        const auto pick = pickFor(path);
        if (pick == Pick::Keep || (pick == Pick::Take && canTake))
            return pick == Pick::Take;
        m_plan.conflicts.push_back({path, std::move(reason), m_options.intoSandbox, canTake});
        return false;
    }

    Result<Version> now(const std::string& path)
    {
        const auto planned = m_plan.writes.find(path);
        return planned == m_plan.writes.end() ? Version::in(m_target, path) : planned->second.after;
    }

    Result<> write(const std::string& path, Version after)
    {
        auto before = TRY(Version::in(m_target, path));
        if (TRY(m_trees.contents.same(before, after)))
            m_plan.writes.erase(path);
        else
            m_plan.writes.insert_or_assign(path, Write{std::move(before), std::move(after)});
        return {};
    }

    /// A renamed file with hidden content stays, and only what the sandbox has arrives under the new name.
    Result<bool> sparesHiddenContent(Row& row)
    {
        if (m_options.intoSandbox || m_options.strict)
            return true;
        if (!row.oldPath.empty() && TRY(m_hiddenFiles.keeps(row.oldPath))) {
            row.oldPath.clear();
            row.before = {};
        }
        if (!TRY(m_hiddenFiles.keeps(row.path)) || (m_options.elsewhere && !TRY(now(row.path)).exists()))
            return true;
        m_plan.guarded.insert(row.path);
        return clash(row.path,
                     std::string(row.after.exists() ? "would replace" : "would delete") +
                         " a file that was hidden from the sandbox, in whole or in part",
                     false);
    }

    /// Whether the row changes a file that a blueprint's set-up made, and that the target lacks without
    /// anyone having deleted it.
    Result<bool> isOnlySetUps(const Row& row)
    {
        if (m_options.intoSandbox || m_options.strict || !row.before.hasContent() ||
            m_trees.context.workspace.laidOver.empty() ||
            m_trees.context.ledger.baselines.contains(row.source()) || TRY(now(row.source())).exists())
            return false;
        return !TRY(Version::in(*TRY(m_trees.frozen()), row.source())).hasContent();
    }

    /// Whether the user's file at this path must not be touched, since the agent never saw it.
    bool isProtected(const std::string& path) const
    {
        return !m_options.intoSandbox && !m_options.strict && m_trees.isHidden(path) &&
               !m_trees.context.ledger.baselines.contains(path);
    }

    Result<> removeFile(const Row& row)
    {
        const auto ours = TRY(now(row.path));
        if (!ours.hasContent() || (!m_options.intoSandbox && !m_options.strict && m_trees.isHidden(row.path)))
            return {};
        if (!TRY(m_trees.contents.sameContent(ours, row.before))) {
            if (!clash(row.path, "was changed in " + m_here + " and deleted in " + m_there))
                return {};
            m_plan.overridden.insert_or_assign(row.path, ours);
        }
        return write(row.path, {});
    }

    /// Takes a renamed file from its old place, and leaves in `row` a plain addition of what is to arrive,
    /// which has the target's edits too. False if nothing is to arrive.
    Result<bool> liftRenamed(Row& row)
    {
        const auto ours = TRY(now(row.oldPath));
        const auto there = TRY(now(row.path));
        if (!ours.hasContent()) {
            // If it was renamed in both, the two meet at the new name.
            return there.hasContent() ||
                   clash(row.path, "was deleted in " + m_here + " and renamed in " + m_there);
        }
        auto result = TRY(combine(row, ours));
        if (!result)
            return false;
        if (there.hasContent() && pickFor(row.path) == Pick::Keep &&
            !TRY(m_trees.contents.sameContent(there, *result)))
            return false;
        if (m_options.intoSandbox || !m_trees.isHidden(row.oldPath))
            TRY(write(row.oldPath, {}));
        row.before = {};
        row.after = std::move(*result);
        return true;
    }

    /// A folder that the origin no longer has goes once it is empty.
    Result<> addEmptiedFolders(const std::string& path, std::set<std::string, tree::PathOrder>& folders)
    {
        if (!m_options.origin)
            return {};
        for (auto folder = sys::parentPath(path); !folder.empty(); folder = sys::parentPath(folder))
            if (TRY(m_options.origin(folder)).isFolder() || !folders.insert(folder).second)
                break;
        return {};
    }

    Result<bool> isEmptied(const std::string& folder)
    {
        for (const auto& name : TRY(m_target.names(folder)))
            if (TRY(now(sys::joinPath(folder, name))).exists())
                return false;
        return true;
    }

    /// What the row's file should become, given that the target has `ours`. Empty if it stays as it is.
    Result<std::optional<Version>> combine(const Row& row, const Version& ours)
    {
        const auto& base = row.before;
        const auto& theirs = row.after;
        auto& contents = m_trees.contents;
        const bool sameType = (ours.mode & S_IFMT) == (theirs.mode & S_IFMT);
        const auto mode = sameType ? mergeModes(base, ours, theirs) : theirs.mode;
        if (TRY(contents.sameContent(ours, base)) || TRY(contents.sameContent(ours, theirs)))
            return withMode(theirs, mode);
        if (!m_options.strict && sameType && TRY(contents.sameContent(base, theirs))) {
            m_plan.merged.push_back(row.path);
            return withMode(ours, mode);
        }

        const auto merged = TRY(mergeTexts(base, ours, theirs));
        if (merged && ((merged->clean && base.isFile()) || pickFor(row.path) == Pick::Mark)) {
            m_plan.merged.push_back(row.path);
            return Version::of(mode, merged->content);
        }
        const auto pick = pickFor(row.path);
        if (merged && base.isFile() && pick != Pick::Undecided) {
            // A choice is about the lines that conflict, which are all that was shown.
            m_plan.merged.push_back(row.path);
            auto kept = TRY(settled(m_trees, base, ours, theirs, diff::Favour::Ours));
            if (pick == Pick::Keep)
                return kept;
            m_plan.overridden.insert_or_assign(row.path, std::move(kept));
            return TRY(settled(m_trees, base, ours, theirs, diff::Favour::Theirs));
        }
        if (pick == Pick::Take)
            m_plan.overridden.insert_or_assign(row.path, ours);
        const auto known = m_plan.conflicts.size();
        if (clash(row.path, m_options.strict ? "has been changed since"
                                             : std::string(base.exists() ? "was changed" : "was added") +
                                                   " both in " + m_users + " and in the sandbox"))
            return theirs;
        if (merged && m_plan.conflicts.size() > known) {
            m_plan.conflicts.back().canMark = true;
            m_plan.conflicts.back().regions = merged->regions;
        }
        return std::nullopt;
    }

    Result<std::optional<diff::Merged>> mergeTexts(const Version& base, const Version& ours,
                                                   const Version& theirs)
    {
        if (m_options.strict || !ours.isFile() || !theirs.isFile() ||
            std::max({base.size, ours.size, theirs.size}) > largestCompared)
            return std::nullopt;
        const auto baseText = base.isFile() ? TRY(m_trees.contents.read(base)) : std::string();
        const auto ourText = TRY(m_trees.contents.read(ours));
        const auto theirText = TRY(m_trees.contents.read(theirs));
        if (diff::isBinary(baseText) || diff::isBinary(ourText) || diff::isBinary(theirText))
            return std::nullopt;
        return TRY(diff::merge(m_trees.worker, baseText, ourText, theirText,
                               m_options.intoSandbox ? diff::Labels{"sandbox", "project"} : diff::Labels()));
    }

    /// False if something that is no folder is in the way.
    Result<bool> makeParents(const std::string& path)
    {
        std::vector<std::string> missing;
        for (auto folder = sys::parentPath(path); !folder.empty(); folder = sys::parentPath(folder)) {
            const auto there = TRY(now(folder));
            if (there.isFolder())
                break;
            if (there.exists())
                return clash(path,
                             "cannot be written, as " + text::visible(folder) + " is " +
                                 (there.isLink() ? "a link" : "a file") + " in " + m_here,
                             false);
            missing.push_back(folder);
        }
        for (const auto& folder : missing) {
            const auto model = m_options.origin ? TRY(m_options.origin(folder)).mode : 0;
            TRY(write(folder, {.mode = S_ISDIR(model) ? model : S_IFDIR | 0755}));
        }
        return true;
    }

    Result<> arrive(const Row& row)
    {
        const auto ours = TRY(now(row.path));
        if (!ours.exists()) {
            // A new mode for a folder that is gone is nothing to bring back.
            if (row.before.isFolder() ||
                (row.before.exists() &&
                 !clash(row.path, "was deleted in " + m_here + " and changed in " + m_there)))
                return {};
            return TRY(makeParents(row.path)) ? write(row.path, row.after) : Result<>();
        }
        if (ours.isFolder() && row.after.isFolder())
            return row.before.exists()
                       ? write(row.path, withMode(ours, mergeModes(row.before, ours, row.after)))
                       : Result<>();
        if (!ours.hasContent()) {
            clash(row.path,
                  "is " + std::string(ours.isFolder() ? "a folder" : "a socket, FIFO or device") + " in " +
                      m_here,
                  false);
            return {};
        }
        if (isProtected(row.path)) {
            clash(row.path, "would replace a file that was hidden from the sandbox", false);
            return {};
        }
        const auto result = TRY(combine(row, ours));
        return result ? write(row.path, *result) : Result<>();
    }

    Trees& m_trees;
    tree::Tree& m_target;
    const PlanOptions& m_options;
    HiddenFiles m_hiddenFiles;
    std::string m_users;
    std::string m_here;
    std::string m_there;
    Plan m_plan;
};

} // namespace

Result<Plan> makePlan(Trees& trees, tree::Tree& target, const std::vector<Row>& rows,
                      const PlanOptions& options)
{
    return Planner(trees, target, options).run(rows);
}

Result<> keepOverridden(Trees& trees, const Plan& plan, Ledger& ledger)
{
    journal::Steps steps;
    for (const auto& [path, version] : plan.overridden) {
        const auto write = plan.writes.find(path);
        if (write == plan.writes.end())
            continue;
        auto before = TRY(trees.contents.store(version));
        auto after = TRY(trees.contents.store(write->second.after));
        steps.push_back({path, std::move(before), std::move(after)});
    }
    if (!steps.empty())
        ledger.pushDiscard(std::move(steps));
    return {};
}

Result<> refuseConflicts(Trees& trees, const Plan& plan, std::string_view advice)
{
    if (plan.conflicts.empty())
        return {};
    trees.context.conflicts = plan.conflicts;
    const auto& first = plan.conflicts.front();
    if (plan.guarded.contains(first.path))
        advice = "leave it out, reveal it first, or make that change yourself";
    const auto others = plan.conflicts.size() - 1;
    return fail(Error::Code::Conflict,
                text::visible(first.path) + ' ' + first.reason +
                    (others ? " (and " + text::count(others, "other conflict") + ")" : "") +
                    ", so nothing was written" + (advice.empty() ? "" : "; ") + std::string(advice));
}

Result<journal::Steps> stepsOf(Trees& trees, const Plan& plan, std::string_view advice)
{
    TRY(refuseConflicts(trees, plan, advice));
    journal::Steps steps;
    for (const auto& [path, write] : plan.writes) {
        if (!tree::isPlainPath(path) || trees.isSealed(path))
            return fail(Error::Code::Invalid, text::visible(path) + " is never written");
        auto before = TRY(trees.contents.store(write.before));
        auto after = TRY(trees.contents.store(write.after));
        steps.push_back({path, std::move(before), std::move(after)});
    }
    return steps;
}

} // namespace paddock::review
