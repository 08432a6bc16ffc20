#pragma once

#include "core/features/ask/channel.h"
#include "core/supervisor/approvals/approvals.h"

namespace paddock::ask {

namespace status {
constexpr int granted = 0;
constexpr int denied = 1;
constexpr int usage = 2;
constexpr int timedOut = 124;
/// For a host command, whose own status is passed on.
constexpr int notRun = 126;
} // namespace status

/// What an agent asks for, on the command line or through a tool.
struct AgentRequest {
    std::string kind;
    supervisor::Asked asked;
    std::string reason;
    Asker asker;
};

/// What it gets back.
struct Outcome {
    int status = status::granted;
    std::string output;
    std::string errors;
};

/// Reads `KIND WORD... --reason TEXT`. `arguments` is not empty.
Result<AgentRequest> parseAgentRequest(std::vector<std::string> arguments);

/// Takes a request to the approvals. The object that is returned stands for the asker: deleting it withdraws
/// the request. Until then `done` runs once, perhaps before this returns. It deletes itself afterwards.
QObject* plead(supervisor::Approvals& approvals, const supervisor::SandboxPtr& sandbox,
               AgentRequest agentRequest, std::function<void(const Outcome&)> done);

} // namespace paddock::ask
