#include "tests/fuzz/targets/targets.h"

#include "core/api/mcp/server.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/words.h"
#include "core/files/remotes/order.h"
#include "core/isolation/keeper/messages.h"
#include "core/isolation/wire/ask_frames.h"
#include "core/isolation/wire/messages.h"
#include "core/isolation/wire/socket_messages.h"
#include "core/supervisor/protocol/values.h"
#include "core/supervisor/protocol/wording.h"
#include "core/supervisor/runner/ask_service.h"
#include "core/supervisor/runner/hook_reports.h"

#include <nlohmann/json.hpp>

namespace paddock::fuzz {
namespace {

template <typename T>
bool decodesAs(const wire::Message& message)
{
    const auto value = message.as<T>();
    std::string again;
    if (value)
        codec::put(again, *value);
    require(!value || again == message.payload, "a message has only one encoding");
    return value.has_value();
}

/// What the helper, init or the daemon reads from its channel.
template <typename... Messages>
bool fuzzChannel(std::string_view bytes)
{
    constexpr std::uint32_t limit = 2048;
    auto sockets = sys::makeSocketPair().value();
    wire::Channel channel(std::move(sockets.first), limit);
    require(sys::writeAll(sockets.second.get(), bytes.substr(0, 32 << 10)).has_value(),
            "the socket has room");
    sockets.second.reset();
    bool understood = false;
    while (const auto message = channel.receive()) {
        require(message->payload.size() <= limit, "no message is past the limit");
        understood = (decodesAs<Messages>(*message) || ...) || understood;
    }
    return understood;
}

/// A host's name has several spellings, so only what was encoded here must come back byte for byte.
bool fuzzRunnerMessage(std::string_view bytes)
{
    const auto message = runner::decodeMessage(bytes);
    if (!message)
        return false;
    const std::string again = runner::encode(*message);
    require(runner::encode(runner::decodeMessage(again).value()) == again, "a message survives encoding");
    if (const auto* report = std::get_if<runner::Report>(&*message)) {
        if (const auto* alert = std::get_if<limits::Alert>(&report->body))
            runner::eventOf(*alert);
        if (const auto* ruled = std::get_if<runner::CommandRuled>(&report->body))
            require(isSafeToShow(runner::commandLineOf(ruled->command)), "a command line is safe to show");
    }
    return true;
}

template <typename T, codec::Nul Nuls = codec::Nul::Allowed>
bool fuzzDecoding(std::string_view bytes)
{
    const auto value = codec::decode<T>(bytes, Nuls);
    require(!value || codec::encode(*value) == bytes, "a message has only one encoding");
    return value.has_value();
}

template <typename Verb>
bool fuzzReplyTo(std::string_view bytes)
{
    if constexpr (requires { typename Verb::Reply; })
        return fuzzDecoding<Result<typename Verb::Reply>>(bytes);
    else
        return false;
}

bool fuzzRunnerReply(std::string_view bytes)
{
    return [&]<typename... Verbs>(std::type_identity<std::variant<Verbs...>>) {
        return (int{fuzzReplyTo<Verbs>(bytes)} + ...) > 0;
    }(std::type_identity<decltype(runner::Order::verb)>());
}

bool fuzzHookReport(std::string_view bytes)
{
    const auto report =
        runner::readHookReport({}, {{"session_id"}, {"tool_name"}, {"tool_input/command"}}, bytes);
    if (!runner::isConversationId(report.conversation))
        return false;
    require(isSafeToShow(report.conversation) && !report.conversation.starts_with('-'),
            "an id is one plain word");
    return true;
}

bool fuzzAskFrames(std::string_view bytes)
{
    std::string rest(bytes);
    std::string again;
    bool understood = false;
    while (const auto frame = wire::ask::take(rest)) {
        again += wire::ask::encode(frame->type, frame->payload);
        if (auto words = text::split(frame->payload, '\0'); !words.empty())
            understood = runner::parseAgentRequest(std::move(words)).has_value() || understood;
        if (const auto order = remotes::Order::from(text::split(frame->payload, '\n')))
            for (const auto& id : order->wants)
                require(id.find_first_not_of("0123456789abcdef") == id.npos, "git outside gets only ids");
    }
    require(again + rest == bytes, "frames lose no byte");
    return understood;
}

bool fuzzJson(std::string_view bytes)
{
    const auto value = text::decodeJson(bytes);
    if (!value)
        return false;
    const std::string encoded = text::encodeJson(*value);
    require(!encoded.contains('\n'), "a message is one line");
    require(text::decodeJson(encoded).value() == *value, "JSON survives encoding");
    return true;
}

bool fuzzMcp(std::string_view bytes)
{
    bool called = false;
    const mcp::Tool tool{
        .name = "echo",
        .inputSchema = R"({"type": "object", "required": ["text"], "properties": {"text": {"type": "string"},
                           "list": {"type": "array", "items": {"type": "integer"}}}})",
        .call = [&](const Json& arguments, const mcp::Respond& respond) {
            called = true;
            respond({arguments.at("text").get<std::string>()});
            return mcp::Cancel();
        }};
    mcp::Server server({.tools = {tool}, .longestLine = 1024}, [](const std::string& line) {
        require(text::decodeJson(line).has_value() && line.find('\n') + 1 == line.size(),
                "a reply is one line of JSON");
    });
    inPieces(bytes, 37, [&](std::string_view piece) { server.receive(piece); });
    return called;
}

} // namespace

Targets messageTargets()
{
    using namespace wire;
    return {{"helper",
             fuzzChannel<Hello, Failed, Launch, Started, OpenLocked, ReadAttribute, Found, Attach, Detach>},
            {"init", fuzzChannel<Spawn, Spawned, SpawnFailed, Signal, Stopped, Exited, Terminate, Restrict,
                                 MakeSockets, SocketsMade>},
            {"runner-message", fuzzRunnerMessage},
            {"runner-reply", fuzzRunnerReply},
            {"keeper", fuzzDecoding<keeper::FromRunner, codec::Nul::Refused>},
            {"hook", fuzzHookReport},
            {"ask", fuzzAskFrames},
            {"json", fuzzJson},
            {"mcp", fuzzMcp}};
}

} // namespace paddock::fuzz
