#include "core/features/common/starting.h"

#include "core/api/types/sandbox_methods.h"
#include "core/base/text/words.h"
#include "core/features/common/session_feed.h"
#include "core/features/common/values.h"

#include <csignal>
#include <nlohmann/json.hpp>

namespace paddock::features {

supervisor::Spec specOf(const api::SandboxOptions& options)
{
    return {.agent = options.agent,
            .blueprint = options.blueprint,
            .allow = options.allow,
            .allowPrivate = options.allowPrivate,
            .limits = options.limits.byName(),
            .ask = options.ask,
            .hold = std::chrono::milliseconds(options.holdMs),
            .from = options.from};
}

supervisor::Keep keepOf(api::Keep keep)
{
    return keep == api::Keep::Always  ? supervisor::Keep::Always
           : keep == api::Keep::Never ? supervisor::Keep::Never
                                      : supervisor::Keep::IfChanged;
}

Result<std::string> taskOf(const std::optional<std::string>& task)
{
    if (task && text::trim(*task).empty())
        return fail(Error::Code::Invalid, "the task is empty; say what the agent is to do");
    return task.value_or("");
}

Result<std::optional<session::Colors>> colorsOf(const api::TerminalColors& colors)
{
    if (colors.foreground && colors.background)
        return session::Colors{*colors.foreground, *colors.background};
    if (colors.foreground || colors.background)
        return fail(Error::Code::Invalid, "the parameters foreground and background go together");
    return std::nullopt;
}

Result<session::Options> sessionOptionsOf(const rpc::Call& call, const api::SessionOptions& wanted)
{
    session::Options options;
    if (wanted.terminal) {
        options.terminal = {wanted.terminal->rows, wanted.terminal->cols};
        options.colors = TRY(colorsOf(wanted.terminal->colors));
        options.pipes = 0;
    }
    for (const api::Pipe pipe : wanted.pipes)
        options.pipes |= 1U << static_cast<unsigned>(pipe);
    options.mergeStderr = wanted.mergeStderr;
    if (wanted.timeoutMs)
        options.timeout = std::chrono::milliseconds(*wanted.timeoutMs);
    if (wanted.attach)
        options.onEarlyNotice = [call](const std::string& message) {
            if (call.peer())
                call.peer()->notify(api::SandboxNotice{message});
        };
    return options;
}

loop::Done<supervisor::Started> onStarted(const rpc::Awaiting<api::Started>& call,
                                          const api::SessionOptions& wanted, bool isTask)
{
    return [call, isTask, attach = wanted.attach](const Result<supervisor::Started>& started) {
        if (!started)
            return call.fail(started.error());
        const auto& session = started->session;
        // Agents would wait for the end of their input before they begin.
        if (session && isTask)
            session->close(session::Stream::Stdin);
        call.reply({.sandbox = sandboxOf(*started->sandbox), .session = session ? session->id() : ""});
        if (attach && session && call.peer())
            new SessionFeed(*call.peer(), session, SessionFeed::Role::Owner);
        else if (attach && session)
            session->signal(SIGHUP);
    };
}

Result<supervisor::Spec> specOf(const rpc::Params& params)
{
    supervisor::Spec spec;
    spec.name = TRY(params.text("name", ""));
    spec.agent = TRY(params.text("agent", ""));
    spec.task = TRY(taskOf(params));
    spec.blueprint = TRY(params.text("blueprint", ""));
    spec.from = TRY(params.text("from", ""));
    spec.command = TRY(params.texts("command"));
    spec.allow = TRY(params.texts("allow"));
    spec.allowPrivate = TRY(params.texts("allow_private"));
    spec.volumes = TRY(params.texts("volumes"));
    spec.limits = TRY(params.textMap("limits"));
    spec.ask = TRY(params.flag("ask", true));
    spec.dryRun = TRY(params.flag("dry_run"));
    spec.hold = std::chrono::milliseconds(TRY(params.integer("hold_ms", 1, 86'400'000, spec.hold.count())));
    spec.keep = TRY(supervisor::keepFromName(TRY(params.text("keep", "always"))));
    spec.freshHome = TRY(params.flag("fresh_home"));
    return spec;
}

Result<session::Size> sizeOf(const rpc::Params& params)
{
    session::Size size;
    size.rows = static_cast<int>(TRY(params.integer("rows", 1, 65535)));
    size.cols = static_cast<int>(TRY(params.integer("cols", 1, 65535)));
    return size;
}

Result<std::optional<session::Colors>> colorsOf(const rpc::Params& params)
{
    if (!params.has("foreground") && !params.has("background"))
        return std::nullopt;
    session::Colors colors;
    colors.foreground = static_cast<std::uint32_t>(TRY(params.integer("foreground", 0, 0xFFFFFF)));
    colors.background = static_cast<std::uint32_t>(TRY(params.integer("background", 0, 0xFFFFFF)));
    return colors;
}

Result<session::Stream> pipeFromName(const std::string& name)
{
    using enum session::Stream;
    for (const auto& [known, stream] : {std::pair{"stdin", Stdin}, {"stdout", Stdout}, {"stderr", Stderr}})
        if (name == known)
            return stream;
    return fail(Error::Code::Invalid, "a pipe is stdin, stdout or stderr");
}

Result<std::string> taskOf(const rpc::Params& params)
{
    auto task = TRY(params.text("task", ""));
    if (params.has("task") && text::trim(task).empty())
        return fail(Error::Code::Invalid, "the task is empty; say what the agent is to do");
    return task;
}

Result<session::Options> sessionOptionsOf(const rpc::Call& call)
{
    const auto params = call.params();
    session::Options options;
    if (params.has("terminal")) {
        const auto terminal = TRY(params.object("terminal"));
        options.terminal = TRY(sizeOf(terminal));
        options.colors = TRY(colorsOf(terminal));
        options.pipes = 0;
    }
    for (const auto& name : TRY(params.texts("pipes")))
        options.pipes |= 1U << static_cast<unsigned>(TRY(pipeFromName(name)));
    options.mergeStderr = TRY(params.flag("merge_stderr"));
    if (params.has("timeout_ms"))
        options.timeout = std::chrono::milliseconds(TRY(params.integer("timeout_ms", 1, 365LL * 86'400'000)));
    if (TRY(params.flag("attach")))
        options.onEarlyNotice = [call](const std::string& message) {
            if (call.peer())
                call.peer()->notify(api::SandboxNotice{message});
        };
    return options;
}

Result<loop::Done<supervisor::Started>> onStarted(const rpc::Call& call)
{
    const bool attach = TRY(call.params().flag("attach"));
    return [call, attach](const Result<supervisor::Started>& started) {
        if (!started)
            return call.fail(started.error());
        const auto& session = started->session;
        // Agents would wait for the end of their input before they begin.
        if (session && call.params().has("task"))
            session->close(session::Stream::Stdin);
        call.reply({{"sandbox", sandboxJson(*started->sandbox)},
                    {"session", session ? Json(session->id()) : Json()}});
        if (attach && session && call.peer())
            new SessionFeed(*call.peer(), session, SessionFeed::Role::Owner);
        else if (attach && session)
            session->signal(SIGHUP);
    };
}

} // namespace paddock::features
