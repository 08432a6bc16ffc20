#include "app/cli/command_line.h"
#include "app/cli/daemon_link.h"
#include "app/cli/output.h"
#include "app/cli/requests.h"
#include "app/cli/review.h"
#include "app/cli/user_terminal.h"
#include "core/api/types/removal.h"
#include "core/api/types/sandbox_methods.h"
#include "core/api/types/session.h"
#include "core/api/types/state.h"
#include "core/base/sys/files.h"

#include <unistd.h>

namespace paddock::cli {
namespace {

/// The whole job on a sample project. Without a terminal it answers for the user, and tidies up.
class Demo {
public:
    explicit Demo(client::Connection& daemon)
        : m_daemon(daemon), m_interactive(ownsTerminal() && ::isatty(STDOUT_FILENO) != 0)
    {}

    Result<> run()
    {
        TRY(m_daemon.call(api::StateSubscribe{}));
        const auto context = TRY(ownContext());
        const auto started =
            TRY(m_daemon.call(api::DemoCreate{context, {.mergeStderr = true, .attach = true}}));
        m_name = started.sandbox.name;
        m_project = started.sandbox.project;
        const Result<> played = play();
        m_daemon.onNotified({});
        if (!m_interactive) {
            TRY(m_daemon.call(api::SandboxRemove{.sandbox = m_name, .force = true}));
            TRY(sys::removeTree(sys::parentPath(m_project)));
            step("Removed the sample project and its sandbox.");
        }
        TRY(Result<>(played));
        step("That is the whole job. In a project of your own, try `paddock run`, or open the window with "
             "`paddock-gui`.");
        return {};
    }

private:
    static void step(const std::string& words)
    {
        printLine("");
        printLine("== " + words);
    }

    bool agree(const std::string& question) const
    {
        if (m_interactive)
            return ask(question + " [y/N] ").value_or("").starts_with('y');
        printLine(question + " yes (there is no terminal, so the demo answers for you)");
        return true;
    }

    std::string greeting() const { return sys::readFile(m_project + "/src/greet.py").value_or(""); }

    Result<> play()
    {
        step("Made a sample project in " + m_project + ", and started a script on it in the sandbox " +
             m_name + ".");
        TRY(followScript());
        if (!greeting().contains("Helo, "))
            return fail(Error::Code::State,
                        "the sample project changed before any export; please report this");

        step("The project is unchanged. This is what the script did to its copy (`paddock diff " + m_name +
             "`):");
        TRY(printPatch(m_daemon, m_name));
        step("Only an export writes to the project (`paddock export " + m_name + "`).");
        if (!agree("Export these changes?")) {
            step("Nothing was written. `paddock rm --force " + m_name + "` removes the sandbox.");
            return {};
        }
        TRY(exportPaths(m_daemon, m_name, {}, false));
        if (!greeting().contains("Hello, "))
            return fail(Error::Code::State,
                        "the export did not reach the sample project; please report this");
        step("The changes are now in " + m_project + ".");
        return {};
    }

    Result<> followScript()
    {
        std::optional<api::Request> request;
        std::optional<int> status;
        m_daemon.onNotified([&](const api::Notification& arrived) {
            if (const auto output = arrived.as<api::SessionOutput>())
                printRaw(output->data.data);
            else if (const auto ended = arrived.as<api::SessionExit>())
                status = ended->exit.outcome.exitCode;
            else if (const auto all = arrived.as<api::StateRequests>())
                for (const auto& waiting : all->requests)
                    if (waiting.sandbox == m_name && waiting.waiting > 0)
                        request = waiting;
        });
        while (!status && !request)
            TRY(m_daemon.dispatch());
        if (request) {
            const std::string id = request->id;
            step(describeRequest(*request) + ".");
            const auto answered = agree("Allow it?") ? m_daemon.call(api::RequestApprove{id})
                                                     : m_daemon.call(api::RequestDeny{id});
            // It may have been answered in the window meanwhile.
            if (!answered)
                say(answered.error().message());
        }
        while (!status)
            TRY(m_daemon.dispatch());
        m_daemon.onNotified({});
        if (*status != 0)
            return fail(Error::Code::State,
                        "the demo's script failed with status " + std::to_string(*status));
        return {};
    }

    client::Connection& m_daemon;
    bool m_interactive;
    std::string m_name;
    std::string m_project;
};

} // namespace

void addDemoCommand(Command top)
{
    top.command("demo", "Try the whole job on a sample project, with no account, key or internet")
        .action([]() -> Result<int> {
            auto daemon = TRY(connectDaemon());
            TRY(Demo(daemon).run());
            return exit_status::done;
        });
}

} // namespace paddock::cli
