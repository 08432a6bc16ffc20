#include "ui/kit/painting.h"

#include "ui/kit/icons.h"
#include "ui/kit/line_layout.h"

#include <QPainter>
#include <QStyle>
#include <array>
#include <cmath>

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
    static const std::array<QString, 11> names{"",      "dot",  "ring",    "diamond", "square", "tick",
                                               "cross", "dash", "warning", "down",    "right"};
    if (symbol != Symbol::None)
        drawIcon(painter, area, names.at(static_cast<std::size_t>(symbol)), ink);
}

int symbolWidth()
{
    return QFontMetrics(theme::font(theme::Font::Body)).height();
}

void drawBox(QPainter& painter, const QRect& area, const QColor& fill, const QColor& border, qreal radius)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    // The line lies on whole pixels of the screen, so that it is sharp at 1.5x too.
    const auto toScreen = painter.deviceTransform();
    const auto exact = toScreen.mapRect(QRectF(area));
    const QRectF snapped(QPointF(exact.topLeft().toPoint()), QPointF(exact.bottomRight().toPoint()));
    const qreal line = std::max(1.0, std::floor(toScreen.m11())) / toScreen.m11();
    painter.setPen(QPen(border, line));
    painter.setBrush(fill);
    painter.drawRoundedRect(
        toScreen.inverted().mapRect(snapped).adjusted(line / 2, line / 2, -line / 2, -line / 2), radius,
        radius);
    painter.restore();
}

void drawText(QPainter& painter, const QRect& area, const QString& text, theme::Font font, theme::Color ink,
              Qt::Alignment alignment, Qt::TextElideMode elide)
{
    if (text.isEmpty())
        return;
    const auto line = laidOutLine(painter, text, font, area.width(), elide);
    const auto side = QStyle::visualAlignment(painter.layoutDirection(), alignment);
    const qreal spare = area.width() - line.horizontalAdvance();
    const qreal height = line.ascent() + line.descent();
    QPointF corner(area.left(), area.top() + (area.height() - height) / 2);
    if (side & (Qt::AlignRight | Qt::AlignHCenter))
        corner.rx() += side & Qt::AlignRight ? spare : spare / 2;
    painter.save();
    if (spare < 0 || height > area.height())
        painter.setClipRect(area, Qt::IntersectClip);
    painter.setPen(theme::color(ink));
    line.draw(&painter, corner);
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
