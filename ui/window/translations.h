#pragma once

#include <QLocale>

namespace paddock::ui {

/// Loads paddock_LANGUAGE.qm from paddock/translations in the user's or the system's data folders, or in the
/// `share` beside the program's `bin`. Only with it, Qt's own words are translated too, so that the window
/// keeps to one language.
void installTranslations(const QLocale& locale = {});

} // namespace paddock::ui
