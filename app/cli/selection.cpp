#include "app/cli/selection.h"

#include "app/cli/output.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <filesystem>
#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

constexpr std::size_t mostConflictsShown = 20;
constexpr std::size_t mostSideLines = 12;

class PathReader {
public:
    /// `review` has the parameters that name it.
    PathReader(client::Connection& daemon, Json review) : m_daemon(daemon), m_review(std::move(review)) {}

    Result<std::string> inProject(const std::string& given)
    {
        if (m_project.empty())
            m_project = TRY(m_daemon.call("sandbox.get", {{"sandbox", m_review["sandbox"]}}))["project"];
        const auto here = sys::realPath(".").value_or("/");
        const bool absolute = given.starts_with('/');
        if (given.empty() || (!absolute && !sys::isWithin(here, m_project)))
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
        if (m_changes.is_null())
            m_changes = TRY(m_daemon.call("review.changes", m_review))["changes"];
        return std::any_of(m_changes.begin(), m_changes.end(),
                           [&](const Json& change) { return sys::isWithin(change.value("path", ""), path); });
    }

    client::Connection& m_daemon;
    Json m_review;
    std::string m_project;
    Json m_changes;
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

void showConflict(const Json& conflict)
{
    std::vector<std::string> options;
    for (const Json& choice : conflict["choices"])
        options.push_back("--" + choice.get<std::string>());
    say(conflict.value("path", "") + ' ' + conflict.value("reason", "") + "; name it with " +
        text::join(options, " or "));
    for (const Json& region : conflict["regions"]) {
        ignore(sys::writeAll(2, "  at line " + region["line"].dump() + ":\n"));
        showSide("mine  ", region["mine"]);
        showSide("theirs", region["theirs"]);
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

Result<Json> SelectionArguments::toParams(client::Connection& daemon) const
{
    Json params{{"sandbox", sandbox}};
    if (!work.empty()) {
        // That brings the piece up to date.
        TRY(daemon.call("review.work", params));
        params["work"] = work;
    }
    PathReader reader(daemon, params);
    for (const auto& given : paths) {
        const auto path = TRY(reader.inProject(given));
        params["files"].push_back({{"path", path}});
    }
    if (!hunks.empty())
        params["hunks"] = hunks;
    for (const auto& [choice, list] :
         {std::pair{"mine", &mine}, {"theirs", &theirs}, {"markers", &markers}}) {
        for (const auto& given : *list) {
            const auto path = TRY(reader.inProject(given));
            params["resolve"][path] = choice;
        }
    }
    return params;
}

Result<Json> callMerging(client::Connection& daemon, std::string_view method, Json params)
{
    auto answer = daemon.call(method, std::move(params));
    if (!answer && answer.error().code() == Error::Code::Conflict) {
        const Json conflicts = daemon.errorData().value("conflicts", Json::array());
        for (std::size_t at = 0; at < std::min(conflicts.size(), mostConflictsShown); ++at)
            showConflict(conflicts[at]);
    }
    return answer;
}

void printPaths(std::string_view verb, const Json& paths)
{
    for (const Json& path : paths)
        printLine(std::string(verb) + ' ' + path.get<std::string>());
}

} // namespace paddock::cli
