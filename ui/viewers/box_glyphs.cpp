#include "ui/viewers/box_glyphs.h"

#include <QPainter>
#include <QPainterPath>

namespace paddock::ui {
namespace {

bool drawBlockGlyph(QPainter& painter, const QRect& cell, char16_t character, QColor ink)
{
    // In eighths of the cell.
    const auto fill = [&](int left, int top, int right, int bottom) {
        const auto corner = [&](int x, int y) {
            return cell.topLeft() + QPoint((cell.width() * x + 4) / 8, (cell.height() * y + 4) / 8);
        };
        painter.fillRect(QRect(corner(left, top), corner(right, bottom) - QPoint(1, 1)), ink);
    };
    if (character == u'▀') {
        fill(0, 0, 8, 4);
    } else if (character >= u'▁' && character <= u'█') {
        fill(0, u'█' - character, 8, 8);
    } else if (character >= u'▉' && character <= u'▏') {
        fill(0, 0, 8 - (character - u'█'), 8);
    } else if (character == u'▐') {
        fill(4, 0, 8, 8);
    } else if (character >= u'░' && character <= u'▓') {
        ink.setAlpha(64 * (character - u'▐'));
        fill(0, 0, 8, 8);
    } else if (character >= u'▖' && character <= u'▟') {
        // One bit a quadrant, in reading order.
        constexpr std::array quadrants{4, 8, 1, 13, 9, 7, 11, 2, 6, 14};
        for (int bit = 0; bit < 4; ++bit)
            if ((quadrants.at(character - u'▖') >> bit & 1) != 0)
                fill(bit % 2 * 4, bit / 2 * 4, bit % 2 * 4 + 4, bit / 2 * 4 + 4);
    } else {
        return false;
    }
    return true;
}

bool drawLineGlyph(QPainter& painter, const QRect& cell, char16_t character, const QColor& ink)
{
    const auto among = [character](QStringView glyphs) { return glyphs.contains(QChar(character)); };
    const bool left = among(u"─┐┘┤┬┴┼╮╯");
    const bool right = among(u"─┌└├┬┴┼╭╰");
    const bool up = among(u"│└┘├┤┴┼╯╰");
    const bool down = among(u"│┌┐├┤┬┼╭╮");
    const QPoint middle = cell.center();
    if (among(u"╭╮╯╰")) {
        const QPointF bend = QPointF(middle) + QPointF(0.5, 0.5);
        QPainterPath path({static_cast<qreal>(left ? cell.left() : cell.right() + 1), bend.y()});
        path.quadTo(bend, bend + QPointF(0, (up ? -0.5 : 0.5) * cell.width()));
        path.lineTo(bend.x(), up ? cell.top() : cell.bottom() + 1);
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.strokePath(path, QPen(ink, 1, Qt::SolidLine, Qt::FlatCap));
        painter.restore();
        return true;
    }
    if (left || right)
        painter.fillRect(QRect(QPoint(left ? cell.left() : middle.x(), middle.y()),
                               QPoint(right ? cell.right() : middle.x(), middle.y())),
                         ink);
    if (up || down)
        painter.fillRect(QRect(QPoint(middle.x(), up ? cell.top() : middle.y()),
                               QPoint(middle.x(), down ? cell.bottom() : middle.y())),
                         ink);
    return left || right || up || down;
}

} // namespace

bool drawBoxGlyph(QPainter& painter, const QRect& cell, char16_t character, const QColor& ink)
{
    return character >= u'─' && character <= u'▟' &&
           (drawBlockGlyph(painter, cell, character, ink) || drawLineGlyph(painter, cell, character, ink));
}

} // namespace paddock::ui
