#include "core/base/text/words.h"
#include "core/features/common/methods.h"
#include "core/features/common/review_values.h"
#include "core/features/common/values.h"

#include <nlohmann/json.hpp>
#include <ranges>

namespace paddock::features {
namespace {

using supervisor::Retention;

Json lossesJson(const supervisor::Leftovers& left)
{
    constexpr std::ptrdiff_t mostNamed = 100;
    const auto& paths = left.work.paths;
    return {{"work", left.hasWork()},
            {"changes", paths.size()},
            {"paths", std::vector(paths.begin(), paths.begin() + std::min(std::ssize(paths), mostNamed))},
            {"commits", !left.inGit.empty() || !left.work.lostBranch.empty()},
            {"git_work", gitWorkJson(left.inGit)},
            {"unreadable", left.work.hasUnreadable},
            {"snapshots", left.snapshots},
            {"recoverable", !left.untouched},
            {"fingerprint", std::to_string(left.fingerprint())}};
}

Result<> listLeftovers(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    afterCarrying(context, sandbox, [sandbox, call] {
        sandbox->withFiles([](supervisor::Files& files) { return examine(files, supervisor::Depth::Whole); },
                           [call, sandbox](supervisor::Leftovers left) {
                               if (left.trouble)
                                   return call.fail(*left.trouble);
                               left.untouched = left.untouched || isThrowAway(sandbox->record.spec);
                               call.reply(lossesJson(left));
                           });
    });
    return {};
}

void answerRemoval(Context& context, const rpc::Call& call, const supervisor::SandboxPtr& sandbox)
{
    const auto reply = [call, sandbox](const Retention::Outcome& outcome) {
        const auto& record = sandbox->record;
        call.reply(
            {{"recoverable_until", text::timeOrNull(record.setAside ? Retention::expiryOf(record) : 0)},
             {"deleted_for_room", outcome.deleted},
             {"spared", outcome.spared}});
    };
    if (sandbox->record.setAside != 0)
        context.retention.tidy(false, reply);
    else
        reply({});
}

Result<> removeSandbox(Context& context, const rpc::Call& call)
{
    supervisor::Removal removal;
    removal.force = TRY(call.params().flag("force"));
    removal.purge = TRY(call.params().flag("purge"));
    auto found = context.sandboxOf(call);
    if (!found && removal.purge)
        if (auto aside = context.registry.findSetAside(TRY(call.params().text("sandbox"))))
            found = std::move(aside);
    const auto sandbox = TRY(std::move(found));
    if (!removal.force && !sandbox->removed)
        removal.cancellation = call.cancellation();

    const auto remove = [=, &context] {
        context.lifecycle.remove(sandbox, removal, [=, &context](const Result<>& removed) {
            if (removed)
                answerRemoval(context, call, sandbox);
            else
                call.fail(removed.error());
        });
    };
    if (sandbox->removed)
        remove();
    else
        afterCarrying(context, sandbox, remove);
    return {};
}

Result<> listRemoved(Context& context, const rpc::Call& call)
{
    context.retention.measure([&context, call](const Retention::Usage& usage) {
        call.reply(
            {{"sandboxes", setAsideJson(context, usage)}, {"bytes", usage.bytes}, {"limit", usage.limit}});
    });
    return {};
}

Result<> recoverSandbox(Context& context, const rpc::Call& call)
{
    const auto sandbox = TRY(context.registry.findSetAside(TRY(call.params().text("sandbox"))));
    TRY(context.registry.recover(sandbox, TRY(call.params().text("name", ""))));
    context.counter.recount(sandbox, [&context, call, sandbox] {
        context.services.commitSynced({}, [call, sandbox](const Result<>& saved) {
            if (saved)
                call.reply(sandboxJson(*sandbox));
            else
                call.fail(saved.error());
        });
    });
    return {};
}

} // namespace

Json setAsideJson(const Context& context, const Retention::Usage& usage)
{
    Json list = Json::array();
    for (const auto& sandbox : std::views::reverse(context.registry.setAside())) {
        const auto& record = sandbox->record;
        list.push_back({{"id", record.id},
                        {"name", record.spec.name},
                        {"project", record.spec.project},
                        {"title", record.spec.title},
                        {"changes", record.changes},
                        {"work", record.setAsideWithWork},
                        {"bytes", usage.own.contains(record.id) ? usage.own.at(record.id) : 0},
                        {"removed", text::timestamp(record.setAside)},
                        {"expires", text::timestamp(Retention::expiryOf(record))}});
    }
    return list;
}

void addRemovalMethods(rpc::Router& router, Context& context)
{
    router.add("sandbox.leftovers", "sandbox", std::bind_front(listLeftovers, std::ref(context)));
    router.add("sandbox.remove", "sandbox force purge", std::bind_front(removeSandbox, std::ref(context)));
    router.add("sandbox.removed", "", std::bind_front(listRemoved, std::ref(context)));
    router.add("sandbox.recover", "sandbox name", std::bind_front(recoverSandbox, std::ref(context)));
}

} // namespace paddock::features
