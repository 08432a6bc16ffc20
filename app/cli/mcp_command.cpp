#include "app/cli/automation.h"
#include "app/cli/mcp_tools.h"
#include "app/cli/output.h"

#include <array>
#include <poll.h>
#include <unistd.h>

namespace paddock::cli {
namespace {

constexpr std::string_view mcpInstructions =
    "Runs code in isolated sandboxes on the user's machine. Each has a private copy of the project, so "
    "nothing "
    "you do there changes the project; only the user can export changes. The user's policy decides what the "
    "network reaches, and `denials` in a result says what it refused.";

/// Until the input ends, or a signal asks for that.
Result<> serveTools(SandboxTools& tools)
{
    const auto signals = TRY(catchRequestsToEnd());
    mcp::Server server({.name = "paddock",
                        .version = PADDOCK_VERSION,
                        .instructions = std::string(mcpInstructions),
                        .tools = tools.tools(),
                        .longestLine = 8 << 20},
                       printRaw);
    std::array<char, 65536> buffer{};
    for (;;) {
        std::vector<pollfd> watched{{signals.get(), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
        for (const int socket : tools.sockets())
            watched.push_back({socket, POLLIN, 0});
        const int timeout = server.hasCalls() ? 10000 : -1;
        if (sys::retry([&] { return ::poll(watched.data(), watched.size(), timeout); }) == 0)
            server.reportProgress("still running");
        if (watched[0].revents != 0)
            return {};
        for (std::size_t at = 2; at < watched.size(); ++at)
            if (watched[at].revents != 0)
                tools.onReadable(watched[at].fd);
        if (watched[1].revents == 0)
            continue;
        const auto count = sys::retry([&] { return ::read(STDIN_FILENO, buffer.data(), buffer.size()); });
        if (count <= 0)
            return check(count, "reading the standard input");
        server.receive({buffer.data(), static_cast<std::size_t>(count)});
    }
}

} // namespace

void addMcpCommand(Command top)
{
    const auto options = std::make_shared<SandboxTools::Options>();
    top.command("mcp", "Serve an agent outside, over MCP, the tools to run code in sandboxes of this project")
        .option("--blueprint", "B", options->blueprint, "The blueprint of its sandboxes")
        .option("--allow", "HOST[:PORT]", options->allow, "Allow them a public host")
        .flag("--no-ask", options->noAsk, "Deny other hosts at once instead of asking you")
        .option("--pool", "POOL", options->pool, "Take them from a pool instead, with the pool's settings")
        .action([options]() -> Result<int> {
            if (!options->pool.empty() &&
                (!options->blueprint.empty() || !options->allow.empty() || options->noAsk)) {
                say("a pool has settings of its own, so --pool goes with no other option");
                return exit_status::usage;
            }
            SandboxTools tools(*options);
            const auto served = serveTools(tools);
            tools.closeAll();
            TRY(served);
            return exit_status::done;
        });
}

} // namespace paddock::cli
