#include "app/cli/daemon_link.h"
#include "app/cli/dependencies.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "app/cli/selection.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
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
void explainChanges(const api::ReviewChanges::Reply& review)
{
    for (const auto& change : review.changes) {
        if (change.ignored)
            say(change.path + ": ignored by git, so not in the patch");
        else if (change.oldSize == 0 && change.newSize == 0 && !change.summary.empty())
            say(change.path + ": " + api::nameOf(change.status) + ". " + change.summary + '.');
        if (change.conflict)
            say(change.path + ": conflicts with " +
                (review.destination.empty() ? "your project" : "the branch " + review.destination));
        for (const auto& flag : change.flags)
            if (flag.id != api::Flag::massDeletion)
                say(change.path + ": " + flag.message);
    }
    std::ranges::for_each(review.notes, say);
}

struct DiffArguments : SelectionArguments {
    bool json = false;
    bool list = false;
    bool withHunks = false;
    bool all = false;
    std::string turn;
};

Result<> printPatchOf(client::Connection& daemon, const std::string& sandbox, const std::string& work)
{
    const auto reply = TRY(fetchPatch(daemon, {.sandbox = sandbox, .work = work}));
    showPatch(reply.patch.data);
    for (const auto& left : reply.left)
        say(left.path + " is not in the patch, but can be exported: " + left.reason);
    return {};
}

/// For what is compared whatever has been exported.
Result<int> showHistory(const DiffArguments& arguments)
{
    if ((arguments.all && !arguments.turn.empty()) || arguments.withHunks || !arguments.work.empty()) {
        say("give only one of --turn, --all, --hunks and --work");
        return exit_status::usage;
    }
    return showComparison(arguments.all ? api::Points{arguments.sandbox}
                                        : TRY(pointsOfTurn(arguments.sandbox, arguments.turn)),
                          arguments.json   ? Shown::Json
                          : arguments.list ? Shown::List
                                           : Shown::Patch);
}

Result<int> showDiff(const DiffArguments& arguments)
{
    if (arguments.all || !arguments.turn.empty())
        return showHistory(arguments);
    auto daemon = TRY(connectDaemon());
    TRY(arguments.chosen(daemon));
    api::ReviewChanges params{.sandbox = arguments.sandbox, .work = arguments.work};
    if (arguments.json || arguments.list || arguments.withHunks) {
        params.shown = true;
        const auto review = TRY(daemon.call(params));
        if (arguments.json) {
            printJson(review.changes);
        } else {
            printChangeList(review.changes, arguments.withHunks);
            std::ranges::for_each(review.notes, say);
        }
    } else {
        const auto review = daemon.call(params);
        if (review)
            sayDependencies(review->changes);
        TRY(printPatchOf(daemon, arguments.sandbox, arguments.work));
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
    const auto chosen = TRY(arguments.chosen(daemon));
    const auto origin = TRY(daemon.call(api::ReviewOrigin{arguments.sandbox, chosen.firstPath()}));
    if (json)
        printJson(origin);
    else
        printLine(origin.summary);
    return exit_status::done;
}

} // namespace

void printChangeList(const std::vector<api::Change>& changes, bool withHunks)
{
    std::vector<std::vector<std::string>> rows{{"STATUS", "LINES", "PATH", "NOTES"}};
    for (const auto& change : changes) {
        std::vector<std::string> notes;
        if (change.conflict)
            notes.emplace_back("conflict");
        if (change.ignored)
            notes.emplace_back("ignored");
        for (const auto& flag : change.flags)
            notes.push_back(flag.id == api::Flag::overlap ? flag.message : flag.id);
        if (auto packages = packagesInShort(change); !packages.empty())
            notes.push_back(std::move(packages));
        if (!change.summary.empty())
            notes.push_back(change.summary);
        const auto from = change.oldPath.empty() ? "" : change.oldPath + " -> ";
        rows.push_back({api::nameOf(change.status),
                        '+' + std::to_string(change.added) + " -" + std::to_string(change.removed),
                        from + change.path, text::join(notes, ", ")});
        if (withHunks)
            for (const auto& hunk : change.hunks)
                rows.push_back(
                    {"  hunk", hunk.id, "  at line " + std::to_string(hunk.newStart), hunk.heading});
    }
    if (rows.size() > 1)
        printTable(rows);
}

Result<api::ReviewPatch::Reply> fetchPatch(client::Connection& daemon, api::ReviewPatch params)
{
    auto whole = TRY(daemon.call(params));
    while (whole.patch.data.size() < whole.size) {
        params.offset = whole.patch.data.size();
        const auto page = TRY(daemon.call(params));
        whole.patch.data += page.patch.data;
    }
    return whole;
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
    return printPatchOf(daemon, sandbox, {});
}

void nameGitWork(client::Connection& daemon, const std::string& sandbox)
{
    const auto pieces = daemon.call(api::ReviewWork{sandbox});
    if (!pieces && pieces.error().code() != Error::Code::NotFound)
        say("its branches, stashes and worktrees cannot be listed: " + pieces.error().message());
    for (const auto& piece : pieces.value_or(api::ReviewWork::Reply())) {
        if (piece.problem)
            say(piece.title + " may hold work, but git cannot read it: " + *piece.problem);
        else if (piece.unexported)
            say("more work is in " + piece.title + " (" +
                (piece.changes > 0 ? text::count(piece.changes, "file")
                                   : text::count(piece.commits, "commit")) +
                "); see `paddock diff " + sandbox + " --work " + piece.id + '`');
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
        .option("--turn", "K", diff->turn, "What that turn changed instead")
        .flag("--all", diff->all, "Everything since the start instead, exported or not")
        .action([diff] { return showDiff(*diff); });

    const auto origin = std::make_shared<SelectionArguments>();
    origin->paths.resize(1);
    top.command("origin", "Say which command last wrote a changed file, in which turn, and what it contacted")
        .sandboxToRead(origin->sandbox)
        .option("path", "PATH", origin->paths[0], "The file")
        .flag("--json", diff->json, "Print JSON")
        .action([origin, diff] { return showOrigin(*origin, diff->json); });

    for (const auto add : {addExportCommands, addPullCommand, addInboundCommands, addSnapshotCommands,
                           addTurnCommands, addCommentCommands, addStorageCommands})
        add(top);
}

} // namespace paddock::cli
