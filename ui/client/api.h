#pragma once

#include "core/base/sys/places.h"
#include "ui/kit/long_call.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QObject>
#include <QPointer>
#include <functional>
#include <map>

class QTimer;
class QWebSocket;

namespace paddock::ui {

/// The window's connection to the daemon: JSON-RPC over the WebSocket. Used from the GUI thread only.
///
/// Only start() ever starts a daemon. After a loss the client waits for one to appear, so that it
/// neither brings back a daemon that the user stopped nor restarts a failing one in a loop.
/// Subscriptions end with a connection: make them again on connected().
class Api : public QObject, public CallCanceller {
    Q_OBJECT
public:
    using Reply = Result<QJsonValue>;
    using Callback = std::function<void(const Reply&)>;

    explicit Api(sys::Places places, QObject* parent = nullptr);
    ~Api() override;

    /// Connects, starting the daemon if none runs. Ends in connected() or disconnected().
    void start();
    bool isConnected() const { return m_connected; }

    /// `callback` runs once and never before this returns, unless `context` is destroyed first. Without a
    /// connection, or if it is lost before the reply, the call fails with Code::State. Replies and
    /// notifications are delivered in the order in which they arrive, so a callback must not run an
    /// event loop (use QDialog::open, not exec).
    void call(const QString& method, const QJsonObject& params, QObject* context, Callback callback);
    /// A call whose outcome does not matter.
    void call(const QString& method, const QJsonObject& params);
    void cancel(QObject* context, const std::function<void()>& tooLate) override;
    /// During the callback of a call that the daemon refused, the `data` of its error.
    const QJsonObject& errorData() const { return m_errorData; }
    const sys::Places& places() const { return m_places; }

signals:
    void connected();
    /// The connection was lost, or start() failed. `reason` is a sentence that is safe to show.
    void disconnected(const QString& reason);
    void notification(const QString& method, const QJsonObject& params);

private:
    struct Pending {
        QPointer<QObject> context;
        Callback callback;
    };

    void locate();
    void open(const QJsonObject& address);
    /// Handles the messages in the order of their arrival. A large one is parsed in the background.
    void readOn();
    void handle(const QJsonObject& message);
    void lose(const QString& reason);

    sys::Places m_places;
    QWebSocket* m_socket = nullptr;
    QTimer* m_retry;
    std::map<qint64, Pending> m_pending;
    QList<QPointer<QObject>> m_cancelledEarly; ///< Contexts whose call had not been made yet.
    QStringList m_unread;
    QJsonObject m_errorData;
    qint64 m_lastId = 0;
    bool m_connected = false;
    bool m_locating = false;
    bool m_parsing = false;
    bool m_startWanted = false;
    bool m_lossReported = false;
};

} // namespace paddock::ui
