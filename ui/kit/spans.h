#pragma once

#include "ui/kit/theme.h"

#include <QList>
#include <QRect>

class QPainter;

namespace paddock::ui {

/// A part of a line of plain text.
struct Span {
    QString text;
    theme::Font font = theme::Font::Small;
    theme::Color ink = theme::Color::Muted;
};

QString joined(const QList<Span>& spans);
int widthOf(const QList<Span>& spans);
/// One after the other, centred vertically. What does not fit is elided.
void drawSpans(QPainter& painter, QRect area, const QList<Span>& spans);

} // namespace paddock::ui
