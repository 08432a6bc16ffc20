#pragma once

#include "ui/activity/usage_tile.h"

#include <QJsonObject>

namespace paddock::ui {

class Api;
class Poll;

/// What a sandbox uses against its limits, sampled once a second while it runs. A click on a tile offers to
/// change the limits.
class UsageRow : public QWidget {
    Q_OBJECT
public:
    explicit UsageRow(Api& api, QWidget* parent = nullptr);

    void setSandbox(const QJsonObject& sandbox);

private:
    struct Measure {
        QString limit; ///< The field of `limits` and of the usage.
        UsageTile* tile;
        QString (*format)(double);
    };

    void take(const QJsonValue& reply, qint64 elapsedMs);
    void showReadings();
    UsageTile::Reading readingOf(const Measure& measure) const;

    Api& m_api;
    Poll* m_poll;
    QList<Measure> m_measures;
    UsageTile* m_traffic;
    QJsonObject m_sandbox;
    QJsonObject m_usage;
    double m_bytesPerSecond = 0;
};

/// A load, such as "0.8".
QString shownCores(double cores);
/// "24 kB/s".
QString shownRate(double bytesPerSecond);

} // namespace paddock::ui
