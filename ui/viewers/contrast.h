#pragma once

#include <QColor>

namespace paddock::ui {

/// WCAG's ratio, from 1 to 21.
double contrastOf(const QColor& one, const QColor& other);
/// `ink`, made darker or lighter just enough to have that contrast with `paper`. Up to 4.5, any paper allows
/// it.
QColor withContrast(const QColor& ink, const QColor& paper, double least);

} // namespace paddock::ui
