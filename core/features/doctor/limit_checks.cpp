#include "core/features/doctor/check.h"

namespace paddock::doctor {
namespace {

/// Seconds for which a probe keeps what it took. The watchdog looks at least every two.
constexpr const char* untilNoticed = "15";

struct Excess {
    std::string limit;
    std::string value;
    Probe within;
    Probe beyond;            ///< Without its last argument.
    api::ExitCause cause{};  ///< How the command ends,
    std::string refusal;     ///< or what the probe is told instead, if it lives.
    std::string description; ///< Of `within` and `beyond`, for the user.
};

std::string howHeld(const ProbeRunner& probeRunner, const std::string& limit)
{
    return probeRunner.isApproximate(limit)
               ? " This limit is approximate here: a watchdog holds it, so it can be passed for a moment."
               : " The kernel holds this limit.";
}

Test stopsExcess(Excess excess)
{
    return [excess = std::move(excess)](ProbeRunner& probeRunner) -> Result<std::string> {
        TRY(probeRunner.start({{excess.limit, excess.value}}));
        TRY(requireControl(probeRunner.inside(excess.within), "staying within the limit"));
        Probe beyond = excess.beyond;
        beyond.emplace_back(probeRunner.isApproximate(excess.limit) ? untilNoticed : "0");
        const Outcome outcome = TRY(probeRunner.attempt(beyond));
        if (outcome.exit.cause != excess.cause) {
            const Answer answer = TRY(Answer::from(outcome));
            if (answer.word != excess.refusal)
                return breach(answer.ok() ? "the probe went far past the limit"
                                          : "past the limit, the answer was " + describe(answer));
        }
        return excess.description + howHeld(probeRunner, excess.limit);
    };
}

/// Only a lower bound is asserted, which neither a slow machine nor a busy one can break. A watchdog may
/// miss a short burst, so a longer one decides.
Result<std::string> cpuIsRationed(ProbeRunner& probeRunner)
{
    TRY(probeRunner.start({{"cpus", "0.2"}}));
    std::string seen;
    for (const long computingMs : {150, 1000}) {
        const Probe probe{"use-cpu", std::to_string(computingMs)};
        const auto outside = TRY(requireControl(probeRunner.outside(probe), "computing outside"));
        const auto inside = TRY(requireControl(probeRunner.inside(probe), "computing inside"));
        seen = probe[1] + " ms of computing took " + inside + " ms with 0.2 CPUs, and " + outside +
               " ms outside";
        // It would take five times as long, but for the first and last periods and the coarse counting.
        if (std::atol(inside.c_str()) >= computingMs * 5 / 2)
            return seen + '.' + howHeld(probeRunner, "cpus");
    }
    return breach(seen);
}

/// The clock runs from the start, so a slow machine needs a longer limit for the control to fit in it.
Result<std::string> timeRunsOut(ProbeRunner& probeRunner)
{
    for (const auto& [value, seconds] : {std::pair{"500ms", 1}, {"4s", 4}, {"30s", 30}}) {
        const std::string limit = value;
        TRY(probeRunner.start({{"time", limit}}));
        if (const auto control = probeRunner.inside({"use-time", "0"}); !control || !control->ok())
            continue;
        const auto outcome = probeRunner.attempt({"use-time", std::to_string(seconds + 15)});
        if (outcome && outcome->exit.cause != api::ExitCause::Timeout)
            return breach("a command outlived the limit of " + limit);
        if (outcome)
            return "With a limit of " + limit + ", a short command finishes and a long one is ended.";
    }
    return breach("the control, a short command, did not finish within 30 s, so the check proves nothing");
}

} // namespace

Group limitChecks()
{
    return {
        "Limits",
        std::string("See that the kernel has the memory, pids and cpu controllers of cgroups. ") +
            reinstallFix,
        {
            {"limits.memory", "The memory limit holds",
             stopsExcess({"memory",
                          "64M",
                          {"use-memory", "8", "0"},
                          {"use-memory", "128"},
                          api::ExitCause::OutOfMemory,
                          "ENOMEM",
                          "With a limit of 64 MB, using 8 MB works and using 128 MB does not."})},
            {"limits.cpus", "The CPU limit holds", cpuIsRationed},
            {"limits.processes", "The process limit holds",
             stopsExcess({"processes",
                          "16",
                          {"use-processes", "4", "0"},
                          {"use-processes", "48"},
                          api::ExitCause::TooManyProcesses,
                          "EAGAIN",
                          "With a limit of 16, starting 4 works and starting 48 does not."})},
            {"limits.disk", "The disk limit holds",
             stopsExcess({"disk",
                          "16M",
                          {"use-disk", "small", "1", "0"},
                          {"use-disk", "large", "24"},
                          api::ExitCause::DiskFull,
                          "EDQUOT",
                          "With a limit of 16 MB, writing 1 MB works and writing 24 MB stops the sandbox."})},
            {"limits.time", "The time limit holds", timeRunsOut},
        }};
}

} // namespace paddock::doctor
