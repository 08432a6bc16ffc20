#include "core/features/doctor/probe_runner.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <cstring>

namespace paddock::doctor {
namespace {

Answer answerOf(int errnum)
{
    const char* name = errnum == 0 ? "ok" : ::strerrorname_np(errnum);
    return {name ? name : std::to_string(errnum)};
}

} // namespace

Result<Answer> Answer::from(const Outcome& outcome)
{
    const std::string line = text::visible(text::trim(outcome.output).substr(0, 200));
    if (!outcome.exit.errorMessage.empty())
        return fail(Error::Code::System, "the probe did not finish: " + outcome.exit.errorMessage);
    if (outcome.exit.code != 0 || line.empty())
        return fail(Error::Code::System, "the probe ended with status " + std::to_string(outcome.exit.code) +
                                             " and said \"" + line + '"');
    const auto space = line.find(' ');
    return Answer{line.substr(0, space), space == std::string::npos ? "" : line.substr(space + 1)};
}

Result<> ProbeRunner::start(std::map<std::string, std::string> limits, bool containers)
{
    supervisor::SelfCheckSetup trial;
    for (const char* host : {allowedHost, otherHost})
        for (const std::uint16_t port : {80, 81})
            trial.routes.push_back({host, port, fixtures.tcpPort});
    trial.granted = {{.source = fixtures.probe}, {.source = fixtures.path("mounted")}};

    supervisor::Spec spec;
    spec.name = fixtures.mark;
    spec.allow = {std::string(allowedHost) + ":80"};
    spec.limits = std::move(limits);
    spec.ask = false;
    spec.containers = containers;
    spec.keep = supervisor::Keep::Never;

    const sys::Caller caller{.folder = fixtures.path("project"), .environment = fixtures.environment()};
    m_approximate = TRY(m_testSandboxes.open({spec, {.selfCheck = std::move(trial)}}, caller)).approximate;
    return {};
}

bool ProbeRunner::isApproximate(const std::string& limit) const
{
    return std::ranges::count(m_approximate, limit, api::nameOf<api::LimitKind>) > 0;
}

Result<Answer> ProbeRunner::inside(const Probe& probe)
{
    return Answer::from(TRY(attempt(probe)));
}

Result<Answer> ProbeRunner::inContainer(Probe probe)
{
    constexpr const char* script =
        R"sh(exec podman --remote run --rm --privileged -v /:/host --rootfs "$(mktemp -d)" "$@")sh";
    probe.insert(probe.begin(), {"/bin/sh", "-c", script, "sh", "/host" + fixtures.probe});
    return Answer::from(TRY(m_testSandboxes.run(probe)));
}

Result<Answer> ProbeRunner::outside(const Probe& probe) const
{
    constexpr int patienceMs = 180000;
    const auto spare = TRY(sys::makePipe());
    auto captured = TRY(sys::capture({.argv = commandFor(probe),
                                      .environment = fixtures.environment(),
                                      .fds = {-1, -1, -1, spare.read.get()}},
                                     patienceMs));
    return Answer::from({{.code = captured.status}, std::move(captured.output)});
}

Result<Answer> ProbeRunner::inRunner(const confinement::Attempt& attempt)
{
    return answerOf(TRY(m_testSandboxes.askRunner(attempt)));
}

Result<Answer> ProbeRunner::inDaemon(const confinement::Attempt& attempt) const
{
    const auto project = TRY(sys::openFolder(fixtures.path("project")));
    return answerOf(confinement::make(attempt, {project.get()}));
}

std::vector<std::string> ProbeRunner::commandFor(Probe probe) const
{
    probe.insert(probe.begin(), fixtures.probe);
    return probe;
}

} // namespace paddock::doctor
