#include "core/gitwork/judge.h"

#include "core/diff/text.h"
#include "core/review/branches.h"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

namespace paddock::gitwork {
namespace {

using review::Version;

/// Whether `other` has gained and lost the lines that `after` has, whatever else has changed in it.
bool hasSameEdits(std::string_view before, std::string_view after, std::string_view other)
{
    std::unordered_map<std::string_view, std::array<int, 3>> counts;
    std::size_t side = 0;
    for (auto text : {before, after, other}) {
        while (!text.empty()) {
            const auto end = std::min(text.find('\n'), text.size());
            ++counts[text.substr(0, end)].at(side);
            text.remove_prefix(std::min(end + 1, text.size()));
        }
        ++side;
    }
    bool edited = false;
    for (const auto& [line, count] : counts) {
        const auto [was, wanted, has] = count;
        if (wanted > was ? has < wanted : wanted < was && has > wanted)
            return false;
        edited = edited || wanted != was;
    }
    return edited;
}

Result<bool> holdsChange(review::Contents& contents, const Version& other, const Version& before,
                         const Version& after)
{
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
    return !diff::isBinary(afterText) && hasSameEdits(beforeText, afterText, TRY(contents.read(other)));
}

class Judge {
public:
    Judge(review::Look& look, const Checkouts& checkouts, const std::vector<std::string>& pending)
        : m_look(look), m_superseded(pending.begin(), pending.end()), m_hasPending(!pending.empty()),
          m_hasExported(!look.context.ledger.exports.empty() || !look.context.ledger.inherited.empty())
    {
        for (const auto& past : look.context.ledger.exports)
            if ((past.time + 1) * 1'000'000 > checkouts.lastObject)
                for (const auto& moved : past.baselines)
                    m_superseded.insert(moved.path);
    }

    Result<> addExportsOf(std::unique_ptr<review::Review> review)
    {
        auto look = TRY(review::Look::take(review->context()));
        if (!look->context.ledger.exports.empty() && TRY(review::lostBranch(*look)).empty()) {
            m_hasExported = true;
            m_exported.emplace_back(std::move(review), std::move(look));
        }
        return {};
    }

    Result<> weigh(Piece& piece)
    {
        if (piece.kind == Piece::Kind::Unknown)
            return {};
        auto before = TRY(tree::Tree::ofLayers({piece.before()}, nullptr));
        auto after = TRY(tree::Tree::ofLayers({piece.after()}, nullptr));
        piece.changes = 0;
        for (const auto& path : piece.paths) {
            const auto earlier = TRY(Version::in(before, path));
            const auto later = TRY(Version::in(after, path));
            // The files go on from the commits beneath them, so a later version of a file stands for those.
            if (piece.kind == Piece::Kind::Head && m_superseded.contains(path) &&
                TRY(m_look.current(path)).hasContent())
                continue;
            const auto elsewhere = existsElsewhere(path, earlier, later);
            // A file that is being written says nothing.
            if (!elsewhere && elsewhere.error().code() != Error::Code::Conflict)
                return fail(elsewhere.error());
            piece.changes += elsewhere.value_or(false) ? 0 : 1;
        }
        // Commits are work even if they change no file, until the user has taken what they wanted.
        const bool standsForCommits = m_hasExported || (piece.kind == Piece::Kind::Head && m_hasPending);
        piece.isWork = piece.changes > 0 || (piece.commits > 0 && !standsForCommits);
        return {};
    }

private:
    Result<bool> existsElsewhere(const std::string& path, const Version& before, const Version& after)
    {
        auto& contents = m_look.contents;
        if (TRY(holdsChange(contents, TRY(m_look.baseline(path)), before, after)))
            return true;
        if (!m_look.isIgnored(path, false) &&
            TRY(holdsChange(contents, TRY(m_look.current(path)), before, after)))
            return true;
        for (const auto& [review, look] : m_exported)
            if (look->context.ledger.baselines.contains(path) &&
                TRY(holdsChange(look->contents, TRY(look->baseline(path)), before, after)))
                return true;
        const auto project = m_look.project();
        const auto users = project ? Version::in(**project, path) : fail(project.error());
        return users && holdsChange(contents, *users, before, after).value_or(false);
    }

    review::Look& m_look;
    std::set<std::string> m_superseded;
    bool m_hasPending;
    bool m_hasExported;
    /// Each look goes before its review.
    std::vector<std::pair<std::unique_ptr<review::Review>, std::unique_ptr<review::Look>>> m_exported;
};

} // namespace

Result<> judge(review::Look& look, const workspace::Workspace& live, const Checkouts& checkouts,
               const std::vector<std::string>& pending, std::vector<Piece>& pieces)
{
    Judge weigher(look, checkouts, pending);
    for (auto& review : exportedReviews(live, look.context.locked))
        TRY(weigher.addExportsOf(std::move(review)));
    for (auto& piece : pieces)
        TRY(weigher.weigh(piece));
    return look.judged();
}

} // namespace paddock::gitwork
