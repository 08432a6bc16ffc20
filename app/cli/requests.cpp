#include "app/cli/requests.h"

#include "app/cli/output.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>

namespace paddock::cli {
namespace {

constexpr std::size_t longestAncestor = 200;
constexpr std::size_t mostBlockBytes = 4000;
constexpr std::size_t mostBlockLines = 30;

std::string targetOf(const api::Request& request)
{
    const bool hasAddress = request.isPrivate && !request.address.empty();
    return request.target + (hasAddress ? " (private address " + request.address + ")" : "");
}

void printDecision(const std::string& verdict, const api::Answered& answered)
{
    const auto& [request, scope, choice] = answered;
    printLine(verdict + ' ' + targetOf(request) + (choice.empty() ? "" : " as " + choice) + " in " +
              request.sandbox +
              (scope == api::Scope::Once   ? " once."
               : scope == api::Scope::Hour ? " for 1 hour."
                                           : std::string(" for this ") + nameOf(scope) + "."));
}

/// Each line is marked, so that none can pass for Paddock's own.
void printBlock(const std::string& label, const std::string& block)
{
    printLine("    " + label + ':');
    std::string_view rest = std::string_view(block).substr(0, mostBlockBytes);
    for (std::size_t lines = 0; !rest.empty() && lines < mostBlockLines; ++lines) {
        const auto line = rest.substr(0, rest.find('\n'));
        printLine("    | " + std::string(line));
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
    if (!rest.empty() || block.size() > mostBlockBytes)
        printLine("    There is more: the window and `paddock pending --json` show all " +
                  text::showSize(block.size()) + '.');
}

} // namespace

std::string describeRequest(const api::Request& request)
{
    return (request.process.empty() ? "A program" : request.process) + " in " + request.sandbox +
           " wants to " + request.verb + ' ' + targetOf(request);
}

void printRequest(const api::Request& request)
{
    printLine(request.id + "  " + describeRequest(request));
    if (!request.risk.empty())
        printLine("    Risk: " + request.risk);
    for (const auto& detail : request.details)
        printLine("    " + detail.label + ": " + detail.value);
    if (!request.text.empty())
        printBlock(request.textLabel.empty() ? "Text" : request.textLabel, request.text);
    if (!request.reason.empty())
        printLine("    In the agent's own words: “" + request.reason + "”");
    for (const auto& command : request.ancestry)
        printLine("    from " + command.substr(0, longestAncestor) +
                  (command.size() > longestAncestor ? "…" : ""));
    if (request.choices.size() > 1) {
        std::vector<std::string> ids;
        std::ranges::transform(request.choices, std::back_inserter(ids), &api::Request::Choice::id);
        printLine("    It can be allowed as: " + text::join(ids, ", "));
    }
    if (!request.confirmation.empty())
        printLine("    A yes needs a second confirmation.");
    if (request.times > 1)
        printLine("    Asked " + std::to_string(request.times) + " times.");
    if (request.waiting == 0)
        printLine(request.kind == api::RequestKind::Push
                      ? "    It is no longer waiting."
                      : "    It is no longer waiting; a yes counts for its next try.");
}

Result<> approveRequest(client::Connection& daemon, const api::RequestApprove& answer)
{
    const auto answered = TRY(daemon.call(answer));
    if (answered.request.kind == api::RequestKind::Push) {
        const std::string name = text::visible(answered.request.sandbox);
        printLine("Nothing was pushed. Review with `paddock diff " + name + "`, then `paddock export " +
                  name + " --branch NAME`.");
        return {};
    }
    printDecision("Allowed", answered);
    if (answer.scope && answer.scope != answered.scope)
        say("a yes to this kind of request cannot stand for longer");
    return {};
}

Result<> denyRequest(client::Connection& daemon, const api::RequestDeny& answer)
{
    printDecision("Denied", TRY(daemon.call(answer)));
    return {};
}

} // namespace paddock::cli
