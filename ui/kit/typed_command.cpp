#include "ui/kit/typed_command.h"

#include "ui/kit/wording.h"

#include <optional>
#include <utility>

namespace paddock::ui {
namespace {

struct TypedLine {
    QStringList words;
    bool needsShell = false;
};

TypedLine splitTyped(const QString& line)
{
    QStringList words;
    bool needsShell = false;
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
            needsShell = true;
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
    return {words, needsShell || !quote.isNull() || setsVariable};
}

} // namespace

QStringList argumentsOf(const QString& line)
{
    const auto typed = splitTyped(line);
    return typed.needsShell ? QStringList{"sh", "-c", line} : typed.words;
}

QStringList wordsOf(const QString& line)
{
    return splitTyped(line).words;
}

std::vector<std::string> bytesOfEach(const QStringList& words)
{
    std::vector<std::string> all;
    all.reserve(words.size());
    for (const QString& word : words)
        all.push_back(bytesOf(word));
    return all;
}

} // namespace paddock::ui
