#pragma once

#include <QString>
#include <functional>

class QWidget;

namespace paddock::ui {

/// Opens the desktop's folder chooser without blocking. Paths are strings of the API.
void chooseFolder(QWidget* parent, const QString& start, std::function<void(const QString&)> chosen);

} // namespace paddock::ui
