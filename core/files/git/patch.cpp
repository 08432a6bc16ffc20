#include "core/files/git/patch.h"

#include "core/files/git/library.h"
#include "core/files/git/text.h"

#include <algorithm>
#include <git2/buffer.h>
#include <git2/odb.h>
#include <git2/patch.h>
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
    git_oid id{};
    if (side.mode)
        ::git_odb_hash(&id, side.content.empty() ? "" : side.content.data(), side.content.size(),
                       GIT_OBJECT_BLOB);
    return ::git_oid_tostr_s(&id);
}

Result<std::string> binaryBody(std::string_view before, std::string_view after)
{
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_FORCE_BINARY | GIT_DIFF_SHOW_BINARY;
    git_patch* patch = nullptr;
    git_buf text{};
    const bool made = ::git_patch_from_buffers(&patch, before.data(), before.size(), "file", after.data(),
                                               after.size(), "file", &options) == 0 &&
                      ::git_patch_to_buf(&text, patch) == 0;
    const auto whole = made ? std::string_view(text.ptr, text.size) : std::string_view();
    std::string body(whole.substr(std::min(whole.size(), whole.find("GIT binary patch\n"))));
    ::git_buf_dispose(&text);
    ::git_patch_free(patch);
    if (body.empty())
        return fail(git::libraryError("encoding a binary file"));
    return body;
}

Result<std::string> textBody(const PatchSide& before, const PatchSide& after)
{
    const auto name = [](const char* prefix, const PatchSide& side) {
        return side.mode ? quotedPath(prefix, side.path) + (side.path.contains(' ') ? "\t" : "")
                         : "/dev/null";
    };
    const auto range = [](int start, int lines) {
        return std::to_string(start) + (lines == 1 ? "" : "," + std::to_string(lines));
    };
    std::string out = "--- " + name("a/", before) + "\n+++ " + name("b/", after) + '\n';
    for (const auto& hunk : TRY(compare({}, before.content, after.content))) {
        out += "@@ -" + range(hunk.oldStart, hunk.oldLines) + " +" + range(hunk.newStart, hunk.newLines) +
               " @@" + (hunk.heading.empty() ? "" : " ") + hunk.heading + '\n';
        for (const auto& line : hunk.lines)
            out.append(line).append(line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    }
    return out;
}

} // namespace

Result<std::string> patchOf(const PatchSide& before, const PatchSide& after)
{
    if (before.mode && after.mode && S_ISLNK(before.mode) != S_ISLNK(after.mode)) {
        const auto removal = TRY(patchOf(before, {}));
        return removal + TRY(patchOf({}, after));
    }
    git::startLibrary();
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
                       ? binaryBody(before.content, after.content)
                       : textBody(before, after));
    }
    return out.empty() ? out
                       : "diff --git " + quotedPath("a/", from) + ' ' + quotedPath("b/", to) + '\n' + out;
}

} // namespace paddock::diff
