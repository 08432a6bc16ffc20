#include "core/files/git/text.h"

#include "core/base/digest/sha256.h"
#include "core/files/git/jobs.h"

#include <map>

namespace paddock::diff {

bool isBinary(std::string_view content)
{
    return content.contains('\0');
}

std::string_view takeLine(std::string_view& text)
{
    const auto line = text.substr(0, std::min(text.find('\n'), text.size()) + 1);
    text.remove_prefix(line.size());
    return line;
}

void nameHunks(std::string_view path, std::vector<Hunk>& hunks)
{
    using namespace std::string_view_literals;
    constexpr auto separator = "\0"sv;
    std::map<std::string, int> uses;
    for (auto& hunk : hunks) {
        digest::Sha256 hash;
        hash.add(path);
        for (const auto& line : hunk.lines)
            hash.add(separator).add(line);
        ++uses[hunk.id = hash.finish()];
    }
    // Twins are told apart by their place. Numbering them would pass an id on once the first is exported.
    for (auto& hunk : hunks)
        hunk.id = (uses[hunk.id] > 1 ? digest::sha256(hunk.id + std::to_string(hunk.newStart)) : hunk.id)
                      .substr(0, 12);
}

std::string apply(std::string_view before, const std::vector<Hunk>& hunks)
{
    std::string out;
    int passed = 0;
    const auto next = [&] {
        ++passed;
        return takeLine(before);
    };
    for (const auto& hunk : hunks) {
        // A hunk with no old lines is numbered by the line before it.
        while (passed < hunk.oldStart - (hunk.oldLines > 0 ? 1 : 0))
            out += next();
        for (const auto& line : hunk.lines) {
            if (line[0] != '+')
                next();
            if (line[0] != '-')
                out.append(line, 1);
        }
    }
    return out.append(before);
}

Result<Merged> merge(confined::Worker& worker, std::string base, std::string ours, std::string theirs,
                     Labels labels)
{
    return worker.ask(
        jobs::Merge{std::move(base), std::move(ours), std::move(theirs), labels.ours, labels.theirs});
}

} // namespace paddock::diff
