#include "ui/kit/spans.h"

#include "ui/kit/painting.h"

#include <QFontMetricsF>
#include <QtMath>

namespace paddock::ui {

QString joined(const QList<Span>& spans)
{
    QString text;
    for (const auto& span : spans)
        text += span.text;
    return text;
}

int widthOf(const QList<Span>& spans)
{
    int width = 0;
    for (const auto& span : spans)
        width += qCeil(QFontMetricsF(theme::font(span.font)).horizontalAdvance(span.text));
    return width;
}

void drawSpans(QPainter& painter, QRect area, const QList<Span>& spans)
{
    for (const auto& span : spans) {
        if (area.width() <= 0)
            return;
        drawText(painter, area, span.text, span.font, span.ink);
        area.setLeft(area.left() + widthOf({span}));
    }
}

} // namespace paddock::ui
