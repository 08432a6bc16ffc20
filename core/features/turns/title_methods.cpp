#include "core/api/types/tasks.h"
#include "core/base/text/words.h"
#include "core/features/common/values.h"
#include "core/features/turns/methods.h"
#include "core/supervisor/sandboxes/blueprints.h"

namespace paddock::features {
namespace {

Result<> renameSandbox(Context& context, const rpc::CallOf<api::SandboxRename>& call)
{
    constexpr std::size_t longestTitle = 200;
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const std::string title(text::trim(call->title.value_or("")));
    if (title.size() > longestTitle || title.find_first_of("\r\n") != std::string::npos)
        return fail(Error::Code::Invalid, "a title is one line of at most 200 bytes");
    if (call->name && (!sandbox->switches().pool.empty() || supervisor::isSetUp(sandbox->spec())))
        return fail(Error::Code::State,
                    '"' + sandbox->name() + "\" belongs to a pool or a set-up, and keeps its name");
    if (call->name)
        TRY(context.registry.rename(sandbox, *call->name));
    if (call->title)
        sandbox->changeTask(
            [&](supervisor::TaskStatus& task) { task.title = sandbox->recorder()->mask(title); });
    context.services.commitSynced({}, [sandbox, call](const Result<>& stored) {
        if (stored)
            call.reply(sandboxOf(*sandbox));
        else
            call.fail(stored.error());
    });
    return {};
}

Result<> markSeen(Context& context, const rpc::CallOf<api::SandboxMarkSeen>& call)
{
    TRY(context.registry.find(call->sandbox))->changeTask([](supervisor::TaskStatus& task) {
        task.seen = std::max(text::nowMs(), task.since);
    });
    call.finish({});
    return {};
}

} // namespace

void addTitleMethods(rpc::Router& router, Context& context)
{
    router.add(renameSandbox, context);
    router.add(markSeen, context);
}

} // namespace paddock::features
