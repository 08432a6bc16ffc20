#include "app/cli/blueprint_commands.h"

#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/base/text/words.h"

#include <unistd.h>

namespace paddock::cli {
namespace {

struct BlueprintArguments {
    std::string name;
    std::vector<std::string> allow;
    std::vector<std::string> allowPrivate;
    bool noAsk = false;
    bool rebuild = false;
    bool all = false;
    bool json = false;
};

std::string summaryOfBlueprint(const api::Blueprint& blueprint)
{
    if (!blueprint.description.empty())
        return blueprint.description;
    std::vector<std::string> parts;
    for (const auto& [key, value] : {std::pair{"extends ", &blueprint.extends},
                                     {"image ", &blueprint.image},
                                     {"dockerfile ", &blueprint.dockerfile},
                                     {"install_agent ", &blueprint.installAgent}})
        if (!value->empty())
            parts.push_back(key + *value);
    if (!blueprint.setup.empty())
        parts.push_back(text::count(blueprint.setup.size(), "step"));
    return text::join(parts, ", ");
}

Result<int> printBlueprints(const BlueprintArguments& arguments)
{
    const auto context = TRY(ownContext());
    const auto list = TRY(callDaemon(api::BlueprintList{.context = context}));
    std::vector<std::vector<std::string>> rows{{"NAME", "FROM", "ABOUT"}};
    for (const api::Blueprint& blueprint : list)
        rows.push_back({blueprint.name, blueprint.origin + (blueprint.trusted ? "" : " (not trusted)"),
                        summaryOfBlueprint(blueprint)});
    if (arguments.json)
        printJson(list);
    else
        printTable(rows);
    return exit_status::done;
}

Result<int> runBuild(const BlueprintArguments& arguments)
{
    api::BlueprintBuild build{.blueprint = arguments.name,
                              .rebuild = arguments.rebuild,
                              .allow = arguments.allow,
                              .allowPrivate = arguments.allowPrivate,
                              .ask = !arguments.noAsk};
    build.context = TRY(ownContext());
    auto daemon = TRY(connectDaemon());
    daemon.onNotified([](const api::Notification& arrived) {
        if (const auto progress = arrived.as<api::BlueprintProgress>())
            showSetUp(*progress);
    });
    const auto built = TRY(daemon.call(build));
    for (const std::string& notice : built.notices)
        say(notice);
    if (arguments.json)
        printJson(built);
    else
        printLine(arguments.name + " is ready" +
                  (built.imageDigest.empty() ? "" : ", on the image " + built.imageDigest));
    return exit_status::done;
}

Result<int> printBuildLog(const BlueprintArguments& arguments)
{
    const auto context = TRY(ownContext());
    printRaw(TRY(callDaemon(api::BlueprintLog{.context = context, .blueprint = arguments.name})).log);
    return exit_status::done;
}

void printCached(const std::vector<api::CacheItem>& items)
{
    std::vector<std::vector<std::string>> rows{{"ID", "KIND", "SIZE", "USED", "NAME", "OF"}};
    for (const api::CacheItem& item : items)
        rows.push_back({item.id, api::nameOf(item.kind), text::showSize(item.bytes), item.used ? "yes" : "no",
                        item.name, item.project.empty() ? item.digest : item.project});
    if (rows.size() > 1)
        printTable(rows);
}

Result<int> printCache(const BlueprintArguments& arguments)
{
    const auto cache = TRY(callDaemon(api::BlueprintCache{}));
    if (arguments.json)
        printJson(cache);
    else if (cache.items.empty())
        say("nothing is cached");
    else
        printCached(cache.items);
    return exit_status::done;
}

Result<int> runPrune(const BlueprintArguments& arguments)
{
    const auto pruned = TRY(callDaemon(api::BlueprintPrune{.all = arguments.all}));
    if (arguments.json) {
        printJson(pruned);
        return exit_status::done;
    }
    printCached(pruned.removed);
    printLine("freed " + text::showSize(pruned.freed));
    return exit_status::done;
}

} // namespace

void showSetUp(const api::BlueprintProgress& progress)
{
    ignore(sys::writeAll(STDERR_FILENO, progress.output));
}

void addBlueprintCommands(Command top)
{
    const auto arguments = std::make_shared<BlueprintArguments>();
    const std::string asJson = "Print it as JSON";
    Command group = top.command("blueprint", "List, build and prune what sandboxes can start from");
    group.command("ls", "List the blueprints that this project can use")
        .flag("--json", arguments->json, asJson)
        .action([arguments] { return printBlueprints(*arguments); });
    group.command("build", "Run a blueprint's set-up now, unless it is cached")
        .option("blueprint", "NAME", arguments->name, "The blueprint")
        .flag("--rebuild", arguments->rebuild, "Fetch and run everything again")
        .option("--allow", "HOST[:PORT]", arguments->allow, "Allow set-up a public host")
        .option("--allow-private", "HOST[:PORT]", arguments->allowPrivate,
                "Allow set-up a host that may be on this machine or its network")
        .flag("--no-ask", arguments->noAsk, "Deny other hosts at once instead of asking")
        .flag("--json", arguments->json, asJson)
        .action([arguments] { return runBuild(*arguments); });
    group.command("log", "Print the output of a blueprint's last set-up")
        .option("blueprint", "NAME", arguments->name, "The blueprint")
        .action([arguments] { return printBuildLog(*arguments); });
    group.command("cache", "List the cached layers, images and repositories")
        .flag("--json", arguments->json, asJson)
        .action([arguments] { return printCache(*arguments); });
    group.command("prune", "Remove the outdated ones that no sandbox uses")
        .flag("--all", arguments->all, "Also the newest ones, which the next start then builds again")
        .flag("--json", arguments->json, asJson)
        .action([arguments] { return runPrune(*arguments); });
}

} // namespace paddock::cli
