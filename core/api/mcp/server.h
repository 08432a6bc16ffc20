#pragma once

#include "core/base/text/json.h"

#include <functional>
#include <memory>
#include <vector>

/// The Model Context Protocol's server side over lines of JSON, for tools. It does no input or output itself.
namespace paddock::mcp {

struct ToolResult {
    std::string text;
    bool isError = false;
};

/// Answers a call, now or later. Only the first answer counts, and none once the call or the server has gone.
using Respond = std::function<void(ToolResult)>;
/// Runs if the client cancels a call, or the server goes, before the answer. May be empty.
using Cancel = std::function<void()>;

struct Tool {
    std::string name;
    std::string description;
    /// A JSON Schema for an object. `required`, and the `type` of properties and their `items`, are checked
    /// before `call`, and an argument that is not among `properties` is refused.
    std::string inputSchema = R"({"type": "object", "properties": {}})";
    bool readOnly = false;
    std::function<Cancel(const Json& arguments, Respond)> call;
};

struct Description {
    std::string name;
    std::string version;
    std::string instructions;
    std::vector<Tool> tools;
    std::size_t longestLine = 256 << 10;
    std::size_t mostCalls = 64; ///< Under way at once.
};

/// One client's session, for one thread. Do not destroy it from `send` or from a tool's `call`.
class Server {
public:
    /// `send` gets whole lines.
    Server(Description description, std::function<void(const std::string&)> send);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    /// Any piece of the client's stream. A line that is too long is answered with an error and skipped.
    void receive(std::string_view bytes);
    bool hasCalls() const;
    /// Tells clients that asked for progress that their calls are still under way, which can keep them
    /// waiting.
    void reportProgress(const std::string& message);

private:
    class Session;
    std::shared_ptr<Session> m_session;
};

} // namespace paddock::mcp
