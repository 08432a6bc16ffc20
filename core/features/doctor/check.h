#pragma once

#include "core/features/doctor/probe_runner.h"

namespace paddock::doctor {

/// Returns what it saw, as sentences. Its error says what went wrong instead.
using Test = std::function<Result<std::string>(ProbeRunner&)>;

struct Check {
    std::string name;
    std::string title; ///< The promise, as a sentence without its full stop.
    Test test;
};

/// Checks of one subject, and what to do when one of them fails.
struct Group {
    std::string name;
    std::string fix;
    std::vector<Check> checks;
};

Group fileChecks(const ProbeRunner& probeRunner);
Group processChecks(const ProbeRunner& probeRunner);
Group socketChecks(const ProbeRunner& probeRunner);
Group networkChecks(const ProbeRunner& probeRunner);
Group callChecks();
Group runnerChecks(const ProbeRunner& probeRunner);
/// Each of these replaces the sandbox, so they come last.
Group limitChecks();
Group containerChecks();

/// Inside, `probe` must fail with exactly `error`, and outside it must work.
Test refusedInside(Probe probe, std::string error);
/// The same for what a host may lack or forbid to everyone. There, the error alone is checked.
Test refusedIfOffered(Probe probe, std::string error);
/// Inside, `probe` must fail with exactly `error`, and `control`, which `what` describes, must work.
Test refusedUnlike(Probe probe, std::string error, Probe control, std::string what);

/// "Permission denied (EACCES)" for "EACCES".
std::string describe(const Answer& answer);
/// The probe's text if it worked. Otherwise the check fails, since its refusal would prove nothing.
Result<std::string> requireControl(Result<Answer> answer, const std::string& what);
std::unexpected<Error> breach(std::string what);

/// For a layer that Paddock applies on every host, so that only a wrong program can have left it out.
extern const char* const reinstallFix;

} // namespace paddock::doctor
