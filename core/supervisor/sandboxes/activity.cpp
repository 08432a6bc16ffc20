#include "core/supervisor/sandboxes/activity.h"

#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/base/sys/files.h"

#include <climits>
#include <sys/wait.h>

namespace paddock::supervisor {
namespace {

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

} // namespace

void recordActivity(Recorder& recorder, const watch::ExecEvent& event, const database::Source& source)
{
    recorder.record(api::ExecEvent{.pid = event.pid,
                                   .ppid = event.parent,
                                   .path = event.path,
                                   .argv = event.argv,
                                   .cwd = event.folder,
                                   .truncated = event.truncated},
                    source);
}

void recordActivity(Recorder& recorder, const watch::ExitEvent& event, const database::Source& source)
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
    if (!event.writers.empty())
        exit.writers.emplace();
    for (const auto& sample : event.writers)
        exit.writers->push_back({{sample.timeMs}, sample.pids});
    recorder.record(exit, source);
}

void recordActivity(Recorder& recorder, const gate::ConnectEvent& event, const database::Source& source)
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
                          .address = event.isPrivate ? std::optional(event.address) : std::nullopt},
        source);
}

void recordActivity(Recorder& recorder, const gate::DisconnectEvent& event, const database::Source& source)
{
    recorder.record(api::DisconnectEvent{.connection = event.connection,
                                         .host = event.host,
                                         .port = event.port,
                                         .sent = event.sent,
                                         .received = event.received,
                                         .error = event.error.value_or("")},
                    source);
}

void recordActivity(Recorder& recorder, const http::RequestEvent& event, const database::Source& source)
{
    constexpr std::array verdicts{api::HttpVerdict::Allow, api::HttpVerdict::Deny, api::HttpVerdict::Mock};
    recorder.record(api::HttpEvent{.connection = event.connection,
                                   .host = event.host,
                                   .port = event.port,
                                   .pid = event.pid,
                                   .process = event.process,
                                   .tls = event.tls,
                                   .method = event.method,
                                   .path = event.path,
                                   .status = event.status,
                                   .verdict = verdicts.at(static_cast<std::size_t>(event.verdict)),
                                   .rule = event.rule,
                                   .sent = event.sent,
                                   .received = event.received,
                                   .durationMs = event.duration.count(),
                                   .secrets = event.secrets,
                                   .mocked = event.verdict == http::RequestEvent::Verdict::Mock,
                                   .dryRun = event.dryRun,
                                   .body = event.body,
                                   .error = event.error.value_or("")},
                    source);
}

void recordActivity(Recorder& recorder, const runner::CommandRuled& ruled, const database::Source& source)
{
    const watch::ExecEvent& event = ruled.command;
    recorder.record(api::CommandEvent{.pid = event.pid,
                                      .ppid = event.parent,
                                      .path = event.path,
                                      .argv = event.argv,
                                      .cwd = event.folder,
                                      .verdict = recordedVerdict(ruled.verdict),
                                      .rule = ruled.rule},
                    source);
}

} // namespace paddock::supervisor
