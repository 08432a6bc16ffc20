#include "core/files/git/patch.h"
#include "core/files/git/jobs.h"
#include "core/files/git/objects.h"

#include <algorithm>
#include <sys/stat.h>

namespace paddock::diff {
namespace {

std::string gitMode(std::uint32_t mode)
{
    if (S_ISLNK(mode))
        return "120000";
    return mode & S_IXUSR ? "100755" : "100644";
}

std::string quotedPath(std::string_view prefix, std::string_view path)
{
    const auto special = [](unsigned char byte) {
        return byte < 0x20 || byte >= 0x7f || byte == '"' || byte == '\\';
    };
    if (std::ranges::none_of(path, special))
        return std::string(prefix).append(path);
    std::string out = '"' + std::string(prefix);
    for (const unsigned char byte : path) {
        if (special(byte))
            out.append({'\\', static_cast<char>('0' + (byte >> 6)), static_cast<char>('0' + (byte >> 3 & 7)),
                        static_cast<char>('0' + (byte & 7))});
        else
            out += static_cast<char>(byte);
    }
    return out + '"';
}

std::string objectId(const PatchSide& side)
{
    constexpr std::size_t digits = 40;
    return side.mode ? git::blobId(side.content, digits) : std::string(digits, '0');
}

Result<std::string> textBody(confined::Worker& worker, const PatchSide& before, const PatchSide& after)
{
    const auto name = [](const char* prefix, const PatchSide& side) {
        return side.mode ? quotedPath(prefix, side.path) + (side.path.contains(' ') ? "\t" : "")
                         : "/dev/null";
    };
    const auto range = [](int start, int lines) {
        return std::to_string(start) + (lines == 1 ? "" : "," + std::to_string(lines));
    };
    std::string out = "--- " + name("a/", before) + "\n+++ " + name("b/", after) + '\n';
    const auto compared = TRY(worker.ask(jobs::Compare{before.content, after.content}));
    for (const auto& hunk : compared.hunks) {
        out += "@@ -" + range(hunk.oldStart, hunk.oldLines) + " +" + range(hunk.newStart, hunk.newLines) +
               " @@" + (hunk.heading.empty() ? "" : " ") + hunk.heading + '\n';
        for (const auto& line : hunk.lines)
            out.append(line).append(line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    }
    return out;
}

} // namespace

Result<std::string> patchOf(confined::Worker& worker, const PatchSide& before, const PatchSide& after)
{
    if (before.mode && after.mode && S_ISLNK(before.mode) != S_ISLNK(after.mode)) {
        const auto removal = TRY(patchOf(worker, before, {}));
        return removal + TRY(patchOf(worker, {}, after));
    }

    const auto from = before.mode ? before.path : after.path;
    const auto to = after.mode ? after.path : before.path;

    std::string out;
    if (!before.mode && after.mode)
        out += "new file mode " + gitMode(after.mode) + '\n';
    else if (before.mode && !after.mode)
        out += "deleted file mode " + gitMode(before.mode) + '\n';
    else if (gitMode(before.mode) != gitMode(after.mode))
        out += "old mode " + gitMode(before.mode) + "\nnew mode " + gitMode(after.mode) + '\n';
    const bool sameMode = out.empty();
    if (from != to)
        out += "rename from " + quotedPath("", from) + "\nrename to " + quotedPath("", to) + '\n';

    if (before.content != after.content) {
        out += "index " + objectId(before) + ".." + objectId(after) +
               (sameMode ? ' ' + gitMode(after.mode) : "") + '\n';
        out += TRY(isBinary(before.content) || isBinary(after.content)
                       ? worker.ask(jobs::EncodeBinary{before.content, after.content})
                       : textBody(worker, before, after));
    }
    return out.empty() ? out
                       : "diff --git " + quotedPath("a/", from) + ' ' + quotedPath("b/", to) + '\n' + out;
}

} // namespace paddock::diff
