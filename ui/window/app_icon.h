#pragma once

#include <QIcon>

namespace paddock::ui {

QIcon appIcon();

} // namespace paddock::ui
