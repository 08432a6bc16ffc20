#pragma once

#include "core/api/types/codec.h"
#include "core/base/sys/fd.h"

#include <functional>
#include <map>
#include <memory>

namespace paddock::client {

/// A JSON-RPC client on the daemon's Unix socket, for one thread.
class Connection {
public:
    using OnReply = std::function<void(Result<Json>)>;
    using OnNotification = std::function<void(const std::string& method, Json params)>;

    explicit Connection(sys::UniqueFd socket) : m_socket(std::move(socket)) {}

    int fd() const { return m_socket.get(); }

    /// Waits for the reply. Nothing that arrived after it is handled until the next dispatch().
    Result<Json> call(std::string_view method, Json params);
    /// Returns at once; dispatch() delivers the reply.
    Result<> post(std::string_view method, Json params, OnReply onReply = {});
    void onNotification(OnNotification handler) { m_onNotification = std::move(handler); }

    template <typename M>
    Result<typename M::Reply> call(const M& params)
    {
        typename M::Reply reply{};
        TRY(call(M::method.name, &params, api::typeOf<M>(), &reply, api::typeOf<typename M::Reply>()));
        return reply;
    }
    /// `onReply` takes a `const Result<M::Reply>&`.
    template <typename M>
    Result<> post(const M& params, std::function<void(const Result<typename M::Reply>&)> onReply = {})
    {
        OnAny decoding;
        if (onReply)
            decoding = [onReply = std::move(onReply)](const Result<api::Any>& reply) {
                onReply(reply ? api::decode<typename M::Reply>(reply->json()) : fail(reply.error()));
            };
        return post(M::method.name, &params, api::typeOf<M>(), std::move(decoding));
    }
    void onNotified(std::function<void(const api::Notification&)> handler);

    /// The `data` of the last error. There must have been one.
    const Json& errorData() const { return *m_errorData; }

    /// Whether dispatch() has a message without reading from the socket.
    bool hasMessage() const;
    /// Handles one message, waiting for it if need be.
    Result<> dispatch();

private:
    using OnAny = std::function<void(const Result<api::Any>&)>;
    Result<> call(const char* method, const void* params, const api::Type& paramsType, void* reply,
                  const api::Type& replyType);
    Result<> post(const char* method, const void* params, const api::Type& type, OnAny onReply);

    sys::UniqueFd m_socket;
    std::string m_inbox;
    std::int64_t m_lastId = 0;
    std::map<std::int64_t, OnReply> m_awaited;
    OnNotification m_onNotification;
    std::shared_ptr<const Json> m_errorData;
};

} // namespace paddock::client
