#include "core/supervisor/sandboxes/activity.h"

#include "core/base/sys/files.h"

#include <climits>
#include <sys/wait.h>

namespace paddock::supervisor {

api::RuleVerdict recordedVerdict(policy::Verdict verdict)
{
    switch (verdict) {
    case policy::Verdict::Allow:
        return api::RuleVerdict::Allow;
    case policy::Verdict::Hold:
        return api::RuleVerdict::Hold;
    case policy::Verdict::Deny:
        break;
    }
    return api::RuleVerdict::Deny;
}

void recordActivity(Recorder& recorder, const watch::ExecEvent& event)
{
    recorder.record(api::ExecEvent{.pid = event.pid,
                                   .ppid = event.parent,
                                   .path = event.path,
                                   .argv = event.argv,
                                   .cwd = event.folder,
                                   .truncated = event.truncated});
}

void recordActivity(Recorder& recorder, const watch::ExitEvent& event)
{
    // Masked first, since a part of a secret would not be recognised.
    api::ExitEvent exit{.pid = event.pid,
                        .program =
                            std::string(sys::baseName(recorder.mask(event.program)).substr(0, NAME_MAX)),
                        .durationMs = event.duration.count()};
    if (event.status && WIFSIGNALED(*event.status))
        exit.signal = WTERMSIG(*event.status);
    else if (event.status)
        exit.exitCode = WEXITSTATUS(*event.status);
    recorder.record(exit);
}

void recordActivity(Recorder& recorder, const gate::ConnectEvent& event)
{
    recorder.record(
        api::ConnectEvent{.connection = event.connection,
                          .host = event.host,
                          .port = event.port,
                          .verdict = recordedVerdict(event.verdict),
                          .rule = event.rule,
                          .pid = event.pid,
                          .process = event.process,
                          .isPrivate = event.isPrivate,
                          .address = event.isPrivate ? std::optional(event.address) : std::nullopt});
}

void recordActivity(Recorder& recorder, const gate::DisconnectEvent& event)
{
    recorder.record(api::DisconnectEvent{.connection = event.connection,
                                         .host = event.host,
                                         .port = event.port,
                                         .sent = event.sent,
                                         .received = event.received,
                                         .error = event.error.value_or("")});
}

} // namespace paddock::supervisor
