#pragma once

#include "core/api/types/codec.h"
#include "core/api/types/protocol.h"
#include "core/base/sys/places.h"
#include "ui/kit/long_call.h"

#include <QObject>
#include <QPointer>
#include <QStringList>
#include <functional>
#include <map>

class QTimer;
class QWebSocket;

namespace paddock::ui {

/// The window's connection to the daemon: JSON-RPC over the WebSocket. Used from the GUI thread only.
///
/// After a loss the client waits for a daemon to appear, so that it neither brings back one that the user
/// stopped nor restarts a failing one in a loop.
/// Subscriptions end with a connection: make them again on connected().
class Api : public QObject, public CallCanceller {
    Q_OBJECT
public:
    explicit Api(sys::Places places, QObject* parent = nullptr);
    ~Api() override;

    /// Connects, starting the daemon if none runs. Ends in connected() or disconnected().
    void start();
    /// From now on also starts one for sandboxes that have outlived theirs, a few times a minute at most.
    void reviveForSandboxes() { m_revivesSandboxes = true; }
    bool isConnected() const { return m_connected; }
    /// Whether sandboxes still ran when the connection was lost.
    bool hasSurvivors() const { return m_hasSurvivors; }

    /// `callback` runs once and never before this returns, unless `context` is destroyed first. Without a
    /// connection, or if it is lost before the reply, the call fails with Code::State. Replies and
    /// notifications are delivered in the order in which they arrive, so a callback must not run an
    /// event loop (use QDialog::open, not exec).
    /// `callback` takes a `const Result<M::Reply>&`, or takes it by value to keep a large one without a copy.
    template <typename M, typename Then>
    void call(const M& params, QObject* context, Then callback)
    {
        using Value = typename M::Reply;
        send(M::method.name, &params, api::typeOf<M>(),
             {context, decodeAs<Value>, [callback = std::move(callback)](const Decoded& reply) mutable {
                  callback(reply ? Result<Value>(std::move(*static_cast<Value*>(reply->get())))
                                 : Result<Value>(fail(reply.error())));
              }});
    }
    /// A call whose outcome does not matter.
    template <typename M>
    void call(const M& params)
    {
        call(params, this, [](const auto&) {});
    }
    /// Calls `handler(const T&)` for each notification `T`, until `context` is destroyed.
    template <typename T, typename Handler>
    QMetaObject::Connection on(QObject* context, Handler handler)
    {
        return connect(this, &Api::notified, context,
                       [handler = std::move(handler)](const api::Notification& arrived) {
                           if (const auto value = arrived.as<T>())
                               handler(*value);
                       });
    }
    void cancel(QObject* context, const std::function<void()>& tooLate) override;
    /// During the callback of a call that the daemon refused, the `data` of its error.
    template <typename T>
    T errorData() const
    {
        return api::decode<T>(m_errorData.json()).value_or(T{});
    }
    const sys::Places& places() const { return m_places; }

signals:
    void connected();
    /// The connection was lost, or start() failed. `reason` is a sentence that is safe to show.
    void disconnected(const QString& reason);
    void notified(const paddock::api::Notification& arrived);

private:
    using Decoded = Result<std::shared_ptr<void>>;
    using Decoder = Decoded (*)(const Json& result);
    struct Pending {
        QPointer<QObject> context;
        Decoder decoder;
        std::function<void(const Decoded&)> callback;
    };
    struct Message;

    template <typename T>
    static Decoded decodeAs(const Json& result)
    {
        auto value = std::make_shared<T>();
        TRY(api::decode(result, value.get(), api::typeOf<T>(), api::Flow::FromDaemon));
        return value;
    }
    /// Any thread may call it.
    static Message parse(const QString& text, const std::function<Decoder(qint64 id)>& decoderFor);
    void send(const char* method, const void* params, const api::Type& type, Pending pending);

    void locate();
    void open(const api::WebSocketAddress& address);
    /// Handles the messages in the order of their arrival. A large one is parsed in the background.
    void readOn();
    void handle(const Message& message);
    void lose(const QString& reason);

    sys::Places m_places;
    QWebSocket* m_socket = nullptr;
    QTimer* m_retry;
    std::map<qint64, Pending> m_pending;
    QList<QPointer<QObject>> m_cancelledEarly; ///< Contexts whose call had not been made yet.
    QStringList m_unread;
    api::Any m_errorData;
    qint64 m_lastId = 0;
    int m_revivals = 0;
    bool m_revivesSandboxes = false;
    bool m_hasSurvivors = false;
    bool m_connected = false;
    bool m_locating = false;
    bool m_parsing = false;
    bool m_startWanted = false;
    bool m_lossReported = false;
};

} // namespace paddock::ui
