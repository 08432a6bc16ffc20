#include "ui/viewers/screen_text.h"

#include <QRegularExpression>

namespace paddock::ui {
namespace {

terminal::Row numberedRow(const terminal::Screen& screen, qint64 number)
{
    const qint64 index = number - screen.firstRowNumber();
    return index >= -screen.history() && index < screen.rows() ? screen.row(static_cast<int>(index))
                                                               : terminal::Row{};
}

/// The rows that one line takes, as a string with the cell of each of its UTF-16 units.
struct JoinedLine {
    QString text;
    std::vector<ScreenPoint> points;
    qint64 firstRow;
    qint64 lastRow;

    /// What is done for each frame takes only `reach` rows each way, as one line may fill the scrollback.
    JoinedLine(const terminal::Screen& screen, qint64 number, qint64 reach = 1 << 20) : firstRow(number)
    {
        while (number - firstRow < reach && numberedRow(screen, firstRow - 1).wrapped)
            --firstRow;
        for (lastRow = firstRow;; ++lastRow) {
            const auto row = numberedRow(screen, lastRow);
            for (int col = 0; col < row.size(); ++col) {
                const auto bytes = row.cells[col].text();
                if (bytes.size() == 1)
                    text += QLatin1Char(bytes[0]);
                else
                    text += QString::fromUtf8(bytes.data(), static_cast<qsizetype>(bytes.size()));
                points.resize(text.size(), {lastRow, col});
            }
            if (!row.wrapped || lastRow - number >= reach) {
                points.push_back({lastRow, row.size()});
                return;
            }
        }
    }

    /// The first unit of the cell at a point, or of the next one.
    qsizetype offsetFrom(ScreenPoint point) const
    {
        return std::ranges::lower_bound(points, point) - points.begin();
    }
    qsizetype offsetOf(ScreenPoint point) const { return offsetFrom({point.row, point.col + 1}) - 1; }
    ScreenRange range(qsizetype begin, qsizetype end) const { return {points[begin], points[end]}; }
};

} // namespace

QString textIn(const terminal::Screen& screen, ScreenRange range)
{
    std::string text;
    const qint64 oldest = screen.firstRowNumber() - screen.history();
    for (qint64 number = std::max(range.begin.row, oldest); number <= range.end.row; ++number) {
        const auto row = numberedRow(screen, number);
        const bool last = number == range.end.row;
        text +=
            row.text(number == range.begin.row ? range.begin.col : 0, last ? range.end.col : screen.cols());
        if (!last && !row.wrapped)
            text += '\n';
    }
    return QString::fromStdString(text);
}

ScreenRange wordAt(const terminal::Screen& screen, ScreenPoint point)
{
    const JoinedLine line(screen, point.row);
    // Paths and addresses count as words, since they are what people copy.
    const auto inWord = [&](qsizetype at) {
        return at >= 0 && at < line.text.size() && !line.text[at].isSpace() &&
               !QStringView(u"\"'`()[]{}<>,;|│").contains(line.text[at]);
    };
    qsizetype begin = line.offsetOf(point);
    if (!inWord(begin))
        return {point, {point.row, point.col + 1}};
    qsizetype end = begin;
    while (inWord(begin - 1))
        --begin;
    while (inWord(end))
        ++end;
    return line.range(begin, end);
}

ScreenRange lineAt(const terminal::Screen& screen, ScreenPoint point)
{
    const JoinedLine line(screen, point.row);
    return {{line.firstRow, 0}, {line.lastRow, screen.cols()}};
}

Link linkAt(const terminal::Screen& screen, ScreenPoint point)
{
    const auto row = numberedRow(screen, point.row);
    const auto id = row.at(point.col).style.link;
    if (const auto target = screen.link(id); !target.empty()) {
        ScreenRange range{point, point};
        while (range.begin.col > 0 && row.at(range.begin.col - 1).style.link == id)
            --range.begin.col;
        while (row.at(range.end.col).style.link == id)
            ++range.end.col;
        return {QString::fromLatin1(target.data(), static_cast<qsizetype>(target.size())), range};
    }
    static const QRegularExpression address(R"(https?://[!#-&(-;=?-_a-~]*[A-Za-z0-9/=_#-])");
    const JoinedLine line(screen, point.row, 50);
    const qsizetype offset = line.offsetOf(point);
    for (const auto& match : address.globalMatch(line.text))
        if (match.capturedStart() <= offset && offset < match.capturedEnd())
            return {match.captured(), line.range(match.capturedStart(), match.capturedEnd())};
    return {};
}

std::vector<ScreenRange> matchesIn(const terminal::Screen& screen, const QString& needle, qint64 firstRow,
                                   qint64 lastRow)
{
    std::vector<ScreenRange> matches;
    for (qint64 number = firstRow; number <= lastRow && !needle.isEmpty();) {
        const JoinedLine line(screen, number, lastRow - firstRow + 1);
        for (auto at = line.text.indexOf(needle, 0, Qt::CaseInsensitive); at >= 0;
             at = line.text.indexOf(needle, at + needle.size(), Qt::CaseInsensitive))
            if (const auto range = line.range(at, at + needle.size());
                range.end.row >= firstRow && range.begin.row <= lastRow)
                matches.push_back(range);
        number = line.lastRow + 1;
    }
    return matches;
}

ScreenRange findText(const terminal::Screen& screen, const QString& needle, ScreenPoint from, bool backwards)
{
    const qint64 first = screen.firstRowNumber() - screen.history();
    const qint64 last = screen.firstRowNumber() + screen.rows() - 1;
    qint64 number = std::clamp(from.row, first, last);
    // The line that it starts in is searched twice: beyond `from`, and whole after going round.
    for (qint64 seen = -1; seen <= last - first && !needle.isEmpty();) {
        const JoinedLine line(screen, number);
        qsizetype at = -1;
        if (!backwards) {
            at = line.text.indexOf(needle, seen < 0 ? line.offsetOf(from) + 1 : 0, Qt::CaseInsensitive);
        } else if (const auto end = seen < 0 ? line.offsetFrom(from) : line.text.size(); end > 0) {
            at = line.text.lastIndexOf(needle, std::min(end, line.text.size()) - 1, Qt::CaseInsensitive);
        }
        if (at >= 0)
            return line.range(at, at + needle.size());
        seen += seen < 0 ? 1 : line.lastRow - line.firstRow + 1;
        number = backwards ? line.firstRow - 1 : line.lastRow + 1;
        number = number < first ? last : number > last ? first : number;
    }
    return {};
}

} // namespace paddock::ui
