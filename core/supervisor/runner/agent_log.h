#pragma once

#include "core/isolation/limits/limits.h"
#include "core/supervisor/runner/commands.h"

namespace paddock::runner {

/// What the agent is told of denials and limits: in the file that it reads as $PADDOCK_EVENTS, in the results
/// of its commands, and when it asks.
class AgentLog {
public:
    AgentLog(sys::UniqueFd file, const Commands& commands) : m_file(std::move(file)), m_commands(commands) {}

    void add(const std::string& line);
    void noteDenial(const api::Denial& denial);
    void noteAlert(const limits::Alert& alert);
    /// Oldest first, each once, and with its time.
    std::vector<std::string> latestDenials() const;

private:
    void remember(std::string what);

    sys::UniqueFd m_file;
    const Commands& m_commands;
    std::size_t m_bytes = 0;
    std::deque<std::pair<std::string, std::int64_t>> m_denials;
};

} // namespace paddock::runner
