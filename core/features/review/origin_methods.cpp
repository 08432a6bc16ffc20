#include "core/api/types/file_events.h"
#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/api/types/review.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/review/methods.h"
#include "core/record/audit/origin.h"
#include "core/supervisor/turns/turn_log.h"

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

void feedHistory(origin::History& history, const api::Event& event)
{
    const auto time = event.time().ms;
    if (auto exec = event.as<api::ExecEvent>()) {
        history.exec(event.seq(), time, exec->pid, exec->ppid, std::move(exec->argv));
    } else if (const auto exit = event.as<api::ExitEvent>()) {
        for (auto& sample : exit->writers.value_or(std::vector<api::WriteSample>()))
            history.sample(sample.time.ms, std::move(sample.pids));
        history.exit(time, exit->pid);
    } else if (const auto connect = event.as<api::ConnectEvent>()) {
        if (connect->verdict == api::RuleVerdict::Allow)
            history.connect(connect->pid.value_or(0), connect->host);
    } else if (const auto agent = event.as<api::AgentEvent>(); agent && agent->tool) {
        history.claim(time, *agent->tool, agent->detail.value_or(""));
    } else if (event.kind() == api::EventKind::Stop) {
        history.stop(time);
    }
}

/// `started` is when the writer did, which is known more exactly than the file's time.
Result<std::optional<int>> turnOfWrite(const std::string& folder, const origin::Write& write,
                                       std::int64_t started)
{
    std::optional<int> number;
    for (const auto& stored : TRY(turns::TurnLog(folder).all())) {
        const api::Turn& turn = stored.turn;
        const bool hasBegun =
            turn.began.ms <= std::max(write.changed, started) ||
            (turn.began.ms <= write.changed + write.slack && std::ranges::count(turn.files, write.path) > 0);
        if (hasBegun && (stored.isOpen() || std::max(write.changed, started) <= turn.ended.ms))
            number = turn.number;
    }
    return number;
}

struct OriginQuestion {
    std::string databasePath;
    std::string sandbox; ///< Its id.
    std::string agent;   ///< Its name in words, or empty if the sandbox runs none.
    std::string path;
};

std::string sentenceOn(const origin::Writer& writer, const std::string& agent, std::optional<int> turn)
{
    constexpr std::size_t longest = 60;
    const bool isAgent = writer.isAgent && !agent.empty();
    auto words =
        "Last written by " +
        (isAgent ? text::visible(agent) : '`' + audit::shortCommand(writer.command.argv, longest) + '`');
    if (turn)
        words += " in turn " + std::to_string(*turn);
    if (!writer.tool.empty())
        return words + ", with its " + text::visible(writer.tool) + " tool, it says.";
    const auto& hosts = writer.command.hosts;
    if (isAgent || hosts.empty())
        return words + '.';
    return words + ". It contacted " + text::visible(text::join({hosts.begin(), hosts.end()}, ", ")) + '.';
}

Result<api::ReviewOrigin::Reply> explainOrigin(const OriginQuestion& question, supervisor::Files& files)
{
    using Reply = api::ReviewOrigin::Reply;
    const auto written = TRY(TRY(files.review())->writtenAt(question.path));
    if (written.changed == 0)
        return Reply{.summary = "A deletion leaves no time, so it cannot be told which command made it."};
    const origin::Write write{question.path, written.changed, written.filled, fileClockSlack()};

    // A connection of its own, since a long record must not hold up the main loop.
    auto database = TRY(database::Database::open(question.databasePath));
    origin::History history;
    const char* own = nullptr;
    const auto onEvent = [&](const database::Row& row) {
        auto body = text::decodeJson(row.text(0));
        if (!body)
            return;
        const api::Event event{api::Any(std::move(*body))};
        feedHistory(history, event);
        if (const char* words = event.time().ms >= write.changed ? ownWriting(event, write.path) : nullptr)
            own = words;
    };
    TRY(database.run("SELECT body FROM events WHERE sandbox = ? AND kind != 'disconnect' ORDER BY seq",
                     {question.sandbox}, onEvent));
    Reply reply{.written = {write.changed}, .certain = true};
    if (own != nullptr) {
        reply.summary = own;
        return reply;
    }
    const auto writer = history.writerOf(write);
    reply.turn = TRY(turnOfWrite(TRY(files.workspace())->folder, write, writer ? writer->started : 0));
    if (!writer) {
        reply.certain = false;
        reply.summary = reply.turn ? "Last written in turn " + std::to_string(*reply.turn) +
                                         "; it cannot be told by which command."
                                   : "It cannot be told which command wrote this.";
        return reply;
    }
    const auto& [seq, pid, argv, hosts] = writer->command;
    reply.commands.push_back({seq, pid, argv, std::vector(hosts.begin(), hosts.end())});
    reply.tool = writer->tool;
    reply.summary = sentenceOn(*writer, question.agent, reply.turn);
    return reply;
}

Result<> findOrigin(Context& context, const rpc::CallOf<api::ReviewOrigin>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto& spec = sandbox->spec();
    const auto work =
        std::bind_front(explainOrigin, OriginQuestion{context.services.places.database(), sandbox->id(),
                                                      spec.agent.empty() ? "" : spec.title, call->path});
    context.services.flushStore([sandbox, work, call] {
        sandbox->withFiles(work,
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
