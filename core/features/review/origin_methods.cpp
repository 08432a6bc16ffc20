#include "core/features/common/review_values.h"

#include "core/base/text/words.h"
#include "core/record/audit/origin.h"

#include <ctime>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

std::int64_t millisecondsOf(const std::string& timestamp)
{
    std::tm parts{};
    const char* rest = ::strptime(timestamp.c_str(), "%Y-%m-%dT%H:%M:%S.", &parts);
    return rest ? ::timegm(&parts) * std::int64_t{1000} + std::strtol(rest, nullptr, 10) : 0;
}

/// How far a file's time can lag behind: one tick of the kernel, and the rounding to milliseconds.
std::int64_t fileClockSlack()
{
    timespec tick{};
    ::clock_getres(CLOCK_REALTIME_COARSE, &tick);
    return tick.tv_nsec / 1'000'000 + 1;
}

/// Null unless the event says that Paddock itself wrote the path.
const char* ownWriting(const std::string& kind, const Json& event, const std::string& path)
{
    const auto paths = event.value("paths", std::vector<std::string>());
    if (std::ranges::count(paths, path) == 0)
        return nullptr;
    if (kind == "update")
        return "Last written by an update from your project.";
    if (kind == "discard" || kind == "undiscard")
        return "Last written by a discard.";
    return kind == "edit" ? "Last written by you, in the editor." : nullptr;
}

Result<origin::Origin> originOf(const std::string& databasePath, const std::string& id,
                                const std::string& path, std::int64_t written)
{
    // A connection of its own, since a long record must not hold up the main loop.
    auto database = TRY(database::Database::open(databasePath));
    origin::History history;
    const char* own = nullptr;
    const auto onEvent = [&](const database::Row& row) {
        const auto decoded = text::decodeJson(row.text(1));
        if (!decoded)
            return;
        const Json& event = *decoded;
        const auto kind = row.text(0);
        const auto time = millisecondsOf(event.value("time", ""));
        const int pid = event.contains("pid") && event["pid"].is_number() ? event["pid"].get<int>() : 0;
        if (kind == "exec")
            history.exec(event.value("seq", 0ULL), time, pid, event.value("ppid", 0),
                         event.value("argv", std::vector<std::string>()));
        else if (kind == "exit")
            history.exit(time, pid);
        else if (kind == "stop")
            history.stop(time);
        else if (kind == "connect" && event.value("verdict", "") == "allow")
            history.connect(pid, event.value("host", ""));
        else if (const char* words = time >= written ? ownWriting(kind, event, path) : nullptr)
            own = words;
    };
    TRY(database.run("SELECT kind, body FROM events WHERE sandbox = ? AND kind != 'disconnect' ORDER BY seq",
                     {id}, onEvent));
    if (own)
        return origin::Origin{.certain = true, .summary = own};
    return history.explain(path, written, fileClockSlack());
}

Result<Json> originJson(const std::string& databasePath, const std::string& id, const std::string& path,
                        review::Review& review)
{
    const auto written = TRY(review.writtenAt(path));
    const auto found =
        written == 0
            ? origin::Origin{.summary =
                                 "A deletion leaves no time, so it cannot be told which command made it."}
            : TRY(originOf(databasePath, id, path, written));
    Json commands = Json::array();
    for (const auto& command : found.commands)
        commands.push_back(
            {{"seq", command.seq}, {"pid", command.pid}, {"argv", command.argv}, {"hosts", command.hosts}});
    return Json{{"written", written == 0 ? Json() : Json(text::timestamp(written))},
                {"certain", found.certain},
                {"commands", commands},
                {"summary", found.summary}};
}

} // namespace

void addOriginMethods(rpc::Router& router, Context& context)
{
    router.add("review.origin", "sandbox path", [&](const rpc::Call& call) -> Result<> {
        const auto sandbox = TRY(context.sandboxOf(call));
        const auto work = std::bind_front(originJson, context.services.places.database(), sandbox->record.id,
                                          TRY(call.params().text("path")));
        context.services.flushStore([sandbox, work, call] {
            sandbox->withReview(work, [call](Result<Json> answer) {
                if (answer)
                    call.reply(std::move(*answer));
                else
                    call.fail(answer.error());
            });
        });
        return {};
    });
}

} // namespace paddock::features
