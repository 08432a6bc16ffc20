#pragma once

#include <QElapsedTimer>
#include <QJsonObject>
#include <QTimer>
#include <memory>

namespace paddock::ui {

class Api;

/// Calls one method again and again, never with two calls under way. While stopped it costs nothing.
class Poll : public QObject {
    Q_OBJECT
public:
    Poll(Api& api, QString method, std::chrono::milliseconds interval, QObject* parent);

    /// Calls at once, unless it already runs with these parameters.
    void start(const QJsonObject& params);
    /// A reply that is on its way is dropped.
    void stop();
    bool isActive() const { return m_clock.isActive(); }

signals:
    /// `elapsedMs` is the time since the last answer, or 0 for the first since start().
    void answered(const QJsonValue& result, qint64 elapsedMs);
    void failed(const QString& reason);

private:
    void ask();

    Api& m_api;
    QString m_method;
    QJsonObject m_params;
    QTimer m_clock;
    QElapsedTimer m_sinceAnswer;
    std::unique_ptr<QObject> m_call; ///< Exists while a call is under way.
};

} // namespace paddock::ui
