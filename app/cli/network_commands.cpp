#include "app/cli/network_commands.h"

#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/network.h"

namespace paddock::cli {
namespace {

struct NetworkArguments {
    std::string sandbox;
    std::string host;
    std::string scope = "run";
    bool isPrivate = false;
    bool json = false;
    bool allow = false;
};

Result<int> allowOrBlock(const NetworkArguments& arguments, bool allow)
{
    const api::HostDecision decision{.sandbox = arguments.sandbox,
                                     .host = arguments.host,
                                     .scope =
                                         api::named<api::Scope>(arguments.scope).value_or(api::Scope::Run),
                                     .isPrivate = arguments.isPrivate};
    const auto made =
        TRY(allow ? callDaemon(api::NetworkAllow{decision}) : callDaemon(api::NetworkBlock{decision}));
    if (arguments.json)
        printJson(made);
    else
        printLine((allow ? "Allowed " : "Blocked ") + made.target + ". `paddock revoke " + made.grant +
                  "` takes that back.");
    return exit_status::done;
}

Result<int> listPresets(bool json)
{
    const auto context = TRY(ownContext());
    const auto presets = TRY(callDaemon(api::NetworkPresets{context}));
    if (json) {
        printJson(presets);
        return exit_status::done;
    }
    for (const auto& preset : presets) {
        printLine(preset.name + ": " + preset.summary);
        for (const auto& host : preset.hosts)
            printLine("    " + host.host + (host.from.empty() ? "" : "  (from " + host.from + ")"));
        for (const auto& notice : preset.notices)
            printLine("    " + notice);
    }
    return exit_status::done;
}

Result<int> proposeRules(const NetworkArguments& arguments)
{
    auto daemon = TRY(connectDaemon());
    const auto proposal = TRY(daemon.call(api::NetworkPropose{arguments.sandbox}));
    if (arguments.json)
        printJson(proposal);
    else
        printRaw(proposal.toml);
    if (proposal.hosts.empty())
        say("it has reached no host beyond its policy");
    if (proposal.truncated)
        say("these are the 500 hosts that it used most");
    if (!arguments.allow || proposal.hosts.empty())
        return exit_status::done;
    for (const auto& host : proposal.hosts)
        TRY(daemon.call(api::NetworkAllow{{.sandbox = arguments.sandbox,
                                           .host = host.host,
                                           .scope = api::Scope::Project,
                                           .isPrivate = host.isPrivate}}));
    say("these hosts are now allowed for the project; `paddock grants` lists them");
    return exit_status::done;
}

} // namespace

void addNetworkCommands(Command top)
{
    const auto arguments = std::make_shared<NetworkArguments>();
    for (const bool allow : {true, false}) {
        Command command =
            allow ? top.command("allow", "Let a sandbox connect to a host, from now on")
                  : top.command("block", "Deny a sandbox a host, and close its connections there");
        command.sandbox(arguments->sandbox)
            .option("host", "HOST[:PORT]", arguments->host, "A name, *.NAME, an address or a range")
            .choice("--for", {"run", "1h", "project"}, arguments->scope,
                    "How long it stands; by default, this run")
            .flag("--json", arguments->json, "Print JSON");
        if (allow)
            command.flag("--private", arguments->isPrivate,
                         "Also if it is on this computer or your local network");
        command.action([arguments, allow] { return allowOrBlock(*arguments, allow); });
    }
    top.command("presets", "List the presets, with the hosts that your tool settings give them")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return listPresets(arguments->json); });
    top.command("propose",
                "Print the host rules that a sandbox's connections would need, as for paddock.toml")
        .sandboxToRead(arguments->sandbox, [arguments] { return arguments->allow; })
        .flag("--allow", arguments->allow, "Also allow them all for the project")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return proposeRules(*arguments); });
}

} // namespace paddock::cli
