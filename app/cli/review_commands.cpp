#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "app/cli/selection.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::cli {
namespace {

void showPatchLine(std::string line)
{
    for (std::size_t tab = 0; (tab = line.find('\t', tab)) != std::string::npos;)
        line.replace(tab, 1, 4, ' ');
    const char* colour = line[0] == '+'              ? "\x1b[32m"
                         : line[0] == '-'            ? "\x1b[31m"
                         : line[0] == '@'            ? "\x1b[36m"
                         : line.starts_with("diff ") ? "\x1b[1m"
                                                     : "";
    printRaw(colour + text::visible(line) + "\x1b[m\n");
}

/// What a patch cannot say: flags, conflicts, and the changes that git has no words for.
void explainChanges(const Json& review)
{
    for (const Json& change : review["changes"]) {
        const auto path = change.value("path", "");
        if (change["ignored"] == true)
            say(path + ": ignored by git, so not in the patch");
        else if (change["old_size"] == 0 && change["new_size"] == 0 && change["summary"].is_string())
            say(path + ": " + change.value("status", "") + ". " + change.value("summary", "") + '.');
        if (change["conflict"] == true)
            say(path + ": conflicts with your project");
        for (const Json& flag : change["flags"])
            if (flag["id"] != "mass-deletion")
                say(path + ": " + flag.value("message", ""));
    }
    for (const Json& note : review["notes"])
        say(note.get<std::string>());
}

struct DiffArguments : SelectionArguments {
    bool json = false;
    bool list = false;
    bool withHunks = false;
};

Result<> printPatchOf(client::Connection& daemon, const Json& review)
{
    std::string patch;
    const Json answer = TRY(fetchPatch(daemon, review, patch));
    showPatch(patch);
    for (const Json& left : answer["left"])
        say(left.value("path", "") +
            " is not in the patch, but can be exported: " + left.value("reason", ""));
    return {};
}

Result<int> showDiff(const DiffArguments& arguments)
{
    auto daemon = TRY(connectDaemon());
    Json params = TRY(arguments.toParams(daemon));
    if (arguments.json || arguments.list || arguments.withHunks) {
        params["shown"] = true;
        const Json review = TRY(daemon.call("review.changes", params));
        if (arguments.json)
            printJson(review["changes"]);
        else
            printChangeList(review, arguments.withHunks);
    } else {
        TRY(printPatchOf(daemon, params));
        const auto review = daemon.call("review.changes", params);
        if (review)
            explainChanges(*review);
        else if (review.error().code() == Error::Code::NotFound)
            say(arguments.sandbox + " has been removed; this is what it had left to export");
    }
    if (arguments.work.empty())
        nameGitWork(daemon, arguments.sandbox);
    return exit_status::done;
}

Result<int> showOrigin(const SelectionArguments& arguments, bool json)
{
    auto daemon = TRY(connectDaemon());
    const Json params = TRY(arguments.toParams(daemon));
    const Json origin = TRY(
        daemon.call("review.origin", {{"sandbox", arguments.sandbox}, {"path", params["files"][0]["path"]}}));
    if (json)
        printJson(origin);
    else
        printLine(origin.value("summary", ""));
    return exit_status::done;
}

} // namespace

void printChangeList(const Json& review, bool withHunks)
{
    std::vector<std::vector<std::string>> rows{{"STATUS", "LINES", "PATH", "NOTES"}};
    for (const Json& change : review["changes"]) {
        std::vector<std::string> notes;
        for (const char* mark : {"conflict", "ignored"})
            if (change[mark] == true)
                notes.emplace_back(mark);
        for (const Json& flag : change["flags"])
            notes.push_back(flag[flag["id"] == "overlap" ? "message" : "id"]);
        if (change["summary"].is_string())
            notes.push_back(change["summary"]);
        const auto from = change["old_path"].is_string() ? change.value("old_path", "") + " -> " : "";
        rows.push_back({change["status"], '+' + change["added"].dump() + " -" + change["removed"].dump(),
                        from + change.value("path", ""), text::join(notes, ", ")});
        for (const Json& hunk : withHunks ? change["hunks"] : Json::array())
            rows.push_back({"  hunk", hunk["id"], "  at line " + hunk["new_start"].dump(), hunk["heading"]});
    }
    if (rows.size() > 1)
        printTable(rows);
    for (const Json& note : review["notes"])
        say(note.get<std::string>());
}

Result<Json> fetchPatch(client::Connection& daemon, Json params, std::string& patch)
{
    for (;;) {
        Json page = TRY(daemon.call("review.patch", params));
        patch += text::fromBase64(page["patch"].get_ref<const std::string&>()).value_or("");
        if (patch.size() >= page["size"])
            return page;
        params["offset"] = patch.size();
    }
}

void showPatch(const std::string& patch)
{
    if (::isatty(STDOUT_FILENO) == 0)
        return printRaw(patch);
    // On a terminal it is for reading, and the agent's text must not act there.
    bool binary = false;
    for (auto& line : text::split(patch, '\n')) {
        binary = binary && !line.starts_with("diff --git ");
        const bool startsBinary = line == "GIT binary patch";
        if (!binary)
            showPatchLine(startsBinary ? "Binary files differ" : std::move(line));
        binary = binary || startsBinary;
    }
}

Result<> printPatch(client::Connection& daemon, const std::string& sandbox)
{
    return printPatchOf(daemon, {{"sandbox", sandbox}});
}

void nameGitWork(client::Connection& daemon, const std::string& sandbox)
{
    const auto pieces = daemon.call("review.work", {{"sandbox", sandbox}});
    if (!pieces && pieces.error().code() != Error::Code::NotFound)
        say("its branches, stashes and worktrees cannot be listed: " + pieces.error().message());
    for (const Json& piece : pieces.value_or(Json::array())) {
        if (piece["problem"].is_string())
            say(piece.value("title", "") +
                " may hold work, but git cannot read it: " + piece.value("problem", ""));
        else if (piece["unexported"] == true)
            say("more work is in " + piece.value("title", "") + " (" +
                (piece["changes"] > 0 ? text::count(piece["changes"], "file")
                                      : text::count(piece["commits"], "commit")) +
                "); see `paddock diff " + sandbox + " --work " + piece.value("id", "") + '`');
    }
}

void addReviewCommands(Command top)
{
    const auto diff = std::make_shared<DiffArguments>();
    auto showsDiff = top.command("diff", "Show what a sandbox changed that is not yet exported");
    diff->declareWork(showsDiff.sandboxToRead(diff->sandbox))
        .flag("--json", diff->json, "Print the list of changes as JSON instead of a patch")
        .flag("--stat", diff->list, "Print one line for each file")
        .flag("--hunks", diff->withHunks, "The same, with the id of each hunk")
        .action([diff] { return showDiff(*diff); });

    const auto origin = std::make_shared<SelectionArguments>();
    origin->paths.resize(1);
    top.command("origin", "Say which command last wrote a changed file, and which hosts it contacted")
        .sandboxToRead(origin->sandbox)
        .option("path", "PATH", origin->paths[0], "The file")
        .flag("--json", diff->json, "Print the candidates as JSON")
        .action([origin, diff] { return showOrigin(*origin, diff->json); });

    for (const auto add : {addExportCommands, addInboundCommands, addSnapshotCommands, addStorageCommands})
        add(top);
}

} // namespace paddock::cli
