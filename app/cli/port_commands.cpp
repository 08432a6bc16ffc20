#include "app/cli/daemon_link.h"
#include "app/cli/network_commands.h"
#include "app/cli/output.h"
#include "core/api/types/ports.h"

#include <charconv>
#include <map>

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
    const auto ports = TRY(callDaemon(api::PortList{arguments.sandbox}));
    if (arguments.json) {
        printJson(ports);
        return exit_status::done;
    }
    std::map<int, std::vector<std::string>> byPort;
    const auto rowOf = [&](int port) -> std::vector<std::string>& {
        return byPort.try_emplace(port, std::vector<std::string>{std::to_string(port), "-", ""})
            .first->second;
    };
    for (const auto& listener : ports.listening)
        rowOf(listener.port)[1] = listener.process;
    for (const auto& forward : ports.forwards)
        rowOf(forward.port)[2] += "open at " + forward.url + (forward.login ? " for a login " : " ");
    for (const auto& hostPort : ports.hostPorts)
        rowOf(hostPort.port)[2] = "leads to this computer, by " + hostPort.rule;
    std::vector<std::vector<std::string>> rows{{"PORT", "PROGRAM", "STATE"}};
    for (auto& [port, row] : byPort) {
        if (row[2].empty())
            row[2] = "not forwarded";
        rows.push_back(row);
    }
    printTable(rows);
    return exit_status::done;
}

Result<int> closeForwards(client::Connection& daemon, const api::PortForward& wanted)
{
    const auto ports = TRY(daemon.call(api::PortList{wanted.sandbox}));
    bool found = false;
    for (const auto& forward : ports.forwards) {
        if (forward.port != wanted.port || (wanted.hostPort && forward.hostPort != wanted.hostPort))
            continue;
        TRY(daemon.call(api::PortClose{.sandbox = wanted.sandbox, .hostPort = forward.hostPort}));
        found = true;
    }
    if (!found)
        return fail(Error::Code::NotFound, "there is no such forward; `paddock ports` lists them");
    return exit_status::done;
}

Result<int> forwardOrClose(const PortArguments& arguments)
{
    const auto colon = arguments.port.find(':');
    api::PortForward params{.sandbox = arguments.sandbox};
    params.port = TRY(typedPort(arguments.port.substr(0, colon)));
    if (colon != std::string::npos)
        params.hostPort = TRY(typedPort(arguments.port.substr(colon + 1)));
    auto daemon = TRY(connectDaemon());
    if (arguments.close)
        return closeForwards(daemon, params);
    const auto forward = TRY(daemon.call(params));
    if (arguments.json)
        printJson(forward);
    else
        printLine(forward.url);
    return exit_status::done;
}

Result<int> grantHostPort(const PortArguments& arguments)
{
    const auto port = TRY(typedPort(arguments.port));
    const auto scope = api::named<api::Scope>(arguments.scope).value_or(api::Scope::Run);
    const auto made =
        TRY(callDaemon(api::PortGrant{.sandbox = arguments.sandbox, .port = port, .scope = scope}));
    printLine("The sandbox can use this computer's localhost:" + std::to_string(port) + ". " + made.warning +
              " `paddock revoke " + made.grant + "` takes that back.");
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
