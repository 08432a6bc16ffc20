#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/requests.h"

#include "core/base/text/words.h"

#include <map>
#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

/// Further requests of one sandbox get a line each.
constexpr int mostShownInFull = 5;

Result<int> listPending(bool json, bool all)
{
    const Json requests = TRY(callDaemon("request.list", {}));
    if (json) {
        printJson(requests);
        return exit_status::done;
    }
    if (requests.empty())
        say("nothing is waiting for you");
    std::map<std::string, int> counts;
    std::map<std::string, std::uint64_t> overflows;
    std::vector<std::string> folded;
    for (const Json& request : requests) {
        overflows[request["sandbox"]] = request.value("overflow", 0U);
        if (++counts[request["sandbox"]] <= mostShownInFull || all)
            printRequest(request);
        else
            folded.push_back(request.value("id", "") + "  " + describeRequest(request));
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
    const Json grants = TRY(callDaemon("grant.list", {}));
    std::vector<std::vector<std::string>> rows{{"ID", "VERDICT", "KIND", "TARGET", "FOR", "IN"}};
    for (const Json& grant : grants)
        rows.push_back({grant["id"], grant["verdict"], grant["kind"],
                        grant.value("target", "") + (grant["private"] == true ? " (private)" : "") +
                            (grant["choice"].is_string() ? " (" + grant.value("choice", "") + ")" : ""),
                        grant["scope"], grant["sandbox"].is_null() ? grant["project"] : grant["sandbox"]});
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

Result<int> answerEach(const RequestArguments& arguments, bool allow, const std::vector<std::string>& ids)
{
    auto daemon = TRY(connectDaemon());
    Json params = Json::object();
    for (const auto& [key, value] :
         {std::pair{"scope", arguments.scope}, {"choice", arguments.choice}, {"note", arguments.note}})
        if (!value.empty())
            params[key] = value;
    if (arguments.confirm)
        params["confirm"] = true;
    for (const auto& id : ids) {
        params["id"] = id;
        TRY(answerRequest(daemon, allow, params));
    }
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
        return answerEach(arguments, false, arguments.ids);
    const Json params{{"sandbox", text::textOrNull(arguments.sandbox)}, {"note", arguments.note}};
    const Json result = TRY(callDaemon("request.deny_all", params));
    printLine("Denied " + text::count(result["denied"], "request") + '.');
    return exit_status::done;
}

} // namespace

void addRequestCommands(Command top)
{
    const auto arguments = std::make_shared<RequestArguments>();
    const std::vector<std::string> scopes{"once", "run", "1h", "project"};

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
        .action([arguments] { return answerEach(*arguments, true, {arguments->id}); });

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
            TRY(callDaemon("grant.revoke", {{"id", arguments->id}}));
            return exit_status::done;
        });
}

} // namespace paddock::cli
