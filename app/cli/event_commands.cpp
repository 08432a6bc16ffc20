#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"

#include <nlohmann/json.hpp>

namespace paddock::cli {
namespace {

class EventPrinter {
public:
    EventPrinter(client::Connection& daemon, std::string sandbox)
        : m_daemon(daemon), m_sandbox(std::move(sandbox))
    {}

    /// Prints up to the event that was the newest at the call.
    Result<> printRecord()
    {
        std::optional<std::int64_t> end;
        while (!end || m_printed < *end) {
            const Json page =
                TRY(m_daemon.call("events.list", {{"sandbox", m_sandbox}, {"after", m_printed}}));
            end = end.value_or(page["last"].get<std::int64_t>());
            if (page["events"].empty())
                break;
            print(page["events"]);
        }
        return {};
    }

    /// Prints events as they come, until the sandbox is not running.
    Result<> follow()
    {
        const auto isLive = [&](const Json& sandbox) {
            return sandbox["state"] != "stopped" && sandbox["state"] != "interrupted";
        };
        bool live = false;
        for (const Json state = TRY(m_daemon.call("state.subscribe", {}));
             const Json& sandbox : state["sandboxes"])
            live = live || (sandbox["name"] == m_sandbox && isLive(sandbox));
        m_daemon.onNotification([&](const std::string& method, const Json& params) {
            if (method == "events.batch")
                print(params["events"]);
            else if (method == "state.sandbox" && params["sandbox"]["name"] == m_sandbox)
                live = live && isLive(params["sandbox"]);
            else if (method == "state.removed" && params["name"] == m_sandbox)
                live = false;
        });
        Result<> going =
            m_daemon.call("events.subscribe", {{"sandbox", m_sandbox}}) ? Result<>{} : printRecord();
        while (going && live)
            going = m_daemon.dispatch();
        m_daemon.onNotification({});
        return going ? printRecord() : going;
    }

private:
    void print(const Json& events)
    {
        for (const Json& event : events) {
            printJson(event);
            m_printed = event["seq"];
        }
    }

    client::Connection& m_daemon;
    std::string m_sandbox;
    std::int64_t m_printed = 0;
};

} // namespace

void addEventCommands(Command top)
{
    struct Arguments {
        std::string name;
        bool follow = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    top.command("events", "Print a sandbox's programs, connections and decisions as JSON lines")
        .sandboxToRead(arguments->name)
        .flag("-f,--follow", arguments->follow, "Go on printing until the sandbox stops")
        .action([arguments]() -> Result<int> {
            auto daemon = TRY(connectDaemon());
            EventPrinter printer(daemon, arguments->name);
            TRY(arguments->follow ? printer.follow() : printer.printRecord());
            return exit_status::done;
        });
}

} // namespace paddock::cli
