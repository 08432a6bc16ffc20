#pragma once

#include <QString>
#include <string>

namespace paddock::ui {

/// Untrusted text of several lines, with hidden characters spelled out. Beyond either limit it ends in "…".
QString shownLines(const std::string& bytes, qsizetype mostLines, qsizetype mostCharacters);

} // namespace paddock::ui
