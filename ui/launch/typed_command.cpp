#include "ui/launch/typed_command.h"

#include <optional>
#include <utility>

namespace paddock::ui {

QStringList argumentsOf(const QString& line)
{
    QStringList throughShell{"sh", "-c", line};
    QStringList words;
    std::optional<QString> word;
    QChar quote;
    for (const QChar c : line) {
        const bool bare = quote.isNull();
        if (bare && c.isSpace()) {
            if (word)
                words << *std::exchange(word, std::nullopt);
            continue;
        }
        if (quote != '\'' && QStringView(bare ? u"$`\\|&;<>(){}[]*?~#!" : u"$`\\").contains(c))
            return throughShell;
        if (!word)
            word.emplace();
        if (bare && (c == '\'' || c == '"'))
            quote = c;
        else if (!bare && c == quote)
            quote = QChar();
        else
            *word += c;
    }
    if (word)
        words << *word;
    const bool setsVariable = !words.isEmpty() && words.first().contains('=');
    return !quote.isNull() || setsVariable ? throughShell : words;
}

} // namespace paddock::ui
