#pragma once

#include "core/api/types/sandbox.h"
#include "core/api/types/usage.h"
#include "ui/activity/usage_tile.h"

namespace paddock::ui {

class Api;
class Poll;

/// What a sandbox uses against its limits, sampled once a second while it runs. A click on a tile offers to
/// change the limits.
class UsageRow : public QWidget {
    Q_OBJECT
public:
    explicit UsageRow(Api& api, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);

private:
    struct Measure {
        api::LimitKind limit;
        UsageTile* tile;
        QString (*format)(double);
    };

    void take(const std::optional<api::Usage>& usage, qint64 elapsedMs);
    void showReadings();
    UsageTile::Reading readingOf(const Measure& measure) const;

    Api& m_api;
    Poll* m_poll;
    QList<Measure> m_measures;
    UsageTile* m_traffic;
    api::Sandbox m_sandbox;
    std::optional<api::Usage> m_usage;
    double m_bytesPerSecond = 0;
};

/// A load, such as "0.8".
QString shownCores(double cores);
/// "24 kB/s".
QString shownRate(double bytesPerSecond);

} // namespace paddock::ui
