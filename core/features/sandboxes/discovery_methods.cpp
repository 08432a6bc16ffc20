#include "core/features/sandboxes/methods.h"

#include "core/base/resources/resources.h"

#include <nlohmann/json.hpp>

namespace paddock::features {

void addDiscoveryMethods(rpc::Router& router)
{
    router.add("rpc.discover", "", [](const rpc::Call& call) -> Result<> {
        call.reply(TRY(text::decodeJson(resources::get("schemas/openrpc.json"))));
        return {};
    });
    router.add("rpc.methods", "", [&router](const rpc::Call& call) -> Result<> {
        call.reply(router.methods());
        return {};
    });
}

} // namespace paddock::features
