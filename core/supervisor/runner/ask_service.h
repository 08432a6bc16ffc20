#pragma once

#include "core/supervisor/runner/ask_channel.h"
#include "core/supervisor/runner/parts.h"

namespace paddock::runner {

/// Reads `KIND WORD... --reason TEXT`. `arguments` is not empty.
Result<AgentRequest> parseAgentRequest(std::vector<std::string> arguments);

/// Turns what paddock-ask is given into questions for the daemon.
class AskService {
public:
    AskService(Parts parts, sys::UniqueFd listener);

    void setHookFields(SetHookFields fields) { m_hookFields = std::move(fields); }

    /// Destroying it withdraws the question.
    using Asking = std::shared_ptr<void>;
    using OnOutcome = std::function<void(const Outcome&)>;
    /// Fills in the asker. `done` may run before this returns.
    Asking request(AgentRequest request, const Asker& asker, OnOutcome done);
    Asking whatIsAllowed(OnOutcome done);
    Asking whatWasDenied(OnOutcome done);
    Loop& loop() const { return m_parts.loop; }

private:
    void serve(Exchange& exchange);
    void takeGitRequest(Exchange& exchange);
    void askForGit(Exchange& exchange, std::vector<std::string> words);
    void takeReport(Exchange& exchange);
    void awaitCheckpoints(Exchange& exchange);
    template <typename T>
    Asking ask(T question, std::optional<int> pid, OnOutcome done);

    Parts m_parts;
    SetHookFields m_hookFields;
    std::size_t m_asking = 0;
    std::size_t m_gitBytes = 0;
    AskChannel m_channel;
};

} // namespace paddock::runner
