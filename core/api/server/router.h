#pragma once

#include "core/api/server/params.h"
#include "core/api/server/peer.h"
#include "core/base/sys/cancellation.h"

#include <functional>
#include <memory>

namespace paddock::rpc {

/// One request. Copy it to answer later; only the first answer counts, and only while the client is there.
class Call {
public:
    Call(Peer& peer, Json id, Json params, bool wantsReply);

    Params params() const;
    /// Null once the client has gone.
    Peer* peer() const;
    /// False once it is answered or cancelled, or the client has gone.
    bool isAwaited() const;

    void reply(Json result) const;
    void fail(const Error& error, int rpcCode = 0) const;
    /// With more members in the error's `data`.
    void failWith(const Error& error, Json data) const;
    /// An empty result, or the error.
    void finish(const Result<>& outcome) const;
    /// For a result that is already encoded.
    void replyEncoded(std::string_view result) const;
    /// Makes the call one that can be cancelled. `stop` runs at most once, and only before the answer: when
    /// the client sends `rpc.cancel`, or goes. A later `stop` replaces an earlier one.
    void onCancel(std::function<void()> stop) const;
    /// Likewise for work that has a point of no return, after which `rpc.cancel` answers false. Each call
    /// gives the same one.
    sys::Cancellation cancellation() const;

private:
    void answer(std::string_view member, std::string_view encoded) const;

    struct State;
    std::shared_ptr<State> m_state;
};

/// A handler answers its call now or later, or returns the error to answer it with.
using Handler = std::function<Result<>(const Call&)>;

class Router {
public:
    /// It has `rpc.cancel` from the start.
    Router();

    /// `parameters` names all that the method takes, separated by spaces.
    void add(const std::string& method, std::string_view parameters, Handler handler);
    /// Each method with its parameters.
    std::map<std::string, std::vector<std::string>> methods() const;
    /// Serves a client until it goes. The router must outlive it.
    void serve(Peer& peer) const;

private:
    void dispatch(Peer& peer, std::string_view message) const;

    struct Method {
        std::vector<std::string> parameters;
        Handler handler;
    };
    std::map<std::string, Method> m_methods;
};

} // namespace paddock::rpc
