#include "core/api/types/storage.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/features/common/review_values.h"
#include "core/features/storage/methods.h"
#include "core/files/workspace/archive.h"
#include "core/files/workspace/image_layers.h"

#include <set>

namespace paddock::features {
namespace {

static_assert(api::StorageKeep::mostDays == storage::Archive::mostDays);

struct KeptRecord {
    std::string id;
    std::string name;
    std::string project;
    std::int64_t time;
    std::uint64_t bytes;
};

Result<std::vector<KeptRecord>> keptRecords(const sys::Places& places)
{
    auto database = TRY(database::Database::open(places.database()));
    const storage::Archive archive(places.state);
    std::vector<KeptRecord> list;
    TRY(database.run(
        "SELECT id, name, project, removed, (SELECT total(length(body) + length(hash)) FROM events "
        "WHERE sandbox = id) FROM sandboxes WHERE removed IS NOT NULL ORDER BY removed",
        {}, [&](const database::Row& row) {
            list.push_back({row.text(0), row.text(1), row.text(2), row.number(3),
                            static_cast<std::uint64_t>(row.number(4))});
            list.back().bytes += archive.diffBytes(list.back().id);
        }));
    return list;
}

Result<api::StorageUsage::Reply>
measureUsage(supervisor::Services& services,
             const std::vector<std::pair<std::string, std::string>>& namesAndIds,
             const std::set<std::string>& setAside, std::vector<api::RemovedSandbox> setAsideRows)
{
    const storage::Archive archive(services.places.state);
    api::StorageUsage::Reply usage{.setAside = std::move(setAsideRows), .keepDays = archive.keepDays()};
    for (const auto& [name, id] : namesAndIds)
        if (const auto workspace = services.workspaces.open(id))
            usage.sandboxes.push_back(
                {name, storage::diskUse(workspace->folder, services.lockedFiles.get())});

    std::map<std::pair<std::string, bool>, std::uint64_t> bases;
    for (const auto& layer : services.workspaces.layers())
        bases[{layer.project, layer.used}] += storage::diskUse(layer.folder);
    for (const auto& [base, bytes] : bases) {
        usage.bases.push_back({.project = base.first, .bytes = bytes, .used = base.second});
        usage.reclaimable += base.second ? 0 : bytes;
    }
    usage.reclaimable += storage::diskUse(storage::ImageLayers(services.places.state).folder());
    const auto cutOff = archive.cutOff();
    for (const auto& removed : TRY(keptRecords(services.places))) {
        usage.removed.push_back({.name = removed.name,
                                 .project = removed.project,
                                 .time = {removed.time},
                                 .bytes = removed.bytes});
        usage.reclaimable += removed.time < cutOff && !setAside.contains(removed.id) ? removed.bytes : 0;
    }
    return usage;
}

void expireRecords(supervisor::Services& services, std::int64_t cutOff, const std::set<std::string>& setAside)
{
    services.store.writer->queue(database::eraseRemovedBefore(cutOff));
    storage::Archive(services.places.state).eraseBefore(cutOff, setAside);
}

Result<api::StorageCollect::Reply> collectGarbage(supervisor::Services& services, bool all,
                                                  const std::set<std::string>& setAside,
                                                  const supervisor::Retention::Outcome& tidied)
{
    const auto cutOff = all ? text::nowMs() + 1 : storage::Archive(services.places.state).cutOff();
    std::uint64_t freed = tidied.freed;
    for (const auto& removed : TRY(keptRecords(services.places)))
        freed += removed.time < cutOff && !setAside.contains(removed.id) ? removed.bytes : 0;
    for (const auto& layer : services.workspaces.layers())
        freed += layer.used ? 0 : storage::diskUse(layer.folder);
    TRY(services.workspaces.dropCaches());
    const storage::ImageLayers imageLayers(services.places.state);
    freed += storage::diskUse(imageLayers.folder());
    TRY(sys::removeTree(imageLayers.folder()));
    expireRecords(services, cutOff, setAside);
    return api::StorageCollect::Reply{.freed = freed, .deleted = tidied.deleted, .spared = tidied.spared};
}

std::set<std::string> idsSetAside(const supervisor::Registry& registry)
{
    std::set<std::string> ids;
    for (const auto& sandbox : registry.setAside())
        ids.insert(sandbox->id());
    return ids;
}

/// Runs `work` on a worker, once the database has all that happened so far.
template <typename Reply, typename Work>
void answerWhenStored(supervisor::Services& services, const rpc::Awaiting<Reply>& call, Work work)
{
    services.flushStore([&services, call, work = std::move(work)] {
        services.workers.run(work, [call](const Result<Reply>& outcome) { call.answer(outcome); });
    });
}

Result<> showUsage(Context& context, const rpc::CallOf<api::StorageUsage>& call)
{
    context.retention.measure([&context, call](const Result<supervisor::Retention::Usage>& aside) {
        if (!aside)
            return call.fail(aside.error());
        std::vector<std::pair<std::string, std::string>> namesAndIds;
        for (const auto& sandbox : context.registry.sandboxes())
            namesAndIds.emplace_back(sandbox->name(), sandbox->id());
        answerWhenStored(
            context.services, call,
            [&services = context.services, namesAndIds, ids = idsSetAside(context.registry),
             rows = setAsideOf(context, *aside)] { return measureUsage(services, namesAndIds, ids, rows); });
    });
    return {};
}

Result<> collectStorage(Context& context, const rpc::CallOf<api::StorageCollect>& call)
{
    context.retention.tidy(call->all, [&context, call](const supervisor::Retention::Outcome& tidied) {
        answerWhenStored(context.services, call,
                         [&services = context.services, all = call->all, tidied,
                          setAside = idsSetAside(context.registry)] {
                             return collectGarbage(services, all, setAside, tidied);
                         });
    });
    return {};
}

Result<> setKeepDays(Context& context, const rpc::CallOf<api::StorageKeep>& call)
{
    answerWhenStored(context.services, call,
                     [state = context.services.places.state, days = call->days]() -> Result<api::Empty> {
                         TRY(storage::Archive(state).setKeepDays(days));
                         return {};
                     });
    return {};
}

} // namespace

void addStorageMethods(rpc::Router& router, Context& context)
{
    auto& services = context.services;
    const auto expire = [&services, &context] {
        expireRecords(services, storage::Archive(services.places.state).cutOff(),
                      idsSetAside(context.registry));
    };
    auto* hourly = new QTimer(&context.registry);
    QObject::connect(hourly, &QTimer::timeout, hourly, expire);
    hourly->start(std::chrono::hours(1));
    expire();

    router.add(showUsage, context);
    router.add(collectStorage, context);
    router.add(setKeepDays, context);
    addVolumeMethods(router, context);
}

} // namespace paddock::features
