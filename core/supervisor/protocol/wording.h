#pragma once

#include "core/api/types/run_events.h"
#include "core/supervisor/protocol/messages.h"

/// What daemon and runner both put into words.
namespace paddock::runner {

/// With the program's plain name, however it was called.
std::string commandLineOf(const watch::ExecEvent& event);

api::LimitKind shownKind(limits::Kind kind);
api::LimitEvent eventOf(const limits::Alert& alert);

/// Whether an agent's id for a conversation is safe as one argument of a command.
bool isConversationId(const std::string& word);

/// A line of $PADDOCK_EVENTS.
std::string agentEventLine(std::string_view kind, Json fields);

} // namespace paddock::runner
