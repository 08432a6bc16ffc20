#pragma once

#include "core/api/server/peer.h"
#include "core/api/types/codec.h"
#include "core/base/sys/cancellation.h"

#include <functional>
#include <memory>

namespace paddock::rpc {

/// One request. Copy it to answer later; only the first answer counts, and only while the client is there.
/// If the last copy goes with no answer, as after an exception, the call fails.
class Call {
public:
    Call(Peer& peer, Json id, Json params, bool wantsReply);

    /// Null once the client has gone.
    Peer* peer() const;
    /// False once it is answered or cancelled, or the client has gone.
    bool isAwaited() const;

    void fail(const Error& error, int rpcCode = 0) const;
    /// With more members in the error's `data`.
    void failWith(const Error& error, const api::Any& data) const;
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

protected:
    friend class Router;
    void reply(const void* result, const api::Type& type) const;
    Result<> read(void* params, const api::Type& type) const;

private:
    void answer(std::string_view member, std::string_view encoded) const;

    struct State;
    explicit Call(std::shared_ptr<State> state) : m_state(std::move(state)) {}

    std::shared_ptr<State> m_state;
    /// Fails the call when it goes. The copy that is kept for cancelling lacks it.
    std::shared_ptr<void> m_lastResort;
};

/// A call that is answered with a `Reply`.
template <typename Reply>
class Awaiting : public Call {
public:
    explicit Awaiting(Call call) : Call(std::move(call)) {}

    void reply(const Reply& result) const { Call::reply(&result, api::typeOf<Reply>()); }
    /// The result, or the error.
    void answer(const Result<Reply>& outcome) const { outcome ? reply(*outcome) : fail(outcome.error()); }
};

/// A call of the method `M`, with its parameters behind `->`.
template <typename M>
class CallOf : public Awaiting<typename M::Reply> {
public:
    const M& operator*() const { return *m_params; }
    const M* operator->() const { return m_params.get(); }

private:
    friend class Router;
    explicit CallOf(const Call& call) : Awaiting<typename M::Reply>(call) {}

    std::shared_ptr<M> m_params = std::make_shared<M>();
};

/// A handler answers its call now or later, or returns the error to answer it with.
using Handler = std::function<Result<>(const Call&)>;

class Router {
public:
    /// It has `rpc.cancel` from the start.
    explicit Router(Storage storage = {});

    /// Serves `M` with `Result<> handler(const CallOf<M>&)`.
    template <typename M>
    void add(auto handler)
    {
        add(listed<M>, [handler = std::move(handler)](const Call& untyped) -> Result<> {
            const CallOf<M> call(untyped);
            TRY(call.read(call.m_params.get(), api::typeOf<M>()));
            return handler(call);
        });
    }
    /// The same for a function that also takes something which outlives the router.
    template <typename M, typename Shared>
    void add(Result<> (*handler)(Shared&, const CallOf<M>&), Shared& shared)
    {
        add<M>([handler, &shared](const CallOf<M>& call) { return handler(shared, call); });
    }
    /// Each method with its parameters.
    std::map<std::string, std::vector<std::string>> methods() const;
    /// Serves a client until it goes. The router must outlive it.
    void serve(Peer& peer) const;

private:
    void add(const Entry& method, Handler handler);
    void dispatch(Peer& peer, std::string_view message) const;

    struct Method {
        std::vector<std::string> parameters;
        Handler handler;
    };
    Storage m_storage;
    std::map<std::string, Method> m_methods;
};

} // namespace paddock::rpc
