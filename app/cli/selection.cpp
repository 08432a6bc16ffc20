#include "app/cli/selection.h"

#include "app/cli/output.h"
#include "core/api/types/sandbox_methods.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <filesystem>

namespace paddock::cli {
namespace {

constexpr std::size_t mostConflictsShown = 20;
constexpr std::size_t mostSideLines = 12;

class PathReader {
public:
    PathReader(client::Connection& daemon, api::ReviewChanges review)
        : m_daemon(daemon), m_review(std::move(review))
    {}

    Result<std::string> inProject(const std::string& given)
    {
        if (m_project.empty()) {
            const auto sandbox = TRY(m_daemon.call(api::SandboxGet{m_review.sandbox}));
            m_project = sandbox.project;
            m_siblings = sandbox.with;
        }
        const auto here = sys::realPath(".").value_or("/");
        const bool absolute = given.starts_with('/');
        const bool inSibling = std::ranges::any_of(
            m_siblings, [&](const api::Sibling& sibling) { return sys::isWithin(here, sibling.folder); });
        if (given.empty() || (!absolute && !inSibling && !sys::isWithin(here, m_project)))
            return given;
        auto path =
            (std::filesystem::path(here) / given).lexically_normal().lexically_relative(m_project).string();
        if (path.ends_with('/'))
            path.pop_back();
        if (absolute || here == m_project || given.starts_with("./") || TRY(isChanged(path)) ||
            !TRY(isChanged(given)))
            return path;
        return given;
    }

private:
    Result<bool> isChanged(const std::string& path)
    {
        if (!m_changes)
            m_changes = TRY(m_daemon.call(m_review)).changes;
        return std::ranges::any_of(
            *m_changes, [&](const api::Change& change) { return sys::isWithin(change.path, path); });
    }

    client::Connection& m_daemon;
    api::ReviewChanges m_review;
    std::string m_project;
    std::vector<api::Sibling> m_siblings;
    std::optional<std::vector<api::Change>> m_changes;
};

void showSide(std::string_view label, const std::string& lines)
{
    std::size_t shown = 0;
    for (std::size_t at = 0; at < lines.size() && shown <= mostSideLines; ++shown) {
        const auto end = std::min(lines.find('\n', at), lines.size());
        const auto line = shown == mostSideLines ? "…" : text::visible(lines.substr(at, end - at));
        ignore(sys::writeAll(2, "    " + std::string(label) + " | " + line + '\n'));
        at = end + 1;
    }
    if (lines.empty())
        ignore(sys::writeAll(2, "    " + std::string(label) + " | (no lines)\n"));
}

void showConflict(const api::Conflict& conflict)
{
    std::vector<std::string> options;
    options.reserve(conflict.choices.size());
    for (const auto choice : conflict.choices)
        options.push_back(std::string("--") + api::nameOf(choice));
    say(conflict.path + ' ' + conflict.reason + "; name it with " + text::join(options, " or "));
    for (const auto& region : conflict.regions) {
        ignore(sys::writeAll(2, "  at line " + std::to_string(region.line) + ":\n"));
        showSide("mine  ", region.mine);
        showSide("theirs", region.theirs);
    }
}

} // namespace

Command& SelectionArguments::declareSelection(Command& command)
{
    return command.sandbox(sandbox)
        .option("paths", "PATH", paths, "Only these files or folders")
        .option("--hunk", "ID", hunks, "Only this hunk; `paddock diff --hunks` lists their ids");
}

Command& SelectionArguments::declareWork(Command& command)
{
    return command.option(
        "--work", "ID", work,
        "A worktree, branch or stash instead of the sandbox's files; `paddock diff` lists them");
}

Command& SelectionArguments::declareResolutions(Command& command)
{
    return command
        .option("--mine", "PATH", mine, "Where this file or folder conflicts, keep your project's side")
        .option("--theirs", "PATH", theirs, "Where it conflicts, take the sandbox's side")
        .option("--markers", "PATH", markers,
                "Where it conflicts, write both sides between conflict markers");
}

Result<Chosen> SelectionArguments::chosen(client::Connection& daemon) const
{
    if (!work.empty())
        TRY(daemon.call(api::ReviewWork{sandbox}));
    PathReader reader(daemon, {.sandbox = sandbox, .work = work});
    std::vector<api::FileChoice> files;
    for (const auto& given : paths) {
        auto path = TRY(reader.inProject(given));
        files.push_back({std::move(path)});
    }
    Chosen result;
    if (!files.empty())
        result.selection.files = std::move(files);
    if (!hunks.empty())
        result.selection.hunks = hunks;
    using enum api::Resolution;
    for (const auto& [choice, list] : {std::pair{Mine, &mine}, {Theirs, &theirs}, {Markers, &markers}}) {
        for (const auto& given : *list) {
            const auto path = TRY(reader.inProject(given));
            result.resolve[path] = choice;
        }
    }
    return result;
}

Error showConflicts(const client::Connection& daemon, const Error& error)
{
    const auto data = api::decode<api::ErrorData>(daemon.errorData()).value_or(api::ErrorData{});
    for (std::size_t at = 0; at < std::min(data.conflicts.size(), mostConflictsShown); ++at)
        showConflict(data.conflicts[at]);
    const auto outcome = error.message().rfind(", so nothing was written");
    if (data.conflicts.empty() || outcome == std::string::npos)
        return error;
    return {error.code(), text::count(data.conflicts.size(), "conflict") + error.message().substr(outcome)};
}

void printPaths(std::string_view verb, const std::vector<std::string>& paths)
{
    for (const auto& path : paths)
        printLine(std::string(verb) + ' ' + path);
}

} // namespace paddock::cli
