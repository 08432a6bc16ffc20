#include "ui/limits/usage_row.h"

#include "ui/common/api.h"
#include "ui/common/theme.h"
#include "ui/common/wording.h"
#include "ui/limits/limits_dialog.h"

#include <QBoxLayout>
#include <QTimer>
#include <cmath>

namespace paddock::ui {
namespace {

QString asCores(double cores)
{
    return QLocale().toString(std::round(cores * 100) / 100);
}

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

UsageRow::UsageRow(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_clock(new QTimer(this)),
      m_measures{{"cpus", new UsageTile(tr("CPU")), asCores},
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
    m_traffic->setToolTip(tr("Bytes count when their connection closes."));

    m_clock->setInterval(std::chrono::seconds(1));
    connect(m_clock, &QTimer::timeout, this, &UsageRow::sample);
}

void UsageRow::setSandbox(const QJsonObject& sandbox)
{
    const bool sameRun = isSameRun(sandbox, m_sandbox);
    const bool runs = sandbox["state"] == "running" || sandbox["state"] == "suspended";
    m_sandbox = sandbox;
    if (!sameRun)
        for (auto* tile : findChildren<UsageTile*>())
            tile->clearSamples();
    if (!sameRun || !runs)
        m_usage = {};
    if (!runs) {
        m_clock->stop();
    } else if (!sameRun || !m_clock->isActive()) {
        m_clock->start();
        sample();
    }
    showReadings();
}

void UsageRow::sample()
{
    if (std::exchange(m_asking, true))
        return;
    m_api.call("limits.usage", {{"sandbox", m_sandbox.value("name")}}, this,
               [this, asked = m_sandbox](const Api::Reply& reply) {
                   m_asking = false;
                   if (reply && reply->isObject() && isSameRun(asked, m_sandbox) && m_clock->isActive())
                       take(reply->toObject());
               });
}

void UsageRow::take(const QJsonObject& usage)
{
    const auto ms = m_usage.isEmpty() ? 0 : m_sinceSample.elapsed();
    m_bytesPerSecond =
        ms > 0 ? std::max(0.0, trafficIn(usage) - trafficIn(m_usage)) * 1000 / static_cast<double>(ms) : 0;
    m_sinceSample.start();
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
        m_traffic->setReading({.limit = m_clock->isActive() ? QString() : tr("not running")});
    else
        m_traffic->setReading({.value = tr("%1/s").arg(asBytes(m_bytesPerSecond)),
                               .remark = tr("%1 in all").arg(asBytes(trafficIn(m_usage)))});
}

} // namespace paddock::ui
