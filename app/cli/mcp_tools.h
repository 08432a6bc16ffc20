#pragma once

#include "core/api/client/connection.h"
#include "core/api/mcp/server.h"

#include <list>
#include <set>

namespace paddock::cli {

/// What an agent outside gets from `paddock mcp`: sandboxes of its own, and commands and files in them.
/// The user's options alone say what those sandboxes can reach. No tool approves, grants or exports.
class SandboxTools {
public:
    struct Options {
        std::string blueprint;
        std::string pool;
        std::vector<std::string> allow;
        bool noAsk = false;
    };
    static constexpr std::size_t mostSandboxes = 16;

    explicit SandboxTools(Options options) : m_options(std::move(options)) {}

    /// They refer to this object.
    std::vector<mcp::Tool> tools();

    /// The sockets of the calls under way. Pass one that has become readable to onReadable().
    std::vector<int> sockets();
    void onReadable(int socket);
    /// Call it when no tool's call is left. Stops the agent's sandboxes. Those with changes stay, for the
    /// user to review.
    void closeAll();

private:
    /// Each has a connection of its own, so that dropping it cancels the call.
    struct Call {
        client::Connection daemon;
        std::shared_ptr<bool> isOver;
        std::function<void(const Error&)> onLost;
    };
    /// Fills in the caller's context. `onResult` makes the tool's result from a `Result<M::Reply>`.
    template <typename M>
    mcp::Cancel callDaemonFor(const mcp::Respond& respond, M params, auto onResult);
    /// The same in a `sandbox` that must be the agent's own. `describe` gets only a reply.
    template <typename M>
    mcp::Cancel callInSandbox(const std::string& sandbox, const mcp::Respond& respond, const M& params,
                              auto describe);

    mcp::Cancel create(const Json& arguments, const mcp::Respond& respond);
    mcp::Cancel list(const Json& arguments, const mcp::Respond& respond);
    mcp::Cancel run(const Json& arguments, const mcp::Respond& respond);
    mcp::Cancel writeFile(const Json& arguments, const mcp::Respond& respond);
    mcp::Cancel readFile(const Json& arguments, const mcp::Respond& respond);
    mcp::Cancel close(const Json& arguments, const mcp::Respond& respond);

    Options m_options;
    std::set<std::string> m_own;
    std::size_t m_creating = 0;
    std::list<Call> m_calls;
};

} // namespace paddock::cli
