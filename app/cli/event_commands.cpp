#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "core/api/types/record.h"
#include "core/api/types/state.h"
#include <algorithm>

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
            const auto page = TRY(m_daemon.call(api::EventsList{.sandbox = m_sandbox, .after = m_printed}));
            end = end.value_or(page.last);
            if (page.events.empty())
                break;
            print(page.events);
        }
        return {};
    }

    /// Prints events as they come, until the sandbox is not running.
    Result<> follow()
    {
        const auto state = TRY(m_daemon.call(api::StateSubscribe{}));
        bool live = std::ranges::any_of(state.sandboxes, [&](const api::Sandbox& sandbox) {
            return sandbox.name == m_sandbox && sandbox.isLive();
        });
        m_daemon.onNotified([&](const api::Notification& arrived) {
            if (const auto batch = arrived.as<api::EventsBatch>())
                print(batch->events);
            else if (const auto changed = arrived.as<api::StateSandbox>())
                live = live && (changed->sandbox.name != m_sandbox || changed->sandbox.isLive());
            else if (const auto removed = arrived.as<api::StateRemoved>())
                live = live && removed->name != m_sandbox;
        });
        Result<> going = m_daemon.call(api::EventsSubscribe{.sandbox = m_sandbox, .after = m_printed})
                             ? Result<>{}
                             : printRecord();
        while (going && live)
            going = m_daemon.dispatch();
        m_daemon.onNotified({});
        return going ? printRecord() : going;
    }

private:
    void print(const std::vector<api::Event>& events)
    {
        for (const api::Event& event : events) {
            printJson(event);
            m_printed = event.seq();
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
            TRY(arguments->follow ? acrossDaemons(daemon, [&] { return printer.follow(); })
                                  : printer.printRecord());
            return exit_status::done;
        });
}

} // namespace paddock::cli
