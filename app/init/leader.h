#pragma once

#include "core/isolation/wire/messages.h"

#include <array>
#include <csignal>

namespace paddock::init {

/// What a leader tells init. It is written to a pipe in one piece.
struct Report {
    enum class Type : std::uint8_t { Running, Failed, Stopped, Ended };
    std::uint32_t id;
    Type type;
    wire::SpawnFailed::Stage stage;
    int value; ///< An errno, or a status as wait() gives it.
};

/// Init queues this signal to a leader, with a wire::Signal's number as its value.
inline int relaySignal()
{
    return SIGRTMIN;
}

struct CommandStreams {
    sys::UniqueFd terminal;
    std::array<sys::UniqueFd, 3> pipes;
};

/// Runs in a fork of init, with all signals blocked: leads a session, and runs the command in it as a
/// shell would run a job. A command that led its own session would be an orphaned process group, which
/// the kernel does not stop for Ctrl-Z.
[[noreturn]] void runLeader(const wire::Spawn& request, CommandStreams streams, int reports);

} // namespace paddock::init
