#include "ui/pages/run_chart.h"

#include "ui/kit/painting.h"
#include "ui/kit/wording.h"

#include <QDateTime>
#include <QHash>
#include <QKeyEvent>
#include <QPainter>

namespace paddock::ui {
namespace {

constexpr int markReach = theme::space(3);

/// No amber, green or red: those say something else in this window.
QColor inkOfSeries(int series)
{
    constexpr std::array hues{215, 285, 180, 325, 250};
    return QColor::fromHsl(hues.at(series % hues.size()), 170, theme::isDark() ? 170 : 105);
}

void drawSeriesMark(QPainter& painter, const QPointF& middle, int series)
{
    const QRectF box(middle - QPointF(3.5, 3.5), QSizeF(7, 7));
    painter.setPen(QPen(inkOfSeries(series), 1.5));
    painter.setBrush(series % 4 < 2 ? inkOfSeries(series) : theme::color(theme::Color::Surface));
    if (series % 2 == 0)
        painter.drawEllipse(box);
    else
        painter.drawRect(box);
}

QString startOfRun(const api::EvalRun& run)
{
    return QLocale().toString(QDateTime::fromMSecsSinceEpoch(run.started.ms), "d MMM hh:mm");
}

} // namespace

RunChart::RunChart(QString title, double leastTop, Format format, QWidget* parent)
    : QWidget(parent), m_title(std::move(title)), m_leastTop(leastTop), m_top(leastTop),
      m_format(std::move(format))
{
    setAccessibleName(m_title);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setFixedHeight(9 * fontMetrics().height());
}

QPixmap RunChart::markOf(int series, qreal pixelRatio)
{
    QPixmap mark(QSize(markReach, markReach) * pixelRatio);
    mark.setDevicePixelRatio(pixelRatio);
    mark.fill(Qt::transparent);
    QPainter painter(&mark);
    painter.setRenderHint(QPainter::Antialiasing);
    drawSeriesMark(painter, QPointF(markReach, markReach) / 2, series);
    return mark;
}

void RunChart::setPoints(QList<Point> points)
{
    m_points = std::move(points);
    m_top = m_leastTop;
    for (const Point& point : m_points)
        m_top = std::max(m_top, point.value);
    setCurrent(std::min(m_current, static_cast<int>(m_points.size()) - 1));
}

QRect RunChart::plot() const
{
    const int line = fontMetrics().height();
    return rect().adjusted(fontMetrics().horizontalAdvance(m_format(m_top)) + theme::space(2), 2 * line,
                           -theme::space(3), -line - theme::space(2));
}

QPoint RunChart::placeOf(int point) const
{
    const QRect area = plot();
    return {area.left() + qRound(area.width() * (point + 0.5) / static_cast<double>(m_points.size())),
            area.bottom() - qRound(area.height() * m_points[point].value / m_top)};
}

int RunChart::pointAt(const QPoint& place) const
{
    int nearest = -1;
    for (int point = 0, reach = markReach; point < m_points.size(); ++point) {
        if (const int distance = (placeOf(point) - place).manhattanLength(); distance <= reach) {
            reach = distance;
            nearest = point;
        }
    }
    return nearest;
}

void RunChart::setCurrent(int point)
{
    m_current = point;
    const Point current = m_points.value(point);
    const QString words = point < 0 ? QString()
                                    : tr("%1: %2, by %3 on %4")
                                          .arg(shown(current.run.sandbox), m_format(current.value),
                                               shown(current.run.agent), startOfRun(current.run));
    setAccessibleDescription(words);
    setToolTip(point < 0 ? words : plainToolTip(words));
    update();
}

void RunChart::paintAxes(QPainter& painter) const
{
    using theme::Color;
    using theme::Font;
    const QRect area = plot();
    const int line = fontMetrics().height();
    drawText(painter, QRect(0, 0, width(), line), m_title, Font::Strong,
             hasFocus() ? Color::Accent : Color::Text);
    for (const auto& [y, value] : {std::pair{area.top(), m_top}, {area.bottom(), 0.0}}) {
        painter.fillRect(QRect(area.left(), y, area.width(), 1), theme::color(Color::Border));
        drawText(painter, QRect(0, y - line / 2, area.left() - theme::space(1), line),
                 value > 0 ? m_format(value) : QString("0"), Font::Small, Color::Muted, Qt::AlignRight);
    }
    if (m_points.isEmpty())
        return;
    QRect half(area.left(), height() - line, area.width() / 2, line);
    drawText(painter, half, startOfRun(m_points.first().run), Font::Small, Color::Muted);
    half.moveRight(area.right());
    drawText(painter, half, startOfRun(m_points.last().run), Font::Small, Color::Muted, Qt::AlignRight);
}

void RunChart::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    paintAxes(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    QHash<int, QPolygon> lines;
    for (int point = 0; point < m_points.size(); ++point)
        lines[m_points[point].series] << placeOf(point);
    for (const auto& [series, line] : lines.asKeyValueRange()) {
        painter.setPen(QPen(inkOfSeries(series), 1.5));
        painter.drawPolyline(line);
        for (const QPoint& place : line)
            drawSeriesMark(painter, place, series);
    }
    if (m_current >= 0 && (hasFocus() || underMouse())) {
        painter.setPen(QPen(theme::color(theme::Color::Text), 1));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(placeOf(m_current), theme::space(2), theme::space(2));
    }
}

void RunChart::mouseMoveEvent(QMouseEvent* event)
{
    setCurrent(pointAt(event->pos()));
    setCursor(m_current < 0 ? Qt::ArrowCursor : Qt::PointingHandCursor);
}

void RunChart::mouseReleaseEvent(QMouseEvent* event)
{
    if (const int point = pointAt(event->pos()); point >= 0 && event->button() == Qt::LeftButton)
        emit opened(m_points[point].run);
}

void RunChart::keyPressEvent(QKeyEvent* event)
{
    const int last = static_cast<int>(m_points.size()) - 1;
    if (event->key() == Qt::Key_Left)
        setCurrent(m_current < 0 ? last : std::max(m_current - 1, 0));
    else if (event->key() == Qt::Key_Right)
        setCurrent(std::min(m_current + 1, last));
    else if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && m_current >= 0)
        emit opened(m_points[m_current].run);
    else
        QWidget::keyPressEvent(event);
}

} // namespace paddock::ui
