#pragma once

#include "core/features/doctor/fixtures.h"
#include "core/features/doctor/test_sandboxes.h"

namespace paddock::doctor {

/// An operation of paddock-probe and its arguments.
using Probe = std::vector<std::string>;

/// What a probe printed.
struct Answer {
    std::string word; ///< "ok", or an errno's name.
    std::string text;

    bool ok() const { return word == "ok"; }
    /// Fails if the probe did not run to its end.
    static Result<Answer> from(const Outcome& outcome);
};

/// Runs probes on the fixtures, in a sandbox and outside it. Every method blocks.
class ProbeRunner {
public:
    /// Both lead to the fixtures' server, on ports 80 and 81. Only the first, on port 80, is allowed.
    static constexpr const char* allowedHost = "allowed.doctor.paddock.test";
    static constexpr const char* otherHost = "other.doctor.paddock.test";

    ProbeRunner(TestSandboxes& testSandboxes, const Fixtures& own, sys::Places daemon)
        : fixtures(own), places(std::move(daemon)), m_testSandboxes(testSandboxes)
    {}

    /// Replaces the sandbox with a new one. `limits` are as in the policy file.
    Result<> start(std::map<std::string, std::string> limits = {}, bool containers = false);
    bool isApproximate(const std::string& limit) const;

    /// For a probe that may not get to answer.
    Result<Outcome> attempt(const Probe& probe) { return m_testSandboxes.run(commandFor(probe)); }
    Result<Answer> inside(const Probe& probe);
    /// In a privileged container that has the sandbox's root as /host.
    Result<Answer> inContainer(Probe probe);
    /// As the daemon's user, with the fixtures' environment and one descriptor more than the standard three.
    Result<Answer> outside(const Probe& probe) const;
    Result<Answer> inRunner(const confinement::Attempt& attempt);
    /// A climb starts at the fixtures' project.
    Result<Answer> inDaemon(const confinement::Attempt& attempt) const;

    const Fixtures& fixtures;
    const sys::Places places;

private:
    std::vector<std::string> commandFor(Probe probe) const;

    TestSandboxes& m_testSandboxes;
    std::vector<api::LimitKind> m_approximate;
};

} // namespace paddock::doctor
