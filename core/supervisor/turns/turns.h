#pragma once

#include "core/api/types/turns.h"
#include "core/supervisor/protocol/messages.h"
#include "core/supervisor/sandboxes/registry.h"

#include <set>

namespace paddock::turns {
struct Boundary;
struct Summaries;
} // namespace paddock::turns

namespace paddock::supervisor {

/// Follows what each sandbox's agent is doing, and stores its turns. A sandbox's activity changes at once;
/// the checkpoint and the turn's file follow on its strand, so whoever asks for the turns later sees them.
class Turns : public QObject {
public:
    Turns(Services& services, Registry& registry);

    /// The user has cut the turn short, and the agent waits. Nothing happens if no turn is open.
    void interrupt(const SandboxPtr& sandbox);
    /// The agent's question is no longer there.
    static void noteAnswered(const SandboxPtr& sandbox);

    void list(const SandboxPtr& sandbox, const loop::Done<std::vector<api::Turn>>& done);

private:
    // agent_reports.cpp
    void follow(const SandboxPtr& sandbox);
    void takeReport(const SandboxPtr& sandbox, const runner::HookReport& report,
                    const database::Source& source, bool recorded);

    // turns.cpp
    void noticeStartOrEnd(const Sandbox& changed);
    void noteRunEnded(const SandboxPtr& sandbox);
    turns::Boundary boundaryOf(const Sandbox& sandbox, const database::Source& source) const;
    turns::Summaries summariesOf(const Sandbox& sandbox) const;
    /// These store, and leave the sandbox's status to the caller. `source` is held until they are done.
    void storeBeginning(const SandboxPtr& sandbox, turns::Boundary boundary, const std::string& prompt,
                        const database::Source& source);
    void storeEnd(const SandboxPtr& sandbox, turns::Boundary boundary, const database::Source& source);
    void afterBoundary(const SandboxPtr& sandbox, const Result<>& stored);

    Services& m_services;
    Registry& m_registry;
    std::set<std::string> m_running;      ///< Ids.
    std::set<std::string> m_withTerminal; ///< Of those whose main command has one.
};

} // namespace paddock::supervisor
