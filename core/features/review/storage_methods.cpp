#include "core/features/common/review_values.h"

#include "core/base/text/words.h"
#include "core/features/common/values.h"
#include "core/files/workspace/archive.h"

#include <nlohmann/json.hpp>
#include <set>

namespace paddock::features {
namespace {

struct RemovedSandbox {
    std::string id;
    std::string name;
    std::string project;
    std::int64_t time;
    std::int64_t bytes;
};

Result<std::vector<RemovedSandbox>> removedSandboxes(const sys::Places& places)
{
    auto database = TRY(database::Database::open(places.database()));
    const storage::Archive archive(places.state);
    std::vector<RemovedSandbox> list;
    TRY(database.run(
        "SELECT id, name, project, removed, (SELECT total(length(body) + length(hash)) FROM events "
        "WHERE sandbox = id) FROM sandboxes WHERE removed IS NOT NULL ORDER BY removed",
        {}, [&](const database::Row& row) {
            list.push_back({row.text(0), row.text(1), row.text(2), row.number(3), row.number(4)});
            list.back().bytes += static_cast<std::int64_t>(archive.diffBytes(list.back().id));
        }));
    return list;
}

Result<Json> usageJson(supervisor::Services& services,
                       const std::vector<std::pair<std::string, std::string>>& namesAndIds,
                       const std::set<std::string>& setAside, Json setAsideRows)
{
    const storage::Archive archive(services.places.state);
    Json usage{{"sandboxes", Json::array()},
               {"bases", Json::array()},
               {"removed", Json::array()},
               {"set_aside", std::move(setAsideRows)},
               {"keep_days", archive.keepDays()}};
    for (const auto& [name, id] : namesAndIds)
        if (const auto workspace = services.workspaces.open(id))
            usage["sandboxes"].push_back({{"name", name}, {"bytes", storage::diskUse(workspace->folder)}});

    std::uint64_t reclaimable = 0;
    std::map<std::pair<std::string, bool>, std::uint64_t> bases;
    for (const auto& layer : services.workspaces.layers())
        bases[{layer.project, layer.used}] += storage::diskUse(layer.folder);
    for (const auto& [base, bytes] : bases) {
        usage["bases"].push_back({{"project", base.first}, {"bytes", bytes}, {"used", base.second}});
        reclaimable += base.second ? 0 : bytes;
    }
    const auto cutOff = archive.cutOff();
    for (const auto& removed : TRY(removedSandboxes(services.places))) {
        usage["removed"].push_back({{"name", removed.name},
                                    {"project", removed.project},
                                    {"time", text::timestamp(removed.time)},
                                    {"bytes", removed.bytes}});
        reclaimable += removed.time < cutOff && !setAside.contains(removed.id) ? removed.bytes : 0;
    }
    usage["reclaimable"] = reclaimable;
    return usage;
}

void expireRecords(supervisor::Services& services, std::int64_t cutOff, const std::set<std::string>& setAside)
{
    services.store.writer->queue(database::eraseRemovedBefore(cutOff));
    storage::Archive(services.places.state).eraseBefore(cutOff, setAside);
}

Result<Json> collectGarbage(supervisor::Services& services, bool all, const std::set<std::string>& setAside,
                            const supervisor::Retention::Outcome& tidied)
{
    const auto cutOff = all ? text::nowMs() + 1 : storage::Archive(services.places.state).cutOff();
    std::uint64_t freed = tidied.freed;
    for (const auto& removed : TRY(removedSandboxes(services.places)))
        freed += removed.time < cutOff && !setAside.contains(removed.id) ? removed.bytes : 0;
    for (const auto& layer : services.workspaces.layers())
        freed += layer.used ? 0 : storage::diskUse(layer.folder);
    TRY(services.workspaces.dropCaches());
    expireRecords(services, cutOff, setAside);
    return Json{{"freed", freed}, {"deleted", tidied.deleted}, {"spared", tidied.spared}};
}

std::set<std::string> idsSetAside(const supervisor::Registry& registry)
{
    std::set<std::string> ids;
    for (const auto& sandbox : registry.setAside())
        ids.insert(sandbox->record.id);
    return ids;
}

/// Runs `work` on a worker, once the database has all that happened so far.
void answerFromWorker(supervisor::Services& services, const rpc::Call& call,
                      std::function<Result<Json>()> work)
{
    services.flushStore([&services, call, work = std::move(work)] {
        services.workers.run(work, [call](Result<Json> answer) {
            if (answer)
                call.reply(std::move(*answer));
            else
                call.fail(answer.error());
        });
    });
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

    router.add("storage.usage", "", [&](const rpc::Call& call) -> Result<> {
        context.retention.measure([&, call](const supervisor::Retention::Usage& aside) {
            std::vector<std::pair<std::string, std::string>> namesAndIds;
            for (const auto& sandbox : context.registry.sandboxes())
                namesAndIds.emplace_back(sandbox->name(), sandbox->record.id);
            answerFromWorker(services, call,
                             [&services, namesAndIds, ids = idsSetAside(context.registry),
                              rows = setAsideJson(context, aside)] {
                                 return usageJson(services, namesAndIds, ids, rows);
                             });
        });
        return {};
    });
    router.add("storage.collect", "all", [&](const rpc::Call& call) -> Result<> {
        const bool all = TRY(call.params().flag("all"));
        context.retention.tidy(all, [&, call, all](const supervisor::Retention::Outcome& tidied) {
            answerFromWorker(services, call,
                             [&services, all, tidied, setAside = idsSetAside(context.registry)] {
                                 return collectGarbage(services, all, setAside, tidied);
                             });
        });
        return {};
    });
    router.add("storage.keep", "days", [&](const rpc::Call& call) -> Result<> {
        const auto days = static_cast<int>(TRY(call.params().integer("days", 0, storage::Archive::mostDays)));
        answerFromWorker(services, call, [&services, days]() -> Result<Json> {
            TRY(storage::Archive(services.places.state).setKeepDays(days));
            return Json::object();
        });
        return {};
    });
}

} // namespace paddock::features
