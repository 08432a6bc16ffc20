#include "core/files/git/text.h"

#include "core/base/digest/sha256.h"
#include "core/files/git/library.h"
#include "core/files/git/one_sided_merge.h"

#include <git2/diff.h>
#include <git2/merge.h>
#include <map>

namespace paddock::diff {
namespace {

int addHunk(const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* hunks)
{
    std::string_view heading(hunk->header, hunk->header_len);
    heading.remove_prefix(std::min(heading.size(), heading.find("@@", 2) + 3));
    heading.remove_suffix(heading.ends_with('\n') ? 1 : 0);
    static_cast<std::vector<Hunk>*>(hunks)->push_back(
        {{}, hunk->old_start, hunk->old_lines, hunk->new_start, hunk->new_lines, std::string(heading)});
    return 0;
}

int addLine(const git_diff_delta* /*delta*/, const git_diff_hunk* /*hunk*/, const git_diff_line* line,
            void* hunks)
{
    if (line->origin == ' ' || line->origin == '+' || line->origin == '-')
        static_cast<std::vector<Hunk>*>(hunks)
            ->back()
            .lines.emplace_back(1, line->origin)
            .append(line->content, line->content_len);
    return 0;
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

git_merge_file_input mergeInput(std::string_view content)
{
    return {GIT_MERGE_FILE_INPUT_VERSION, content.empty() ? "" : content.data(), content.size(), "file",
            0100644};
}

Result<Merged> mergeWith(std::string_view base, std::string_view ours, std::string_view theirs,
                         const git_merge_file_options& options)
{
    git::startLibrary();
    const auto baseInput = mergeInput(base);
    const auto ourInput = mergeInput(ours);
    const auto theirInput = mergeInput(theirs);
    git_merge_file_result result{};
    if (::git_merge_file(&result, &baseInput, &ourInput, &theirInput, &options) < 0)
        return fail(git::libraryError("merging"));
    Merged merged{result.len ? std::string(result.ptr, result.len) : std::string(),
                  result.automergeable != 0};
    ::git_merge_file_result_free(&result);
    return merged;
}

/// Longer than any marker that a file has by itself.
constexpr unsigned short uniqueMarkerSize = 97;

std::vector<Region> regionsIn(std::string_view marked)
{
    std::vector<Region> regions;
    std::string* side = nullptr;
    for (int number = 1; !marked.empty();) {
        const auto line = marked.substr(0, std::min(marked.find('\n'), marked.size()) + 1);
        marked.remove_prefix(line.size());
        const char marker =
            line.size() > uniqueMarkerSize && line.find_first_not_of(line[0]) == uniqueMarkerSize ? line[0]
                                                                                                  : ' ';
        if (marker == '<') {
            side = &regions.emplace_back(Region{number}).ours;
        } else if (side && (marker == '=' || marker == '>')) {
            side = marker == '=' ? &regions.back().theirs : nullptr;
        } else {
            number += !side || side == &regions.back().ours;
            if (side)
                *side += line;
        }
    }
    return regions;
}

} // namespace

bool isBinary(std::string_view content)
{
    return content.contains('\0');
}

Result<std::vector<Hunk>> compare(std::string_view path, std::string_view before, std::string_view after)
{
    git::startLibrary();
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    std::vector<Hunk> hunks;
    if (::git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr,
                           &options, nullptr, nullptr, addHunk, addLine, &hunks) < 0)
        return fail(git::libraryError("comparing"));
    nameHunks(path, hunks);
    return hunks;
}

std::string apply(std::string_view before, const std::vector<Hunk>& hunks)
{
    std::string out;
    int passed = 0;
    const auto takeLine = [&] {
        const auto line = before.substr(0, std::min(before.find('\n'), before.size()) + 1);
        before.remove_prefix(line.size());
        ++passed;
        return line;
    };
    for (const auto& hunk : hunks) {
        // A hunk with no old lines is numbered by the line before it.
        while (passed < hunk.oldStart - (hunk.oldLines > 0 ? 1 : 0))
            out += takeLine();
        for (const auto& line : hunk.lines) {
            if (line[0] != '+')
                takeLine();
            if (line[0] != '-')
                out.append(line, 1);
        }
    }
    return out.append(before);
}

Result<Merged> merge(std::string_view base, std::string_view ours, std::string_view theirs, Labels labels)
{
    git_merge_file_options options = GIT_MERGE_FILE_OPTIONS_INIT;
    options.our_label = labels.ours;
    options.their_label = labels.theirs;
    auto merged = TRY(mergeWith(base, ours, theirs, options));
    options.marker_size = uniqueMarkerSize;
    if (!merged.clean)
        merged.regions = regionsIn(TRY(mergeWith(base, ours, theirs, options)).content);
    return merged;
}

Result<std::string> settle(std::string_view base, std::string_view ours, std::string_view theirs,
                           Favour favour)
{
    git_merge_file_options options = GIT_MERGE_FILE_OPTIONS_INIT;
    options.favor = favour == Favour::Ours ? GIT_MERGE_FILE_FAVOR_OURS : GIT_MERGE_FILE_FAVOR_THEIRS;
    return TRY(mergeWith(base, ours, theirs, options)).content;
}

} // namespace paddock::diff
