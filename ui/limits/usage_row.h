#pragma once

#include "ui/limits/usage_tile.h"

#include <QElapsedTimer>
#include <QJsonObject>

namespace paddock::ui {

class Api;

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

    void sample();
    void take(const QJsonObject& usage);
    void showReadings();
    UsageTile::Reading readingOf(const Measure& measure) const;

    Api& m_api;
    QTimer* m_clock;
    QList<Measure> m_measures;
    UsageTile* m_traffic;
    QJsonObject m_sandbox;
    QJsonObject m_usage;
    QElapsedTimer m_sinceSample;
    double m_bytesPerSecond = 0;
    bool m_asking = false;
};

} // namespace paddock::ui
