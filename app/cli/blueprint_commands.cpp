#include "app/cli/blueprint_commands.h"

#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/base/text/words.h"

#include <nlohmann/json.hpp>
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

std::string summaryOfBlueprint(const Json& blueprint)
{
    if (std::string description = blueprint["description"]; !description.empty())
        return description;
    std::vector<std::string> parts;
    for (const char* key : {"extends", "image", "dockerfile", "install_agent"})
        if (blueprint[key].is_string())
            parts.push_back(key + (' ' + blueprint[key].get<std::string>()));
    if (!blueprint["setup"].empty())
        parts.push_back(text::count(blueprint["setup"].size(), "step"));
    return text::join(parts, ", ");
}

Result<int> printBlueprints(const BlueprintArguments& arguments)
{
    const Json context = TRY(ownContext());
    const Json list = TRY(callDaemon("blueprint.list", {{"context", context}}));
    std::vector<std::vector<std::string>> rows{{"NAME", "FROM", "ABOUT"}};
    for (const Json& blueprint : list)
        rows.push_back(
            {blueprint["name"],
             blueprint.value("origin", "") + (blueprint["trusted"] == true ? "" : " (not trusted)"),
             summaryOfBlueprint(blueprint)});
    if (arguments.json)
        printJson(list);
    else
        printTable(rows);
    return exit_status::done;
}

Result<int> runBuild(const BlueprintArguments& arguments)
{
    Json params{{"blueprint", arguments.name},
                {"rebuild", arguments.rebuild},
                {"allow", arguments.allow},
                {"allow_private", arguments.allowPrivate},
                {"ask", !arguments.noAsk}};
    params["context"] = TRY(ownContext());
    auto daemon = TRY(connectDaemon());
    daemon.onNotification([](const std::string& method, const Json& progress) {
        if (method == "blueprint.progress")
            showSetUp(progress);
    });
    const Json built = TRY(daemon.call("blueprint.build", std::move(params)));
    for (const Json& notice : built["notices"])
        say(notice.get<std::string>());
    if (arguments.json)
        printJson(built);
    else
        printLine(
            arguments.name + " is ready" +
            (built["image_digest"].is_null() ? "" : ", on the image " + built.value("image_digest", "")));
    return exit_status::done;
}

Result<int> printBuildLog(const BlueprintArguments& arguments)
{
    const Json context = TRY(ownContext());
    printRaw(TRY(callDaemon("blueprint.log", {{"context", context}, {"blueprint", arguments.name}}))
                 .value("log", ""));
    return exit_status::done;
}

void printCached(const Json& items)
{
    std::vector<std::vector<std::string>> rows{{"ID", "KIND", "SIZE", "USED", "NAME", "OF"}};
    for (const Json& item : items) {
        const Json& of = item["project"].is_null() ? item["digest"] : item["project"];
        rows.push_back({item["id"], item["kind"], text::showSize(item["bytes"]),
                        item["used"] == true ? "yes" : "no", item["name"],
                        of.is_null() ? "" : of.get<std::string>()});
    }
    if (rows.size() > 1)
        printTable(rows);
}

Result<int> printCache(const BlueprintArguments& arguments)
{
    const Json cache = TRY(callDaemon("blueprint.cache", {}));
    if (arguments.json)
        printJson(cache);
    else if (cache["items"].empty())
        say("nothing is cached");
    else
        printCached(cache["items"]);
    return exit_status::done;
}

Result<int> runPrune(const BlueprintArguments& arguments)
{
    const Json pruned = TRY(callDaemon("blueprint.prune", {{"all", arguments.all}}));
    if (arguments.json) {
        printJson(pruned);
        return exit_status::done;
    }
    printCached(pruned["removed"]);
    printLine("freed " + text::showSize(pruned["freed"]));
    return exit_status::done;
}

} // namespace

void showSetUp(const Json& progress)
{
    ignore(sys::writeAll(STDERR_FILENO, progress.value("output", "")));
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
