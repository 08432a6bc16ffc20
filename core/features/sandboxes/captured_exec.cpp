#include "core/features/sandboxes/captured_exec.h"

#include "core/api/types/failed_start.h"
#include "core/features/common/session_feed.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"

namespace paddock::features {
namespace {

struct Captured {
    std::size_t limit = 0; ///< For each stream.
    std::string out;
    std::string err;
    bool truncated = false;

    void add(session::Stream stream, const std::string& bytes)
    {
        std::string& kept = stream == session::Stream::Stderr ? err : out;
        truncated = truncated || kept.size() + bytes.size() > limit;
        kept.append(bytes, 0, limit - kept.size());
    }

    api::ExecResult resultWith(const session::Exit& exit) const
    {
        return {exitOf(exit).outcome, out, err, truncated};
    }
};

/// A program that is missing is an outcome of the command. Any other failure is Paddock's, and an error.
void answerFailedStart(const rpc::Awaiting<api::ExecResult>& call, const Error& error)
{
    const int status = api::statusOfFailedStart(error);
    if (status == api::paddockFailedStatus)
        return call.fail(error);
    const auto cause =
        error.code() == Error::Code::NotFound ? api::ExitCause::NotFound : api::ExitCause::System;
    call.reply({.outcome = {.exitCode = status, .error = api::ExitError{cause, error.message()}}});
}

void captureSession(const rpc::Awaiting<api::ExecResult>& call, const supervisor::SessionPtr& session,
                    std::size_t limit)
{
    const auto end = [weak = std::weak_ptr(session)] {
        if (const auto running = weak.lock())
            running->signal(wire::Signal::killTree);
    };
    if (!call.isAwaited())
        return end();
    call.onCancel(end);

    auto* const source = session.get();
    const auto captured = std::make_shared<Captured>(Captured{.limit = limit});
    QObject::connect(
        source, &session::Session::output, source,
        [captured](session::Stream stream, const std::string& bytes) { captured->add(stream, bytes); });
    QObject::connect(
        source, &session::Session::finished, source,
        [call, captured, source] { call.reply(captured->resultWith(*source->exit())); },
        Qt::SingleShotConnection);
}

} // namespace

Result<> execCaptured(Context& context, const rpc::CallOf<api::SandboxExec>& call,
                      const supervisor::SandboxPtr& sandbox, const std::vector<std::string>& command)
{
    const auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    const auto limit = call->outputLimit.value_or(api::SandboxExec::usualOutputLimit);
    const rpc::Awaiting<api::ExecResult> awaiting(call);

    // Until the command has started there is nothing to end; captureSession() then sees that nobody waits.
    call.onCancel([] {});
    context.lifecycle.exec(sandbox, caller, command, options,
                           [=, &context](const Result<supervisor::Started>& started) {
                               if (!started)
                                   return answerFailedStart(awaiting, started.error());
                               const auto& session = started->session;
                               if (call->session.attach && call.isAwaited())
                                   context.feeds.attach(*call.peer(), session, SessionFeed::Role::Owner);
                               captureSession(awaiting, session, limit);
                               if (call->input && !call->input->empty())
                                   session->write(*call->input, [](const Result<>&) {});
                               session->close(session::Stream::Stdin);
                           });
    return {};
}

} // namespace paddock::features
