#include "core/supervisor/sandboxes/agent_reports.h"

#include "core/setup/agents/profiles.h"
#include "core/supervisor/protocol/wording.h"
#include "core/supervisor/sandboxes/run.h"

#include <algorithm>

namespace paddock::supervisor {
namespace {

constexpr std::size_t longestToolName = 100;
constexpr std::size_t longestToolDetail = 1000;
constexpr const char* waitingNote = "awaits input";

/// An unattended task ends instead of waiting.
bool canBeTypedAt(const Run& run)
{
    return std::ranges::any_of(run.sessions(),
                               [](const SessionPtr& session) { return session->terminal().has_value(); });
}

void takeReport(Sandbox& sandbox, const runner::HookReport& report,
                const std::optional<database::Source>& source)
{
    using api::AgentActivity;
    Recorder& recorder = *sandbox.recorder();
    const bool waits = report.activity == AgentActivity::Waiting && canBeTypedAt(*sandbox.run());
    const bool changed = sandbox.status().awaitsInput != waits;
    // Masked before they are cut, or the start of a secret would stay.
    if (source && report.activity == AgentActivity::Tool)
        recorder.record(api::AgentEvent{.activity = report.activity,
                                        .tool = recorder.mask(report.tool).substr(0, longestToolName),
                                        .detail = recorder.mask(report.detail).substr(0, longestToolDetail)},
                        *source);
    else if (source && changed)
        recorder.record(api::AgentEvent{.activity = report.activity}, *source);
    if (changed)
        sandbox.run()->notes().keep(waitingNote, waits);
    // A conversation can be resumed only once it has had a prompt.
    const bool resumable =
        report.activity == AgentActivity::Working && runner::isConversationId(report.conversation);
    sandbox.noteAgentReport(waits, resumable ? report.conversation : "");
}

void follow(const Services& services, const SandboxPtr& sandbox)
{
    if (sandbox->spec().agent.empty())
        return;
    Run& run = *sandbox->run();
    QObject::connect(&run, &Run::hookReported, &run,
                     [owner = sandbox.get()](const auto& report, const auto& source) {
                         takeReport(*owner, report, source);
                     });
    if (run.isAdopted())
        sandbox->noteAgentReport(run.notes().recall<bool>(waitingNote).value_or(false), {});
    else if (const auto profile = agents::findProfile(services.places.config, sandbox->spec().agent))
        run.runner().send(runner::SetHookFields{profile->reports.conversation, profile->reports.tool,
                                                profile->reports.detail});
}

} // namespace

void followAgentReports(const Services& services, Registry& registry)
{
    QObject::connect(&registry, &Registry::runBegan, &registry,
                     [&services](const SandboxPtr& sandbox) { follow(services, sandbox); });
}

} // namespace paddock::supervisor
