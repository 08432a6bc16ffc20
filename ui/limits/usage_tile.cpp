#include "ui/limits/usage_tile.h"

#include "ui/common/painting.h"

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
    return {6 * fontMetrics().height(), 2 * fontMetrics().height() + space(13)};
}

void UsageTile::drawChart(QPainter& painter, const QRectF& area) const
{
    painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), theme::color(Color::Border));
    if (m_samples.size() < 2)
        return;
    const double top = std::max({m_reading.ceiling, std::ranges::max(m_samples), 1e-9});
    // The samples spread over the whole width from the first few on.
    const qreal step = area.width() / static_cast<qreal>(std::max<qsizetype>(m_samples.size(), 10) - 1);
    QPolygonF line;
    for (qsizetype at = 0; at < m_samples.size(); ++at)
        line << QPointF(area.right() - step * static_cast<qreal>(m_samples.size() - 1 - at),
                        area.bottom() - area.height() * m_samples[at] / top);

    const auto ink = theme::color(m_reading.alarm ? Color::Bad : Color::Accent);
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
    drawChart(painter, inside.adjusted(0, 2 * line.height() + space(1), 0, 0));
}

} // namespace paddock::ui
