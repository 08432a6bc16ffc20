#pragma once

#include "ui/client/api.h"

#include <QElapsedTimer>
#include <QTimer>
#include <memory>

namespace paddock::ui {

/// Calls one method again and again, never with two calls under way. While stopped it costs nothing.
class Poll : public QObject {
    Q_OBJECT
public:
    Poll(Api& api, std::chrono::milliseconds interval, QObject* parent);

    /// Calls at once, unless it already runs with these parameters. `answered` takes the `M::Reply`, and the
    /// milliseconds since the last one, or 0 for the first since start().
    template <typename M, typename Then>
    void start(const M& params, Then answered)
    {
        restart(api::encodeText(params), [this, params, answered](QObject* context) {
            m_api.call(params, context, [this, answered](const Result<typename M::Reply>& reply) {
                m_call.release()->deleteLater();
                reply ? answered(*reply, restartElapsed()) : report(reply.error());
            });
        });
    }
    /// A reply that is on its way is dropped.
    void stop();
    bool isActive() const { return m_clock.isActive(); }

signals:
    void failed(const QString& reason);

private:
    using Send = std::function<void(QObject* context)>;

    void restart(std::string params, Send send);
    void ask();
    qint64 restartElapsed();
    void report(const Error& error);

    Api& m_api;
    std::string m_params;
    Send m_send;
    QTimer m_clock;
    QElapsedTimer m_sinceAnswer;
    std::unique_ptr<QObject> m_call; ///< Exists while a call is under way.
};

} // namespace paddock::ui
