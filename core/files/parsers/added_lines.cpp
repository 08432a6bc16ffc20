#include "core/base/text/hidden.h"
#include "core/files/parsers/parsers.h"

namespace paddock::parsers {
namespace {

bool isTokenLetter(char letter)
{
    return (letter >= '0' && letter <= '9') || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') ||
           letter == '-' || letter == '_';
}

bool holdsToken(std::string_view line, std::string_view start, std::size_t length)
{
    for (auto at = line.find(start); at != std::string_view::npos; at = line.find(start, at + 1)) {
        const auto rest = line.substr(at + start.size(), length);
        const bool startsWord = length == 0 || at == 0 || !isTokenLetter(line[at - 1]);
        if (startsWord && rest.size() == length && std::ranges::all_of(rest, isTokenLetter))
            return true;
    }
    return false;
}

void scanLine(std::string_view line, bool startsFile, const std::vector<jobs::Token>& tokens,
              jobs::Findings& found)
{
    line.remove_suffix(line.ends_with("\r\n") ? 2 : line.ends_with('\n'));
    if (startsFile && line.starts_with("\xef\xbb\xbf"))
        line.remove_prefix(3);
    found.hiddenCharacters = found.hiddenCharacters || text::holdsHiddenCharacter(line);
    for (std::uint32_t index = 0; index < tokens.size(); ++index)
        if (holdsToken(line, tokens[index].start, tokens[index].length))
            found.tokens.insert(index);
}

} // namespace

Result<jobs::Compare::Reply> compare(const jobs::Compare& job)
{
    jobs::Compare::Reply reply;
    reply.hunks = TRY(hunksBetween(job.before, job.after));
    for (const auto& hunk : reply.hunks) {
        bool startsFile = hunk.newStart <= 1;
        for (const std::string_view line : hunk.lines) {
            if (line[0] == '+')
                scanLine(line.substr(1), startsFile, job.tokens, reply.found);
            startsFile = startsFile && line[0] == '-';
        }
    }
    return reply;
}

jobs::Findings scanPatches(const jobs::ScanPatches& job)
{
    jobs::Findings found;
    for (std::string_view rest = job.patches; !rest.empty();)
        if (const auto line = diff::takeLine(rest); line.starts_with('+') || line.starts_with(" +"))
            scanLine(line.substr(1), true, job.tokens, found);
    return found;
}

} // namespace paddock::parsers
