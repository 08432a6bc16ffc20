#include "core/features/automation/methods.h"

#include "core/api/types/pools.h"
#include "core/features/automation/pools.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/per_peer.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"
#include "core/supervisor/sandboxes/preparation.h"

namespace paddock::features {
namespace {

using automation::Pool;
using automation::Pools;

api::Pool describePool(const Pool& pool)
{
    const auto& plan = pool.plan();
    api::Pool described{.name = plan.name,
                        .project = plan.request.spec.project,
                        .blueprint = plan.request.spec.blueprint,
                        .size = static_cast<int>(plan.size),
                        .taken = pool.taken()};
    for (const auto& member : pool.ready())
        described.ready.push_back(member->name());
    if (const auto& failure = pool.failure())
        described.error = failure->message();
    return described;
}

std::vector<api::Pool> describePools(const Pools& pools)
{
    std::vector<api::Pool> all;
    all.reserve(pools.all().size());
    for (const auto& pool : pools.all())
        all.push_back(describePool(*pool));
    return all;
}

Result<> createPool(Context& context, Pools& pools, const rpc::CallOf<api::PoolCreate>& call)
{
    automation::PoolPlan plan;
    plan.name = call->pool;
    plan.size = call->size;
    plan.caller = TRY(callerOf(call->context));
    plan.request = requestOf(call->options);
    plan.request.idle = true;
    return readOffLoop(
        context, call,
        std::bind_front(supervisor::completeRequest, std::cref(context.services), plan.request, plan.caller),
        [&pools, call, plan](supervisor::SandboxRequest request) -> Result<> {
            automation::PoolPlan complete = plan;
            complete.request = std::move(request);
            call.reply(describePool(*TRY(pools.create(std::move(complete)))));
            return {};
        });
}

Result<> takeFromPool(Pools& pools, const rpc::CallOf<api::PoolTake>& call)
{
    Pool* const pool = TRY(pools.find(call->pool));
    // The pool passes over a taker that no longer waits.
    call.onCancel([] {});
    pool->take({call->keep, [call] { return call.isAwaited(); },
                [call](const Result<supervisor::SandboxPtr>& taken) {
                    if (taken)
                        call.reply(sandboxOf(**taken));
                    else
                        call.fail(taken.error());
                }});
    return {};
}

Result<> subscribeToPools(Pools& pools, PerPeer<QTimer>& subscriptions,
                          const rpc::CallOf<api::PoolSubscribe>& call)
{
    rpc::Peer* const peer = call.peer();
    if (!subscriptions.find(*peer)) {
        auto* const soon = subscriptions.replace(*peer, new QTimer(peer));
        soon->setSingleShot(true);
        QObject::connect(&pools, &Pools::changed, soon, [soon] {
            if (!soon->isActive())
                soon->start(50);
        });
        QObject::connect(soon, &QTimer::timeout, peer, [peer, soon, &pools] {
            if (peer->isCongested())
                soon->start(1000);
            else
                peer->notify(api::PoolChanged{describePools(pools)});
        });
    }
    call.reply(describePools(pools));
    return {};
}

} // namespace

void addPoolMethods(rpc::Router& router, Context& context, Pools& pools)
{
    router.add<api::PoolCreate>(std::bind_front(createPool, std::ref(context), std::ref(pools)));
    router.add(takeFromPool, pools);
    router.add<api::PoolSubscribe>(
        [&pools, subscriptions = std::make_shared<PerPeer<QTimer>>()](const auto& call) {
            return subscribeToPools(pools, *subscriptions, call);
        });
    router.add<api::PoolList>([&](const rpc::CallOf<api::PoolList>& call) -> Result<> {
        call.reply(describePools(pools));
        return {};
    });
    router.add<api::PoolResize>([&](const rpc::CallOf<api::PoolResize>& call) -> Result<> {
        Pool* const pool = TRY(pools.find(call->pool));
        pool->resize(call->size);
        call.reply(describePool(*pool));
        return {};
    });
    router.add<api::PoolRefresh>([&](const rpc::CallOf<api::PoolRefresh>& call) -> Result<> {
        Pool* const pool = TRY(pools.find(call->pool));
        pool->refresh();
        call.reply(describePool(*pool));
        return {};
    });
    router.add<api::PoolRemove>([&](const rpc::CallOf<api::PoolRemove>& call) -> Result<> {
        pools.remove(*TRY(pools.find(call->pool)));
        call.reply({});
        return {};
    });
}

} // namespace paddock::features
