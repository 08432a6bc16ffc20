#include "core/supervisor/sandboxes/activity.h"

#include "core/base/sys/files.h"

#include <climits>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

namespace paddock::supervisor {

void recordActivity(Recorder& recorder, const watch::ExecEvent& event)
{
    // Each program waits for this, and a braced list would build every pair twice.
    Json fields;
    fields["pid"] = event.pid;
    fields["ppid"] = event.parent;
    fields["path"] = event.path;
    fields["argv"] = event.argv;
    fields["cwd"] = event.folder;
    if (event.truncated)
        fields["truncated"] = true;
    recorder.record("exec", std::move(fields));
}

void recordActivity(Recorder& recorder, const watch::ExitEvent& event)
{
    Json fields;
    fields["pid"] = event.pid;
    // Masked first, since a part of a secret would not be recognised.
    fields["program"] = sys::baseName(recorder.mask(event.program)).substr(0, NAME_MAX);
    fields["duration_ms"] = event.duration.count();
    if (event.status && WIFSIGNALED(*event.status))
        fields["signal"] = WTERMSIG(*event.status);
    else if (event.status)
        fields["exit_code"] = WEXITSTATUS(*event.status);
    recorder.record("exit", std::move(fields));
}

void recordActivity(Recorder& recorder, const gate::ConnectEvent& event)
{
    Json fields{{"connection", event.connection},
                {"host", event.host},
                {"port", event.port},
                {"verdict", policy::nameOf(event.verdict)},
                {"rule", event.rule},
                {"pid", event.pid ? Json(*event.pid) : Json()},
                {"process", event.process}};
    if (event.isPrivate)
        fields.update({{"private", true}, {"address", event.address}});
    recorder.record("connect", std::move(fields));
}

void recordActivity(Recorder& recorder, const gate::DisconnectEvent& event)
{
    recorder.record("disconnect", {{"connection", event.connection},
                                   {"host", event.host},
                                   {"port", event.port},
                                   {"sent", event.sent},
                                   {"received", event.received},
                                   {"error", text::textOrNull(event.error.value_or(""))}});
}

} // namespace paddock::supervisor
