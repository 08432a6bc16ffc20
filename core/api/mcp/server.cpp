#include "core/api/mcp/server.h"

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

namespace paddock::mcp {
namespace {

/// Newest first. They do not differ in what a server of tools has to do.
constexpr std::array<std::string_view, 4> versions{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};

constexpr int parseError = -32700;
constexpr int invalidRequest = -32600;
constexpr int methodNotFound = -32601;
constexpr int invalidParams = -32602;

const Json& member(const Json& object, const char* key)
{
    static const Json missing;
    const auto found = object.find(key);
    return found == object.end() ? missing : *found;
}

bool fits(const Json& value, const Json& schema)
{
    const Json& type = member(schema, "type");
    if (type == "array")
        return value.is_array() && std::ranges::all_of(value, [&](const Json& item) {
                   return fits(item, member(schema, "items"));
               });
    if (type == "integer")
        return value.is_number_integer();
    return !type.is_string() || type == value.type_name();
}

Result<> checkArguments(const Json& arguments, const Json& schema)
{
    if (!arguments.is_object())
        return fail(Error::Code::Invalid, "the arguments must be an object");
    for (const Json& name : member(schema, "required"))
        if (!arguments.contains(name))
            return fail(Error::Code::Invalid, "the argument " + name.dump() + " is missing");
    const Json& properties = member(schema, "properties");
    for (const auto& [name, value] : arguments.items()) {
        if (!properties.contains(name))
            return fail(Error::Code::Invalid, "there is no argument \"" + name + "\"");
        if (!fits(value, properties[name]))
            return fail(Error::Code::Invalid,
                        "the argument \"" + name + "\" must fit " + properties[name].dump());
    }
    return {};
}

} // namespace

class Server::Session : public std::enable_shared_from_this<Session> {
public:
    Session(Description description, std::function<void(const std::string&)> send)
        : m_description(std::move(description)), m_send(std::move(send))
    {}

    void receive(std::string_view bytes)
    {
        while (!bytes.empty()) {
            const auto end = bytes.find('\n');
            if (!m_skipping)
                m_line += bytes.substr(0, end);
            if (m_line.size() > m_description.longestLine) {
                m_line.clear();
                m_skipping = true;
                sendError(nullptr, invalidRequest,
                          "the message is longer than " + std::to_string(m_description.longestLine >> 10) +
                              " KB");
            }
            if (end == std::string_view::npos)
                return;
            bytes.remove_prefix(end + 1);
            m_skipping = false;
            if (const auto line = std::exchange(m_line, {});
                line.find_first_not_of(" \t\r") != std::string::npos)
                onLine(line);
        }
    }

    bool hasCalls() const { return !m_calls.empty(); }

    void reportProgress(const std::string& message)
    {
        for (auto& [number, call] : m_calls)
            if (call.progressToken.is_string() || call.progressToken.is_number())
                send({{"method", "notifications/progress"},
                      {"params",
                       {{"progressToken", call.progressToken},
                        {"progress", ++call.progress},
                        {"message", message}}}});
    }

    void cancelAll()
    {
        for (const auto& [number, call] : std::exchange(m_calls, {}))
            if (call.cancel)
                call.cancel();
    }

private:
    struct Call {
        Json id;
        Json progressToken;
        int progress = 0;
        Cancel cancel;
    };

    void send(Json message) const
    {
        message["jsonrpc"] = "2.0";
        m_send(text::encodeJson(std::move(message)) + '\n');
    }

    void sendError(const Json& id, int code, const std::string& message) const
    {
        send({{"id", id}, {"error", {{"code", code}, {"message", message}}}});
    }

    void sendResult(const Json& id, const ToolResult& result) const
    {
        const Json content = Json::array({{{"type", "text"}, {"text", result.text}}});
        send({{"id", id}, {"result", {{"content", content}, {"isError", result.isError}}}});
    }

    void onLine(const std::string& line)
    {
        const auto message = text::decodeJson(line);
        if (!message)
            return sendError(nullptr, parseError, message.error().message());
        const Json& id = member(*message, "id");
        const Json& method = member(*message, "method");
        const Json& params = member(*message, "params");
        const bool hasId = id.is_string() || id.is_number();
        if (!method.is_string() || (!hasId && message->contains("id")))
            return sendError(hasId ? id : Json(), invalidRequest,
                             "a request is one object, with a method and a string or a number as its id");
        if (method == "notifications/cancelled")
            cancel(member(params, "requestId"));
        if (!hasId)
            return;
        if (method == "initialize")
            send({{"id", id}, {"result", introduction(member(params, "protocolVersion"))}});
        else if (method == "ping")
            send({{"id", id}, {"result", Json::object()}});
        else if (method == "tools/list")
            send({{"id", id}, {"result", {{"tools", toolList()}}}});
        else if (method == "tools/call")
            callTool(id, params);
        else
            sendError(id, methodNotFound, "there is no method " + method.get<std::string>());
    }

    Json introduction(const Json& wanted) const
    {
        const bool known = wanted.is_string() && std::ranges::count(versions, wanted.get<std::string>()) != 0;
        return {{"protocolVersion", known ? wanted : Json(versions.front())},
                {"capabilities", {{"tools", Json::object()}}},
                {"serverInfo", {{"name", m_description.name}, {"version", m_description.version}}},
                {"instructions", m_description.instructions}};
    }

    Json toolList() const
    {
        Json list = Json::array();
        for (const Tool& tool : m_description.tools)
            list.push_back({{"name", tool.name},
                            {"description", tool.description},
                            {"inputSchema", Json::parse(tool.inputSchema)},
                            {"annotations", {{"readOnlyHint", tool.readOnly}}}});
        return list;
    }

    void callTool(const Json& id, const Json& params)
    {
        const auto tool = std::ranges::find_if(
            m_description.tools, [&](const Tool& known) { return member(params, "name") == known.name; });
        if (tool == m_description.tools.end())
            return sendError(id, invalidParams, "there is no such tool; tools/list names them");
        const Json arguments = member(params, "arguments").is_null() ? Json::object() : params["arguments"];
        // As a result rather than an error, so that the model sees it and can mend its call.
        if (const auto valid = checkArguments(arguments, Json::parse(tool->inputSchema)); !valid)
            return sendResult(id, {valid.error().message(), true});
        if (m_calls.size() >= m_description.mostCalls)
            return sendResult(id, {"too many calls are under way; wait for their answers", true});

        const auto number = ++m_lastCall;
        m_calls.emplace(number, Call{id, member(member(params, "_meta"), "progressToken"), 0, {}});
        Cancel onCancel = tool->call(arguments, [weak = weak_from_this(), number](const ToolResult& result) {
            const auto self = weak.lock();
            if (!self)
                return;
            if (const auto call = self->m_calls.extract(number))
                self->sendResult(call.mapped().id, result);
        });
        if (const auto call = m_calls.find(number); call != m_calls.end())
            call->second.cancel = std::move(onCancel);
    }

    void cancel(const Json& id)
    {
        const auto found =
            std::ranges::find_if(m_calls, [&](const auto& call) { return call.second.id == id; });
        if (found == m_calls.end())
            return;
        if (const auto call = m_calls.extract(found); call.mapped().cancel)
            call.mapped().cancel();
    }

    Description m_description;
    std::function<void(const std::string&)> m_send;
    std::string m_line;
    bool m_skipping = false;
    std::map<std::uint64_t, Call> m_calls;
    std::uint64_t m_lastCall = 0;
};

Server::Server(Description description, std::function<void(const std::string&)> send)
    : m_session(std::make_shared<Session>(std::move(description), std::move(send)))
{}

Server::~Server()
{
    m_session->cancelAll();
}

void Server::receive(std::string_view bytes)
{
    m_session->receive(bytes);
}

bool Server::hasCalls() const
{
    return m_session->hasCalls();
}

void Server::reportProgress(const std::string& message)
{
    m_session->reportProgress(message);
}

} // namespace paddock::mcp
