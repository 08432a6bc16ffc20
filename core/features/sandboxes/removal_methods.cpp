#include "core/api/types/removal.h"
#include "core/features/common/review_values.h"
#include "core/features/common/values.h"
#include "core/features/sandboxes/methods.h"

namespace paddock::features {
namespace {

using supervisor::Retention;

api::SandboxLeftovers::Reply lossesOf(const supervisor::Leftovers& left)
{
    constexpr std::ptrdiff_t mostNamed = 100;
    const auto& paths = left.work.paths;
    return {.work = left.hasWork(),
            .changes = paths.size(),
            .paths = std::vector(paths.begin(), paths.begin() + std::min(std::ssize(paths), mostNamed)),
            .commits = !left.inGit.empty() || !left.work.lostBranch.empty(),
            .gitWork = gitWorkOf(left.inGit),
            .unreadable = left.work.hasUnreadable,
            .snapshots = left.snapshots,
            .recoverable = !left.untouched,
            .fingerprint = std::to_string(left.fingerprint())};
}

Result<> listLeftovers(Context& context, const rpc::CallOf<api::SandboxLeftovers>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));

    sandbox->withFiles([](supervisor::Files& files) { return examine(files, supervisor::Depth::Whole); },
                       [call, sandbox](const Result<supervisor::Leftovers>& found) {
                           auto left = orTrouble(found);
                           if (left.trouble)
                               return call.fail(*left.trouble);
                           const auto& spec = sandbox->spec();
                           left.untouched = (left.untouched && spec.attemptOf.empty()) || isThrowAway(spec);
                           call.reply(lossesOf(left));
                       });
    return {};
}

void answerRemoval(Context& context, const rpc::CallOf<api::SandboxRemove>& call,
                   const supervisor::SandboxPtr& sandbox)
{
    const auto reply = [call, sandbox](const Retention::Outcome& outcome) {
        const auto& record = sandbox->stored();
        call.reply({.recoverableUntil = {record.setAside ? Retention::expiryOf(record) : 0},
                    .deletedForRoom = outcome.deleted,
                    .spared = outcome.spared});
    };
    if (sandbox->stored().setAside != 0)
        context.retention.tidy(false, reply);
    else
        reply({});
}

Result<> removeSandbox(Context& context, const rpc::CallOf<api::SandboxRemove>& call)
{
    supervisor::Removal removal;
    removal.force = call->force;
    removal.purge = call->purge;
    auto found = context.registry.find(call->sandbox);
    if (!found && removal.purge)
        if (auto aside = context.registry.findSetAside(call->sandbox))
            found = std::move(aside);
    const auto sandbox = TRY(std::move(found));
    if (!removal.force && !sandbox->isRemoved())
        removal.cancellation = call.cancellation();

    context.lifecycle.remove(sandbox, removal, [=, &context](const Result<>& removed) {
        if (removed)
            answerRemoval(context, call, sandbox);
        else
            call.fail(removed.error());
    });

    return {};
}

Result<> listRemoved(Context& context, const rpc::CallOf<api::SandboxRemoved>& call)
{
    context.retention.measure([&context, call](const Result<Retention::Usage>& usage) {
        if (!usage)
            return call.fail(usage.error());
        call.reply({.sandboxes = setAsideOf(context, *usage), .bytes = usage->bytes, .limit = usage->limit});
    });
    return {};
}

Result<> recoverSandbox(Context& context, const rpc::CallOf<api::SandboxRecover>& call)
{
    const auto sandbox = TRY(context.registry.findSetAside(call->sandbox));
    TRY(context.registry.recover(sandbox, call->name));
    context.counter.recount(sandbox, [&context, call, sandbox] {
        context.services.commitSynced({}, [call, sandbox](const Result<>& saved) {
            if (saved)
                call.reply(sandboxOf(*sandbox));
            else
                call.fail(saved.error());
        });
    });
    return {};
}

} // namespace

void addRemovalMethods(rpc::Router& router, Context& context)
{
    router.add(listLeftovers, context);
    router.add(removeSandbox, context);
    router.add(listRemoved, context);
    router.add(recoverSandbox, context);
}

} // namespace paddock::features
