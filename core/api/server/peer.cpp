#include "core/api/server/peer.h"

#include "core/api/types/codec.h"

#include <nlohmann/json.hpp>

namespace paddock::rpc {

void Peer::notify(std::string_view method, Json params)
{
    Json message{{"jsonrpc", "2.0"}, {"method", method}};
    message["params"] = std::move(params);
    send(text::encodeJson(std::move(message)));
}

void Peer::notify(const Entry& entry, const void* notification)
{
    notify(entry.about.name, api::encode(notification, entry.fields(), api::Flow::FromDaemon));
}

} // namespace paddock::rpc
