#include "core/features/common/automation_methods.h"
#include "core/features/common/session_feed.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"

#include "core/api/types/failed_start.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

constexpr std::int64_t usualOutputLimit = 1 << 20;
constexpr std::int64_t largestOutputLimit = 8 << 20;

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

    Json resultWith(const session::Exit& exit) const
    {
        Json result = exitJson(exit);
        result.erase("kept");
        result.erase("recoverable");
        result.erase("changes");
        result.update({{"stdout", out}, {"stderr", err}, {"truncated", truncated}});
        return result;
    }
};

/// A program that is missing is an outcome of the command. Any other failure is Paddock's, and an error.
void answerFailedStart(const rpc::Call& call, const Error& error)
{
    const int status = api::statusOfFailedStart(error);
    if (status == api::paddockFailedStatus)
        return call.fail(error);
    call.reply(Captured().resultWith(
        {.code = status, .errorType = std::string(codeName(error.code())), .errorMessage = error.message()}));
}

void captureSession(const rpc::Call& call, const supervisor::SessionPtr& session, std::size_t limit)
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

Result<> execCaptured(Context& context, const rpc::Call& call, const supervisor::SandboxPtr& sandbox,
                      const std::vector<std::string>& command)
{
    const auto params = call.params();
    const auto caller = TRY(callerOf(call));
    const auto options = TRY(sessionOptionsOf(call));
    const auto input = TRY(params.text("input", ""));
    const auto limit = TRY(params.integer("output_limit", 0, largestOutputLimit, usualOutputLimit));
    const bool attach = TRY(params.flag("attach"));

    // Until the command has started there is nothing to end; captureSession() then sees that nobody waits.
    call.onCancel([] {});
    context.lifecycle.exec(sandbox, caller, command, options,
                           [=](const Result<supervisor::Started>& started) {
                               if (!started)
                                   return answerFailedStart(call, started.error());
                               const auto& session = started->session;
                               if (attach && call.isAwaited())
                                   new SessionFeed(*call.peer(), session, SessionFeed::Role::Owner);
                               captureSession(call, session, limit);
                               if (!input.empty())
                                   session->write(input, [](const Result<>&) {});
                               session->close(session::Stream::Stdin);
                           });
    return {};
}

} // namespace paddock::features
