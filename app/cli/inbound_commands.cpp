#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/relay.h"
#include "app/cli/review.h"
#include "app/cli/selection.h"
#include "core/api/types/inbound.h"
#include "core/api/types/review_check.h"
#include "core/base/sys/process.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <csignal>

namespace paddock::cli {
namespace {

struct InboundArguments : SelectionArguments {
    std::vector<std::string> command;
    std::string editor;
    bool undo = false;
    bool dryRun = false;
    bool print = false;
    bool close = false;
};

Result<int> discardChanges(const InboundArguments& arguments)
{
    if (!arguments.work.empty()) {
        if (!arguments.paths.empty() || !arguments.hunks.empty()) {
            say("--work is discarded whole, and takes no files or hunks");
            return exit_status::usage;
        }
        TRY(callDaemon(api::ReviewDiscardWork{
            .sandbox = arguments.sandbox, .work = arguments.work, .undo = arguments.undo}));
        say(arguments.undo ? "it counts as work again"
                           : "it stays in the sandbox, but no longer counts as work");
        return exit_status::done;
    }
    if (arguments.undo != (arguments.paths.empty() && arguments.hunks.empty())) {
        say("name the files or hunks to discard, . for all, or give --undo alone");
        return exit_status::usage;
    }
    auto daemon = TRY(connectDaemon());
    const auto chosen = TRY(arguments.chosen(daemon));
    if (arguments.undo)
        printPaths("restored", TRY(daemon.call(api::ReviewUndiscard{arguments.sandbox})).paths);
    else
        printPaths("discarded",
                   TRY(daemon.call(api::ReviewDiscard{arguments.sandbox, chosen.selection})).discarded);
    return exit_status::done;
}

Result<int> updateSandbox(const InboundArguments& arguments)
{
    auto daemon = TRY(connectDaemon());
    const auto chosen = TRY(arguments.chosen(daemon));
    const auto context = TRY(ownContext());
    const auto result =
        TRY(callMerging(daemon, api::ReviewUpdate{.sandbox = arguments.sandbox,
                                                  .context = context,
                                                  .merging = {chosen.resolve, arguments.dryRun}}));
    printPaths(arguments.dryRun ? "would update" : "updated", result.updated);
    std::ranges::for_each(result.notes, say);
    if (result.updated.empty())
        say(arguments.sandbox + " already has your project's files");
    return exit_status::done;
}

Result<int> checkChanges(const InboundArguments& arguments)
{
    if (arguments.command.empty()) {
        say("give the command after --, as in `paddock check " + arguments.sandbox + " -- make test`");
        return exit_status::usage;
    }
    auto daemon = TRY(connectDaemon());
    const auto chosen = TRY(arguments.chosen(daemon));
    const auto context = TRY(ownContext());
    Relay relay(daemon, Relay::Mode::Direct);
    const auto started = daemon.call(api::ReviewCheck{.sandbox = arguments.sandbox,
                                                      .context = context,
                                                      .command = arguments.command,
                                                      .selection = chosen.selection,
                                                      .session = relay.sessionOptions()});
    if (!started && (started.error().code() == Error::Code::Conflict ||
                     started.error().code() == Error::Code::NotFound)) {
        say(started.error().message());
        return started.error().code() == Error::Code::Conflict ? exit_status::conflict
                                                               : exit_status::notFound;
    }
    if (!started)
        return fail(started.error());
    const auto outcome = TRY(relay.followToEnd(started->session)).outcome;
    if (outcome.error && outcome.error->type != api::ExitCause::Signal)
        say(outcome.error->message);
    return outcome.exitCode;
}

Result<int> runEditor(const std::string& editor, const std::string& target)
{
    // The editor is a command line, as for git. It starts outside the copy, so that nothing there is
    // taken for its own settings.
    auto child = TRY(sys::spawn(
        {{"/bin/sh", "-c", editor + " \"$@\"", editor, target}, sys::currentEnvironment(), ".", {0, 1, 2}}));
    ::signal(SIGINT, SIG_IGN);
    return child.wait().value_or(0);
}

Result<int> openInEditor(const InboundArguments& arguments)
{
    auto daemon = TRY(connectDaemon());
    if (arguments.close) {
        TRY(daemon.call(api::ReviewClose{arguments.sandbox}));
        return exit_status::done;
    }
    const auto chosen = TRY(arguments.chosen(daemon));
    const auto copy = TRY(daemon.call(api::ReviewOpen{arguments.sandbox}));
    say(copy.warning);
    if (const auto left = copy.left.size())
        say("the copy lacks " + text::count(left, "file") + " that would run by themselves, such as " +
            copy.left[0]);

    auto editor = arguments.editor;
    for (const char* name : {"VISUAL", "EDITOR"})
        editor = editor.empty() ? sys::valueOf(sys::currentEnvironment(), name) : editor;
    auto target = copy.folder;
    if (chosen.selection.files)
        target += '/' + chosen.firstPath();
    if (arguments.print || editor.empty()) {
        printLine(target);
        return exit_status::done;
    }
    const int status = TRY(runEditor(editor, target));
    // The copy stays, since many editors return at once and go on in a window.
    TRY(daemon.call(api::ReviewOpen{arguments.sandbox}));
    say("what you save there is carried into " + arguments.sandbox + " until `paddock open " +
        arguments.sandbox + " --close`");
    return status == 0 ? exit_status::done : exit_status::failed;
}

} // namespace

void addInboundCommands(Command top)
{
    const auto arguments = std::make_shared<InboundArguments>();

    auto discard = top.command("discard", "Drop changes in the sandbox; your project is not touched");
    arguments->declareWork(arguments->declareSelection(discard))
        .rest(arguments->paths)
        .flag("--undo", arguments->undo, "Bring back what the last discard dropped")
        .action([arguments] { return discardChanges(*arguments); });

    auto update = top.command("update", "Merge your project's newer files and commits into a sandbox");
    update.sandbox(arguments->sandbox)
        .flag("--dry-run", arguments->dryRun, "Say what would come in, and write nothing");
    arguments->declareResolutions(update).action([arguments] { return updateSandbox(*arguments); });

    auto check = top.command(
        "check", "Run a command on the destination plus only the chosen changes, in a new sandbox");
    arguments->declareSelection(check)
        .rest(arguments->command)
        .relaysStatus()
        .footer("The destination is your project, or the branch that the sandbox has exported to.\n"
                "The exit status is the command's own, or 3 if the changes conflict with it.\n\n"
                "Example: paddock check fix src/parser.c -- make test")
        .action([arguments] { return checkChanges(*arguments); });

    top.command("open", "Edit a copy of a sandbox's files; what you save is carried into the sandbox")
        .sandbox(arguments->sandbox)
        .option("path", "PATH", arguments->paths, "A file to open, in place of the whole copy")
        .option("--editor", "COMMAND", arguments->editor, "In place of $VISUAL or $EDITOR")
        .flag("--print", arguments->print, "Print the copy's path, and start no editor")
        .flag("--close", arguments->close, "Carry the last edits over, and remove the copy")
        .action([arguments] { return openInEditor(*arguments); });
}

} // namespace paddock::cli
