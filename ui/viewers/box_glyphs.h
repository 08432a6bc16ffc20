#pragma once

#include <QColor>
#include <QRect>

class QPainter;

namespace paddock::ui {

/// Draws a block element or a thin box line to the very edges of its cell, which a font's glyph seldom
/// reaches. Returns false for any other character.
bool drawBoxGlyph(QPainter& painter, const QRect& cell, char16_t character, const QColor& ink);

} // namespace paddock::ui
