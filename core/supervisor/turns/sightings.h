#pragma once

#include "core/api/types/event.h"
#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/api/types/turns.h"

#include <map>

namespace paddock::api {
struct CommandEvent;
struct ConnectEvent;
struct ExecEvent;
struct ExitEvent;
} // namespace paddock::api

namespace paddock::turns {

/// Fills in what Paddock saw during a turn, from the sandbox's record.
///
/// A command is a program that something older than the turn started, directly or through wrappers. What it
/// starts in its turn is part of it.
class Sightings {
public:
    /// `housekeeping` has patterns for the command lines that the agent runs for itself.
    Sightings(api::Turn& turn, std::vector<std::string> housekeeping);

    /// In the record's order. False if the event came after the turn.
    bool take(const api::Event& event);
    /// A file that was written later than this has not been tested. Empty if no tests ran.
    std::optional<std::int64_t> finish();
    /// After finish().
    void noteLockWritten(std::int64_t time);

private:
    struct Process {
        enum class Role { Wrapper, Folded, Command, Part } role = Role::Wrapper;
        std::size_t command = 0; ///< For the last two.
    };
    struct Command {
        api::TurnCommand shown;
        std::int64_t durationMs = 0;
        bool managesPackages = false;
    };

    void note(const api::ExecEvent& exec, api::Time time);
    void note(const api::ExitEvent& exit);
    void note(const api::CommandEvent& ruled, api::Time time);
    void note(const api::ConnectEvent& connect);
    void noteRequest(api::TurnRequest request);
    bool isHousekeeping(const std::vector<std::string>& argv) const;

    api::Turn& m_turn;
    std::vector<std::string> m_housekeeping;
    std::map<int, Process> m_processes;
    std::vector<Command> m_commands;
};

} // namespace paddock::turns
