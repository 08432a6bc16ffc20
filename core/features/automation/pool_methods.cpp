#include "core/features/common/automation_methods.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"

#include "core/features/automation/pools.h"
#include "core/supervisor/sandboxes/preparation.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

using automation::Pool;
using automation::Pools;

Json poolJson(const Pool& pool)
{
    const auto& plan = pool.plan();
    Json ready = Json::array();
    for (const auto& member : pool.ready())
        ready.push_back(member->name());
    return {{"name", plan.name},
            {"project", plan.spec.project},
            {"blueprint", text::textOrNull(plan.spec.blueprint)},
            {"size", plan.size},
            {"ready", ready},
            {"taken", pool.taken()},
            {"error", pool.failure() ? Json(pool.failure()->message()) : Json()}};
}

Json poolsJson(const Pools& pools)
{
    Json all = Json::array();
    for (const auto& pool : pools.all())
        all.push_back(poolJson(*pool));
    return all;
}

Result<Pool*> poolOf(const Pools& pools, const rpc::Call& call)
{
    return pools.find(TRY(call.params().text("pool")));
}

Result<> createPool(Context& context, Pools& pools, const rpc::Call& call)
{
    automation::PoolPlan plan;
    plan.name = TRY(call.params().text("pool"));
    plan.size = TRY(call.params().integer("size", 1, Pool::mostMembers, 2));
    plan.caller = TRY(callerOf(call));
    plan.spec = TRY(completeSpec(context.services, TRY(specOf(call.params())), plan.caller, true));
    call.reply(poolJson(*TRY(pools.create(std::move(plan)))));
    return {};
}

Result<> takeFromPool(Pools& pools, const rpc::Call& call)
{
    Pool* const pool = TRY(poolOf(pools, call));
    const auto keep = TRY(supervisor::keepFromName(TRY(call.params().text("keep", "always"))));
    // The pool passes over a taker that no longer waits.
    call.onCancel([] {});
    pool->take({keep, [call] { return call.isAwaited(); },
                [call](const Result<supervisor::SandboxPtr>& taken) {
                    if (taken)
                        call.reply(sandboxJson(**taken));
                    else
                        call.fail(taken.error());
                }});
    return {};
}

Result<> subscribeToPools(Pools& pools, const rpc::Call& call)
{
    rpc::Peer* const peer = call.peer();
    const QString name = "pools";
    if (!peer->findChild<QTimer*>(name, Qt::FindDirectChildrenOnly)) {
        auto* const soon = new QTimer(peer);
        soon->setObjectName(name);
        soon->setSingleShot(true);
        QObject::connect(&pools, &Pools::changed, soon, [soon] {
            if (!soon->isActive())
                soon->start(50);
        });
        QObject::connect(soon, &QTimer::timeout, peer, [peer, soon, &pools] {
            if (peer->isCongested())
                soon->start(1000);
            else
                peer->notify("pool.changed", {{"pools", poolsJson(pools)}});
        });
    }
    call.reply(poolsJson(pools));
    return {};
}

} // namespace

void addPoolMethods(rpc::Router& router, Context& context, Pools& pools)
{
    router.add("pool.create", "pool size context blueprint agent from allow allow_private ask hold_ms limits",
               std::bind_front(createPool, std::ref(context), std::ref(pools)));
    router.add("pool.take", "pool keep", std::bind_front(takeFromPool, std::ref(pools)));
    router.add("pool.subscribe", "", std::bind_front(subscribeToPools, std::ref(pools)));
    router.add("pool.list", "", [&](const rpc::Call& call) -> Result<> {
        call.reply(poolsJson(pools));
        return {};
    });
    router.add("pool.resize", "pool size", [&](const rpc::Call& call) -> Result<> {
        Pool* const pool = TRY(poolOf(pools, call));
        pool->resize(TRY(call.params().integer("size", 1, Pool::mostMembers)));
        call.reply(poolJson(*pool));
        return {};
    });
    router.add("pool.refresh", "pool", [&](const rpc::Call& call) -> Result<> {
        Pool* const pool = TRY(poolOf(pools, call));
        pool->refresh();
        call.reply(poolJson(*pool));
        return {};
    });
    router.add("pool.remove", "pool", [&](const rpc::Call& call) -> Result<> {
        pools.remove(*TRY(poolOf(pools, call)));
        call.finish({});
        return {};
    });
}

} // namespace paddock::features
