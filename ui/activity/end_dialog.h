#pragma once

#include <QString>
#include <string>

class QWidget;

namespace paddock::ui {

class Api;

/// Asks before it ends the program of the exec event `seq`. `command` is safe to show.
void openEndDialog(Api& api, const std::string& sandbox, qint64 seq, const QString& command, QWidget* parent);

} // namespace paddock::ui
