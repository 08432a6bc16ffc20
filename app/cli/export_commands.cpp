#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "app/cli/selection.h"
#include "core/api/types/destination.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <fstream>
#include <set>
#include <sys/stat.h>

namespace paddock::cli {
namespace {

struct ExportArguments : SelectionArguments {
    std::string patch;
    std::string branch;
    std::string folder;
    std::string message;
    bool commits = false;
    bool push = false;
    bool dryRun = false;
};

void reportLeft(const std::vector<api::LeftOut>& leftOut, const std::vector<std::string>& exported)
{
    bool anyHidden = false;
    bool anyOther = false;
    for (const auto& left : leftOut) {
        say("left out " + left.path + ": " + left.reason);
        (left.reason.contains("hidden from the sandbox") ? anyHidden : anyOther) = true;
    }
    if (anyHidden)
        say("to export a change to a hidden file, first merge the two with `paddock policy reveal SANDBOX "
            "FILE`");
    if (anyOther)
        say(anyHidden ? "name any other file to export it all the same"
                      : "name a file to export it all the same");
    if (exported.empty())
        say("there is nothing to export");
}

/// `--patch src/main.c` is easily typed by someone who means the patch of that file.
Result<> refuseToOverwrite(const std::string& path)
{
    constexpr std::string_view patchStart = "diff --git";
    struct stat status{};
    if (path == "-" || ::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return {};
    std::string start(patchStart.size(), ' ');
    std::ifstream(path).read(start.data(), std::ssize(start));
    if (start == patchStart)
        return {};
    return fail(Error::Code::Exists,
                path + " exists and is not a patch; give --patch the name of a new file");
}

Result<> exportPatch(client::Connection& daemon, const api::Selection& selection,
                     const ExportArguments& arguments)
{
    TRY(refuseToOverwrite(arguments.patch));
    const auto result = TRY(fetchPatch(
        daemon,
        {.sandbox = arguments.sandbox, .work = arguments.work, .selection = selection, .selected = true}));
    const std::string& patch = result.patch.data;
    if (arguments.patch == "-" && !arguments.dryRun) {
        showPatch(patch);
    } else {
        if (!arguments.dryRun)
            TRY(sys::writeFileAt(AT_FDCWD, arguments.patch, patch, 0666));
        printPaths(arguments.dryRun ? "would export" : "exported", result.exported);
    }
    reportLeft(result.left, result.exported);
    return {};
}

Result<> runExport(client::Connection& daemon, const ExportArguments& arguments)
{
    const auto chosen = TRY(arguments.chosen(daemon));
    if (!arguments.patch.empty())
        return exportPatch(daemon, chosen.selection, arguments);
    api::ReviewExport params{.sandbox = arguments.sandbox,
                             .work = arguments.work,
                             .selection = chosen.selection,
                             .merging = {chosen.resolve, arguments.dryRun}};
    if (!arguments.folder.empty())
        params.folder = arguments.folder.starts_with('/')
                            ? arguments.folder
                            : sys::joinPath(TRY(sys::realPath(".")), arguments.folder);
    api::Context context;
    if (!arguments.branch.empty()) {
        context = TRY(ownContext());
        params.branch = arguments.branch;
        params.context = context;
        params.message = arguments.message;
        params.commits = arguments.commits;
    }

    const auto result = TRY(callMerging(daemon, params));
    const std::set deleted(result.deleted.begin(), result.deleted.end());
    for (const auto& path : result.exported) {
        const bool isGone = deleted.contains(path);
        const char* verb = isGone ? "deleted" : "exported";
        if (arguments.dryRun)
            verb = isGone ? "would delete" : "would export";
        printPaths(verb, {path});
    }
    for (const auto& overlap : result.overlaps)
        say(overlap.path + " is also changed in " + text::join(overlap.sandboxes, ", "));
    for (const auto& path : result.merged)
        say(path + (arguments.dryRun ? " would be" : " was") + " merged with your edits");
    reportLeft(result.left, result.exported);
    if (!result.note.empty())
        say(result.note);
    if (!result.commit.empty())
        say(arguments.branch + " is at " + result.commit.substr(0, 12) + ", and your checkout is unchanged");
    if (arguments.push && !arguments.dryRun) {
        const auto pushed = TRY(daemon.call(api::ReviewPush{.sandbox = arguments.sandbox,
                                                            .work = arguments.work,
                                                            .branch = arguments.branch,
                                                            .context = context}));
        for (const auto& note : pushed.notes)
            say(note);
        say("pushed " + arguments.branch + " to " + pushed.remote);
    }
    return {};
}

const char* misuseOf(const ExportArguments& arguments)
{
    if (!arguments.patch.empty() + !arguments.branch.empty() + !arguments.folder.empty() > 1)
        return "give only one of --patch, --branch and --folder";
    if (arguments.branch.empty() && (!arguments.message.empty() || arguments.commits || arguments.push))
        return "--message, --commits and --push need --branch";
    return nullptr;
}

void addDestinationCommand(Command top)
{
    struct Arguments : SelectionArguments {
        bool checkout = false;
        std::string branch;
    };
    const auto arguments = std::make_shared<Arguments>();
    auto command = top.command("destination", "Show or set where a sandbox's changes are meant to go");
    arguments->declareWork(command.sandbox(arguments->sandbox))
        .flag("--checkout", arguments->checkout, "Set it back to your checkout")
        .option("--branch", "NAME", arguments->branch, "Set it to a branch that the sandbox has exported to")
        .footer("It is your checkout until an export to a branch. `diff` and `check` follow it.")
        .action([arguments]() -> Result<int> {
            if (arguments->checkout && !arguments->branch.empty()) {
                say("give only one of --checkout and --branch");
                return exit_status::usage;
            }
            api::ReviewDestination params{.sandbox = arguments->sandbox, .work = arguments->work};
            if (arguments->checkout || !arguments->branch.empty())
                params.branch = arguments->branch;
            const auto branch = TRY(callDaemon(params)).destination;
            printLine(branch.empty() ? "checkout" : "branch " + branch);
            return exit_status::done;
        });
}

} // namespace

Result<> exportPaths(client::Connection& daemon, const std::string& sandbox,
                     const std::vector<std::string>& paths, bool dryRun)
{
    return runExport(daemon, {{sandbox, paths}, {}, {}, {}, {}, false, false, dryRun});
}

void addExportCommands(Command top)
{
    const auto arguments = std::make_shared<ExportArguments>();
    auto command = top.command("export", "Write a sandbox's changes into the project, a branch or a patch");
    arguments->declareWork(arguments->declareSelection(command))
        .rest(arguments->paths)
        .flag("--dry-run", arguments->dryRun, "Say what would be written, and write nothing")
        .option("--patch", "FILE", arguments->patch,
                "Write a patch for `git apply` instead; - is standard output")
        .option("--branch", "NAME", arguments->branch,
                "Commit to this branch instead, leaving your checkout as it is")
        .option("-m,--message", "TEXT", arguments->message, "The commit's message")
        .flag("--commits", arguments->commits,
              "Take the agent's own commits, if they hold exactly the selection")
        .flag("--push", arguments->push, "Push the branch afterwards")
        .option("--folder", "FOLDER", arguments->folder, "Write into this folder instead");
    arguments->declareResolutions(command)
        .footer("Without a PATH it takes all but ignored files and those that would run by themselves.\n"
                "After a conflict nothing is written, and the exit status is 3.")
        .action([arguments]() -> Result<int> {
            if (const char* misuse = misuseOf(*arguments)) {
                say(misuse);
                return exit_status::usage;
            }
            auto daemon = TRY(connectDaemon());
            TRY(runExport(daemon, *arguments));
            if (arguments->work.empty() && arguments->paths.empty() && arguments->hunks.empty())
                nameGitWork(daemon, arguments->sandbox);
            return exit_status::done;
        });

    top.command("undo", "Take back a sandbox's last export, unless that would lose a later edit")
        .sandbox(arguments->sandbox)
        .action([arguments]() -> Result<int> {
            const auto context = TRY(ownContext());
            const auto result =
                TRY(callDaemon(api::ReviewUndo{.sandbox = arguments->sandbox, .context = context}));
            printPaths("took back", result.paths);
            return exit_status::done;
        });
    addDestinationCommand(top);
}

} // namespace paddock::cli
