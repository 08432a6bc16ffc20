#pragma once

#include "core/base/sys/fd.h"
#include "core/base/text/json.h"

#include <functional>
#include <map>
#include <memory>

namespace paddock::client {

/// A JSON-RPC client on the daemon's Unix socket, for one thread.
class Connection {
public:
    using OnReply = std::function<void(Result<Json>)>;
    using OnNotification = std::function<void(const std::string& method, const Json& params)>;

    explicit Connection(sys::UniqueFd socket) : m_socket(std::move(socket)) {}

    int fd() const { return m_socket.get(); }

    /// Waits for the reply. Nothing that arrived after it is handled until the next dispatch().
    Result<Json> call(std::string_view method, Json params);
    /// Returns at once; dispatch() delivers the reply.
    Result<> post(std::string_view method, Json params, OnReply onReply = {});
    void onNotification(OnNotification handler) { m_onNotification = std::move(handler); }

    /// The `data` of the last error. There must have been one.
    const Json& errorData() const { return *m_errorData; }

    /// Whether dispatch() has a message without reading from the socket.
    bool hasMessage() const;
    /// Handles one message, waiting for it if need be.
    Result<> dispatch();

private:
    sys::UniqueFd m_socket;
    std::string m_inbox;
    std::int64_t m_lastId = 0;
    std::map<std::int64_t, OnReply> m_awaited;
    OnNotification m_onNotification;
    std::shared_ptr<const Json> m_errorData;
};

} // namespace paddock::client
