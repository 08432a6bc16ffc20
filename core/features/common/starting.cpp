#include "core/features/common/starting.h"

#include "core/api/types/sandbox_methods.h"
#include "core/base/text/words.h"
#include "core/features/common/session_feed.h"
#include "core/features/common/values.h"
#include "core/setup/agents/invocation.h"

#include <csignal>

namespace paddock::features {

supervisor::SandboxRequest requestOf(const api::SandboxOptions& options)
{
    return {.spec = {.with = options.with,
                     .agent = options.agent,
                     .blueprint = options.blueprint,
                     .allow = options.allow,
                     .allowPrivate = options.allowPrivate,
                     .limits = options.limits.byName(),
                     .ask = options.ask,
                     .containers = options.containers,
                     .hold = std::chrono::milliseconds(options.holdMs)},
            .source = {.commit = options.from}};
}

Result<std::string> taskOf(const std::optional<std::string>& task)
{
    if (task && text::trim(*task).empty())
        return fail(Error::Code::Invalid, "the task is empty; say what the agent is to do");
    return task.value_or("");
}

Result<std::string> promptOf(const std::optional<std::string>& prompt)
{
    if (!prompt)
        return "";
    if (prompt->size() > agents::longestTask)
        return fail(
            Error::Code::Limit,
            "the prompt is longer than 100,000 bytes; put it in a file of the project, and name that");
    std::string plain = agents::withoutControls(*prompt);
    plain.erase(plain.find_last_not_of(" \t\n") + 1);
    if (plain.empty())
        return fail(Error::Code::Invalid, "the prompt is empty; say what the agent is to do");
    return plain.substr(plain.find_first_not_of('\n'));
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

loop::Done<supervisor::Started> onStarted(Context& context, const rpc::Awaiting<api::Started>& call,
                                          const api::SessionOptions& wanted, bool isTask)
{
    return [&context, call, isTask, attach = wanted.attach](const Result<supervisor::Started>& started) {
        if (!started)
            return call.fail(started.error());
        const auto& session = started->session;
        // Agents would wait for the end of their input before they begin.
        if (session && isTask)
            session->close(session::Stream::Stdin);
        call.reply({.sandbox = sandboxOf(*started->sandbox), .session = session ? session->id() : ""});
        if (attach && session && call.peer())
            context.feeds.attach(*call.peer(), session, SessionFeed::Role::Owner);
        else if (attach && session)
            session->signal(SIGHUP);
    };
}

} // namespace paddock::features
