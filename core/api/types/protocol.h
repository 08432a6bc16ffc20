#pragma once

#include "core/api/types/values.h"

namespace paddock::api {

constexpr int apiVersion = 1;
constexpr std::size_t largestRequest = 16 << 20;

/// What the daemon writes into a file for the clients of its WebSocket.
struct WebSocketAddress {
    std::string url;
    std::string token;

    void fields(auto& visit)
    {
        visit("url", url);
        visit("token", token);
    }
};

struct RpcDiscover {
    static constexpr Method method{"rpc.discover", "The OpenRPC description of this daemon's API"};

    void fields(auto& /*visit*/) {}

    struct Reply {
        std::string openrpc;
        Any document;

        void fields(auto& visit)
        {
            visit("openrpc", openrpc, "The version of OpenRPC that the other fields follow");
            visit.rest(document);
        }
    };
};

struct RpcMethods {
    static constexpr Method method{"rpc.methods", "The names of each method's parameters"};

    void fields(auto& /*visit*/) {}

    using Reply = std::map<std::string, std::vector<std::string>>;
};

struct RpcCancel {
    static constexpr Method method{"rpc.cancel", "Cancel a call of this connection that has no answer yet"};
    Any id;

    void fields(auto& visit) { visit("id", id, required, "The id of that call"); }

    struct Reply {
        bool cancelled = false;

        void fields(auto& visit)
        {
            visit("cancelled", cancelled,
                  "If true, that call has failed as `cancelled`. If false, it ends as it would have");
        }
    };
};

} // namespace paddock::api
