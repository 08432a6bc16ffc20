#include "core/files/git_work/uniqueness.h"

#include "core/files/git/jobs.h"
#include "core/files/review/branches.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace paddock::git_work {
namespace {

using review::Version;

Result<bool> holdsChange(review::Trees& trees, const Version& other, const Version& before,
                         const Version& after)
{
    auto& contents = trees.contents;
    if (!after.hasContent())
        return !other.hasContent();
    if (before.isFile() && (before.mode ^ after.mode) & S_IXUSR && (other.mode ^ after.mode) & S_IXUSR)
        return false;
    if (TRY(contents.sameContent(other, after)))
        return true;
    if (!other.isFile() || !after.isFile() ||
        std::max({before.size, after.size, other.size}) > review::largestCompared)
        return false;
    const auto beforeText = TRY(contents.read(before));
    const auto afterText = TRY(contents.read(after));
    if (diff::isBinary(afterText))
        return false;
    const auto otherText = TRY(contents.read(other));
    return trees.worker.ask(jobs::HasSameEdits{beforeText, afterText, otherText});
}

class UniquenessCheck {
public:
    UniquenessCheck(review::Trees& trees, const Checkouts& checkouts, const std::vector<std::string>& pending)
        : m_trees(trees), m_superseded(pending.begin(), pending.end()), m_pending(pending),
          m_hasExported(!trees.context.ledger.exports.empty() || !trees.context.ledger.inherited.empty())
    {
        noteDecided(trees.context.ledger);
        for (const auto& past : trees.context.ledger.exports)
            if ((past.time + 1) * 1'000'000 > checkouts.lastObject)
                for (const auto& moved : past.baselines)
                    m_superseded.insert(moved.path);
    }

    Result<> addExportsOf(std::unique_ptr<review::Review> review)
    {
        auto trees = TRY(review::Trees::take(review->context()));
        if (!trees->context.ledger.exports.empty() && TRY(review::lostBranch(*trees)).empty()) {
            m_hasExported = true;
            noteDecided(trees->context.ledger);
            m_exported.emplace_back(std::move(review), std::move(trees));
        }
        return {};
    }

    Result<> weigh(Piece& piece, const std::vector<Piece>& all)
    {
        if (piece.kind == Piece::Kind::Unknown)
            return {};
        auto before = TRY(tree::Tree::ofLayers({piece.before()}, nullptr));
        auto after = TRY(tree::Tree::ofLayers({piece.after()}, nullptr));
        const auto above = std::ranges::find(all, piece.version, &Piece::beneath);
        const bool isBeneath = piece.commits > 0 && above != all.end();
        piece.changes = 0;
        for (const auto& path : piece.paths) {
            const auto earlier = TRY(Version::in(before, path));
            const auto later = TRY(Version::in(after, path));
            // The files go on from the commits beneath them, so a later version of a file stands for those.
            if (piece.kind == Piece::Kind::Head && m_superseded.contains(path) &&
                TRY(m_trees.current(path)).hasContent())
                continue;
            if (isBeneath && std::ranges::binary_search(above->paths, path) &&
                sys::exists(above->after() + '/' + path))
                continue;
            const auto elsewhere = existsElsewhere(path, earlier, later);
            // A file that is being written says nothing.
            if (!elsewhere && elsewhere.error().code() != Error::Code::Conflict)
                return fail(elsewhere.error());
            piece.changes += elsewhere.value_or(false) ? 0 : 1;
        }
        // Commits are work even if they change no file, until the user has taken what they wanted.
        const bool standsForCommits = m_hasExported || isBeneath ||
                                      (piece.kind == Piece::Kind::Head && !m_pending.empty()) ||
                                      !m_trees.context.ledger.discarded.empty();
        piece.isWork = !isDiscarded(piece) && (piece.changes > 0 || (piece.commits > 0 && !standsForCommits));
        return {};
    }

private:
    void noteDecided(const review::Ledger& ledger)
    {
        for (const auto* exports : {&ledger.exports, &ledger.inherited})
            for (const auto& past : *exports)
                for (const auto& moved : past.baselines)
                    m_decided.insert(
                        {moved.after.state.blob, moved.after.ancestor.value_or(journal::State()).blob});
        auto discards = ledger.earlierDiscards;
        discards.push_back(ledger.discarded);
        for (const auto& steps : discards)
            for (const auto& step : steps)
                m_decided.insert(step.before.blob);
    }

    /// Under any name, and however the file has changed since.
    Result<bool> wasDecided(const Version& before, const Version& after)
    {
        if (!after.hasContent() || TRY(m_trees.contents.sameContent(before, after)))
            return false;
        return m_decided.contains(TRY(m_trees.contents.hash(after)));
    }

    Result<bool> existsElsewhere(const std::string& path, const Version& before, const Version& after)
    {
        // What the sandbox was given is the user's own, whatever they have done with it since.
        if (TRY(wasDecided(before, after)) ||
            TRY(holdsChange(m_trees, TRY(Version::in(m_trees.base, path)), before, after)))
            return true;
        if (TRY(holdsChange(m_trees, TRY(m_trees.branchBaseline(path)), before, after)))
            return true;
        if (!m_trees.isIgnored(path, false) &&
            TRY(holdsChange(m_trees, TRY(m_trees.current(path)), before, after)))
            return true;
        for (const auto& [review, trees] : m_exported)
            if (trees->context.ledger.baselines.contains(path) &&
                TRY(holdsChange(*trees, TRY(trees->baseline(path)), before, after)))
                return true;
        const auto project = m_trees.project();
        const auto users = project ? Version::in(**project, path) : fail(project.error());
        return users && holdsChange(m_trees, *users, before, after).value_or(false);
    }

    review::Trees& m_trees;
    std::set<std::string> m_superseded;
    const std::vector<std::string>& m_pending;
    /// The hashes of the contents that the user has exported or discarded.
    std::set<std::string> m_decided;
    bool m_hasExported;
    /// The trees are destroyed before their review.
    std::vector<std::pair<std::unique_ptr<review::Review>, std::unique_ptr<review::Trees>>> m_exported;
};

} // namespace

Result<> judge(review::Trees& trees, const workspace::Workspace& live, const Checkouts& checkouts,
               const std::vector<std::string>& pending, std::vector<Piece>& pieces)
{
    UniquenessCheck weigher(trees, checkouts, pending);
    for (auto& review : exportedReviews(live, trees.context.locked))
        TRY(weigher.addExportsOf(std::move(review)));
    for (auto& piece : pieces)
        TRY(weigher.weigh(piece, pieces));
    return trees.judged();
}

} // namespace paddock::git_work
