#include "core/features/ask/service.h"

#include "core/base/sys/sockets.h"
#include "core/features/ask/host_command.h"
#include "core/features/ask/kinds.h"
#include "core/features/ask/sandbox_info.h"
#include "core/features/ask/tools.h"
#include "core/supervisor/sandboxes/run.h"

#include <unistd.h>

namespace paddock::ask {
namespace {

using supervisor::SandboxPtr;

constexpr std::size_t longestReport = 64 << 10;

constexpr const char* usageText =
    R"(Ask the user for more than this sandbox allows. A request waits for the answer.

  paddock-ask host HOST[:PORT]... --reason TEXT   Connect to a host
  paddock-ask path PATH [--copy] --reason TEXT    See a file or folder of the user's
  paddock-ask secret NAME [HOST...] --reason TEXT Use a secret; name hosts unless the policy does
  paddock-ask http METHOD URL --reason TEXT       Send a request that HTTP rules hold back
  paddock-ask port PORT --reason TEXT             Reach a port on the user's localhost
  paddock-ask limit NAME AMOUNT --reason TEXT     Raise memory, cpus, processes, disk or time
  paddock-ask run [--timeout T] --reason TEXT -- COMMAND...
                                                  Run one command outside, with no shell
  paddock-ask allowed                             List what you may do
  paddock-ask denied                              List what was just denied, and why
  paddock-ask mcp                                 Serve all this as MCP tools

Exit status: 0 granted, 1 denied, 2 usage. `run` gives the command's own, 124 at its time limit, and 126 if
it was not run.
)";

void conclude(Exchange& exchange, const Outcome& outcome)
{
    exchange.print(outcome.output);
    exchange.printError(outcome.errors);
    exchange.finish(outcome.status);
}

} // namespace

Service::Service(supervisor::Services& services, supervisor::Registry& registry,
                 supervisor::Approvals& approvals)
    : m_approvals(approvals)
{
    connect(&registry, &supervisor::Registry::runBegan, this, [this](const SandboxPtr& sandbox) {
        if (const auto opened = open(sandbox); !opened)
            sandbox->addNotice("paddock-ask will not work: " + opened.error().message());
    });

    approvals.addKind(hostCommandKind(services));
    approvals.addKind(limitKind());
}

Result<> Service::open(const SandboxPtr& sandbox)
{
    const std::string shared = sandbox->run()->sharedFolder() + "/";
    const std::string program = shared + "bin/" + wire::ask::programName;
    TRY(check(::symlink("paddock-init", program.c_str()), "making", program));
    auto listener = TRY(sys::listenUnix(shared + wire::ask::socketName));
    TRY(sys::setNonBlocking(listener.get()));

    const auto channel = std::make_shared<Channel>(std::move(listener));
    channel->setParent(sandbox->run());
    sandbox->run()->keep(channel);
    connect(channel.get(), &Channel::called, this,
            [this, weak = std::weak_ptr(sandbox)](Exchange& exchange) { serve(weak.lock(), exchange); });
    return {};
}

void Service::serve(const SandboxPtr& sandbox, Exchange& exchange)
{
    const auto& arguments = exchange.arguments();
    if (arguments.empty())
        return conclude(exchange, {status::usage, {}, usageText});
    const std::string& command = arguments.front();
    if (command == "help" || command == "-h" || (arguments.size() <= 2 && arguments.back() == "--help"))
        conclude(exchange, {0, usageText, {}});
    else if (command == "allowed")
        conclude(exchange, {0, whatIsAllowed(m_approvals, *sandbox), {}});
    else if (command == "denied")
        conclude(exchange, {0, whatWasDenied(m_approvals, *sandbox), {}});
    else if (command == "mcp")
        serveTools(m_approvals, sandbox, exchange);
    else if (command == "report" && arguments.size() == 2)
        takeReport(sandbox, exchange);
    else
        takeAgentRequest(sandbox, exchange);
}

void Service::takeReport(const SandboxPtr& sandbox, Exchange& exchange)
{
    connect(&exchange, &Exchange::input, this,
            [this, sandbox, &exchange, report = std::string()](const std::string& bytes) mutable {
                report.append(bytes, 0, longestReport - report.size());
                if (!bytes.empty())
                    return;
                emit reported(sandbox, exchange.arguments().back(), report);
                exchange.finish(0);
            });
    exchange.wantInput();
}

void Service::takeAgentRequest(const SandboxPtr& sandbox, Exchange& exchange)
{
    auto agentRequest = parseAgentRequest(exchange.arguments());
    if (!agentRequest)
        return conclude(exchange,
                        {status::usage, {}, "paddock-ask: " + agentRequest.error().message() + '\n'});
    agentRequest->asked.folder = exchange.folder();
    agentRequest->asker = exchange.asker();
    plead(m_approvals, sandbox, std::move(*agentRequest), [&exchange](const Outcome& outcome) {
        conclude(exchange, outcome);
    })->setParent(&exchange);
}

} // namespace paddock::ask
