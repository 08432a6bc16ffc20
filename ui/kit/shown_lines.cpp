#include "ui/kit/shown_lines.h"

#include "ui/kit/wording.h"

#include <QStringList>

namespace paddock::ui {

QString shownLines(const std::string& bytes, qsizetype mostLines, qsizetype mostCharacters)
{
    const QString whole = wireOf(bytes).replace("\r\n", "\n").trimmed();
    auto lines = whole.left(mostCharacters).split('\n');
    const bool isCut = whole.size() > mostCharacters || lines.size() > mostLines;
    lines = lines.mid(0, mostLines);
    for (auto& line : lines)
        line = shown(line.replace('\t', "    "));
    return isCut ? lines.join('\n').trimmed() + u'…' : lines.join('\n');
}

} // namespace paddock::ui
