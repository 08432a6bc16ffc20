#include "ui/common/painting.h"

#include <QPainter>

namespace paddock::ui {
namespace {

QFont badgeFont()
{
    auto font = theme::font(theme::Font::Small);
    font.setWeight(QFont::DemiBold);
    return font;
}

} // namespace

QColor mixed(const QColor& from, const QColor& to, float share)
{
    return QColor::fromRgbF(std::lerp(from.redF(), to.redF(), share),
                            std::lerp(from.greenF(), to.greenF(), share),
                            std::lerp(from.blueF(), to.blueF(), share));
}

void drawSymbol(QPainter& painter, const QRect& area, Symbol symbol, const QColor& ink)
{
    // The shapes are laid out for a line 16 px high, around the origin.
    const qreal scale = QFontMetrics(theme::font(theme::Font::Body)).height() / 16.0;
    const QPen stroke(ink, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(QRectF(area).center());
    painter.scale(scale, scale);
    painter.setPen(Qt::NoPen);
    painter.setBrush(ink);
    const auto line = [&](const QPolygonF& points) {
        painter.setPen(stroke);
        painter.drawPolyline(points);
    };
    switch (symbol) {
    case Symbol::None:
        break;
    case Symbol::Dot:
        painter.drawEllipse(QPointF(), 4.5, 4.5);
        break;
    case Symbol::Ring:
        painter.setPen(stroke);
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(QPointF(), 3.8, 3.8);
        break;
    case Symbol::Diamond:
        painter.drawPolygon(QPolygonF(QList<QPointF>{{0, -5.5}, {5.5, 0}, {0, 5.5}, {-5.5, 0}}));
        break;
    case Symbol::Square:
        painter.drawRoundedRect(QRectF(-4, -4, 8, 8), 1, 1);
        break;
    case Symbol::Tick:
        line(QPolygonF(QList<QPointF>{{-3.5, 0.3}, {-1, 2.8}, {3.5, -2.8}}));
        break;
    case Symbol::Cross:
        line(QPolygonF(QList<QPointF>{{-3, -3}, {3, 3}}));
        line(QPolygonF(QList<QPointF>{{-3, 3}, {3, -3}}));
        break;
    case Symbol::Dash:
        line(QPolygonF(QList<QPointF>{{-3, 0}, {3, 0}}));
        break;
    case Symbol::Warning:
        line(QPolygonF(QList<QPointF>{{0, -5}, {5.5, 4.5}, {-5.5, 4.5}, {0, -5}}));
        painter.fillRect(QRectF(-0.6, -1.6, 1.2, 2.8), ink);
        painter.fillRect(QRectF(-0.6, 1.9, 1.2, 1.1), ink);
        break;
    case Symbol::Down:
        painter.drawPolygon(QPolygonF(QList<QPointF>{{-3.5, -2}, {3.5, -2}, {0, 2.5}}));
        break;
    case Symbol::Right:
        painter.drawPolygon(QPolygonF(QList<QPointF>{{-2, -3.5}, {-2, 3.5}, {2.5, 0}}));
        break;
    }
    painter.restore();
}

int symbolWidth()
{
    return QFontMetrics(theme::font(theme::Font::Body)).height();
}

void drawBox(QPainter& painter, const QRect& area, const QColor& fill, const QColor& border, qreal radius)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(border);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter.restore();
}

void drawText(QPainter& painter, const QRect& area, const QString& text, theme::Font font, theme::Color ink,
              Qt::Alignment alignment, Qt::TextElideMode elide)
{
    painter.save();
    painter.setFont(theme::font(font));
    painter.setPen(theme::color(ink));
    painter.drawText(area, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text, elide, area.width()));
    painter.restore();
}

QSize badgeSize(const QString& text, Symbol symbol)
{
    const QFontMetrics metrics(badgeFont());
    const int lead = symbol == Symbol::None ? 0 : symbolWidth() - 1;
    return {metrics.horizontalAdvance(text) + lead + theme::space(4) - 2, metrics.height() + theme::space(1)};
}

void drawBadge(QPainter& painter, const QRect& area, const QString& text, theme::Color ink, theme::Color fill,
               Symbol symbol)
{
    drawBox(painter, area, theme::color(fill), theme::color(fill), area.height() / 2.0);
    auto words = area;
    if (symbol != Symbol::None) {
        drawSymbol(painter, {area.left() + theme::space(1), area.top(), symbolWidth(), area.height()}, symbol,
                   theme::color(ink));
        words.setLeft(area.left() + symbolWidth());
    }
    painter.save();
    painter.setFont(badgeFont());
    painter.setPen(theme::color(ink));
    painter.drawText(words, Qt::AlignCenter, text);
    painter.restore();
}

} // namespace paddock::ui
