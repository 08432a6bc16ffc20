#include "core/supervisor/runner/ask_service.h"

#include "core/base/text/words.h"
#include "core/supervisor/runner/ask_tools.h"
#include "core/supervisor/runner/hook_reports.h"

#include <algorithm>
#include <iterator>

namespace paddock::runner {
namespace {

constexpr std::size_t mostAgentQuestions = 512;
constexpr std::size_t longestReport = 1 << 20;
/// Of all that git has open. An order is some 50 bytes for each object that it names.
constexpr std::size_t mostGitBytes = 16 << 20;
constexpr std::size_t costOfAGitWord = 16;

constexpr const char* usageText =
    R"(Ask the user for more than this sandbox allows. A request waits for the answer.

  paddock-ask host HOST[:PORT]... --reason TEXT   Connect to a host
  paddock-ask path PATH [--copy] --reason TEXT    See a file or folder of the user's
  paddock-ask secret NAME [HOST...] --reason TEXT Use a secret; name hosts unless the policy does
  paddock-ask http METHOD URL --reason TEXT       Send a request that HTTP rules hold back
  paddock-ask port PORT --reason TEXT             Reach a port on the user's localhost
  paddock-ask limit NAME AMOUNT --reason TEXT     Raise memory, cpus, processes, disk, time or tokens
  paddock-ask containers docker --reason TEXT     Run containers; a yes restarts the sandbox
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

Result<AgentRequest> parseAgentRequest(std::vector<std::string> arguments)
{
    AgentRequest agentRequest{.kind = arguments.front()};
    auto& words = agentRequest.words;
    // Takes the reason out of `arguments`, if it starts at `at`.
    const auto takeReason = [&](std::size_t at) {
        const bool joined = arguments[at].starts_with("--reason=");
        if (!joined && (arguments[at] != "--reason" || at + 1 == arguments.size()))
            return false;
        agentRequest.reason = joined ? arguments[at].substr(arguments[at].find('=') + 1) : arguments[at + 1];
        const auto first = arguments.begin() + static_cast<std::ptrdiff_t>(at);
        arguments.erase(first, first + (joined ? 1 : 2));
        return true;
    };
    std::size_t next = 1;
    bool hasReason = false;
    while (next < arguments.size()) {
        if (takeReason(next)) {
            hasReason = true;
        } else if (arguments[next] == "--timeout" && next + 1 < arguments.size()) {
            words.insert(words.end(), {arguments[next], arguments[next + 1]});
            next += 2;
        } else {
            break;
        }
    }
    // After "--" the words are a command's own, so a reason can only come last.
    const bool separated = next < arguments.size() && arguments[next] == "--";
    next += separated ? 1 : 0;
    const std::size_t earliest = separated ? std::max(next, arguments.size() - 2) : next;
    for (std::size_t at = arguments.size(); !hasReason && at > earliest; --at)
        hasReason = takeReason(at - 1);
    if (!hasReason && arguments.back() == "--reason")
        return fail(Error::Code::Invalid, "--reason needs a text");
    words.insert(words.end(), arguments.begin() + static_cast<std::ptrdiff_t>(next), arguments.end());
    return agentRequest;
}

AskService::AskService(Parts parts, sys::UniqueFd listener)
    : m_parts(parts),
      m_channel(parts.loop, std::move(listener), [this](Exchange& exchange) { serve(exchange); })
{}

template <typename T>
AskService::Asking AskService::ask(T question, std::optional<int> pid, OnOutcome done)
{
    if (m_asking >= mostAgentQuestions) {
        done({status::denied, {}, "paddock-ask: denied: too many requests are waiting\n"});
        return nullptr;
    }
    ++m_asking;
    const auto id =
        m_parts.uplink.ask(std::move(question), m_parts.ancestryOf(pid),
                           [done = std::move(done)](const Outcome& outcome, const Fds&) { done(outcome); });
    return {nullptr, [this, id](void*) {
                --m_asking;
                m_parts.uplink.withdraw(id);
            }};
}

AskService::Asking AskService::request(AgentRequest request, const Asker& asker, OnOutcome done)
{
    request.pid = asker.pid;
    request.process = asker.process;
    return ask(std::move(request), asker.pid, std::move(done));
}

AskService::Asking AskService::whatIsAllowed(OnOutcome done)
{
    return ask(WhatIsAllowed{}, {}, std::move(done));
}

AskService::Asking AskService::whatWasDenied(OnOutcome done)
{
    return ask(WhatWasDenied{m_parts.agentLog.latestDenials()}, {}, std::move(done));
}

void AskService::serve(Exchange& exchange)
{
    const auto& arguments = exchange.arguments();
    const auto done = [&exchange](const Outcome& outcome) { conclude(exchange, outcome); };
    if (arguments.empty())
        return done({status::usage, {}, usageText});
    const std::string& command = arguments.front();
    if (command == "help" || command == "-h" || (arguments.size() <= 2 && arguments.back() == "--help"))
        return done({0, usageText, {}});
    if (command == "allowed")
        return exchange.keep(whatIsAllowed(done));
    if (command == "denied")
        return exchange.keep(whatWasDenied(done));
    if (command == "mcp")
        return serveTools(*this, exchange);
    if (command == "report" && arguments.size() == 2)
        return takeReport(exchange);
    if (command == "git")
        return takeGitRequest(exchange);
    auto wanted = parseAgentRequest(arguments);
    if (!wanted)
        return done({status::usage, {}, "paddock-ask: " + wanted.error().message() + '\n'});
    wanted->folder = exchange.folder();
    exchange.keep(request(std::move(*wanted), exchange.asker(), done));
}

// Each line of its input is one more word, since an order can be longer than any arguments.
void AskService::takeGitRequest(Exchange& exchange)
{
    const auto held = std::shared_ptr<std::size_t>(new std::size_t(0), [this](const std::size_t* bytes) {
        m_gitBytes -= *bytes;
        delete bytes;
    });
    exchange.wantInput(
        [this, &exchange, held, lines = std::string(), ended = false](const std::string& bytes) mutable {
            if (ended)
                return;
            const std::size_t cost =
                bytes.size() + costOfAGitWord * static_cast<std::size_t>(std::ranges::count(bytes, '\n'));
            *held += cost;
            m_gitBytes += cost;
            lines += bytes;
            ended = bytes.empty() || m_gitBytes > mostGitBytes;
            if (!ended)
                return;
            if (!bytes.empty())
                return conclude(exchange,
                                {status::denied, {}, "paddock: git asks for too many objects at once\n"});
            std::vector words(exchange.arguments().begin() + 1, exchange.arguments().end());
            std::ranges::move(text::split(std::exchange(lines, {}), '\n'), std::back_inserter(words));
            askForGit(exchange, std::move(words));
        });
}

void AskService::askForGit(Exchange& exchange, std::vector<std::string> words)
{
    // Git waits with the request, and its caller may not.
    if (!words.empty() && words.front() == "push")
        exchange.printError("paddock: this sandbox cannot push there, so the user is asked for a review.\n");
    const auto pid = exchange.asker().pid;
    const auto id = m_parts.uplink.ask(
        AgentRequest{.kind = "git", .words = std::move(words), .folder = exchange.folder(), .pid = pid},
        m_parts.ancestryOf(pid), [&exchange](const Outcome& outcome, Fds fds) {
            if (fds.empty())
                conclude(exchange, outcome);
            else if (!exchange.finishWith(std::move(fds.front())))
                conclude(exchange, {status::denied, {}, "paddock: too many fetches are under way at once\n"});
        });
    exchange.keep({nullptr, [this, id](void*) { m_parts.uplink.withdraw(id); }});
}

void AskService::takeReport(Exchange& exchange)
{
    exchange.wantInput([this, &exchange, json = std::string()](const std::string& bytes) mutable {
        json.append(bytes, 0, longestReport - json.size());
        if (!bytes.empty())
            return;
        // A hook is a program, which a full spool does not let start. Only a flood from elsewhere is dropped
        // here.
        const auto word = api::named<HookWord>(exchange.arguments().back());
        if (!word || !m_parts.uplink.spool().waitForRoom({}))
            return exchange.finish(0);
        const HookReport report = readHookReport(*word, m_hookFields, json);
        m_parts.uplink.report(report);
        m_parts.uplink.flush();
        if (report.beginsTurn() || report.endsTurn())
            awaitCheckpoints(exchange);
        else
            exchange.finish(0);
    });
}

// An agent reads a hook's output and status as orders, so this is silent whatever happens.
void AskService::awaitCheckpoints(Exchange& exchange)
{
    struct Waiting {
        Asking asking;
        std::optional<Timer> patience;
    };
    const auto waiting = std::make_shared<Waiting>();
    const auto check = [this, &exchange, &timer = waiting->patience,
                        wasAlone = !m_parts.uplink.hasDaemon()]() mutable {
        const bool isAlone = !m_parts.uplink.hasDaemon();
        if (std::exchange(wasAlone, isAlone) && isAlone)
            exchange.finish(0);
        else if (timer)
            timer->start(hookPatience);
    };
    waiting->patience.emplace(m_parts.loop, check).start(hookPatience);
    waiting->asking = ask(AwaitCheckpoints{}, {}, [&exchange](const Outcome&) { exchange.finish(0); });
    exchange.keep(waiting);
}

} // namespace paddock::runner
