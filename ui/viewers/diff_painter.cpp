#include "ui/viewers/diff_painter.h"

#include "ui/kit/painting.h"
#include "ui/kit/wording.h"
#include "ui/viewers/line_glyphs.h"
#include "ui/viewers/syntax.h"

#include <QApplication>
#include <QPainter>
#include <QStyleOption>
#include <array>

namespace paddock::ui {
namespace {

using theme::Color;
using theme::Font;
using theme::space;

QColor inkFor(Token token)
{
    const auto shade = [](QRgb light, QRgb dark) { return QColor(theme::isDark() ? dark : light); };
    switch (token) {
    case Token::Keyword:
        return shade(0x7a34b8, 0xd0a2ff);
    case Token::String:
        return shade(0x0a4f9e, 0xa0cfff);
    case Token::Number:
        return shade(0xa63d0c, 0xffab70);
    case Token::Function:
        return shade(0x0d6a6e, 0x7adcc4);
    case Token::Comment:
        return theme::color(Color::Muted);
    case Token::Plain:
        break;
    }
    return theme::color(Color::Text);
}

/// The colours of each UTF-16 unit of a line, and of its ending after them.
struct LineColours {
    std::vector<Token> tokens;
    std::vector<bool> changed;
    std::vector<bool> matched;

    LineColours(const DiffDocument& document, const DiffLine& line, const QString& searched)
    {
        constexpr qsizetype longestCompared = 20000;
        if (const Syntax* syntax = document.syntaxOf(line))
            syntax->scan(line.text, line.syntaxState, &tokens);
        if (line.partner >= 0 &&
            std::max(line.text.size(), document.lines[line.partner].text.size()) < longestCompared)
            changed = changedWords(line.text, document.lines[line.partner].text);
        tokens.resize(line.text.size() + 1);
        changed.resize(tokens.size());
        matched.resize(tokens.size());
        for (qsizetype at = 0;
             !searched.isEmpty() && (at = line.text.indexOf(searched, at, Qt::CaseInsensitive)) >= 0;
             at += searched.size())
            std::fill_n(matched.begin() + at, searched.size(), true);
    }

    /// The ink, and the paper if it is not the line's.
    std::pair<QColor, QColor> of(const Glyph& glyph, DiffLine::Kind kind) const
    {
        if (glyph.kind == Glyph::Spelled)
            return {theme::color(Color::Surface), theme::color(Color::Bad)};
        if (glyph.kind == Glyph::Ending)
            return {theme::color(Color::Muted), {}};
        if (matched[glyph.offset])
            return {theme::color(Color::OnAccent), theme::color(Color::Accent)};
        const Color word = kind == DiffLine::Added ? Color::AddedWord : Color::RemovedWord;
        return {inkFor(tokens[glyph.offset]), changed[glyph.offset] ? theme::color(word) : QColor()};
    }
};

QString foldedLines(int count)
{
    return counted(count, DiffPainter::tr("1 unchanged line"), DiffPainter::tr("%1 unchanged lines"));
}

/// Draws a check box at the left of `area`, and takes that room from it.
void drawTickBox(QPainter& painter, QRect& area, Qt::CheckState state)
{
    constexpr std::array states{QStyle::State_Off, QStyle::State_NoChange, QStyle::State_On};
    QStyleOption box;
    box.rect = {area.left(), area.center().y() - space(2) + 1, space(4), space(4)};
    box.state = QStyle::State_Enabled | states.at(state);
    QApplication::style()->drawPrimitive(QStyle::PE_IndicatorCheckBox, &box, &painter);
    area.setLeft(area.left() + space(6));
}

QString signOf(const DiffLine& line)
{
    return line.kind == DiffLine::Added ? "+" : line.kind == DiffLine::Removed ? "-" : " ";
}

} // namespace

const DiffHunk& DiffPainter::hunkOf(const DiffRow& row) const
{
    return document.hunks[document.lines[row.left].hunk];
}

const DiffFile& DiffPainter::fileOf(const DiffRow& row) const
{
    return document.files[document.lines[row.left].file];
}

std::optional<FileMarks> DiffPainter::marksOf(const DiffRow& row) const
{
    return marks ? marks(document.pathOf(document.lines[row.left])) : std::nullopt;
}

bool DiffPainter::isChosen(const DiffRow& row) const
{
    return marksOf(row).value_or(FileMarks()).chosenHunks.contains(hunkOf(row).id);
}

std::vector<DiffPainter::Control> DiffPainter::controls(const DiffRow& row, const QRect& area) const
{
    const QFontMetrics metrics(theme::font(Font::Small));
    std::vector<Control> found;
    const bool atRight = row.kind == DiffRow::Header || row.kind == DiffRow::File;
    int edge = atRight ? area.right() - space(2) : layout.textLeft - space(2);
    const int height = row.kind == DiffRow::File ? layout.headingHeight : area.height();
    const auto add = [&](Part part, const QString& text) {
        const int width = metrics.horizontalAdvance(text) + space(4);
        edge += atRight ? -width : width;
        found.push_back({part, {atRight ? edge : edge - width, area.top(), width, height}, text});
    };
    if (row.kind == DiffRow::Header) {
        if (offered.choice)
            found.push_back({Part::Choice, {area.left(), area.top(), space(10), area.height()}, {}});
        if (offered.discard)
            add(Part::Discard, tr("Discard"));
        if (offered.comment)
            add(Part::Comment, tr("Comment"));
    } else if (row.kind == DiffRow::File) {
        if (const auto marked = marksOf(row)) {
            found.push_back({Part::Choice, {area.left(), area.top(), space(9), height}, {}});
            add(Part::Viewed, marked->viewed ? tr("✓ Viewed") : tr("Mark viewed"));
        }
        if (fileOf(row).hasPictures)
            add(Part::UnfoldFile, tr("Show the picture"));
        else if (fileOf(row).folded)
            add(Part::UnfoldFile, tr("↕ Show the lines"));
    } else if (row.kind == DiffRow::Line && offered.comment) {
        const int side = layout.sideBySide && row.right >= 0 ? area.width() / 2 : 0;
        const int width = qRound(3 * layout.advance);
        found.push_back(
            {Part::Comment, {side + layout.textLeft - width, area.top(), width, layout.lineHeight}, {}});
    } else if (row.kind == DiffRow::Gap && row.left < row.right) {
        add(Part::UnfoldAll, tr("↕ Show %1").arg(foldedLines(row.folded)));
        if (row.folded > 2 * unfoldStep && row.left > 0)
            add(Part::UnfoldDown, tr("↓ The first %1").arg(unfoldStep));
        if (row.folded > 2 * unfoldStep && row.right < std::ssize(document.lines))
            add(Part::UnfoldUp, tr("↑ The last %1").arg(unfoldStep));
    }
    return found;
}

void DiffPainter::paint(QPainter& painter, const DiffRow& row, const QRect& area, Part hovered) const
{
    if (row.kind == DiffRow::Inset)
        return;
    const QRect text = area.adjusted(layout.textLeft, 0, -space(4), 0);
    if (row.kind == DiffRow::Header) {
        paintHeader(painter, row, area);
    } else if (row.kind == DiffRow::File) {
        paintHeading(painter, row, area);
    } else if (row.kind == DiffRow::Gap) {
        if (row.left == row.right)
            drawText(painter, text, foldedLines(row.folded), Font::Small, Color::Muted);
    } else if (layout.sideBySide) {
        const int half = area.width() / 2;
        paintSide(painter, row.left, area.adjusted(0, 0, half - area.width(), 0), true);
        paintSide(painter, row.right, area.adjusted(half, 0, 0, 0), false);
        painter.fillRect(half, area.top(), 1, area.height(), theme::color(Color::Border));
    } else {
        paintSide(painter, row.left, area, false);
    }
    for (const auto& control : controls(row, area)) {
        if (row.kind != DiffRow::Line) {
            drawText(painter, control.area, control.text, Font::Small,
                     control.part == hovered ? Color::Accent : Color::Muted, Qt::AlignHCenter);
        } else if (control.part == hovered) {
            drawBox(painter, control.area, theme::color(Color::Accent), theme::color(Color::Accent), 4);
            drawText(painter, control.area, "+", Font::Strong, Color::OnAccent, Qt::AlignHCenter);
        }
    }
}

void DiffPainter::paintHeader(QPainter& painter, const DiffRow& row, const QRect& area) const
{
    painter.fillRect(area, theme::color(Color::Border));
    // On a page of several files, only their headings are shaded.
    const bool isRuledAbove =
        row.top == 0 || (row.left > 0 && document.lines[row.left - 1].kind == DiffLine::Heading);
    painter.fillRect(area.adjusted(0, isRuledAbove ? 0 : 1, 0, -1),
                     theme::color(document.files.empty() ? Color::Panel : Color::Surface));
    QRect title = area.adjusted(space(4), 0, -space(2), 0);
    for (const auto& control : controls(row, area))
        if (control.part != Part::Choice)
            title.setRight(control.area.left());
    if (offered.choice) {
        drawTickBox(painter, title, isChosen(row) ? Qt::Checked : Qt::Unchecked);
        if (!isChosen(row)) {
            const QSize badge = badgeSize(tr("Left out"));
            title.setRight(title.right() - badge.width() - space(2));
            drawBadge(painter,
                      {{title.right() + space(1), area.center().y() - badge.height() / 2 + 1}, badge},
                      tr("Left out"), Color::Muted, Color::Selection);
        }
    }
    drawText(painter, title, hunkOf(row).title, Font::Mono, Color::Muted);
}

void DiffPainter::paintHeading(QPainter& painter, const DiffRow& row, const QRect& area) const
{
    const DiffFile& file = fileOf(row);
    painter.fillRect(area, theme::color(Color::Border));
    const bool ruledAbove = area.top() <= 0 || document.lines[row.left - 1].kind == DiffLine::Heading;
    painter.fillRect(area.adjusted(0, ruledAbove ? 0 : 1, 0, -1), theme::color(Color::Panel));
    QRect rest = area.adjusted(space(4), 0, -space(3), 0);
    rest.setHeight(layout.headingHeight);
    if (const auto marked = marksOf(row))
        drawTickBox(painter, rest, marked->choice);
    if (area.height() > layout.headingHeight)
        drawText(painter, {rest.left(), rest.bottom() - space(1), rest.width(), layout.lineHeight},
                 QStringLiteral("⚠ ") + file.warning, Font::Small, Color::Bad);
    for (const auto& control : controls(row, area))
        if (control.part != Part::Choice)
            rest.setRight(control.area.left());
    rest.setRight(rest.right() - drawLineCounts(painter, rest, file.added, file.removed));
    drawText(painter, rest, file.title, Font::Mono, Color::Text, Qt::AlignLeft, Qt::ElideMiddle);
    rest.setLeft(rest.left() + QFontMetrics(theme::font(Font::Mono)).horizontalAdvance(file.title) +
                 space(3));
    if (rest.width() > 0)
        drawText(painter, rest, file.note, Font::Small, Color::Muted);
}

int drawLineCounts(QPainter& painter, const QRect& area, qint64 added, qint64 removed)
{
    const QFontMetrics metrics(theme::font(Font::Small));
    int used = 0;
    for (const auto& [sign, count, ink] :
         {std::tuple{u'−', removed, Color::Bad}, {u'+', added, Color::Good}}) {
        if (count == 0)
            continue;
        const QString text = QChar(sign) + QLocale().toString(count);
        drawText(painter, area.adjusted(0, 0, -used, 0), text, Font::Small, ink, Qt::AlignRight);
        used += metrics.horizontalAdvance(text) + space(2);
    }
    return used;
}

void DiffPainter::paintSide(QPainter& painter, int index, const QRect& area, bool oldSide) const
{
    if (index < 0) {
        painter.fillRect(area, theme::color(Color::Panel));
        return;
    }
    const DiffLine& line = document.lines[index];
    if (line.kind != DiffLine::Context)
        painter.fillRect(area,
                         theme::color(line.kind == DiffLine::Added ? Color::AddedLine : Color::RemovedLine));

    QRect cell(area.left(), area.top(), layout.numberWidth, layout.lineHeight);
    const auto number = [&](int value, bool exists) {
        if (exists)
            drawText(painter, cell, QString::number(value), Font::Mono, Color::Muted, Qt::AlignRight);
        cell.translate(layout.numberWidth, 0);
    };
    if (oldSide || !layout.sideBySide)
        number(line.oldNumber, line.kind != DiffLine::Added);
    if (!oldSide)
        number(line.newNumber, line.kind != DiffLine::Removed);
    cell.setRight(area.left() + layout.textLeft);
    drawText(painter, cell, signOf(line), Font::Mono, Color::Text, Qt::AlignHCenter);
    paintCode(painter, line, area.adjusted(layout.textLeft, 0, 0, 0));
}

void DiffPainter::paintCode(QPainter& painter, const DiffLine& line, const QRect& area) const
{
    const LineColours colours(document, line, searched);
    const QFont font = theme::font(Font::Mono);
    QFont shaped = font;
    shaped.setStyleStrategy(QFont::PreferDefault);
    const QFontMetricsF metrics(font);
    const qreal baseline = qRound((layout.lineHeight - metrics.height()) / 2 + metrics.ascent());

    // Neighbouring ASCII of one colour is drawn as a run. Anything else may come from another font, or be
    // written from right to left, and is placed by itself.
    QString run;
    int runColumn = 0;
    int runWidth = 0;
    std::pair<QColor, QColor> runColours;
    const auto flush = [&] {
        const qreal x = area.left() + runColumn % layout.columns * layout.advance;
        const int y = area.top() + runColumn / layout.columns * layout.lineHeight;
        if (runColours.second.isValid())
            painter.fillRect(QRectF(x, y + 1, runWidth * layout.advance, layout.lineHeight - 2),
                             runColours.second);
        painter.setFont(run.size() == runWidth ? font : shaped);
        painter.setPen(runColours.first);
        painter.drawText(QPointF(x, y + baseline), run);
        run.clear();
        runWidth = 0;
    };
    const auto put = [&](QStringView text, int column, int width, const std::pair<QColor, QColor>& wanted) {
        const bool plain = text.size() == 1 && text[0].unicode() < 0x7f;
        if (runWidth > 0 && (!plain || wanted != runColours || column % layout.columns == 0))
            flush();
        if (runWidth == 0)
            runColumn = column;
        runColours = wanted;
        run += text;
        runWidth += width;
        if (!plain)
            flush();
    };

    const QRect visible = painter.window();
    const int firstColumn = (visible.top() - area.top()) / layout.lineHeight * layout.columns;
    const int endColumn = ((visible.bottom() - area.top()) / layout.lineHeight + 1) * layout.columns;
    forEachGlyph(line, [&](const Glyph& glyph) {
        if (glyph.column + glyph.width < firstColumn)
            return true;
        const auto wanted = colours.of(glyph, line.kind);
        if (glyph.kind == Glyph::Text)
            put(glyph.text, glyph.column, glyph.width, wanted);
        else
            for (int part = 0; part < glyph.width; ++part)
                put(glyph.kind == Glyph::Tab ? u" " : glyph.text.mid(part, 1), glyph.column + part, 1,
                    wanted);
        return glyph.column < endColumn;
    });
    if (runWidth > 0)
        flush();
}

QString DiffPainter::describe(const DiffRow& row) const
{
    if (row.kind == DiffRow::Gap)
        return foldedLines(row.folded);
    if (row.kind == DiffRow::File) {
        QStringList parts{tr("File %1 %2").arg(fileOf(row).title, fileOf(row).note).trimmed(),
                          fileOf(row).warning};
        if (const auto marked = marksOf(row))
            parts << (marked->choice == Qt::Unchecked ? tr("left out") : QString())
                  << (marked->viewed ? tr("viewed") : QString());
        parts.removeAll(QString());
        return parts.join(", ");
    }
    if (row.kind == DiffRow::Inset)
        return options.insets[row.inset].spoken;
    if (row.kind == DiffRow::Header)
        return offered.choice && !isChosen(row) ? tr("%1, left out").arg(hunkOf(row).title)
                                                : hunkOf(row).title;
    QStringList sides;
    for (const int index : {row.left, row.right == row.left ? -1 : row.right}) {
        if (index < 0)
            continue;
        sides << signOf(document.lines[index]);
        forEachGlyph(document.lines[index], [&](const Glyph& glyph) {
            sides.back() += glyph.kind == Glyph::Tab ? u"\t" : glyph.text;
            return glyph.column < 1000;
        });
    }
    return sides.join(" | ");
}

} // namespace paddock::ui
