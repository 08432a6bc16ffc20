#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/requests.h"

#include "core/base/text/words.h"

#include <map>

namespace paddock::cli {
namespace {

/// Further requests of one sandbox get a line each.
constexpr int mostShownInFull = 5;

Result<int> listPending(bool json, bool all)
{
    const auto requests = TRY(callDaemon(api::RequestList{}));
    if (json) {
        printJson(requests);
        return exit_status::done;
    }
    if (requests.empty())
        say("nothing is waiting for you");
    std::map<std::string, int> counts;
    std::map<std::string, std::uint64_t> overflows;
    std::vector<std::string> folded;
    for (const auto& request : requests) {
        overflows[request.sandbox] = request.overflow;
        if (++counts[request.sandbox] <= mostShownInFull || all)
            printRequest(request);
        else
            folded.push_back(request.id + "  " + describeRequest(request));
    }
    if (!folded.empty())
        printLine(
            "In short; `paddock pending --all` shows these in full, and `paddock deny --all` denies all:");
    for (const auto& line : folded)
        printLine(line.size() > 160 ? line.substr(0, 160) + "…" : line);
    for (const auto& [sandbox, overflow] : overflows)
        if (overflow > 0)
            printLine(sandbox +
                      " asked too much at once; denied unseen: " + text::count(overflow, "request") + '.');
    return exit_status::done;
}

Result<int> listGrants(bool json)
{
    const auto grants = TRY(callDaemon(api::GrantList{}));
    std::vector<std::vector<std::string>> rows{{"ID", "VERDICT", "KIND", "TARGET", "FOR", "IN"}};
    for (const auto& grant : grants)
        rows.push_back({grant.id, nameOf(grant.verdict), nameOf(grant.kind),
                        grant.target + (grant.isPrivate ? " (private)" : "") +
                            (grant.choice.empty() ? "" : " (" + grant.choice + ")"),
                        nameOf(grant.scope), grant.sandbox.empty() ? grant.project : grant.sandbox});
    if (json)
        printJson(grants);
    else if (grants.empty())
        say("no decision of yours is in force");
    else
        printTable(rows);
    return exit_status::done;
}

struct RequestArguments {
    std::string id;
    std::vector<std::string> ids;
    std::string scope;
    std::string choice;
    std::string note;
    std::string sandbox;
    bool confirm = false;
    bool all = false;
    bool json = false;
};

Result<int> approveOne(const RequestArguments& arguments)
{
    auto daemon = TRY(connectDaemon());
    TRY(approveRequest(daemon, {.id = arguments.id,
                                .scope = api::named<api::Scope>(arguments.scope),
                                .choice = arguments.choice,
                                .note = arguments.note,
                                .confirm = arguments.confirm}));
    return exit_status::done;
}

Result<int> denyEach(const RequestArguments& arguments)
{
    auto daemon = TRY(connectDaemon());
    const auto scope = api::named<api::Scope>(arguments.scope).value_or(api::Scope::Once);
    for (const auto& id : arguments.ids)
        TRY(denyRequest(daemon, {.id = id, .scope = scope, .note = arguments.note}));
    return exit_status::done;
}

Result<int> denyRequests(const RequestArguments& arguments)
{
    const bool fits = arguments.all ? arguments.ids.empty() && arguments.scope.empty()
                                    : !arguments.ids.empty() && arguments.sandbox.empty();
    if (!fits) {
        say("use `paddock deny ID [--for SCOPE]`, or `paddock deny --all [--sandbox NAME]`");
        return exit_status::usage;
    }
    if (!arguments.all)
        return denyEach(arguments);
    api::RequestDenyAll params{.note = arguments.note};
    if (!arguments.sandbox.empty())
        params.sandbox = arguments.sandbox;
    const auto result = TRY(callDaemon(params));
    printLine("Denied " + text::count(result.denied, "request") + '.');
    return exit_status::done;
}

} // namespace

void addRequestCommands(Command top)
{
    const auto arguments = std::make_shared<RequestArguments>();
    constexpr auto names = namesOf(api::Scope{});
    const std::vector<std::string> scopes(names.begin(), names.end());

    top.command("pending", "List the requests that wait for your answer")
        .flag("--all", arguments->all, "Show every request in full")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return listPending(arguments->json, arguments->all); });

    top.command("approve", "Allow a request; what waits for it goes on")
        .option("id", "ID", arguments->id, "The request, from `paddock pending`")
        .choice("--for", scopes, arguments->scope,
                "How long the answer stands (default: the shortest that it can)")
        .option("--as", "CHOICE", arguments->choice, "How to allow it, where the request has choices")
        .option("--note", "TEXT", arguments->note, "Say something to the agent")
        .flag("--confirm", arguments->confirm, "Give the second confirmation that a dangerous request needs")
        .action([arguments] { return approveOne(*arguments); });

    top.command("deny", "Deny a request")
        .option("id", "ID", arguments->ids, "The requests, from `paddock pending`")
        .choice("--for", scopes, arguments->scope, "How long the answer stands (default once)")
        .option("--note", "TEXT", arguments->note, "Tell the agent why, or what to do instead")
        .flag("--all", arguments->all, "Deny every request, once")
        .option("--sandbox", "NAME", arguments->sandbox, "With --all: only those of this sandbox")
        .action([arguments] { return denyRequests(*arguments); });

    top.command("watch", "Answer requests as they come").action([]() -> Result<int> {
        auto daemon = TRY(connectDaemon());
        TRY(watchRequests(daemon));
        return exit_status::done;
    });

    top.command("grants", "List the answers that still stand")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return listGrants(arguments->json); });

    top.command("revoke", "Take an answer back, with what it allowed")
        .option("id", "ID", arguments->id, "The grant, from `paddock grants`")
        .action([arguments]() -> Result<int> {
            TRY(callDaemon(api::GrantRevoke{arguments->id}));
            return exit_status::done;
        });
}

} // namespace paddock::cli
