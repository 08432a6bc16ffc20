#pragma once

#include <QStringList>
#include <string>
#include <vector>

namespace paddock::ui {

/// The arguments for a command line that the user typed. Words and quotes are split here, so that the
/// program keeps its own name. Anything more, such as a pipe or a variable, goes to `sh -c` in the sandbox.
QStringList argumentsOf(const QString& line);
/// Splits words and quotes, and takes all else as it is.
QStringList wordsOf(const QString& line);
/// As the API takes them.
std::vector<std::string> bytesOfEach(const QStringList& words);

} // namespace paddock::ui
