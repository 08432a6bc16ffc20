#include "ui/activity/usage_row.h"

#include "ui/activity/limits_dialog.h"
#include "ui/activity/poll.h"
#include "ui/client/api.h"
#include "ui/kit/theme.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <cmath>

namespace paddock::ui {
namespace {

QString asBytes(double bytes)
{
    return shownSize(static_cast<qint64>(bytes));
}

double trafficIn(const QJsonObject& usage)
{
    return usage["sent"].toDouble() + usage["received"].toDouble();
}

bool isSameRun(const QJsonObject& one, const QJsonObject& other)
{
    return one["name"] == other["name"] && one["started"] == other["started"];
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
    : QWidget(parent), m_api(api), m_poll(new Poll(api, "limits.usage", std::chrono::seconds(1), this)),
      m_measures{{"cpus", new UsageTile(tr("CPU")), shownCores},
                 {"memory", new UsageTile(tr("Memory")), asBytes},
                 {"disk", new UsageTile(tr("Disk")), asBytes}},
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

    connect(m_poll, &Poll::answered, this, &UsageRow::take);
}

void UsageRow::setSandbox(const QJsonObject& sandbox)
{
    const bool sameRun = isSameRun(sandbox, m_sandbox);
    const bool runs = sandbox["state"] == "running" || sandbox["state"] == "suspended";
    m_sandbox = sandbox;
    if (!sameRun)
        for (auto* tile : findChildren<UsageTile*>())
            tile->clearSamples();
    if (!sameRun || !runs) {
        m_usage = {};
        m_poll->stop();
    }
    if (runs)
        m_poll->start({{"sandbox", sandbox["name"]}});
    showReadings();
}

void UsageRow::take(const QJsonValue& reply, qint64 elapsedMs)
{
    const auto usage = reply.toObject();
    if (usage.isEmpty())
        return;
    m_bytesPerSecond =
        elapsedMs > 0 && !m_usage.isEmpty()
            ? std::max(0.0, trafficIn(usage) - trafficIn(m_usage)) * 1000 / static_cast<double>(elapsedMs)
            : 0;
    m_usage = usage;
    for (const auto& measure : std::as_const(m_measures))
        measure.tile->addSample(usage[measure.limit].toDouble());
    m_traffic->addSample(m_bytesPerSecond);
    showReadings();
}

UsageTile::Reading UsageRow::readingOf(const Measure& measure) const
{
    const auto limits = m_sandbox["limits"];
    UsageTile::Reading reading{.ceiling = limits[measure.limit].toDouble()};
    if (!m_usage.isEmpty())
        reading.value = measure.format(m_usage[measure.limit].toDouble());
    if (reading.ceiling > 0)
        reading.limit =
            (m_usage.isEmpty() ? tr("up to %1") : tr("of %1")).arg(measure.format(reading.ceiling));
    if (limits["approximate"].toArray().contains(measure.limit))
        reading.remark = tr("approximate");
    for (const auto alert : m_sandbox["alerts"].toArray()) {
        if (alert[u"limit"] != measure.limit)
            continue;
        reading.alarm = true;
        reading.remark = alert[u"level"] == "hit" ? tr("limit hit") : tr("near limit");
    }
    return reading;
}

void UsageRow::showReadings()
{
    for (const auto& measure : std::as_const(m_measures)) {
        measure.tile->setReading(readingOf(measure));
        const bool approximate = m_sandbox.value("limits")["approximate"].toArray().contains(measure.limit);
        measure.tile->setToolTip(approximate
                                     ? tr("This limit is approximate: it is checked from time to time, so it "
                                          "can be passed briefly. Click to change it.")
                                     : tr("Click to change this limit."));
    }
    if (m_usage.isEmpty())
        m_traffic->setReading({.limit = m_poll->isActive() ? QString() : tr("not running")});
    else
        m_traffic->setReading({.value = shownRate(m_bytesPerSecond),
                               .remark = tr("%1 in all").arg(asBytes(trafficIn(m_usage)))});
}

} // namespace paddock::ui
