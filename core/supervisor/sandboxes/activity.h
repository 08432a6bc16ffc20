#pragma once

#include "core/supervisor/protocol/messages.h"
#include "core/supervisor/sandboxes/recorder.h"

/// What a runner reports, as events of the record.
namespace paddock::supervisor {

void recordActivity(Recorder& recorder, const watch::ExecEvent& event, const database::Source& source);
void recordActivity(Recorder& recorder, const watch::ExitEvent& event, const database::Source& source);
void recordActivity(Recorder& recorder, const gate::ConnectEvent& event, const database::Source& source);
void recordActivity(Recorder& recorder, const gate::DisconnectEvent& event, const database::Source& source);
void recordActivity(Recorder& recorder, const http::RequestEvent& event, const database::Source& source);
void recordActivity(Recorder& recorder, const runner::CommandRuled& ruled, const database::Source& source);

} // namespace paddock::supervisor
