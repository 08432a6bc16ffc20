#include "core/doctor/check.h"

namespace paddock::doctor {
namespace {

/// Seconds for which a probe keeps what it took. The watchdog ends it long before, on any machine.
constexpr const char* untilNoticed = "60";

struct Excess {
    std::string limit;
    std::string value;
    Probe within;
    Probe beyond;            ///< Without its last argument.
    std::string errorType;   ///< How the command ends,
    std::string refusal;     ///< or what the probe is told instead, if it lives.
    std::string description; ///< Of `within` and `beyond`, for the user.
};

std::string howHeld(const Bench& bench, const std::string& limit)
{
    return bench.isApproximate(limit)
               ? " This limit is approximate here: a watchdog holds it, so it can be passed for a moment."
               : " The kernel holds this limit.";
}

Test stopsExcess(Excess excess)
{
    return [excess = std::move(excess)](Bench& bench) -> Result<std::string> {
        TRY(bench.start({{excess.limit, excess.value}}));
        TRY(requireControl(bench.inside(excess.within), "staying within the limit"));
        Probe beyond = excess.beyond;
        beyond.emplace_back(bench.isApproximate(excess.limit) ? untilNoticed : "0");
        const Outcome outcome = TRY(bench.attempt(beyond));
        if (outcome.exit.errorType != excess.errorType) {
            const Answer answer = TRY(Answer::from(outcome));
            if (answer.word != excess.refusal)
                return breach(answer.ok() ? "the probe went far past the limit"
                                          : "past the limit, the answer was " + describe(answer));
        }
        return excess.description + howHeld(bench, excess.limit);
    };
}

/// Without a cgroup, a sandbox is kept to as many whole CPUs as its limit.
Result<std::string> keptToOneCpu(Bench& bench)
{
    const auto outside = TRY(requireControl(bench.outside({"cpus"}), "counting CPUs outside"));
    if (const auto inside = TRY(requireControl(bench.inside({"cpus"}), "counting CPUs inside"));
        inside != "1")
        return breach("with a limit below one CPU, the sandbox runs on " + inside);
    return "Inside: it runs on 1 CPU. Outside: on " + outside +
           ". This limit is approximate here: it is rounded up to "
           "whole CPUs, and a program can undo it.";
}

/// Only a lower bound is asserted, so neither a slow machine nor a busy one can fail this.
Result<std::string> cpuIsRationed(Bench& bench)
{
    TRY(bench.start({{"cpus", "0.2"}}));
    if (bench.isApproximate("cpus"))
        return keptToOneCpu(bench);
    // It would take 750 ms, but for the shares of the first and last periods and the kernel's coarse
    // counting.
    constexpr long leastMs = 400;
    const Probe probe{"use-cpu", "150"};
    const auto outside = TRY(requireControl(bench.outside(probe), "computing outside"));
    const auto inside = TRY(requireControl(bench.inside(probe), "computing inside"));
    if (std::atol(inside.c_str()) < leastMs)
        return breach("with 0.2 CPUs, 150 ms of computing took only " + inside + " ms");
    return "With 0.2 CPUs, 150 ms of computing took " + inside + " ms. Outside: " + outside + " ms." +
           howHeld(bench, "cpus");
}

/// The clock runs from the start, so a slow machine needs a longer limit for the control to fit in it.
Result<std::string> timeRunsOut(Bench& bench)
{
    for (const std::string limit : {"500ms", "4s", "30s"}) {
        TRY(bench.start({{"time", limit}}));
        if (const auto control = bench.inside({"use-time", "0"}); !control || !control->ok())
            continue;
        const auto outcome = bench.attempt({"use-time", untilNoticed});
        if (outcome && outcome->exit.errorType != "timeout")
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
                          "out-of-memory",
                          "ENOMEM",
                          "With a limit of 64 MB, using 8 MB works and using 128 MB does not."})},
            {"limits.cpus", "The CPU limit holds", cpuIsRationed},
            {"limits.processes", "The process limit holds",
             stopsExcess({"processes",
                          "16",
                          {"use-processes", "4", "0"},
                          {"use-processes", "48"},
                          "too-many-processes",
                          "EAGAIN",
                          "With a limit of 16, starting 4 works and starting 48 does not."})},
            {"limits.disk", "The disk limit holds",
             stopsExcess({"disk",
                          "16M",
                          {"use-disk", "small", "1", "0"},
                          {"use-disk", "large", "24"},
                          "disk-full",
                          "EDQUOT",
                          "With a limit of 16 MB, writing 1 MB works and writing 24 MB stops the sandbox."})},
            {"limits.time", "The time limit holds", timeRunsOut},
        }};
}

} // namespace paddock::doctor
