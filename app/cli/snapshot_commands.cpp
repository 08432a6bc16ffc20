#include "app/cli/daemon_link.h"
#include "app/cli/dependencies.h"
#include "app/cli/output.h"
#include "app/cli/review.h"
#include "core/api/types/compare.h"
#include "core/api/types/snapshots.h"
#include "core/api/types/storage.h"
#include "core/base/text/words.h"

namespace paddock::cli {
namespace {

struct SnapshotArguments {
    std::string name;
    std::string tag;
    std::string fork;
    std::string from;
    std::vector<std::string> words;
    bool json = false;
    bool list = false;
    bool noBackup = false;
    bool force = false;
};

Result<int> takeSnapshot(const SnapshotArguments& arguments)
{
    if (arguments.words.size() > 1) {
        say("give one tag at most");
        return exit_status::usage;
    }
    const auto taken = TRY(
        callDaemon(api::SnapshotCreate{arguments.name, arguments.words.empty() ? "" : arguments.words[0]}));
    if (arguments.json)
        printJson(taken);
    else
        printLine(taken.tag);
    return exit_status::done;
}

Result<int> listSnapshots(const SnapshotArguments& arguments)
{
    for (const auto& tag : arguments.words)
        TRY(callDaemon(api::SnapshotRemove{arguments.name, tag}));
    if (!arguments.words.empty())
        return exit_status::done;
    const auto snapshots = TRY(callDaemon(api::SnapshotList{arguments.name}));
    std::vector<std::vector<std::string>> rows{{"TAG", "TAKEN (UTC)", "CHANGES", "ADDED"}};
    for (const auto& snapshot : snapshots)
        rows.push_back({snapshot.tag, text::timestamp(snapshot.time.ms).substr(0, 19).replace(10, 1, " "),
                        std::to_string(snapshot.changes), text::showSize(snapshot.bytes)});
    if (arguments.json)
        printJson(snapshots);
    else if (snapshots.empty())
        say(arguments.name + " has no snapshots; take one with `paddock snapshot " + arguments.name +
            " TAG`");
    else
        printTable(rows);
    return exit_status::done;
}

Result<int> restoreSnapshot(const SnapshotArguments& arguments)
{
    const auto context = TRY(ownContext());
    const auto restored = TRY(callDaemon(api::SnapshotRestore{
        .sandbox = arguments.name, .tag = arguments.tag, .context = context, .backup = !arguments.noBackup}));
    say("restored " + arguments.tag +
        (restored.backup.empty()
             ? ""
             : "; `paddock restore " + arguments.name + ' ' + restored.backup + "` takes that back"));
    if (restored.notRestarted.empty())
        return exit_status::done;
    return fail(Error::Code::State, "it did not start again: " + restored.notRestarted);
}

Result<int> forkSandbox(const SnapshotArguments& arguments)
{
    api::SandboxFork params{.sandbox = arguments.name, .name = arguments.fork};
    if (!arguments.from.empty())
        params.tag = arguments.from;
    printLine(TRY(callDaemon(params)).name);
    say("it is not running; use `paddock start` or `paddock exec`");
    return exit_status::done;
}

Result<int> comparePoints(const SnapshotArguments& arguments)
{
    if (arguments.words.size() > 1) {
        say("give two points at most");
        return exit_status::usage;
    }
    api::Points points{.sandbox = arguments.name, .from = arguments.from};
    if (!arguments.words.empty())
        points.to = arguments.words[0];
    return showComparison(points, arguments.json ? Shown::Json : arguments.list ? Shown::List : Shown::Patch);
}

Result<int> listVolumes(bool json)
{
    const auto volumes = TRY(callDaemon(api::VolumeList{}));
    std::vector<std::vector<std::string>> rows{{"NAME", "SIZE", "SANDBOXES", "PROJECT"}};
    for (const auto& volume : volumes)
        rows.push_back({volume.name, text::showSize(volume.bytes), text::join(volume.sandboxes, ", "),
                        volume.project.empty() ? "any" : volume.project});
    if (json)
        printJson(volumes);
    else if (volumes.empty())
        say("there are no volumes; `paddock run --volume NAME:TARGET` makes one");
    else
        printTable(rows);
    return exit_status::done;
}

void addVolumeCommands(Command volume, const std::shared_ptr<SnapshotArguments>& arguments)
{
    volume.command("ls", "List the volumes")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return listVolumes(arguments->json); });
    volume.command("rm", "Delete a volume of this project, or a shared one, with all its files")
        .option("volume", "NAME", arguments->name, "The volume")
        .option("--project", "FOLDER", arguments->from, "Another project's, as `paddock volume ls` shows it")
        .flag("-f,--force", arguments->force, "Even if stopped sandboxes name it")
        .action([arguments]() -> Result<int> {
            const auto context = TRY(ownContext());
            TRY(callDaemon(api::VolumeRemove{.name = arguments->name,
                                             .project = arguments->from,
                                             .context = context,
                                             .force = arguments->force}));
            return exit_status::done;
        });
}

} // namespace

Result<int> showComparison(const api::Points& points, Shown as)
{
    const auto changes = TRY(callDaemon(api::CompareChanges{points})).changes;
    if (as == Shown::Json) {
        printJson(changes);
    } else if (as == Shown::List) {
        printChangeList(changes, false);
    } else {
        sayDependencies(changes);
        showPatch(TRY(callDaemon(api::ComparePatch{points})).patch.data);
        for (const auto& change : changes)
            if (change.ignored)
                say(change.path + ": ignored by git, so not in the patch");
    }
    return exit_status::done;
}

void addSnapshotCommands(Command top)
{
    const auto arguments = std::make_shared<SnapshotArguments>();
    top.command("snapshot", "Keep a sandbox's workspace as it is now")
        .sandbox(arguments->name)
        .option("tag", "TAG", arguments->words, "What to call it; by default a number")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return takeSnapshot(*arguments); });
    top.command("snapshots", "List or remove a sandbox's snapshots")
        .sandboxToRead(arguments->name, [arguments] { return !arguments->words.empty(); })
        .option("--rm", "TAG", arguments->words, "Remove this one")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return listSnapshots(*arguments); });
    top.command("restore", "Put a sandbox's workspace back to a snapshot, and restart it if it runs")
        .sandbox(arguments->name)
        .option("tag", "TAG", arguments->tag, "The snapshot, or `start`")
        .flag("--no-backup", arguments->noBackup, "Take no snapshot first, so that it cannot be undone")
        .action([arguments] { return restoreSnapshot(*arguments); });
    top.command("fork", "Make a new sandbox with a copy of another's workspace")
        .sandbox(arguments->name)
        .option("new", "NEW", arguments->fork, "The new sandbox's name")
        .option("--from", "TAG", arguments->from, "Copy this snapshot, or `start`, instead")
        .action([arguments] { return forkSandbox(*arguments); });
    top.command("compare", "Show the difference between two points of a sandbox or its forks")
        .sandboxToRead(arguments->name)
        .option("from", "FROM", arguments->from, "The earlier point")
        .option("to", "TO", arguments->words, "The later point; by default now")
        .flag("--json", arguments->json, "Print the list of changes as JSON instead of a patch")
        .flag("--stat", arguments->list, "Print one line for each file")
        .footer("A point is start, now or a snapshot's tag. OTHER:POINT is a point of another sandbox.")
        .action([arguments] { return comparePoints(*arguments); });
    addVolumeCommands(top.command("volume", "List or remove the folders that sandboxes share"), arguments);
}

} // namespace paddock::cli
