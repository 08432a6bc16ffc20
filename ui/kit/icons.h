#pragma once

#include <QIcon>

/// The drawings in resources/icons, by name. Each is rendered for the pixels of the screen that it is on, in
/// one colour.
namespace paddock::ui {

/// It takes the colour of the text around it, in whichever scheme is current.
QIcon icon(const QString& name);
/// Draws it as high as a line of text, in the middle of `area`.
void drawIcon(QPainter& painter, const QRect& area, const QString& name, const QColor& ink, int degrees = 0);

} // namespace paddock::ui
