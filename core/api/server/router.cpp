#include "core/api/server/router.h"

#include "core/api/types/protocol.h"
#include "core/base/loop/unfinished.h"
#include "core/base/sys/exceptions.h"
#include "core/base/text/bytes.h"
#include "core/base/text/shape.h"
#include "core/base/text/words.h"

#include <QCoreApplication>
#include <atomic>
#include <nlohmann/json.hpp>

namespace paddock::rpc {
namespace {

constexpr int parseError = -32700;
constexpr int invalidRequest = -32600;
constexpr int methodNotFound = -32601;
constexpr int invalidParams = -32602;
constexpr int serverError = -32000;
/// Of an id, or of the name of a method or parameter. These are copied and quoted.
constexpr std::size_t longestName = 1024;
constexpr std::size_t mostHeldCalls = 64;
constexpr std::size_t largestHeldCall = 1 << 20;

std::string quotedName(std::string_view name)
{
    return '"' + text::visible(name.substr(0, longestName)) + '"';
}

} // namespace

/// A call that can still be cancelled. It is a child of its peer.
class Cancellable : public QObject {
public:
    Cancellable(Peer& peer, const Json& id, Call made, sys::Cancellation shared)
        : QObject(&peer), call(std::move(made)), cancellation(std::move(shared)), m_id(text::encodeJson(id))
    {
        if (!find(peer, id))
            peer.m_cancellable[m_id] = this;
    }
    ~Cancellable() override
    {
        if (stop && cancellation.request())
            ignore(sys::catching(std::exchange(stop, {})));
    }

    static Cancellable* find(Peer& peer, const Json& id)
    {
        const auto found = peer.m_cancellable.find(text::encodeJson(id));
        return found == peer.m_cancellable.end() ? nullptr : static_cast<Cancellable*>(found->second.data());
    }

    /// The call has its answer.
    void retire()
    {
        if (Peer* const peer = call.peer())
            if (const auto found = peer->m_cancellable.find(m_id);
                found != peer->m_cancellable.end() && found->second == this)
                peer->m_cancellable.erase(found);
        stop = {};
        deleteLater();
    }

    Call call;
    std::function<void()> stop;
    sys::Cancellation cancellation;

private:
    std::string m_id;
};

namespace {

Result<> cancelCall(const CallOf<api::RpcCancel>& call)
{
    auto* const pending = Cancellable::find(*call.peer(), call->id.json());
    const bool cancelled = pending && pending->cancellation.request();
    if (cancelled) {
        const auto stop = std::exchange(pending->stop, {});
        Call(pending->call).fail({Error::Code::Cancelled, "the call was cancelled"});
        stop();
    }
    call.reply({cancelled});
    return {};
}

} // namespace

struct Call::State {
    QPointer<Peer> peer;
    Json id;
    Json params;
    std::atomic<bool> wantsReply;
    QPointer<Cancellable> cancellable;
    sys::Cancellation cancellation;
    std::shared_ptr<void> unanswered = wantsReply ? loop::markUnfinished("another client's call") : nullptr;
};

Call::Call(Peer& peer, Json id, Json params, bool wantsReply)
    : m_state(std::make_shared<State>(&peer, std::move(id), std::move(params), wantsReply))
{
    // The last copy may go on any thread.
    m_lastResort.reset(m_state.get(), [state = m_state](void* /*same*/) {
        if (state->wantsReply && QCoreApplication::instance())
            QMetaObject::invokeMethod(
                QCoreApplication::instance(),
                [state] {
                    Call(state).fail(
                        {Error::Code::System, "the daemon failed while it worked on this; see its log"});
                },
                Qt::QueuedConnection);
    });
}

Peer* Call::peer() const
{
    return m_state->peer;
}

void Call::answer(std::string_view member, std::string_view encoded) const
{
    if (Cancellable* const pending = std::exchange(m_state->cancellable, nullptr))
        pending->retire();
    if (!m_state->wantsReply.exchange(false))
        return;
    m_state->unanswered.reset();
    if (!peer())
        return;
    std::string message = R"({"jsonrpc":"2.0","id":)" + text::encodeJson(m_state->id) + ",\"";
    message.append(member).append("\":").append(encoded) += '}';
    peer()->sendReply(std::move(message));
}

void Call::reply(const void* result, const api::Type& type) const
{
    answer("result", api::encodeText(result, type, -1));
}

Result<> Call::read(void* params, const api::Type& type) const
{
    // An empty list passes for no parameters.
    if (m_state->params.empty())
        m_state->params = nullptr;
    return api::decode(m_state->params, params, type, api::Flow::ToDaemon);
}

void Call::replyEncoded(std::string_view result) const
{
    answer("result", result);
}

void Call::onCancel(std::function<void()> stop) const
{
    if (!m_state->wantsReply || !peer())
        return;
    if (!m_state->cancellable)
        m_state->cancellable = new Cancellable(*peer(), m_state->id, Call(m_state), m_state->cancellation);
    m_state->cancellable->stop = std::move(stop);
}

sys::Cancellation Call::cancellation() const
{
    if (!m_state->cancellable)
        onCancel([] {});
    return m_state->cancellation;
}

bool Call::isAwaited() const
{
    return m_state->wantsReply && peer();
}

void Call::fail(const Error& error, int rpcCode) const
{
    if (rpcCode == 0)
        rpcCode = error.code() == Error::Code::Invalid ? invalidParams : serverError;
    answer("error", text::encodeJson({{"code", rpcCode},
                                      {"message", error.message()},
                                      {"data", {{"type", codeName(error.code())}}}}));
}

void Call::failWith(const Error& error, const api::Any& more) const
{
    Json data = more.json();
    data["type"] = codeName(error.code());
    answer("error", text::encodeJson(
                        {{"code", serverError}, {"message", error.message()}, {"data", std::move(data)}}));
}

void Call::finish(const Result<>& outcome) const
{
    if (outcome)
        answer("result", "{}");
    else
        fail(outcome.error());
}

Router::Router(Storage storage) : m_storage(std::move(storage))
{
    add<api::RpcCancel>(cancelCall);
}

std::map<std::string, std::vector<std::string>> Router::methods() const
{
    std::map<std::string, std::vector<std::string>> all;
    for (const auto& [name, method] : m_methods)
        all[name] = method.parameters;
    return all;
}

void Router::add(const Entry& method, Handler handler)
{
    m_methods.emplace(method.about.name, Method{api::fieldNames(method.fields()), std::move(handler)});
}

void Router::serve(Peer& peer) const
{
    peer.m_storage = m_storage;
    QObject::connect(&peer, &Peer::received, &peer,
                     [this, &peer](std::string_view message) { dispatch(peer, message); });
}

void Router::dispatch(Peer& peer, std::string_view message) const
{
    if (const auto fits = text::checkJsonShape(message, text::requestMemory); !fits)
        return Call(peer, {}, {}, true).fail(fits.error(), parseError);
    auto decoded = text::decodeJson(message);
    if (!decoded)
        return Call(peer, {}, {}, true).fail(decoded.error(), parseError);
    Json& request = *decoded;
    if (!request.is_object())
        return Call(peer, {}, {}, true)
            .fail({Error::Code::Protocol, "send one request object a message; batches are not taken"},
                  invalidRequest);

    const bool wantsReply = request.contains("id");
    if (const auto* word = request["id"].get_ptr<const std::string*>(); word && word->size() > longestName)
        return Call(peer, {}, {}, true)
            .fail({Error::Code::Limit, "the id is longer than 1,024 bytes"}, invalidRequest);
    const bool valid =
        request["jsonrpc"] == "2.0" && request["method"].is_string() && request["id"].is_primitive();
    const Json id = request["id"].is_primitive() ? request["id"] : Json();
    if (!valid)
        return Call(peer, id, {}, true)
            .fail({Error::Code::Protocol, R"(a request needs "jsonrpc": "2.0" and a "method")"},
                  invalidRequest);

    const std::string name = request["method"];
    const auto method = m_methods.find(name);
    Json& params = request["params"];
    if (params.contains("sandbox") && params["sandbox"].is_string() && message.size() <= largestHeldCall)
        if (const auto held = peer.m_held.find(params["sandbox"].get<std::string>());
            held != peer.m_held.end() && held->second.size() < mostHeldCalls) {
            held->second.emplace_back(message);
            return;
        }
    std::optional<Error> refusal;
    if (!params.is_object() && !params.empty())
        refusal = {Error::Code::Invalid, "params must be an object"};
    if (method != m_methods.end() && params.is_object())
        for (const auto& [key, value] : params.items())
            if (!refusal && std::ranges::count(method->second.parameters, key) == 0)
                refusal = {Error::Code::Invalid,
                           name + " has no parameter " + quotedName(key) +
                               "; it takes: " + text::join(method->second.parameters, ", ")};

    const Call call(peer, id, std::move(params), wantsReply);
    if (method == m_methods.end())
        call.fail(
            {Error::Code::Unsupported, "the daemon has no method " + quotedName(name) +
                                           "; if it is from an older release, run `paddock daemon restart`"},
            methodNotFound);
    else if (refusal)
        call.fail(*refusal);
    else if (const auto handled = sys::catching([&] { return method->second.handler(call); }); !handled)
        call.fail(handled.error());
}

} // namespace paddock::rpc
