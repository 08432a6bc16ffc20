#pragma once

#include <QString>

class QWidget;

namespace paddock::ui {

class Api;

/// Asks before it ends the program of the exec event `seq`. `command` is safe to show.
void openEndDialog(Api& api, const QString& sandbox, qint64 seq, const QString& command, QWidget* parent);

} // namespace paddock::ui
