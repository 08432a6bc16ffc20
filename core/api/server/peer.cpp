#include "core/api/server/peer.h"

#include "core/api/types/codec.h"

#include <nlohmann/json.hpp>

namespace paddock::rpc {

void Peer::notify(const Entry& entry, const void* notification)
{
    Json message{{"jsonrpc", "2.0"}, {"method", entry.about.name}};
    message["params"] = api::encode(notification, entry.fields(), api::Flow::FromDaemon);
    send(text::encodeJson(std::move(message)));
}

} // namespace paddock::rpc
