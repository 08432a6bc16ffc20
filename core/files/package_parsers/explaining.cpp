#include "core/files/package_parsers/explaining.h"

#include "core/files/parsers/parsers.h"

#include <algorithm>
#include <unordered_map>

namespace paddock::locks {
namespace {

using NamedVersion = std::pair<std::string, std::string>;

/// Finds the lines of one side that the changes account for.
class Explainer {
public:
    Explainer(const LockSide& side, const Lock& other, const std::vector<PackageChange>& changes, bool isOld)
        : m_side(side), m_lines(linesOf(side.text)), m_marks(m_lines.size() + 1)
    {
        for (const auto& change : changes) {
            m_named.insert(change.name);
            const bool stays =
                change.kind == PackageChange::Kind::Source || change.kind == PackageChange::Kind::Hash;
            if (change.kind != (isOld ? PackageChange::Kind::Added : PackageChange::Kind::Removed))
                (stays ? m_reproved : m_listed).emplace(change.name, isOld ? change.from : change.to);
            if (change.origin >= PackageChange::Origin::Unusual || change.hashChanged || change.hashDropped)
                m_withProofs.insert(change.name);
        }
        for (const Entry& entry : other.entries) {
            if (!m_named.contains(entry.name))
                continue;
            m_elsewhere.emplace(entry.name, entry.version + entry.node->content());
            m_known.insert(entry.name);
        }
    }

    std::string rest()
    {
        for (const Entry& entry : m_side.lock.entries)
            judge(entry);
        // That somebody else's package, itself unchanged, should ask for a new one is worth a look.
        for (const Edge& edge : m_side.lock.edges)
            if (m_named.contains(edge.name) && (edge.isOwn || m_known.contains(edge.name)))
                m_verdicts[edge.node] = true;
        mark(*m_side.lock.top, false);
        std::string left;
        for (std::size_t at = 0; at < m_lines.size(); ++at)
            if (const auto end = m_lines[at].find_last_not_of(" \t,");
                m_marks[at + 1] != Mark::Explained && end != std::string_view::npos)
                left += withoutPeers(m_lines[at].substr(0, end + 1)) + '\n';
        std::ranges::replace(left, '\0', '\1');
        return left;
    }

private:
    enum class Mark { Unused, Explained, Unexplained };

    /// pnpm writes the versions of a package's peers after its own, as in "1.0.0(left@1.9.0)".
    std::string withoutPeers(std::string_view line) const
    {
        constexpr std::size_t longestName = 214;
        std::string bare;
        for (std::size_t at = 0; at < line.size(); ++at) {
            bare += line[at];
            const auto rest =
                line.substr(at + 1, std::string_view("(_+").contains(line[at]) ? longestName : 0);
            const auto sign = rest.find('@', 1);
            if (sign == rest.npos || !m_named.contains(std::string(rest.substr(0, sign))))
                continue;
            bare += rest.substr(0, sign);
            at += std::min(rest.find_first_of("()_+:/' \"", sign), rest.size());
        }
        return bare;
    }

    void judge(const Entry& entry)
    {
        const NamedVersion which{entry.name, entry.version};
        const bool isListed = m_listed.contains(which);
        const bool isSame = m_named.contains(entry.name) &&
                            m_elsewhere.contains({entry.name, entry.version + entry.node->content()});
        m_verdicts[entry.node] = isListed || (isSame && !m_reproved.contains(which));
        if (m_reproved.contains(which) || (isListed && m_withProofs.contains(entry.name)))
            for (const Node* proof : entry.proofs)
                m_verdicts[proof] = true;
    }

    /// A line that holds anything unexplained stays so, whatever else is on it.
    bool mark(const Node& node, bool inExplained)
    {
        const auto verdict = m_verdicts.find(&node);
        const bool isJudged = verdict != m_verdicts.end();
        const bool isWhole = isJudged ? verdict->second : inExplained;
        // A list comes and goes with its items.
        bool onlyHolds = !node.children.empty();
        for (const Node& child : node.children)
            onlyHolds = mark(child, isWhole) && onlyHolds;
        const bool explained = isWhole || (!isJudged && onlyHolds);
        for (const std::size_t line : {node.line, node.closingLine})
            if (line < m_marks.size())
                m_marks[line] = std::max(m_marks[line], explained ? Mark::Explained : Mark::Unexplained);
        return explained;
    }

    const LockSide& m_side;
    std::vector<std::string_view> m_lines;
    std::vector<Mark> m_marks; ///< By a line's number.
    std::set<std::string> m_named;
    std::set<std::string> m_known; ///< Those of `m_named` that the other side has.
    std::set<std::string> m_withProofs;
    std::set<NamedVersion> m_listed;
    std::set<NamedVersion> m_reproved; ///< Only the source or the hash has changed.
    std::set<std::pair<std::string, std::string>> m_elsewhere;
    std::unordered_map<const Node*, bool> m_verdicts; ///< Whether it is explained, with all that it holds.
};

} // namespace

Result<std::uint32_t> countUnexplained(const LockSide& before, const LockSide& after,
                                       const std::vector<PackageChange>& changes)
{
    const auto older = Explainer(before, after.lock, changes, true).rest();
    const auto newer = Explainer(after, before.lock, changes, false).rest();
    std::uint32_t count = 0;
    for (const auto& hunk : TRY(parsers::hunksBetween(older, newer)))
        for (const auto& line : hunk.lines)
            count += line[0] == ' ' ? 0 : 1;
    return count;
}

} // namespace paddock::locks
