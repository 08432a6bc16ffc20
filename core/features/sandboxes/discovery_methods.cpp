#include "core/features/sandboxes/methods.h"

#include "core/api/server/openrpc.h"
#include "core/api/types/error_data.h"
#include "core/api/types/protocol.h"

#include <nlohmann/json.hpp>

namespace paddock::features {

void addDiscoveryMethods(rpc::Router& router)
{
    router.add<api::RpcDiscover>([](const auto& call) -> Result<> {
        call.replyEncoded(text::encodeJson(rpc::describeApi(api::typeOf<api::ErrorData>())));
        return {};
    });
    router.add<api::RpcMethods>([&router](const auto& call) -> Result<> {
        call.reply(router.methods());
        return {};
    });
}

} // namespace paddock::features
