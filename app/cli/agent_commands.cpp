#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/agents.h"
#include "core/api/types/home.h"
#include "core/api/types/policy_proposals.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <array>

namespace paddock::cli {
namespace {

struct AgentArguments {
    std::string agent;
    std::string keep;
    std::string list;
    std::vector<std::string> paths;
    bool json = false;
    bool share = false;
    bool separate = false;
    bool dryRun = false;
};

template <typename M>
Result<typename M::Reply> callHere(M params)
{
    params.context = TRY(ownContext());
    return callDaemon(params);
}

std::string whereInstalled(const api::AgentProfile& agent)
{
    return agent.installed ? agent.program : "not installed";
}

std::string keysInUse(const api::AgentProfile& agent)
{
    std::vector<std::string> names;
    for (const auto& key : agent.keys)
        if (key.set)
            names.push_back(key.env);
    return text::join(names, ", ");
}

void printSection(const std::string& heading, const std::vector<std::string>& lines)
{
    if (lines.empty())
        return;
    printLine("");
    printLine(heading);
    for (const auto& line : lines)
        printLine("  " + line);
}

Result<int> listAgents(bool json)
{
    const auto agents = TRY(callHere(api::AgentList{}));
    std::vector<std::vector<std::string>> rows{{"ID", "NAME", "PROGRAM", "KEY", "TRIED WITH"}};
    std::vector<std::string> errors;
    for (const auto& agent : agents) {
        if (!agent.error.empty())
            errors.push_back(agent.error);
        else
            rows.push_back({agent.id, agent.name, whereInstalled(agent), keysInUse(agent),
                            !agent.file.empty() ? "your own profile" : agent.tried});
    }
    json ? printJson(agents) : printTable(rows);
    for (const auto& error : errors)
        say(error);
    return errors.empty() ? exit_status::done : exit_status::failed;
}

Result<int> showAgent(const AgentArguments& arguments)
{
    const auto inspected = TRY(callHere(api::AgentInspect{.agent = arguments.agent}));
    if (arguments.json) {
        printJson(inspected);
        return exit_status::done;
    }
    const api::AgentProfile& agent = inspected.profile;
    std::vector<std::string> command = agent.command;
    command.insert(command.end(), agent.flags.begin(), agent.flags.end());
    printLine(agent.name + ": " + whereInstalled(agent));
    if (!agent.installed)
        printSection("To install it:", agent.install);
    printSection("Runs:", {text::showCommand(command)});
    if (!agent.refusal.empty())
        printSection("Would not start:", {agent.refusal});
    std::vector<std::string> gateways;
    gateways.reserve(agent.gateways.size());
    for (const auto& gateway : agent.gateways)
        gateways.push_back(gateway.origin + ", following " + gateway.namedBy);
    printSection("Gateways:", gateways);
    printSection("Note:", agent.notices);
    std::vector<std::string> reached = agent.hosts;
    for (const auto& preset : agent.presets)
        reached.push_back("the hosts of the preset " + preset);
    printSection("Can reach:", reached);
    printSection("Denied without asking:", agent.quietHosts);
    std::vector<std::string> lines;
    lines.reserve(agent.keys.size());
    for (const auto& key : agent.keys)
        lines.push_back(key.env + (key.set ? ": sent to " + text::join(key.hosts, ", ") : ": not set"));
    printSection("Keys, of which the sandbox sees only placeholders:", lines);
    printSection("Carried over:", inspected.carried);
    lines.clear();
    for (const auto& thing : inspected.leftOut)
        lines.push_back(thing.what + ": " + thing.why);
    printSection("Not carried over:", lines);
    return exit_status::done;
}

void printHomeItems(const api::HomeListing& listing)
{
    std::vector<std::vector<std::string>> rows;
    for (const auto& item : listing.items) {
        const std::string size = text::showSize(item.bytes);
        const std::string files =
            item.files == 0 ? "an empty folder" : text::count(item.files, "file") + ", " + size;
        rows.push_back({nameOf(item.status), item.path,
                        item.status == api::HomeItemStatus::Deleted ? ""
                        : item.kind == api::HomeItemKind::Link      ? "a link to " + item.text
                        : item.kind == api::HomeItemKind::File      ? size
                        : item.kind == api::HomeItemKind::Cache     ? "a cache, " + files
                                                                    : files});
    }
    if (!rows.empty())
        printTable(rows);
    if (listing.more > 0)
        printLine("and " + std::to_string(listing.more) + " more");
}

Result<int> listOrKeepHome(const AgentArguments& arguments)
{
    const bool keeps = !arguments.keep.empty();
    api::HomeKeep keep{.sandbox = arguments.keep};
    for (const auto& path : arguments.paths)
        (keep.items ? *keep.items : keep.items.emplace()).push_back({.path = path});
    const auto listing =
        TRY(keeps ? callDaemon(keep) : callDaemon(api::HomeList{arguments.list, arguments.paths}));
    arguments.json ? printJson(listing) : printHomeItems(listing);
    if (listing.items.empty())
        say("its home has nothing that the project does not keep already");
    else if (keeps)
        say("kept for the project; each of its sandboxes has that from its next start");
    return exit_status::done;
}

Result<int> chooseHome(const AgentArguments& arguments)
{
    const std::array given{arguments.share, arguments.separate, !arguments.keep.empty(),
                           !arguments.list.empty()};
    if (std::ranges::count(given, true) > 1) {
        say("give only one of --list, --keep, --share and --separate");
        return exit_status::usage;
    }
    if (!arguments.keep.empty() || !arguments.list.empty())
        return listOrKeepHome(arguments);
    if (!arguments.paths.empty()) {
        say("a path goes with --list NAME or --keep NAME");
        return exit_status::usage;
    }
    const bool changes = arguments.share || arguments.separate;
    const auto home =
        TRY(callHere(api::ProjectHome{.shared = changes ? std::optional(arguments.share) : std::nullopt}));
    if (arguments.json) {
        printJson(home);
        return exit_status::done;
    }
    printLine(std::string(changes ? "From the next start, this project " : "This project ") +
              (home.shared ? "uses the shared home." : "has a home of its own."));
    if (!arguments.separate)
        printLine(home.shares);
    printSection("Projects that use the shared home:", home.projects);
    return exit_status::done;
}

Result<int> initProject(const AgentArguments& arguments)
{
    const auto proposal =
        TRY(callHere(api::PolicyPropose{.agent = arguments.agent, .write = !arguments.dryRun}));
    printRaw(proposal.text);
    if (!arguments.dryRun)
        say("wrote " + proposal.file + "; read it, then run `paddock trust`");
    return exit_status::done;
}

} // namespace

void addAgentCommands(Command top)
{
    const auto arguments = std::make_shared<AgentArguments>();

    Command agents = top.command("agents", "List the agents' profiles, and which agents are installed");
    agents.flag("--json", arguments->json, "Print JSON").action([arguments] {
        return listAgents(arguments->json);
    });
    agents.command("show", "Print what an agent gets in a sandbox, and what of yours is not carried over")
        .option("agent", "ID", arguments->agent, "The profile")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return showAgent(*arguments); });
    agents.command("home", "List or keep what a sandbox put into its home, or share logins between projects")
        .option("--list", "NAME", arguments->list, "List what this sandbox has put into its home")
        .option("--keep", "NAME", arguments->keep, "Keep that for the project's other sandboxes")
        .option("paths", "PATH", arguments->paths, "Only these, such as ~/.claude/CLAUDE.md or .local/bin")
        .flag("--share", arguments->share, "Use the shared home, to sign in once for several projects")
        .flag("--separate", arguments->separate, "Go back to the project's own home")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return chooseHome(*arguments); });

    top.command("init", "Propose a policy for this project, print it, and write it to paddock.toml")
        .option("--agent", "ID", arguments->agent, "The project's agent, in place of one that is installed")
        .flag("--dry-run", arguments->dryRun, "Only print it")
        .action([arguments] { return initProject(*arguments); });
}

} // namespace paddock::cli
