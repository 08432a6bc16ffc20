#include "core/base/text/words.h"
#include "core/files/parsers/parsers.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace paddock::parsers {
namespace {

using LineViews = std::vector<std::string_view>;
using LineSet = std::unordered_set<std::string_view>;

/// Past so many comparisons in one text, a changed line counts as dropped.
constexpr std::size_t mostLinesWeighed = 2'000'000;

/// Neighbouring changed lines. Indexes count from 0.
struct Run {
    std::size_t oldStart = 0;
    std::size_t newStart = 0;
    LineViews removed;
    LineViews added;
};

LineViews viewsOfLines(std::string_view text)
{
    LineViews lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

Result<std::vector<Run>> runsBetween(std::string_view before, std::string_view after)
{
    const auto oldLines = viewsOfLines(before);
    const auto newLines = viewsOfLines(after);
    std::vector<Run> runs;
    for (const auto& hunk : TRY(hunksBetween(before, after))) {
        // A side with no lines is numbered by the line before it.
        std::size_t oldAt = hunk.oldStart - (hunk.oldLines > 0 ? 1 : 0);
        std::size_t newAt = hunk.newStart - (hunk.newLines > 0 ? 1 : 0);
        bool inRun = false;
        for (const auto& line : hunk.lines) {
            if (!std::exchange(inRun, line[0] != ' ') && inRun)
                runs.push_back({oldAt, newAt});
            if (line[0] == '-')
                runs.back().removed.push_back(oldLines.at(oldAt));
            if (line[0] == '+')
                runs.back().added.push_back(newLines.at(newAt));
            oldAt += line[0] != '+';
            newAt += line[0] != '-';
        }
    }
    return runs;
}

std::vector<std::string_view> linesOf(std::string_view text)
{
    std::vector<std::string_view> lines;
    for (const auto line : std::views::split(text, '\n'))
        lines.emplace_back(line.begin(), line.end());
    return lines;
}

bool hasWord(std::string_view line)
{
    return std::ranges::any_of(line,
                               [](unsigned char letter) { return letter >= 0x80 || std::isalnum(letter); });
}

/// How many of the line's pairs of letters the other has too, from 0 to 100.
std::size_t shareKept(std::string_view line, std::string_view other)
{
    constexpr std::size_t longestWeighed = 1000;
    line = text::trim(line).substr(0, longestWeighed);
    other = text::trim(other).substr(0, 2 * longestWeighed);
    if (line.size() < 2)
        return other.starts_with(line) ? 100 : 0;
    std::size_t kept = 0;
    for (std::size_t at = 0; at + 1 < line.size(); ++at)
        kept += other.contains(line.substr(at, 2));
    return 100 * kept / (line.size() - 1);
}

/// What has become of the edited text's lines in a later one.
class LaterText {
public:
    /// `originals` are the lines that the edits removed, which continue no line of an edit.
    LaterText(std::vector<Run> runs, const LineSet& originals)
        : m_runs(std::move(runs)), m_originals(originals)
    {
        for (const auto& run : m_runs)
            for (const auto line : run.added)
                if (!originals.contains(line))
                    m_written.insert(text::trim(line));
    }

    bool drops(const Run& edit, std::size_t index)
    {
        const auto at = edit.newStart + index;
        const auto run = firstReaching(at + 1);
        const auto line = edit.added[index];
        if (run == m_runs.end() || run->oldStart > at || m_written.contains(text::trim(line)))
            return false;
        // Two new lines at one place often resemble each other, so it takes more to continue one.
        const std::size_t enough = edit.removed.empty() ? 75 : 50;
        m_weighed += run->added.size();
        return m_weighed > mostLinesWeighed || std::ranges::none_of(run->added, [&](std::string_view other) {
                   return !m_originals.contains(other) && shareKept(line, other) >= enough;
               });
    }

    /// Where lines repeat, a diff may put them back a little to the side.
    LineSet writtenAround(const Run& edit) const
    {
        const auto reach = edit.removed.size() + edit.added.size();
        LineSet lines;
        for (auto run = firstReaching(edit.newStart - std::min(edit.newStart, reach));
             run != m_runs.end() && run->oldStart <= edit.newStart + edit.added.size() + reach; ++run)
            lines.insert(run->added.begin(), run->added.end());
        return lines;
    }

private:
    std::vector<Run>::const_iterator firstReaching(std::size_t end) const
    {
        return std::ranges::partition_point(
            m_runs, [&](const Run& run) { return run.oldStart + run.removed.size() < end; });
    }

    std::vector<Run> m_runs;
    const LineSet& m_originals;
    LineSet m_written;
    std::size_t m_weighed = 0;
};

enum class LineFate { Irrelevant, Stands, Undone };

/// Lines of punctuation count only where there are no others, and blank ones never.
template <typename Judge>
bool isHalfUndone(const LineViews& lines, const Judge& fateOf)
{
    const bool anyWord = std::ranges::any_of(lines, hasWord);
    std::size_t undone = 0;
    std::size_t standing = 0;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (anyWord ? !hasWord(lines[at]) : text::trim(lines[at]).empty())
            continue;
        const auto fate = fateOf(at);
        undone += fate == LineFate::Undone;
        standing += fate == LineFate::Stands;
    }
    return undone > 0 && undone >= standing;
}

} // namespace

Result<std::string> without(const jobs::Without& job)
{
    const auto& [now, before, after] = job;
    const auto lines = viewsOfLines(after);
    std::vector<bool> gone(lines.size());
    std::vector<LineViews> ahead(lines.size() + 1);
    for (const auto& run : TRY(runsBetween(before, after))) {
        ahead[run.newStart] = run.removed;
        std::fill_n(gone.begin() + static_cast<std::ptrdiff_t>(run.newStart), run.added.size(), true);
    }
    for (const auto& run : TRY(runsBetween(after, now))) {
        ahead[run.oldStart].insert(ahead[run.oldStart].end(), run.added.begin(), run.added.end());
        std::fill_n(gone.begin() + static_cast<std::ptrdiff_t>(run.oldStart), run.removed.size(), true);
    }
    std::string out;
    for (std::size_t at = 0; at <= lines.size(); ++at) {
        for (const auto line : ahead[at])
            out += line;
        if (at < lines.size() && !gone[at])
            out += lines[at];
    }
    return out;
}

Result<bool> takesBack(const jobs::TakesBack& texts)
{
    if (texts.proposed == texts.original && texts.current == texts.edited && texts.seen == texts.edited)
        return texts.original != texts.edited;
    auto edits = TRY(runsBetween(texts.original, texts.edited));
    LineSet originals;
    for (auto& edit : edits) {
        // A last line that only gained its line ending was not edited.
        if (!edit.removed.empty() && !edit.added.empty() && !edit.removed.back().ends_with('\n') &&
            edit.removed.size() == 1 && text::trim(edit.removed[0]) == text::trim(edit.added[0])) {
            edit.removed.clear();
            edit.added.erase(edit.added.begin());
            ++edit.newStart;
        }
        originals.insert(edit.removed.begin(), edit.removed.end());
    }
    LaterText current(TRY(runsBetween(texts.edited, texts.current)), originals);
    LaterText seen(TRY(runsBetween(texts.edited, texts.seen)), originals);
    LaterText proposed(TRY(runsBetween(texts.edited, texts.proposed)), originals);

    const auto earlierLines = viewsOfLines(texts.earlier);
    const LineSet earlier(earlierLines.begin(), earlierLines.end());

    return std::ranges::any_of(edits, [&](const Run& edit) {
        const auto ofWritten = [&](std::size_t at) {
            if (current.drops(edit, at) || seen.drops(edit, at))
                return LineFate::Irrelevant;
            return proposed.drops(edit, at) ? LineFate::Undone : LineFate::Stands;
        };
        const auto ofLater = [&](std::size_t at) {
            return earlier.contains(edit.added[at]) ? LineFate::Irrelevant : ofWritten(at);
        };
        const auto inCurrent = current.writtenAround(edit);
        const auto inSeen = seen.writtenAround(edit);
        const auto inProposed = proposed.writtenAround(edit);
        const auto ofRemoved = [&](std::size_t at) {
            const auto line = edit.removed[at];
            if (inCurrent.contains(line) || inSeen.contains(line))
                return LineFate::Irrelevant;
            return inProposed.contains(line) ? LineFate::Undone : LineFate::Stands;
        };
        return isHalfUndone(edit.added, ofWritten) || isHalfUndone(edit.added, ofLater) ||
               isHalfUndone(edit.removed, ofRemoved);
    });
}

bool hasSameEdits(const jobs::HasSameEdits& job)
{
    const std::array sides{linesOf(job.before), linesOf(job.after), linesOf(job.other)};
    std::unordered_map<std::string_view, std::array<int, 3>> counts;
    for (std::size_t side = 0; side < sides.size(); ++side)
        for (const auto line : sides.at(side))
            ++counts[line].at(side);
    for (const auto& [line, count] : counts)
        if (const auto [was, wanted, has] = count; wanted > was ? has < wanted : wanted < was && has > wanted)
            return false;
    auto next = sides[2].begin();
    for (const auto line : sides[1]) {
        // One that `other` has taken out cannot be looked for.
        if (counts[line][2] < counts[line][1])
            continue;
        if (next = std::find(next, sides[2].end(), line); next == sides[2].end())
            return false;
        ++next;
    }
    return true;
}

} // namespace paddock::parsers
