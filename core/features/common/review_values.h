#pragma once

#include "core/features/common/context.h"
#include "core/supervisor/lifecycle/access.h"

/// What the methods of docs/api-review.md have in common.
namespace paddock::features {

Json changeJson(const review::Change& change);
Json exportedJson(const review::Exported& outcome);

Json gitWorkJson(const std::vector<git_work::Piece>& pieces);

/// From the parameters `files` and `hunks`.
Result<review::Selection> selectionOf(const rpc::Params& params);
/// From the parameter `resolve`.
Result<review::Resolutions> resolutionsOf(const rpc::Params& params);

/// What an operation that writes has to say.
struct Written {
    std::shared_ptr<Json> reply;
    std::string event;              ///< The kind of event to record, or empty if nothing was written.
    std::vector<std::string> paths; ///< For that event.

    Written(Json json, std::string kind, std::vector<std::string> written);
};
using WriteWork = std::function<Result<Written>(review::Review&, const review::Access&)>;

enum class Needs {
    Files,      ///< The work gets no access.
    LastExport, ///< The same, in the review that exported last unless `work` is given.
    Sandbox,    ///< It writes into the sandbox.
    Commands,   ///< It also runs commands there, for the caller in the parameter `context`.
};

/// The parameter `work` chooses the review of a piece of git work, for work that needs only files.
/// Runs the work, records it, recounts the changes and answers the call. A failed merge is answered with
/// its conflicts. The call can be cancelled until the work passes its point of no return.
Result<> answerWrite(Context& context, const rpc::Call& call, Needs needs, WriteWork work);

/// Brings over the edits that wait in the sandbox's editor copy, if it has one, and then calls back.
void afterCarrying(Context& context, const supervisor::SandboxPtr& sandbox, std::function<void()> then);

void addExportMethods(rpc::Router& router, Context& context);
void addInboundMethods(rpc::Router& router, Context& context);
void addOriginMethods(rpc::Router& router, Context& context);
void addStorageMethods(rpc::Router& router, Context& context);

} // namespace paddock::features
