#include "core/files/review/users_work.h"

#include "core/files/git/jobs.h"
#include "core/files/git/similarity.h"

#include <algorithm>
#include <ranges>

namespace paddock::review {
namespace {

/// Of an export with more deleted files, only a rename that kept the content exactly is followed.
constexpr std::size_t mostRenamesWeighed = 100;

bool freesItsPath(const Row& row)
{
    return row.before.hasContent() && (!row.oldPath.empty() || !row.after.hasContent());
}

/// Whether nothing of the file is left, under any name.
bool dropsItsFile(const Row& row)
{
    return row.before.hasContent() &&
           (!row.after.hasContent() || (row.before.isFile() && row.after.isLink()));
}

bool canBeRead(const Version& version)
{
    return version.size <= largestCompared && (version.tree || version.bytes || !version.blob.empty());
}

bool isRunnable(const Version& version)
{
    return (version.mode & S_IXUSR) != 0;
}

} // namespace

UsersWork::UsersWork(Trees& trees, const std::vector<Row>& rows) : m_trees(trees), m_rows(rows)
{
    for (const auto& row : rows)
        if (freesItsPath(row))
            m_leaving.emplace(row.source(), &row);
}

UsersWork::Loss UsersWork::lossBy(const Row& row)
{
    if (const auto loss = directLossBy(row); loss != Loss::None || !row.after.exists())
        return loss;
    for (auto above = sys::parentPath(row.path); !above.empty(); above = sys::parentPath(above))
        if (const auto other = m_leaving.find(above);
            other != m_leaving.end() && directLossBy(*other->second) != Loss::None)
            return Loss::Way;
    if (row.after.hasContent())
        for (auto other = m_leaving.upper_bound(row.path);
             other != m_leaving.end() && tree::isBeneath(other->first, row.path); ++other)
            if (directLossBy(*other->second) != Loss::None)
                return Loss::Way;
    return Loss::None;
}

UsersWork::Loss UsersWork::directLossBy(const Row& row)
{
    if (row.ignored || !(row.before.hasContent() || row.after.hasContent()) ||
        (!dropsItsFile(row) && checkoutsAbove(m_trees, row.source()).empty()))
        return Loss::None;
    const auto loss = judge(row);
    m_trees.orEmpty(loss);
    return loss.value_or(Loss::Unknown);
}

/// The first question may be the only one. A second is taken for the start of all the rest.
Result<const Committed*> UsersWork::committedAt(const std::string& path)
{
    if (!m_committed.contains(path)) {
        std::vector<std::string> paths{path};
        if (!m_committed.empty())
            for (const auto& row : m_rows)
                if (!row.ignored && row.source() != path && !m_committed.contains(row.source()))
                    paths.push_back(row.source());
        m_committed.merge(TRY(askCommitted(m_trees, paths)));
    }
    return &m_committed.at(path);
}

Result<UsersWork::Loss> UsersWork::judge(const Row& row)
{
    const auto now = TRY(Version::in(*TRY(m_trees.project()), row.source()));
    // Otherwise the export changes nothing here, or is a conflict.
    if (now.hasContent() != row.before.hasContent())
        return Loss::None;
    const auto* committed = TRY(committedAt(row.source()));
    if (committed->state == Committed::State::Unknown)
        return now.hasContent() ? Loss::Unknown : Loss::None;
    if (committed->state == Committed::State::NoRepository)
        return TRY(ownVersion(row.source(), now, {})).version.hasContent() ? Loss::File : Loss::None;

    const bool undoesMode = now.isFile() && row.after.isFile() && committed->head.isFile() &&
                            isRunnable(now) != isRunnable(committed->head) &&
                            isRunnable(row.before) == isRunnable(now) &&
                            isRunnable(row.after) != isRunnable(now);
    if (committed->state != Committed::State::Differs && !undoesMode)
        return Loss::None;
    const auto own = TRY(ownVersion(row.source(), now, committed->head));
    if (undoesMode && !own.modeExported)
        return Loss::Edit;
    if (committed->state != Committed::State::Differs)
        return Loss::None;

    if (!now.hasContent()) {
        const bool restores = !canBeRead(committed->head) || TRY(alike(committed->head, row.after));
        return !own.version.hasContent() && restores ? Loss::Edit : Loss::None;
    }
    if (!own.version.hasContent())
        return Loss::None;
    if (own.path != row.source())
        committed = TRY(committedAt(own.path));
    if (!committed->head.exists() && freesItsPath(row))
        return Loss::File;
    return judgeContent(row, now, own.version, *committed);
}

Result<UsersWork::Loss> UsersWork::judgeContent(const Row& row, const Version& now, const Version& own,
                                                const Committed& committed)
{
    auto& contents = m_trees.contents;
    const auto& head = committed.head;
    if ((canBeRead(head) && TRY(contents.sameContent(own, head))) ||
        TRY(contents.sameContent(row.before, row.after)))
        return Loss::None;
    if (!row.after.hasContent())
        return Loss::Edit;

    const auto edited = TRY(textOf(own));
    const auto current = TRY(textOf(now));
    const auto seen = TRY(textOf(row.before));
    const auto proposed = TRY(textOf(row.after));
    const auto atStart = TRY(textOf(TRY(Version::in(m_trees.base, row.source())))).value_or("");
    for (const auto* reference : {&head, &committed.staged}) {
        if (reference != &head && !reference->exists())
            continue;
        const auto original = reference->exists() ? TRY(textOf(*reference)) : std::optional<std::string>("");
        if (original && edited && current && seen && proposed) {
            if (TRY(m_trees.worker.ask(
                    jobs::TakesBack{*original, *edited, *current, *seen, *proposed, atStart})))
                return Loss::Edit;
        } else if (TRY(alike(own, now)) && TRY(alike(own, row.before))) {
            if (!TRY(alike(own, row.after)) ||
                (canBeRead(*reference) && TRY(contents.sameContent(*reference, row.after))))
                return Loss::Edit;
        }
    }
    return Loss::None;
}

Result<UsersWork::Own> UsersWork::ownVersion(const std::string& path, const Version& now, const Version& head)
{
    const auto& ledger = m_trees.context.ledger;
    Own own{now, path};
    for (const auto* list : {&ledger.exports, &ledger.inherited}) {
        for (const auto& past : std::views::reverse(*list)) {
            const auto step =
                std::ranges::lower_bound(past.steps, own.path, tree::PathOrder(), &journal::Step::path);
            if (past.folder != m_trees.context.workspace.project || step == past.steps.end() ||
                step->path != own.path)
                continue;
            // The earlier exports have been committed.
            if (canBeRead(head) && TRY(m_trees.contents.sameContent(own.version, head)))
                return own;
            auto before = Version::of(step->before);
            const auto after = Version::of(step->after);
            own.modeExported = own.modeExported || isRunnable(before) != isRunnable(after);
            if (!head.exists() && !before.hasContent() && after.hasContent()) {
                if (const auto* source = TRY(renamedFrom(past, *step))) {
                    before = Version::of(source->before);
                    own.path = source->path;
                }
            }
            if (TRY(m_trees.contents.sameContent(own.version, after))) {
                own.version = std::move(before);
                continue;
            }
            const auto current = TRY(textOf(own.version));
            const auto older = before.hasContent() ? TRY(textOf(before)) : std::optional<std::string>("");
            const auto newer = TRY(textOf(after));
            if (current && older && newer)
                own.version = Version::of(own.version.mode,
                                          TRY(m_trees.worker.ask(jobs::Without{*current, *older, *newer})));
        }
    }
    return own;
}

Result<const journal::Step*> UsersWork::renamedFrom(const PastExport& past, const journal::Step& made)
{
    std::vector<const journal::Step*> deleted;
    for (const auto& step : past.steps) {
        if (!journal::hasContent(step.before) || journal::hasContent(step.after))
            continue;
        if (step.before.blob == made.after.blob)
            return &step;
        deleted.push_back(&step);
    }
    if (deleted.size() <= mostRenamesWeighed)
        for (const auto* step : deleted)
            if (TRY(alike(Version::of(step->before), Version::of(made.after))))
                return step;
    return nullptr;
}

Result<bool> UsersWork::alike(const Version& a, const Version& b)
{
    if (!a.isFile() || !b.isFile() || !canBeRead(a) || !canBeRead(b))
        return m_trees.contents.sameContent(a, b);
    const auto one = TRY(m_trees.contents.read(a));
    const auto other = TRY(m_trees.contents.read(b));
    return one == other || diff::Signature(one).similarity(diff::Signature(other)) >= 50;
}

Result<std::optional<std::string>> UsersWork::textOf(const Version& version)
{
    if (!version.isFile() || !canBeRead(version))
        return std::nullopt;
    auto content = TRY(m_trees.contents.read(version));
    return diff::isBinary(content) ? std::nullopt : std::optional(std::move(content));
}

} // namespace paddock::review
