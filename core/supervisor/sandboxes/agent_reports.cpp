#include "core/supervisor/sandboxes/agent_reports.h"

#include "core/api/types/events.h"
#include "core/setup/agents/reports.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::supervisor {
namespace {

constexpr std::size_t longestToolName = 100;
constexpr std::size_t longestToolDetail = 1000;

/// An unattended task ends instead of waiting.
bool canBeTypedAt(const Run& run)
{
    bool found = false;
    run.forEachSession([&](session::Session& session) { found = found || session.screen() != nullptr; });
    return found;
}

} // namespace

AgentReports::AgentReports(const Services& services, Registry& registry) : m_services(services)
{
    connect(&registry, &Registry::runBegan, this, &AgentReports::follow);
}

void AgentReports::follow(const SandboxPtr& sandbox)
{

    if (sandbox->spec().agent.empty())
        return;
    const auto profile = agents::findProfile(m_services.places.config, sandbox->spec().agent);
    if (!profile)
        return;
    m_fields.add(*sandbox->run(), std::make_unique<agents::ReportFields>(profile->reports));
}

void AgentReports::take(const SandboxPtr& sandbox, const std::string& word, const std::string& json)
{
    const auto* fields = m_fields.find(sandbox->run());
    const auto activity = api::named<api::AgentActivity>(word);
    if (!fields || !activity)
        return;
    const auto report = agents::readReport(*fields, json);
    Recorder& recorder = *sandbox->recorder();
    const bool waits = activity == api::AgentActivity::Waiting && canBeTypedAt(*sandbox->run());
    const bool changed = sandbox->status().awaitsInput != waits;
    // Masked before they are cut, or the start of a secret would stay.
    if (activity == api::AgentActivity::Tool)
        recorder.record(api::AgentEvent{.activity = *activity,
                                        .tool = recorder.mask(report.tool).substr(0, longestToolName),
                                        .detail = recorder.mask(report.detail).substr(0, longestToolDetail)});
    else if (changed)
        recorder.record(api::AgentEvent{.activity = *activity});
    // A conversation can be resumed only once it has had a prompt.
    sandbox->noteAgentReport(waits, activity == api::AgentActivity::Working ? report.conversation : "");
}

} // namespace paddock::supervisor
