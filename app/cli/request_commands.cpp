#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/requests.h"

#include <nlohmann/json.hpp>
#include <poll.h>
#include <set>
#include <termios.h>
#include <unistd.h>

namespace paddock::cli {
namespace {

std::string targetOf(const Json& request)
{
    return request.value("target", "") +
           (request["private"] == true ? " (private address " + request.value("address", "") + ")" : "");
}

Result<int> listPending(bool json)
{
    const Json requests = TRY(callDaemon("request.list", {}));
    std::vector<std::vector<std::string>> rows{{"ID", "SANDBOX", "PROGRAM", "WANTS", "STATE"}};
    for (const Json& request : requests)
        rows.push_back(
            {request["id"], request["sandbox"], request["process"], targetOf(request),
             request["waiting"] > 0 ? "waiting" : "no longer waiting; a yes counts for its next try"});
    if (json)
        printJson(requests);
    else if (requests.empty())
        say("nothing is waiting for you");
    else
        printTable(rows);
    return exit_status::done;
}

Result<int> listGrants(bool json)
{
    const Json grants = TRY(callDaemon("grant.list", {}));
    std::vector<std::vector<std::string>> rows{{"ID", "VERDICT", "TARGET", "FOR", "IN"}};
    for (const Json& grant : grants)
        rows.push_back({grant["id"], grant["verdict"],
                        grant.value("target", "") + (grant["private"] == true ? " (private)" : ""),
                        grant["scope"], grant["sandbox"].is_null() ? grant["project"] : grant["sandbox"]});
    if (json)
        printJson(grants);
    else if (grants.empty())
        say("no decision of yours is in force");
    else
        printTable(rows);
    return exit_status::done;
}

Result<> answerRequest(client::Connection& daemon, const std::string& id, bool allow,
                       const std::string& scope)
{
    const Json request =
        TRY(daemon.call(allow ? "request.approve" : "request.deny", {{"id", id}, {"scope", scope}}));
    printLine((allow ? "Allowed " : "Denied ") + targetOf(request) + " in " + request.value("sandbox", "") +
              (scope == "once" ? " once."
               : scope == "1h" ? " for 1 hour."
                               : " for this " + scope + "."));
    return {};
}

/// Asks about each request in turn, and moves on if it is answered elsewhere.
class Watch {
public:
    explicit Watch(client::Connection& daemon) : m_daemon(daemon) {}

    Result<> run()
    {
        m_requests = TRY(m_daemon.call("state.subscribe", {}))["requests"];
        m_daemon.onNotification([this](const std::string& method, const Json& params) {
            if (method == "state.requests")
                m_requests = params["requests"];
        });
        say("watching for requests; Ctrl-C ends this");
        for (bool going = true; going;) {
            const auto next = std::ranges::find_if(
                m_requests, [&](const Json& request) { return !m_skipped.contains(request["id"]); });
            if (next == m_requests.end())
                TRY(m_daemon.dispatch());
            else
                going = TRY(askAbout(Json(*next)));
        }
        return {};
    }

private:
    bool isPending(const std::string& id) const
    {
        return std::ranges::any_of(m_requests, [&](const Json& request) { return request["id"] == id; });
    }

    /// False when the user is done.
    Result<bool> askAbout(const Json& request)
    {
        static const std::map<std::string, std::string> scopes{
            {"y", "once"}, {"yes", "once"}, {"a", "once"},   {"allow", "once"},
            {"r", "run"},  {"h", "1h"},     {"p", "project"}};
        const std::string id = request["id"];
        printLine("");
        printLine(describeRequest(request));
        for (const Json& command : request["ancestry"])
            printLine("    from " + command.get<std::string>().substr(0, 200));
        // Keys typed before the question was there do not answer it.
        ::tcflush(STDIN_FILENO, TCIFLUSH);
        printRaw("Allow? [y] once, for this [r]un, an [h]our, this [p]roject; [n] deny, [s]kip, [q]uit: ");

        std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {m_daemon.fd(), POLLIN, 0}}};
        while (isPending(id) && watched[0].revents == 0)
            if (m_daemon.hasMessage() ||
                (::poll(watched.data(), watched.size(), -1) > 0 && watched[1].revents != 0))
                TRY(m_daemon.dispatch());
        if (!isPending(id)) {
            printLine("answered elsewhere, or withdrawn");
            return true;
        }
        const std::string word = ask("").value_or("q");
        const bool deny = word == "n" || word == "no" || word == "d" || word == "deny";
        if (deny || scopes.contains(word) || word == "s")
            m_skipped.insert(id);
        if (deny || scopes.contains(word))
            if (const auto answered = answerRequest(m_daemon, id, !deny, deny ? "once" : scopes.at(word));
                !answered)
                say(answered.error().message());
        return word != "q";
    }

    client::Connection& m_daemon;
    Json m_requests;
    std::set<std::string> m_skipped;
};

} // namespace

std::string describeRequest(const Json& request)
{
    const std::string process = request["process"];
    return (process.empty() ? "A program" : process) + " in " + request.value("sandbox", "") +
           " wants to connect to " + targetOf(request);
}

void addRequestCommands(Command top)
{
    struct Arguments {
        std::string id;
        std::string scope = "once";
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();

    top.command("pending", "List the requests that wait for your answer")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return listPending(arguments->json); });

    for (const bool allow : {true, false}) {
        top.command(allow ? "approve" : "deny",
                    allow ? "Allow a request; the connections that wait go on" : "Deny a request")
            .option("id", "ID", arguments->id, "The request, from `paddock pending`")
            .choice("--for", {"once", "run", "1h", "project"}, arguments->scope,
                    "How long the answer stands (default once)")
            .action([arguments, allow]() -> Result<int> {
                auto daemon = TRY(connectDaemon());
                TRY(answerRequest(daemon, arguments->id, allow, arguments->scope));
                return exit_status::done;
            });
    }

    top.command("watch", "Answer requests as they come").action([]() -> Result<int> {
        auto daemon = TRY(connectDaemon());
        TRY(Watch(daemon).run());
        return exit_status::done;
    });

    top.command("grants", "List the answers that still stand")
        .flag("--json", arguments->json, "Print JSON")
        .action([arguments] { return listGrants(arguments->json); });

    top.command("revoke", "Take an answer back, and close the connections that it allowed")
        .option("id", "ID", arguments->id, "The grant, from `paddock grants`")
        .action([arguments]() -> Result<int> {
            TRY(callDaemon("grant.revoke", {{"id", arguments->id}}));
            return exit_status::done;
        });
}

} // namespace paddock::cli
