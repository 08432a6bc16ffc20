#include "tests/fuzz/targets/targets.h"

#include "core/api/mcp/server.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/words.h"
#include "core/isolation/wire/ask_frames.h"
#include "core/isolation/wire/messages.h"
#include "core/isolation/wire/socket_messages.h"
#include "core/supervisor/runner/ask_service.h"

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

bool fuzzAskFrames(std::string_view bytes)
{
    std::string rest(bytes);
    std::string again;
    bool understood = false;
    while (const auto frame = wire::ask::take(rest)) {
        again += wire::ask::encode(frame->type, frame->payload);
        if (auto words = text::split(frame->payload, '\0'); !words.empty())
            understood = runner::parseAgentRequest(std::move(words)).has_value() || understood;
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
            {"ask", fuzzAskFrames},
            {"json", fuzzJson},
            {"mcp", fuzzMcp}};
}

} // namespace paddock::fuzz
