#pragma once

#include "core/api/types/file_events.h"
#include "core/features/common/context.h"
#include "core/supervisor/lifecycle/access.h"

#include <variant>

/// How a method that writes into the project or the sandbox is run, recorded and answered.
namespace paddock::features {

/// Empty if nothing was written.
using WriteEvent = std::variant<std::monostate, api::ExportEvent, api::PushEvent, api::UndoEvent,
                                api::DiscardEvent, api::UndiscardEvent, api::UpdateEvent, api::EditEvent>;

template <typename Reply>
struct Written {
    Reply reply;
    WriteEvent event;
};

enum class Needs {
    Files,      ///< The work gets no access.
    LastExport, ///< The same, in the review that exported last.
    Sandbox,    ///< It writes into the sandbox.
    Commands,   ///< It also runs commands there.
};

struct WriteJob {
    supervisor::SandboxPtr sandbox;
    Needs needs = Needs::Files;
    std::string piece;  ///< For Needs::Files: the id of the git work whose review it gets, or empty.
    sys::Caller caller; ///< For Needs::Commands.
};

/// Its reply is encoded on the sandbox's strand, since it can be large.
using EncodedWrite = std::function<Result<Written<std::string>>(review::Review&, const review::Access&)>;
void answerEncodedWrite(Context& context, const rpc::Call& call, const WriteJob& job, EncodedWrite work);

/// Runs `Result<Written<Reply>> work(review::Review&, const review::Access&)`, records it, recounts the
/// changes and answers the call. A failed merge is answered with its conflicts. The call can be cancelled
/// until the work passes its point of no return.
template <typename Reply, typename Work>
void answerWrite(Context& context, const rpc::Awaiting<Reply>& call, const WriteJob& job, Work work)
{
    answerEncodedWrite(
        context, call, job,
        [work = std::move(work)](review::Review& review,
                                 const review::Access& access) -> Result<Written<std::string>> {
            Written<Reply> written = TRY(work(review, access));
            return Written<std::string>{api::encodeText(written.reply), std::move(written.event)};
        });
}

} // namespace paddock::features
