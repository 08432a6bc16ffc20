#include "ui/viewers/line_glyphs.h"

#include "core/base/terminal/cell.h"
#include "core/base/text/bytes.h"
#include "ui/kit/wording.h"

#include <QCoreApplication>

namespace paddock::ui {
namespace {

constexpr int tabColumns = 4;

QString endingOf(const DiffLine& line)
{
    if (line.ending == DiffLine::Missing)
        return QCoreApplication::translate("Diff", "no newline at the end");
    return line.ending == DiffLine::CrLf ? "CRLF" : "LF";
}

std::pair<char32_t, int> characterAt(QStringView text, int at)
{
    if (text[at].isHighSurrogate() && at + 1 < text.size())
        return {QChar::surrogateToUcs4(text[at], text[at + 1]), 2};
    return {text[at].unicode(), 1};
}

bool needsSpelling(char32_t character)
{
    const bool rawByte = character >= 0xef80 && character <= 0xefff;
    return rawByte || text::isHiddenCharacter(character);
}

std::vector<QStringView> wordsOf(QStringView text)
{
    const auto inWord = [](QChar character) { return character.isLetterOrNumber() || character == u'_'; };
    std::vector<QStringView> words;
    for (qsizetype at = 0; at < text.size(); at += words.back().size()) {
        qsizetype end = at + 1;
        while (end < text.size() && (text[end].isLowSurrogate() || (inWord(text[at]) && inWord(text[end]))))
            ++end;
        words.push_back(text.mid(at, end - at));
    }
    return words;
}

/// Which of `words` are in the longest sequence that it has in common with `others`.
std::vector<bool> commonWords(const std::vector<QStringView>& words, const std::vector<QStringView>& others)
{
    std::vector<bool> common(words.size(), true);
    const std::size_t start = std::ranges::mismatch(words, others).in1 - words.begin();
    std::size_t rows = words.size() - start;
    std::size_t columns = others.size() - start;
    for (; rows > 0 && columns > 0 && words[start + rows - 1] == others[start + columns - 1]; --rows)
        --columns;
    std::fill_n(common.begin() + static_cast<qsizetype>(start), rows, false);
    if (rows * columns > 40000)
        return common;

    std::vector<std::vector<int>> longest(rows + 1, std::vector<int>(columns + 1));
    const auto same = [&](std::size_t row, std::size_t column) {
        return words[start + row] == others[start + column];
    };
    for (std::size_t row = rows; row-- > 0;)
        for (std::size_t column = columns; column-- > 0;)
            longest[row][column] = same(row, column)
                                       ? longest[row + 1][column + 1] + 1
                                       : std::max(longest[row + 1][column], longest[row][column + 1]);
    for (std::size_t row = 0, column = 0; row < rows && column < columns;) {
        if (same(row, column)) {
            common[start + row++] = true;
            ++column;
        } else {
            ++(longest[row + 1][column] >= longest[row][column + 1] ? row : column);
        }
    }
    return common;
}

} // namespace

void forEachGlyph(const DiffLine& line, const std::function<bool(const Glyph&)>& visit)
{
    const QStringView text = line.text;
    int column = 0;
    for (int at = 0; at < text.size();) {
        auto [character, length] = characterAt(text, at);
        Glyph glyph{Glyph::Text, text.mid(at, length), at, column, terminal::cellWidth(character)};
        QString spelled;
        if (character == '\t') {
            glyph = {Glyph::Tab, {}, at, column, tabColumns - column % tabColumns};
        } else if (needsSpelling(character)) {
            spelled = shown(glyph.text.toString());
            glyph = {Glyph::Spelled, spelled, at, column, static_cast<int>(spelled.size())};
        } else {
            // A few combining marks stay with their letter. More could pile up over other lines.
            for (int marks = 0; marks < 2 && at + length < text.size(); ++marks) {
                const auto [next, nextLength] = characterAt(text, at + length);
                if (terminal::cellWidth(next) != 0 || needsSpelling(next))
                    break;
                length += nextLength;
            }
            glyph = {Glyph::Text, text.mid(at, length), at, column, std::max(glyph.width, 1)};
        }
        if (!visit(glyph))
            return;
        at += length;
        column += glyph.width;
    }
    if (line.showsEnding) {
        const QString ending = ' ' + endingOf(line);
        visit(
            {Glyph::Ending, ending, static_cast<int>(text.size()), column, static_cast<int>(ending.size())});
    }
}

int columnsOf(const DiffLine& line)
{
    const char16_t* units = QStringView(line.text).utf16();
    const auto ascii = [](char16_t unit) { return unit >= 0x20 && unit < 0x7f; };
    if (!line.showsEnding && std::all_of(units, units + line.text.size(), ascii))
        return static_cast<int>(line.text.size());
    int columns = 0;
    forEachGlyph(line, [&](const Glyph& glyph) {
        columns = glyph.column + glyph.width;
        return true;
    });
    return columns;
}

std::vector<bool> changedWords(QStringView text, QStringView other)
{
    const auto words = wordsOf(text);
    const auto common = commonWords(words, wordsOf(other));
    std::vector<bool> changed;
    for (std::size_t index = 0; index < words.size(); ++index) {
        // A space or a bracket that happens to match between two changes would only make them ragged.
        const bool island = index > 0 && index + 1 < words.size() && !common[index - 1] &&
                            !common[index + 1] && words[index].size() == 1;
        changed.insert(changed.end(), words[index].size(), !common[index] || island);
    }
    return changed;
}

} // namespace paddock::ui
