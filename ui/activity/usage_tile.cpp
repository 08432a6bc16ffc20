#include "ui/activity/usage_tile.h"

#include "ui/kit/painting.h"

#include <QPainter>

namespace paddock::ui {
namespace {

using theme::Color;
using theme::Font;
using theme::space;

constexpr int keptSamples = 60;

} // namespace

UsageTile::UsageTile(const QString& title, QWidget* parent) : QPushButton(title, parent)
{
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void UsageTile::setReading(const Reading& reading)
{
    m_reading = reading;
    const auto amount = (reading.value + ' ' + reading.limit).trimmed();
    setAccessibleName(text() + ": " + amount +
                      (reading.remark.isEmpty() ? QString() : ", " + reading.remark));
    update();
}

void UsageTile::addSample(double sample)
{
    m_samples << sample;
    if (m_samples.size() > keptSamples)
        m_samples.removeFirst();
    update();
}

void UsageTile::clearSamples()
{
    m_samples.clear();
    update();
}

QSize UsageTile::sizeHint() const
{
    return {6 * fontMetrics().height(), 2 * fontMetrics().height() + space(14)};
}

void UsageTile::drawChart(QPainter& painter, const QRectF& area) const
{
    const auto ink = theme::color(m_reading.alarm ? Color::Bad : Color::Accent);
    const double limit = m_reading.ceiling;
    const double peak = m_samples.isEmpty() ? 0 : std::ranges::max(m_samples);
    // Far below its limit a curve would be flat, so it is drawn larger, and the bar shows the share.
    const bool near = limit > 0 && peak > limit / 4;
    const double top = near ? std::max(limit, peak) : std::max({limit / 32, peak * 1.25, 1e-9});
    QRectF bar(area.left(), area.bottom() + (limit > 0 ? 2 : 0), area.width(), limit > 0 ? 3 : 1);
    painter.fillRect(bar, theme::color(Color::Border));
    if (limit > 0 && !m_samples.isEmpty() && !m_reading.value.isEmpty()) {
        bar.setWidth(std::clamp(bar.width() * m_samples.last() / limit, 1.0, bar.width()));
        painter.fillRect(bar, ink);
    }
    if (near) {
        const qreal height = area.bottom() - area.height() * limit / top;
        painter.setPen(QPen(theme::color(m_reading.alarm ? Color::Bad : Color::Muted), 1, Qt::DashLine));
        painter.drawLine(QLineF(area.left(), height, area.right(), height));
    }
    if (m_samples.size() < 2)
        return;
    // The samples spread over the whole width from the first few on.
    const qreal step = area.width() / static_cast<qreal>(std::max<qsizetype>(m_samples.size(), 10) - 1);
    QPolygonF line;
    for (qsizetype at = 0; at < m_samples.size(); ++at)
        line << QPointF(area.right() - step * static_cast<qreal>(m_samples.size() - 1 - at),
                        area.bottom() - area.height() * m_samples[at] / top);

    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(mixed(theme::color(Color::Surface), ink, 0.14F));
    painter.drawPolygon(QPolygonF(line) << area.bottomRight() << QPointF(line.first().x(), area.bottom()));
    painter.setPen(QPen(ink, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(line);
}

void UsageTile::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    const bool active = isEnabled() && (underMouse() || hasFocus());
    const auto border = active ? Color::Accent : (m_reading.alarm ? Color::Bad : Color::Border);
    drawBox(painter, rect(), theme::color(Color::Surface), theme::color(border), theme::radius + 2);

    const auto inside = rect().adjusted(space(3), space(2), -space(3), -space(2) - 1);
    QRect line(inside.left(), inside.top(), inside.width(), fontMetrics().height() + 2);
    drawText(painter, line, text(), Font::Small, Color::Muted);
    const int titleWidth = QFontMetrics(theme::font(Font::Small)).horizontalAdvance(text()) + space(2);
    drawText(painter, line.adjusted(titleWidth, 0, 0, 0), m_reading.remark, Font::Small,
             m_reading.alarm ? Color::Bad : Color::Muted, Qt::AlignRight);

    line.translate(0, line.height());
    drawText(painter, line, m_reading.value, Font::Strong, Color::Text);
    const int valueWidth = QFontMetrics(theme::font(Font::Strong)).horizontalAdvance(m_reading.value);
    drawText(painter, line.adjusted(valueWidth + (valueWidth > 0 ? space(1) : 0), 0, 0, 0), m_reading.limit,
             Font::Body, Color::Muted);
    drawChart(painter, inside.adjusted(0, 2 * line.height() + space(1), 0, -space(1)));
}

} // namespace paddock::ui
