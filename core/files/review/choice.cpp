#include "core/files/review/choice.h"

#include "core/base/text/bytes.h"
#include "core/files/git/text.h"
#include "core/files/review/describe.h"
#include "core/files/review/seen.h"
#include "core/files/tree/folder_lock.h"

#include <algorithm>
#include <filesystem>

namespace paddock::review {
namespace {

Error changedSinceShown(const std::string& path)
{
    return {Error::Code::Conflict, text::visible(path) + " has changed in the sandbox since it was shown, so "
                                                         "nothing was written; look at the diff again"};
}

const Row* rowAt(const std::vector<Row>& rows, const std::string& path)
{
    const auto found = std::ranges::lower_bound(rows, path, tree::PathOrder(), &Row::path);
    return found != rows.end() && found->path == path ? &*found : nullptr;
}

class Chooser {
public:
    Chooser(Trees& trees, const std::vector<Row>& rows, Purpose purpose)
        : m_trees(trees), m_rows(rows), m_purpose(purpose),
          m_flagger(purpose == Purpose::Branch || purpose == Purpose::TryOnBranch ? Flagger(trees)
                                                                                  : Flagger(trees, rows)),
          m_seen(trees)
    {}

    Result<Choice> run(const Selection& selection)
    {
        if (!selection.files && selection.hunks.empty())
            TRY(addFolder(""));
        for (const auto& file : selection.files.value_or(std::vector<FileChoice>()))
            TRY(addNamed(file));
        TRY(addHunks({selection.hunks.begin(), selection.hunks.end()}));

        TRY(m_trees.judged());
        if (isExport())
            TRY(m_seen.keep(m_rows));
        Choice choice;
        for (auto& [path, row] : m_chosen) {
            m_left.erase(path);
            choice.rows.push_back(std::move(row));
        }
        for (const auto& path : m_listed) {
            m_left.erase(path);
            choice.outcome.exported.push_back(path);
        }
        for (const auto& row : choice.rows)
            if (!row.after.exists() && m_listed.contains(row.path) &&
                !TRY(m_trees.current(row.path)).exists())
                choice.outcome.deleted.push_back(row.path);
        for (auto& [path, reason] : m_left)
            choice.outcome.left.push_back({path, std::move(reason)});
        return choice;
    }

private:
    bool isExport() const { return m_purpose == Purpose::Export || m_purpose == Purpose::Branch; }

    Result<> addNamed(const FileChoice& file)
    {
        auto path = std::filesystem::path(file.path).lexically_normal().string();
        if (path.ends_with('/') && path != "/")
            path.pop_back();
        if (path == ".")
            return addFolder("");
        if (!tree::isPlainPath(path))
            return fail(Error::Code::Invalid,
                        "'" + text::visible(file.path) + "' is not a path inside the project");
        if (m_trees.isSealed(path))
            return fail(Error::Code::Invalid,
                        text::visible(path) + " belongs to git or to Paddock, and is never exported");

        const auto* row = findRow(m_rows, path);
        if (!file.version.empty()) {
            if (!row || TRY(versionOf(m_trees, *row)) != file.version)
                return fail(changedSinceShown(path));
            add(*row);
            return {};
        }
        const auto before = m_matches;
        if (row) {
            // A diff leaves ignored files out.
            if (!row->ignored || m_seen.listed(row->path))
                TRY(checkShown(*row));
            add(*row);
        }
        TRY(addFolder(path));
        if (row || m_matches > before)
            return {};
        // The agent has taken its change back, unless the user has dealt with it.
        const auto& ledger = m_trees.context.ledger;
        if (isExport() && m_seen.listed(path) && !ledger.baselines.contains(path) &&
            std::ranges::count(ledger.discarded, path, &journal::Step::path) == 0)
            return fail(changedSinceShown(path));
        return fail(Error::Code::NotFound, text::visible(path) + " has no change in this sandbox");
    }

    Result<> addFolder(const std::string& folder)
    {
        for (const auto& row : m_rows) {
            if (tree::isBeneath(folder, row.path)) {
                for (const auto& member : row.members)
                    if (tree::isBeneath(member.path, folder) && ++m_matches && mayGoUnnamed(member))
                        add(member);
            }
            if (!tree::isBeneath(row.path, folder) && !tree::isBeneath(row.oldPath, folder))
                continue;
            ++m_matches;
            if (row.ignored) {
                // Naming it would not help then.
                const bool isKept = isExport() && m_trees.isHidden(row.path) && !mayGoUnnamed(row);
                if (!isKept)
                    m_left[row.path] = "Git ignores this.";
            } else if (mayGoUnnamed(row)) {
                TRY(checkShown(row));
                add(row);
            }
        }
        return {};
    }

    bool mayGoUnnamed(const Row& row)
    {
        if (m_purpose == Purpose::Discard)
            return true;
        const auto found = m_flagger.of(row);
        const auto* flag = flags::holdingBack(found);
        // Of several reasons, the one that naming the file does not overcome.
        for (const auto& other : found)
            if (flag && other.id == "hidden-file")
                flag = &other;
        if (flag)
            m_left[row.path] = flag->message;
        return !flag;
    }

    Result<> checkShown(const Row& row)
    {
        if (isExport() && !TRY(m_seen.covers(row)))
            return fail(changedSinceShown(row.path));
        return {};
    }

    void add(const Row& row)
    {
        m_listed.insert(row.path);
        if (row.members.empty())
            m_chosen.insert_or_assign(row.path, row);
        for (const auto& member : row.members)
            if (mayGoUnnamed(member))
                m_chosen.insert_or_assign(member.path, member);
    }

    Result<> addHunks(std::set<std::string> ids)
    {
        for (const auto& row : m_rows) {
            if (ids.empty())
                break;
            auto compared = compareRow(m_trees, row);
            if (!compared && compared.error().code() != Error::Code::Conflict)
                return fail(compared.error());
            std::vector<diff::Hunk> named;
            std::vector<diff::Hunk> others;
            for (auto& hunk : std::move(compared).value_or(Comparison()).hunks)
                (ids.erase(hunk.id) ? named : others).push_back(std::move(hunk));
            if (!named.empty() && !m_chosen.contains(row.path))
                TRY(addPart(row, named, others));
        }
        if (!ids.empty())
            return fail(Error::Code::Conflict,
                        "there is no hunk " + text::visible(*ids.begin()) +
                            " any more, so nothing was written; look at the diff again");
        return {};
    }

    Result<> addPart(Row row, const std::vector<diff::Hunk>& named, const std::vector<diff::Hunk>& others)
    {
        if (row.before.isFile() && row.after.isFile()) {
            const auto before = TRY(m_trees.contents.read(row.before));
            if (m_purpose == Purpose::Discard) {
                row.before = Version::of(row.after.mode, diff::apply(before, others));
                row.oldPath.clear();
            } else if (!others.empty()) {
                row.after = Version::of(row.before.mode, diff::apply(before, named));
            }
        } else if (!others.empty()) {
            return fail(Error::Code::Invalid,
                        text::visible(row.path) + " changes its type, so it goes whole or not at all");
        }
        add(row);
        return {};
    }

    Trees& m_trees;
    const std::vector<Row>& m_rows;
    Purpose m_purpose;
    Flagger m_flagger;
    Seen m_seen;
    std::size_t m_matches = 0;
    std::map<std::string, Row, tree::PathOrder> m_chosen;
    std::set<std::string> m_listed;
    std::map<std::string, std::string> m_left;
};

} // namespace

const Row* findRow(const std::vector<Row>& rows, const std::string& path)
{
    if (const auto* row = rowAt(rows, path))
        return row;
    for (const auto& row : rows) {
        if (!row.oldPath.empty() && row.oldPath == path)
            return &row;
        if (const auto* member = rowAt(row.members, path))
            return member;
    }
    return nullptr;
}

Result<Choice> choose(Trees& trees, const Selection& selection, Purpose purpose)
{
    const auto rows = TRY(rowsOf(trees, TRY(scan(trees, Depth::Whole))));
    // The flags read the user's uncommitted work, which another export must not be changing meanwhile. A
    // project that is gone has none.
    const auto folderLock = journal::FolderLock::take(trees.context.workspace.project);
    return Chooser(trees, rows, purpose).run(selection);
}

Result<Choice> chooseToward(Toward place, Trees& trees, const Selection& selection, Purpose purpose)
{
    const auto& baselines = trees.context.ledger.baselines;
    const auto isSplit = [](const auto& entry) { return entry.second.ancestor.has_value(); };
    const auto hasVersion = [](const FileChoice& file) { return !file.version.empty(); };
    const bool differs = trees.toward != place && std::ranges::any_of(baselines, isSplit);
    const bool namesShownRows =
        !selection.hunks.empty() || (selection.files && std::ranges::any_of(*selection.files, hasVersion));
    if (!differs || !namesShownRows) {
        if (differs)
            TRY(Seen(trees).keepForOtherSide());
        trees.toward = place;
        return choose(trees, selection, purpose);
    }

    auto choice = TRY(choose(trees, selection, purpose));
    trees.toward = place;
    for (auto& row : choice.rows) {
        const auto found = baselines.find(row.source());
        if (found == baselines.end() || !isSplit(*found))
            continue;
        // Some hunks on an older baseline would take back what the place has had since.
        if (row.after.bytes && found->second.checkoutIsAhead == (place == Toward::Checkout))
            continue;
        row.before = TRY(trees.baseline(row.source()));
        if (!row.before.hasContent() && !row.oldPath.empty()) {
            row.oldPath.clear();
            row.before = TRY(trees.baseline(row.path));
        }
    }
    return choice;
}

} // namespace paddock::review
