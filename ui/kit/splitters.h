#pragma once

#include <QJsonObject>

class QSplitter;

namespace paddock::ui {

/// Puts the splitter's handles where the user last dragged those of that name. Call it once it has its parts.
void rememberSplitter(QSplitter* splitter, const QString& name);
/// Those positions, by name, for the window to store and load.
QJsonObject& splitterPositions();
/// Whether a review shows all its files on one page. The window stores it with them.
bool& prefersOnePage();

} // namespace paddock::ui
