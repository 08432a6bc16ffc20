#include "ui/activity/usage_row.h"

#include "ui/activity/limits_dialog.h"
#include "ui/activity/poll.h"
#include "ui/client/api.h"
#include "ui/kit/theme.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <algorithm>
#include <cmath>

namespace paddock::ui {
namespace {

QString asBytes(double bytes)
{
    return shownSize(static_cast<qint64>(bytes));
}

double trafficIn(const api::Usage& usage)
{
    return static_cast<double>(usage.sent + usage.received);
}

/// Of a Usage or of Limits, for the limits that have a tile.
double amountIn(const auto& amounts, api::LimitKind limit)
{
    if (limit == api::LimitKind::Cpus)
        return amounts.cpus;
    return static_cast<double>(limit == api::LimitKind::Memory ? amounts.memory : amounts.disk);
}

bool isApproximate(const api::Sandbox& sandbox, api::LimitKind limit)
{
    return std::ranges::count(sandbox.limits.approximate, limit) > 0;
}

} // namespace

QString shownCores(double cores)
{
    return QLocale().toString(std::round(cores * 100) / 100);
}

QString shownRate(double bytesPerSecond)
{
    return UsageRow::tr("%1/s").arg(asBytes(bytesPerSecond));
}

UsageRow::UsageRow(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_poll(new Poll(api, std::chrono::seconds(1), this)),
      m_measures{{api::LimitKind::Cpus, new UsageTile(tr("CPU")), shownCores},
                 {api::LimitKind::Memory, new UsageTile(tr("Memory")), asBytes},
                 {api::LimitKind::Disk, new UsageTile(tr("Disk")), asBytes}},
      m_traffic(new UsageTile(tr("Traffic")))
{
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(3));
    for (const auto& measure : std::as_const(m_measures)) {
        layout->addWidget(measure.tile);
        measure.tile->setCursor(Qt::PointingHandCursor);
        connect(measure.tile, &QPushButton::clicked, this, [this, limit = measure.limit] {
            (new LimitsDialog(m_api, m_sandbox, limit, window()))->open();
        });
    }
    layout->addWidget(m_traffic);
    m_traffic->setEnabled(false);
    m_traffic->setToolTip(tr("Sent and received in this run. Traffic has no limit."));
}

void UsageRow::setSandbox(const api::Sandbox& sandbox)
{
    const bool sameRun = sandbox.name == m_sandbox.name && sandbox.started == m_sandbox.started;
    const bool runs =
        sandbox.state == api::SandboxState::Running || sandbox.state == api::SandboxState::Suspended;
    m_sandbox = sandbox;
    if (!sameRun)
        for (auto* tile : findChildren<UsageTile*>())
            tile->clearSamples();
    if (!sameRun || !runs) {
        m_usage.reset();
        m_poll->stop();
    }
    if (runs)
        m_poll->start(
            api::LimitsUsage{.sandbox = sandbox.name},
            [this](const std::optional<api::Usage>& usage, qint64 elapsedMs) { take(usage, elapsedMs); });
    showReadings();
}

void UsageRow::take(const std::optional<api::Usage>& usage, qint64 elapsedMs)
{
    if (!usage)
        return;
    m_bytesPerSecond = elapsedMs > 0 && m_usage ? std::max(0.0, trafficIn(*usage) - trafficIn(*m_usage)) *
                                                      1000 / static_cast<double>(elapsedMs)
                                                : 0;
    m_usage = usage;
    for (const auto& measure : std::as_const(m_measures))
        measure.tile->addSample(amountIn(*usage, measure.limit));
    m_traffic->addSample(m_bytesPerSecond);
    showReadings();
}

UsageTile::Reading UsageRow::readingOf(const Measure& measure) const
{
    UsageTile::Reading reading{.ceiling = amountIn(m_sandbox.limits, measure.limit)};
    if (m_usage)
        reading.value = measure.format(amountIn(*m_usage, measure.limit));
    if (reading.ceiling > 0)
        reading.limit = (m_usage ? tr("of %1") : tr("up to %1")).arg(measure.format(reading.ceiling));
    if (isApproximate(m_sandbox, measure.limit))
        reading.remark = tr("approximate");
    for (const api::LimitAlert& alert : m_sandbox.alerts) {
        if (alert.limit != measure.limit)
            continue;
        reading.alarm = true;
        reading.remark = alert.level == api::AlertLevel::Hit ? tr("limit hit") : tr("near limit");
    }
    return reading;
}

void UsageRow::showReadings()
{
    for (const auto& measure : std::as_const(m_measures)) {
        measure.tile->setReading(readingOf(measure));
        const bool approximate = isApproximate(m_sandbox, measure.limit);
        measure.tile->setToolTip(approximate
                                     ? tr("This limit is approximate: it is checked from time to time, so it "
                                          "can be passed briefly. Click to change it.")
                                     : tr("Click to change this limit."));
    }
    if (!m_usage)
        m_traffic->setReading({.limit = m_poll->isActive() ? QString() : tr("not running")});
    else
        m_traffic->setReading({.value = shownRate(m_bytesPerSecond),
                               .remark = tr("%1 in all").arg(asBytes(trafficIn(*m_usage)))});
}

} // namespace paddock::ui
