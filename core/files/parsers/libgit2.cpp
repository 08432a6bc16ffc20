#include "core/files/git/library.h"
#include "core/files/parsers/parsers.h"

#include <git2/buffer.h>
#include <git2/diff.h>
#include <git2/merge.h>
#include <git2/patch.h>

namespace paddock::parsers {
namespace {

using diff::Hunk;
using diff::Merged;
using diff::Region;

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
        const auto line = diff::takeLine(marked);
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

Result<std::vector<Hunk>> hunksBetween(std::string_view before, std::string_view after)
{
    git::startLibrary();
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    std::vector<Hunk> hunks;
    if (::git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr,
                           &options, nullptr, nullptr, addHunk, addLine, &hunks) < 0)
        return fail(git::libraryError("comparing"));
    return hunks;
}

Result<Merged> merge(const jobs::Merge& job)
{
    git_merge_file_options options = GIT_MERGE_FILE_OPTIONS_INIT;
    options.our_label = job.ourLabel.c_str();
    options.their_label = job.theirLabel.c_str();
    if (job.favour)
        options.favor =
            job.favour == diff::Favour::Ours ? GIT_MERGE_FILE_FAVOR_OURS : GIT_MERGE_FILE_FAVOR_THEIRS;
    auto merged = TRY(mergeWith(job.base, job.ours, job.theirs, options));
    options.marker_size = uniqueMarkerSize;
    if (!merged.clean)
        merged.regions = regionsIn(TRY(mergeWith(job.base, job.ours, job.theirs, options)).content);
    return merged;
}

Result<std::string> encodeBinary(const jobs::EncodeBinary& job)
{
    git::startLibrary();
    const auto& [before, after] = job;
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

} // namespace paddock::parsers
