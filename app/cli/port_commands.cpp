#include "app/cli/daemon_link.h"
#include "app/cli/network_commands.h"
#include "app/cli/output.h"

#include <charconv>
#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

struct PortArguments {
    std::string sandbox;
    std::string port;
    std::string scope = "run";
    bool close = false;
    bool json = false;
};

Result<std::uint16_t> typedPort(std::string_view text)
{
    std::uint16_t port = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
    if (error != std::errc() || end != text.end() || port == 0)
        return fail(Error::Code::Invalid,
                    "\"" + std::string(text) + "\" is not a port; use a number from 1 to 65535");
    return port;
}

Result<int> showPorts(const PortArguments& arguments)
{
    const Json ports = TRY(callDaemon("port.list", {{"sandbox", arguments.sandbox}}));
    if (arguments.json) {
        printJson(ports);
        return exit_status::done;
    }
    std::map<int, std::vector<std::string>> byPort;
    const auto rowOf = [&](const Json& entry) -> std::vector<std::string>& {
        return byPort
            .try_emplace(entry["port"].get<int>(), std::vector<std::string>{entry["port"].dump(), "-", ""})
            .first->second;
    };
    for (const Json& listener : ports["listening"])
        rowOf(listener)[1] = listener.value("process", "");
    for (const Json& forward : ports["forwards"])
        rowOf(forward)[2] +=
            "open at " + forward.value("url", "") + (forward["login"] == true ? " for a login " : " ");
    for (const Json& hostPort : ports["host_ports"])
        rowOf(hostPort)[2] = "leads to this computer, by " + hostPort.value("rule", "");
    std::vector<std::vector<std::string>> rows{{"PORT", "PROGRAM", "STATE"}};
    for (auto& [port, row] : byPort) {
        if (row[2].empty())
            row[2] = "not forwarded";
        rows.push_back(row);
    }
    printTable(rows);
    return exit_status::done;
}

Result<int> closeForwards(client::Connection& daemon, const Json& wanted)
{
    const Json ports = TRY(daemon.call("port.list", {{"sandbox", wanted["sandbox"]}}));
    bool found = false;
    for (const Json& forward : ports["forwards"]) {
        if (forward["port"] != wanted["port"] ||
            forward["host_port"] != wanted.value("host_port", forward["host_port"]))
            continue;
        TRY(daemon.call("port.close", {{"sandbox", wanted["sandbox"]}, {"host_port", forward["host_port"]}}));
        found = true;
    }
    if (!found)
        return fail(Error::Code::NotFound, "there is no such forward; `paddock ports` lists them");
    return exit_status::done;
}

Result<int> forwardOrClose(const PortArguments& arguments)
{
    const auto colon = arguments.port.find(':');
    Json params{{"sandbox", arguments.sandbox}};
    params["port"] = TRY(typedPort(arguments.port.substr(0, colon)));
    if (colon != std::string::npos)
        params["host_port"] = TRY(typedPort(arguments.port.substr(colon + 1)));
    auto daemon = TRY(connectDaemon());
    if (arguments.close)
        return closeForwards(daemon, params);
    const Json forward = TRY(daemon.call("port.forward", params));
    if (arguments.json)
        printJson(forward);
    else
        printLine(forward.value("url", ""));
    return exit_status::done;
}

Result<int> grantHostPort(const PortArguments& arguments)
{
    const auto port = TRY(typedPort(arguments.port));
    const Json made = TRY(callDaemon(
        "port.grant", {{"sandbox", arguments.sandbox}, {"port", port}, {"scope", arguments.scope}}));
    printLine("The sandbox can use this computer's localhost:" + std::to_string(port) + ". " +
              made.value("warning", "") + " `paddock revoke " + made.value("grant", "") +
              "` takes that back.");
    return exit_status::done;
}

} // namespace

void addPortCommands(Command top)
{
    const auto arguments = std::make_shared<PortArguments>();
    top.command("ports", "List a sandbox's servers, its forwards, and the ports of this computer that it has")
        .sandboxToRead(arguments->sandbox)
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return showPorts(*arguments); });
    top.command("forward", "Open a sandbox's port on this computer's localhost, and print its address")
        .sandbox(arguments->sandbox)
        .option("port", "PORT[:HOSTPORT]", arguments->port, "Without HOSTPORT, the same port if it is free")
        .flag("--close", arguments->close, "Close it, and its connections")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return forwardOrClose(*arguments); });
    top.command("host-port",
                "Let a sandbox use a service on this computer's localhost; writes to it are real")
        .sandbox(arguments->sandbox)
        .option("port", "PORT", arguments->port, "The service's port, which is the same inside")
        .choice("--for", {"run", "1h", "project"}, arguments->scope,
                "How long it stands; by default, this run")
        .action([arguments] { return grantHostPort(*arguments); });
}

} // namespace paddock::cli
