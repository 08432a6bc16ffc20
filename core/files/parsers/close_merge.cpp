#include "core/files/parsers/parsers.h"

#include <algorithm>
#include <cctype>
#include <span>
#include <tuple>

namespace paddock::parsers {
namespace {

/// Bytes of the base, which are whole lines, and what one side has in their place.
struct LineEdit {
    std::size_t from = 0;
    std::size_t to = 0;
    bool ofSecond = false;
    std::string text;
};

Result<> addLineEdits(std::string_view base, std::string_view side, bool ofSecond,
                      std::vector<LineEdit>& edits)
{
    std::size_t at = 0;
    int line = 1;
    for (const auto& hunk : TRY(hunksBetween(base, side))) {
        for (; line < hunk.oldStart; ++line)
            at = base.find('\n', at) + 1;
        bool open = false;
        for (const auto& text : hunk.lines) {
            if (text[0] != ' ' && !open)
                edits.push_back({at, at, ofSecond, {}});
            open = text[0] != ' ';
            if (text[0] == '+') {
                edits.back().text += text.substr(1);
                continue;
            }
            at += text.size() - 1;
            ++line;
            if (open)
                edits.back().to = at;
        }
    }
    return {};
}

/// Each word and each sign on a line of its own. An empty line stands for a line's end.
std::string wordPerLine(std::string_view text)
{
    const auto inWord = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    std::string lines;
    for (std::size_t at = 0; at < text.size(); ++at) {
        lines += text[at];
        if (text[at] != '\n' && (!inWord(at) || !inWord(at + 1)))
            lines += '\n';
    }
    return lines;
}

std::string joinedWords(std::string_view lines)
{
    std::string text;
    for (std::size_t at = 0; at < lines.size(); ++at)
        if (lines[at] != '\n' || at == 0 || lines[at - 1] == '\n')
            text += lines[at];
    return text;
}

/// What one side made of the base, from the first of `edits` up to `end`.
std::string sideOf(std::string_view base, std::span<const LineEdit> edits, std::size_t end, bool second)
{
    std::string text;
    auto at = edits.front().from;
    for (const auto& edit : edits) {
        if (edit.ofSecond != second)
            continue;
        text.append(base.substr(at, edit.from - at)).append(edit.text);
        at = edit.to;
    }
    return text.append(base.substr(at, end - at));
}

} // namespace

Result<std::optional<std::string>> mergeClosely(const jobs::MergeClosely& job)
{
    const std::string_view base = job.base;
    std::vector<LineEdit> edits;
    TRY(addLineEdits(base, job.first, false, edits));
    TRY(addLineEdits(base, job.second, true, edits));
    const auto change = [](const LineEdit& edit) { return std::tie(edit.from, edit.to, edit.text); };
    std::ranges::sort(edits, {},
                      [](const LineEdit& edit) { return std::tie(edit.from, edit.to, edit.ofSecond); });
    edits.erase(std::ranges::unique(edits, {}, change).begin(), edits.end());

    std::string merged;
    std::size_t done = 0;
    for (std::size_t next = 0; next < edits.size();) {
        const auto start = next;
        const auto from = edits[start].from;
        merged += base.substr(done, from - done);
        for (done = edits[next++].to; next < edits.size() && edits[next].from < done; ++next)
            done = std::max(done, edits[next].to);
        if (!merged.empty() && !merged.ends_with('\n'))
            merged += '\n';
        if (next == start + 1) {
            merged += edits[start].text;
            continue;
        }
        const auto group = std::span(edits).subspan(start, next - start);
        const auto words = TRY(
            merge({wordPerLine(base.substr(from, done - from)), wordPerLine(sideOf(base, group, done, false)),
                   wordPerLine(sideOf(base, group, done, true))}));
        if (!words.clean)
            return std::optional<std::string>();
        merged += joinedWords(words.content);
    }
    return std::optional(merged.append(base.substr(done)));
}

} // namespace paddock::parsers
