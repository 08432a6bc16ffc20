#include "core/features/comments/line_map.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <ranges>

namespace paddock::comments {
namespace {

using api::LinesFate;

/// A shorter line, such as a lone brace, is not taken for the same one where it turns up elsewhere.
constexpr std::size_t shortestMoved = 6;
constexpr double leastLikeness = 0.4;
/// So many lines around its place are looked at for what a line became.
constexpr int widestSearch = 200;

/// The share of the two that they have in common at their start and their end.
double likenessOf(std::string_view one, std::string_view other)
{
    one = text::trim(one);
    other = text::trim(other);
    const auto size = static_cast<double>(one.size() + other.size());
    const auto start = std::ranges::mismatch(one, other).in1 - one.begin();
    one.remove_prefix(start);
    other.remove_prefix(start);
    const auto end =
        std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
    return size == 0 ? 0 : 2 * static_cast<double>(start + end) / size;
}

int countOf(const std::vector<std::string_view>& lines)
{
    return static_cast<int>(lines.size());
}

} // namespace

LineMap::LineMap(std::vector<diff::Hunk> hunks) : m_hunks(std::move(hunks))
{
    for (const auto& hunk : m_hunks) {
        // An empty range is named by the line before it.
        int oldLine = hunk.oldStart + (hunk.oldLines == 0 ? 1 : 0);
        int newLine = hunk.newStart + (hunk.newLines == 0 ? 1 : 0);
        bool inBlock = false;
        for (const std::string_view line : hunk.lines) {
            const char sign = line.front();
            const auto words = line.substr(1, line.find_last_not_of("\r\n"));
            if (!std::exchange(inBlock, sign != ' ') && inBlock)
                m_blocks.push_back({oldLine, newLine});
            if (sign == '-')
                m_blocks.back().removed.push_back(words);
            if (sign == '+') {
                m_blocks.back().added.push_back(words);
                m_added.emplace(text::trim(words), std::pair(newLine, words));
            }
            oldLine += sign != '+' ? 1 : 0;
            newLine += sign != '-' ? 1 : 0;
        }
    }
}

int LineMap::removedLines() const
{
    int count = 0;
    for (const auto& block : m_blocks)
        count += countOf(block.removed);
    return count;
}

int LineMap::addedLines() const
{
    return static_cast<int>(m_added.size());
}

LineMap::Found LineMap::find(int line) const
{
    const auto after = std::ranges::upper_bound(m_blocks, line, {}, &Block::oldFirst);
    if (after == m_blocks.begin())
        return {line};
    const Block& block = *std::prev(after);
    const int offset = line - block.oldFirst;
    if (offset < countOf(block.removed))
        return findRemoved(block, offset);
    return {block.newFirst + countOf(block.added) + offset - countOf(block.removed)};
}

LineMap::Found LineMap::findRemoved(const Block& block, int offset) const
{
    const std::string_view sought = block.removed[offset];
    const int expected = block.newFirst + offset;
    const int added = countOf(block.added);

    std::optional<Found> moved;
    const auto [first, end] = m_added.equal_range(text::trim(sought));
    for (const auto& [trimmed, each] : std::ranges::subrange(first, end)) {
        const int line = each.first;
        const bool isHere = line >= block.newFirst && line < block.newFirst + added;
        if ((isHere || trimmed.size() >= shortestMoved) &&
            (!moved || std::abs(line - expected) < std::abs(moved->line - expected)))
            moved = {line, each.second == sought ? LinesFate::Same : LinesFate::Changed};
    }
    if (moved)
        return *moved;

    int best = added == countOf(block.removed) ? offset : -1;
    double bestLikeness = std::max(leastLikeness, best < 0 ? 0 : likenessOf(sought, block.added[best]));
    for (int at = std::max(offset - widestSearch, 0); at < std::min(offset + widestSearch, added); ++at) {
        if (const double like = likenessOf(sought, block.added[at]); like > bestLikeness) {
            best = at;
            bestLikeness = like;
        }
    }
    if (best >= 0)
        return {block.newFirst + best, LinesFate::Changed};
    return {std::max(block.newFirst + std::min(offset + 1, added) - 1, 1), LinesFate::Gone};
}

void LineMap::follow(api::Comment& comment) const
{
    const bool wasRemoved = comment.fate == LinesFate::Removed;
    std::vector<int> left;
    bool areSame = true;
    for (int line = comment.firstLine; line <= comment.line; ++line) {
        const Found found = find(line);
        areSame = areSame && found.fate == LinesFate::Same;
        if (found.fate != LinesFate::Gone)
            left.push_back(found.line);
    }
    const Found last = find(comment.line);
    if (left.empty() || (wasRemoved && last.fate != LinesFate::Same)) {
        comment.firstLine = comment.line = last.line;
        comment.fate = wasRemoved ? LinesFate::Removed : LinesFate::Gone;
        return;
    }
    const auto [least, most] = std::ranges::minmax(left);
    comment.fate =
        areSame && most - least == comment.line - comment.firstLine ? LinesFate::Same : LinesFate::Changed;
    comment.firstLine = least;
    comment.line = most;
}

} // namespace paddock::comments
