#include "core/api/client/connection.h"

#include "core/base/sys/sockets.h"

#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <unistd.h>

namespace paddock::client {
namespace {

std::unexpected<Error> daemonGone()
{
    return fail(Error(Error::Code::System,
                      "the daemon has gone away; `paddock ls` starts a new one and lists the sandboxes",
                      EPIPE));
}

} // namespace

Result<> Connection::post(std::string_view method, Json params, OnReply onReply)
{
    Json request{{"jsonrpc", "2.0"}, {"id", ++m_lastId}, {"method", method}};
    request["params"] = params.is_null() ? Json::object() : std::move(params);
    const std::string line = text::encodeJson(std::move(request)) + '\n';
    if (onReply)
        m_awaited.emplace(m_lastId, std::move(onReply));
    for (std::string_view rest = line; !rest.empty();) {
        const auto sent = sys::sendWithFds(fd(), rest, {});
        if (!sent)
            return daemonGone();
        rest.remove_prefix(*sent);
    }
    return {};
}

Result<Json> Connection::call(std::string_view method, Json params)
{
    const auto reply = std::make_shared<std::optional<Result<Json>>>();
    TRY(post(method, std::move(params),
             [reply](Result<Json> arrived) { reply->emplace(std::move(arrived)); }));
    while (!*reply)
        TRY(dispatch());
    return std::move(**reply);
}

Result<> Connection::call(const char* method, const void* params, const api::Type& paramsType, void* reply,
                          const api::Type& replyType)
{
    const Json result = TRY(call(method, api::encode(params, paramsType, api::Flow::ToDaemon)));
    return api::decode(result, reply, replyType, api::Flow::FromDaemon);
}

Result<> Connection::post(const char* method, const void* params, const api::Type& type, OnAny onReply)
{
    OnReply sharing;
    if (onReply)
        sharing = [onReply = std::move(onReply)](Result<Json> reply) {
            onReply(reply ? Result<api::Any>(api::Any(std::move(*reply))) : fail(reply.error()));
        };
    return post(method, api::encode(params, type, api::Flow::ToDaemon), std::move(sharing));
}

void Connection::onNotified(std::function<void(const api::Notification&)> handler)
{
    m_onNotification = nullptr;
    if (!handler)
        return;
    m_onNotification = [handler = std::move(handler)](const std::string& method, Json params) {
        handler({method, api::Any(std::move(params))});
    };
}

bool Connection::hasMessage() const
{
    return m_inbox.contains('\n');
}

Result<> Connection::dispatch()
{
    std::size_t end = m_inbox.find('\n');
    while (end == std::string::npos) {
        std::array<char, 65536> buffer;
        const auto count = sys::retry([&] { return ::read(fd(), buffer.data(), buffer.size()); });
        if (count <= 0)
            return daemonGone();
        const auto searched = m_inbox.size();
        end = m_inbox.append(buffer.data(), count).find('\n', searched);
    }
    Json message = TRY(text::decodeJson(std::string_view(m_inbox).substr(0, end)));
    m_inbox.erase(0, end + 1);

    if (message.contains("method")) {
        if (m_onNotification)
            m_onNotification(message["method"], std::move(message["params"]));
        return {};
    }
    const auto errorOf = [this](Json& error) {
        m_errorData = std::make_shared<const Json>(error["data"]);
        return fail(codeFromName(error["data"].value("type", "")), error.value("message", ""));
    };
    if (!message["id"].is_number())
        return errorOf(message["error"]);
    if (const auto awaited = m_awaited.extract(message["id"].get<std::int64_t>())) {
        if (message.contains("error"))
            awaited.mapped()(errorOf(message["error"]));
        else
            awaited.mapped()(Result<Json>(std::in_place, std::move(message["result"])));
    }
    return {};
}

} // namespace paddock::client
