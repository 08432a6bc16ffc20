#pragma once

#include "core/setup/agents/profiles.h"
#include "core/supervisor/sandboxes/per_run.h"
#include "core/supervisor/sandboxes/registry.h"

namespace paddock::supervisor {

/// Turns what an agent's hooks say into events, the sandbox's conversation and whether it waits for input.
/// Anything in the sandbox can say these things, so they grant nothing.
class AgentReports : public QObject {
public:
    AgentReports(const Services& services, Registry& registry);

    /// `word` is "working", "tool" or "waiting"; others are dropped.
    void take(const SandboxPtr& sandbox, const std::string& word, const std::string& json);

private:
    void follow(const SandboxPtr& sandbox);

    const Services& m_services;

    PerRun<agents::ReportFields> m_fields;
};

} // namespace paddock::supervisor
