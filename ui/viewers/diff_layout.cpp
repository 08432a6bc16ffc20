#include "ui/viewers/diff_layout.h"

#include "ui/kit/theme.h"

#include <QFontMetricsF>
#include <algorithm>

namespace paddock::ui {

DiffLayout::DiffLayout(const DiffDocument& document, const DiffOptions& options, int viewWidth)
    : width(viewWidth)
{
    const auto& lines = document.lines;
    const int size = static_cast<int>(lines.size());
    // A file that is all new or all gone would leave half of the view empty.
    const auto isAll = [&](DiffLine::Kind kind) {
        return std::ranges::all_of(lines, [kind](const DiffLine& line) {
            return line.kind == kind || line.kind == DiffLine::Heading;
        });
    };
    sideBySide =
        document.twoSided || (options.sideBySide && !isAll(DiffLine::Added) && !isAll(DiffLine::Removed));

    const QFontMetricsF metrics(theme::font(theme::Font::Mono));
    advance = metrics.horizontalAdvance('M');
    lineHeight = qRound(metrics.height()) + theme::space(1) - 1;
    headingHeight = document.files.empty() ? 0 : lineHeight + theme::space(4);
    int highest = 0;
    for (const auto& line : lines)
        highest = std::max({highest, line.oldNumber, line.newNumber});
    numberWidth =
        qRound(advance * static_cast<qreal>(std::max<qsizetype>(QString::number(highest).size(), 3))) +
        theme::space(3);
    textLeft = numberWidth * (sideBySide ? 1 : 2) + qRound(3 * advance);
    const int room = width / (sideBySide ? 2 : 1) - textLeft;
    columns = std::max(static_cast<int>(room / advance) - 1, 8);

    const auto isFolded = [&](int index) {
        return index < size && lines[index].hunk < 0 && lines[index].kind != DiffLine::Heading &&
               !options.unfolded.contains({document.pathOf(lines[index]), lines[index].oldNumber}) &&
               !std::ranges::binary_search(options.insets, index, {}, &DiffInset::line);
    };
    for (int index = 0; index < size;) {
        const DiffLine& line = lines[index];
        if (line.kind == DiffLine::Heading) {
            add({DiffRow::File, index},
                headingHeight + (document.files[line.file].warning.isEmpty() ? 0 : lineHeight));
            addInsets(options, index++);
            continue;
        }
        if (isFolded(index)) {
            const int first = index;
            while (isFolded(index))
                ++index;
            add({DiffRow::Gap, first, index, index - first}, lineHeight + theme::space(2));
            continue;
        }
        if (line.hunk >= 0 && document.hunks[line.hunk].first == index) {
            const int next =
                index == 0 ? 1 : lines[index - 1].newNumber + (lines[index - 1].kind != DiffLine::Removed);
            if (line.newNumber > next && !document.twoSided)
                add({DiffRow::Gap, index, index, line.newNumber - next}, lineHeight + theme::space(2));
            // Under the headings of files, the gaps are enough to set hunks apart.
            if (document.files.empty() || options.headsAllHunks)
                add({DiffRow::Header, index}, lineHeight + theme::space(3));
        }
        if (sideBySide && line.kind != DiffLine::Context) {
            index = addSideBySide(document, options, index);
        } else {
            addLines(document, options, index, sideBySide ? index : -1);
            ++index;
        }
    }
}

void DiffLayout::add(DiffRow row, int rowHeight)
{
    row.top = height();
    row.height = rowHeight;
    rows.push_back(row);
}

void DiffLayout::addLines(const DiffDocument& document, const DiffOptions& options, int left, int right)
{
    const auto columnsIn = [&](int index) { return index < 0 ? 0 : document.lines[index].columns; };
    const int longest = std::max({columnsIn(left), columnsIn(right), 1});
    add({DiffRow::Line, left, right}, (longest + columns - 1) / columns * lineHeight);
    for (const int index : {left, right == left ? -1 : right})
        addInsets(options, index);
}

void DiffLayout::addInsets(const DiffOptions& options, int line)
{
    for (const auto& inset : std::ranges::equal_range(options.insets, line, {}, &DiffInset::line))
        add({.kind = DiffRow::Inset, .left = line, .inset = static_cast<int>(&inset - options.insets.data())},
            inset.height + theme::space(2));
}

/// Lays out one run of removed and added lines with partners level, and returns the line after it.
int DiffLayout::addSideBySide(const DiffDocument& document, const DiffOptions& options, int first)
{
    const auto& lines = document.lines;
    const auto skip = [&](int at, DiffLine::Kind kind) {
        while (at < document.hunks[lines[first].hunk].end && lines[at].kind == kind)
            ++at;
        return at;
    };
    const int middle = skip(first, DiffLine::Removed);
    const int end = skip(middle, DiffLine::Added);
    for (int left = first, right = middle; left < middle || right < end;) {
        const bool leftFree = left < middle && lines[left].partner < 0;
        const bool rightFree = right < end && lines[right].partner < 0;
        const bool level = !leftFree && !rightFree;
        const int shownLeft = leftFree || (level && left < middle) ? left++ : -1;
        const int shownRight = rightFree || (level && right < end) ? right++ : -1;
        addLines(document, options, shownLeft, shownRight);
    }
    return end;
}

int DiffLayout::rowAt(int y) const
{
    return std::max(static_cast<int>(std::ranges::upper_bound(rows, y, {}, &DiffRow::top) - rows.begin()) - 1,
                    0);
}

int DiffLayout::rowOf(int line) const
{
    const auto found = std::ranges::find_if(rows, [line](const DiffRow& row) {
        return row.shows(line) || (row.kind == DiffRow::File && row.left == line) ||
               (row.kind == DiffRow::Gap && row.left <= line && line < row.right);
    });
    return found == rows.end() ? 0 : static_cast<int>(found - rows.begin());
}

} // namespace paddock::ui
