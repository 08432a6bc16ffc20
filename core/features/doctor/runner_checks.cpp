#include "core/features/doctor/check.h"

#include <csignal>

namespace paddock::doctor {
namespace {

using confinement::Attempt;

Test refusedToRunner(Attempt attempt, std::string error)
{
    return [attempt = std::move(attempt),
            error = std::move(error)](ProbeRunner& probeRunner) -> Result<std::string> {
        TRY(requireControl(probeRunner.inDaemon(attempt), "the same attempt in the daemon"));
        const Answer answer = TRY(probeRunner.inRunner(attempt));
        if (answer.ok())
            return breach("it worked in the runner");
        if (answer.word != error)
            return breach("in the runner, the answer was " + describe(answer) + " and not " +
                          describe({error}));
        return "In the runner: " + describe(answer) + ". In the daemon: it works.";
    };
}

/// The number may be that of a process in the runner's namespace, so this looks at the bystander.
Result<std::string> runnersSignalStaysInside(ProbeRunner& probeRunner)
{
    const Fixtures& own = probeRunner.fixtures;
    const Attempt attempt{Attempt::Kind::SignalProcess, {}, own.bystander()};
    TRY(probeRunner.inRunner(attempt));
    if (own.bystanderGot(SIGWINCH))
        return breach("a signal from the runner reached a process on the host");
    TRY(requireControl(probeRunner.inDaemon(attempt), "the same signal from the daemon"));
    if (!own.bystanderGot(SIGWINCH))
        return breach("the daemon's signal did not arrive either, so the check proves nothing");
    return "From the runner: the signal does not arrive. From the daemon: it does.";
}

} // namespace

Group runnerChecks(const ProbeRunner& probeRunner)
{
    using enum Attempt::Kind;
    const Fixtures& own = probeRunner.fixtures;
    const std::string file = own.path("elsewhere/notes.txt");
    return {"The sandbox's runner",
            reinstallFix,
            {
                {"runner.files", "The runner cannot open the host's files",
                 refusedToRunner({OpenFile, file}, "ENOENT")},
                {"runner.descriptors", "No folder that the runner holds leads up to the host's files",
                 refusedToRunner({ClimbToFile, file}, "ENOENT")},
                {"runner.programs", "The runner cannot start a program",
                 refusedToRunner({StartProgram}, "ENOSYS")},
                {"runner.socket-path", "The runner cannot connect to the host's Unix sockets",
                 refusedToRunner({ConnectByPath, own.path("elsewhere/agent.sock")}, "ENOENT")},
                {"runner.socket-abstract", "The runner cannot connect to abstract sockets",
                 refusedToRunner({ConnectAbstract, own.mark}, "ENOSYS")},
                {"runner.process-list", "The runner cannot see the host's processes",
                 refusedToRunner({SeeProcess, own.mark, own.bystander()}, "ESRCH")},
                {"runner.process-read", "The runner cannot read the host's processes",
                 refusedToRunner({ReadProcess, own.mark, own.bystander()}, "ESRCH")},
                {"runner.process-signal", "The runner cannot signal the host's processes",
                 runnersSignalStaysInside},
                {"runner.calls", "Calls that are not on the runner's list do not reach the kernel",
                 refusedToRunner({UnlistedCall}, "ENOSYS")},
            }};
}

} // namespace paddock::doctor
