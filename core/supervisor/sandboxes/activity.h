#pragma once

#include "core/api/types/events.h"
#include "core/isolation/namespaces/process_table.h"
#include "core/network/gate/events.h"
#include "core/supervisor/sandboxes/recorder.h"

/// What the watcher and the gate report, as events of the record. Called on their threads.
namespace paddock::supervisor {

api::RuleVerdict recordedVerdict(policy::Verdict verdict);

void recordActivity(Recorder& recorder, const watch::ExecEvent& event);
void recordActivity(Recorder& recorder, const watch::ExitEvent& event);
void recordActivity(Recorder& recorder, const gate::ConnectEvent& event);
void recordActivity(Recorder& recorder, const gate::DisconnectEvent& event);

} // namespace paddock::supervisor
