#pragma once

#include "ui/kit/theme.h"

#include <QTextLine>

class QPainter;

namespace paddock::ui {

/// Plain text as one line, elided to `width`. Shaping is most of the cost of painting a table, so recent
/// lines are kept. The result holds until the next call. For the GUI thread only.
QTextLine laidOutLine(const QPainter& painter, const QString& text, theme::Font font, int width,
                      Qt::TextElideMode elide);

} // namespace paddock::ui
