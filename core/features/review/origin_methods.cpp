#include "core/api/types/file_events.h"
#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/api/types/review.h"
#include "core/features/review/methods.h"
#include "core/record/audit/origin.h"

#include <ctime>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

/// How far a file's time can lag behind: one tick of the kernel, and the rounding to milliseconds.
std::int64_t fileClockSlack()
{
    timespec tick{};
    ::clock_getres(CLOCK_REALTIME_COARSE, &tick);
    return tick.tv_nsec / 1'000'000 + 1;
}

template <typename Event>
bool wrotePath(const api::Event& event, const std::string& path)
{
    const auto fields = event.as<Event>();
    return fields && std::ranges::count(fields->paths, path) > 0;
}

/// Null unless the event says that Paddock itself wrote the path.
const char* ownWriting(const api::Event& event, const std::string& path)
{
    if (wrotePath<api::UpdateEvent>(event, path))
        return "Last written by an update from your project.";
    if (wrotePath<api::DiscardEvent>(event, path) || wrotePath<api::UndiscardEvent>(event, path))
        return "Last written by a discard.";
    return wrotePath<api::EditEvent>(event, path) ? "Last written by you, in the editor." : nullptr;
}

Result<origin::Origin> originOf(const std::string& databasePath, const std::string& id,
                                const std::string& path, std::int64_t written)
{
    // A connection of its own, since a long record must not hold up the main loop.
    auto database = TRY(database::Database::open(databasePath));
    origin::History history;
    const char* own = nullptr;
    const auto onEvent = [&](const database::Row& row) {
        auto body = text::decodeJson(row.text(0));
        if (!body)
            return;
        const api::Event event{api::Any(std::move(*body))};
        const auto time = event.time().ms;
        if (auto exec = event.as<api::ExecEvent>())
            history.exec(event.seq(), time, exec->pid, exec->ppid, std::move(exec->argv));
        else if (const auto exit = event.as<api::ExitEvent>())
            history.exit(time, exit->pid);
        else if (event.kind() == api::EventKind::Stop)
            history.stop(time);
        else if (const auto connect = event.as<api::ConnectEvent>();
                 connect && connect->verdict == api::RuleVerdict::Allow)
            history.connect(connect->pid.value_or(0), connect->host);
        else if (const char* words = time >= written ? ownWriting(event, path) : nullptr)
            own = words;
    };
    TRY(database.run("SELECT body FROM events WHERE sandbox = ? AND kind != 'disconnect' ORDER BY seq", {id},
                     onEvent));
    if (own)
        return origin::Origin{.certain = true, .summary = own};
    return history.explain(path, written, fileClockSlack());
}

Result<api::ReviewOrigin::Reply> explainOrigin(const std::string& databasePath, const std::string& id,
                                               const std::string& path, review::Review& review)
{
    const auto written = TRY(review.writtenAt(path)).changed;
    const auto found =
        written == 0
            ? origin::Origin{.summary =
                                 "A deletion leaves no time, so it cannot be told which command made it."}
            : TRY(originOf(databasePath, id, path, written));
    api::ReviewOrigin::Reply reply{.written = {written}, .certain = found.certain, .summary = found.summary};
    for (const auto& command : found.commands)
        reply.commands.push_back({.seq = command.seq,
                                  .pid = command.pid,
                                  .argv = command.argv,
                                  .hosts = std::vector(command.hosts.begin(), command.hosts.end())});
    return reply;
}

Result<> findOrigin(Context& context, const rpc::CallOf<api::ReviewOrigin>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto work =
        std::bind_front(explainOrigin, context.services.places.database(), sandbox->id(), call->path);
    context.services.flushStore([sandbox, work, call] {
        sandbox->withReview(work,
                            [call](const Result<api::ReviewOrigin::Reply>& found) { call.answer(found); });
    });
    return {};
}

} // namespace

void addOriginMethods(rpc::Router& router, Context& context)
{
    router.add(findOrigin, context);
}

} // namespace paddock::features
