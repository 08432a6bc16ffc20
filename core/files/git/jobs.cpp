#include "core/files/git/jobs.h"

#include "core/files/git/command.h"

#include <unordered_set>

namespace paddock::jobs {
namespace {

constexpr std::size_t longestHeading = 256;

/// One side of a comparison, read from the top.
struct Lines {
    std::string_view rest;
    std::int64_t passed = 0;

    std::string_view next()
    {
        ++passed;
        return diff::takeLine(rest);
    }
};

/// A side with no lines is numbered by the line before it.
std::int64_t linesAbove(std::int64_t start, int count)
{
    return start - (count > 0 ? 1 : 0);
}

bool followHunk(const diff::Hunk& hunk, Lines& before, Lines& after)
{
    const auto oldAt = linesAbove(hunk.oldStart, hunk.oldLines);
    const auto newAt = linesAbove(hunk.newStart, hunk.newLines);
    while (before.passed < oldAt)
        if (before.rest.empty() || before.next() != after.next())
            return false;
    if (before.passed != oldAt || after.passed != newAt || hunk.lines.empty() ||
        hunk.heading.size() > longestHeading || hunk.heading.contains('\n'))
        return false;
    for (const std::string_view line : hunk.lines)
        if (line.size() < 2 || !std::string_view(" +-").contains(line[0]) ||
            (line[0] != '+' && before.next() != line.substr(1)) ||
            (line[0] != '-' && after.next() != line.substr(1)))
            return false;
    return before.passed == oldAt + hunk.oldLines && after.passed == newAt + hunk.newLines;
}

/// A merge may give a last line an ending.
std::string_view takeBareLine(std::string_view& text)
{
    const auto line = diff::takeLine(text);
    return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

} // namespace

bool Compare::admits(const Reply& reply) const
{
    Lines older{before};
    Lines newer{after};
    return std::ranges::all_of(reply.hunks,
                               [&](const auto& hunk) { return followHunk(hunk, older, newer); }) &&
           older.rest == newer.rest && reply.found.areAmong(tokens);
}

bool Merge::admits(const Reply& reply) const
{
    const auto opening = "<<<<<<< " + ourLabel;
    const auto closing = ">>>>>>> " + theirLabel;
    std::unordered_set<std::string_view> known;
    if (!reply.clean)
        known = {opening, "=======", closing};
    for (std::string_view side : {std::string_view(ours), std::string_view(theirs)})
        while (!side.empty())
            known.insert(takeBareLine(side));
    for (std::string_view rest = reply.content; !rest.empty();)
        if (!known.contains(takeBareLine(rest)))
            return false;
    return std::ranges::all_of(reply.regions, [&](const diff::Region& region) {
        return region.line > 0 && std::cmp_less_equal(region.line, ours.size() + theirs.size() + 1);
    });
}

bool EncodeBinary::admits(const Reply& reply) const
{
    std::string_view rest = reply;
    if (diff::takeLine(rest) != "GIT binary patch\n" || !rest.ends_with("\n\n"))
        return false;
    // Each header of a patch has a space, and base 85 has none.
    while (!rest.empty()) {
        auto line = diff::takeLine(rest);
        if (line.starts_with("literal ") || line.starts_with("delta "))
            line.remove_prefix(line.find(' ') + 1);
        line.remove_suffix(1);
        if (std::ranges::any_of(line, [](char byte) { return byte <= ' ' || byte > '~'; }))
            return false;
    }
    return true;
}

bool ListCommits::admits(const Reply& reply) const
{
    return std::ranges::all_of(reply, git::isObjectName);
}

bool ReadPiece::admits(const Reply& reply) const
{
    return !reply || reply->start.find_first_not_of("0123456789abcdef") == std::string::npos;
}

} // namespace paddock::jobs
