#include "ui/viewers/diff_view.h"

#include "ui/kit/theme.h"
#include "ui/viewers/read_only_text.h"

#include <QPainter>
#include <QScrollBar>
#include <algorithm>

namespace paddock::ui {
namespace {

class AccessibleDiff : public ReadOnlyText {
public:
    explicit AccessibleDiff(DiffView* view) : ReadOnlyText(view, QAccessible::EditableText) {}
    int cursorPosition() const override { return static_cast<DiffView*>(widget())->spoken().second; }

private:
    QString content() const override { return static_cast<DiffView*>(widget())->spoken().first; }
};

QAccessibleInterface* makeAccessibleDiff(const QString& /*className*/, QObject* object)
{
    auto* view = qobject_cast<DiffView*>(object);
    return view ? new AccessibleDiff(view) : nullptr;
}

} // namespace

DiffView::DiffView(QWidget* parent)
    : QAbstractScrollArea(parent), m_document(std::make_shared<DiffDocument>())
{
    QAccessible::installFactory(makeAccessibleDiff);
    setAccessibleName(tr("Diff"));
    setFrameShape(QFrame::NoFrame);
    // A bar that came and went would change where lines wrap.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
}

DiffPainter DiffView::rowPainter() const
{
    return {*m_document, m_layout, m_options, m_controls, m_marks, m_searched};
}

QRect DiffView::rowRect(int row) const
{
    return {0, m_layout.rows[row].top - verticalScrollBar()->value(), m_layout.width,
            m_layout.rows[row].height};
}

QRect DiffView::lineRect(int line) const
{
    return rowRect(m_layout.rowOf(line));
}

void DiffView::setDocument(std::shared_ptr<const DiffDocument> document, bool sameFile)
{
    if (!sameFile) {
        m_layout = {};
        m_options.unfolded.clear();
    }
    layOut(std::move(document));
}

void DiffView::layOut(std::shared_ptr<const DiffDocument> document)
{
    const auto before = m_document;
    const DiffLayout old = std::move(m_layout);
    if (document)
        m_document = std::move(document);
    const auto moved = [&](int line) {
        return before == m_document
                   ? line
                   : m_document->locate(before->lines[line], before->pathOf(before->lines[line]));
    };
    if (before != m_document)
        takeInsets();
    m_options.insets = measureInsets();
    m_layout = {*m_document, m_options, viewport()->width()};
    m_hovered.first = -1;

    auto* bar = verticalScrollBar();
    int scroll = 0;
    const auto follow = [&](int row) {
        const DiffRow& was = old.rows[row];
        int now = m_layout.rowOf(moved(was.line()));
        if (was.kind == DiffRow::Header && now > 0 && m_layout.rows[now - 1].kind == DiffRow::Header)
            --now;
        return now;
    };
    if (old.rows.empty() || m_layout.rows.empty()) {
        m_cursor = m_anchor = 0;
    } else {
        // The place is a line of code or a file's heading: the cursor's if that is in view, else the first
        // one that is.
        const auto isPlace = [&](int row) {
            return old.rows[row].kind == DiffRow::Line || old.rows[row].kind == DiffRow::File;
        };
        const int first = old.rowAt(bar->value());
        const int last = old.rowAt(bar->value() + viewport()->height());
        int reading = m_cursor >= first && m_cursor <= last && isPlace(m_cursor) ? m_cursor : first;
        while (reading < last && !isPlace(reading))
            ++reading;
        const bool onlyLaidOut = before == m_document && bar->value() == 0;
        scroll =
            onlyLaidOut ? 0 : m_layout.rows[follow(reading)].top - (old.rows[reading].top - bar->value());
        m_anchor = follow(m_anchor);
        m_cursor = follow(m_cursor);
    }
    // There is room to stay even if the file now ends sooner.
    const int end = m_layout.height() + theme::space(4) - viewport()->height();
    bar->setRange(0, std::max({end, before == m_document ? std::min(scroll, bar->maximum()) : scroll, 0}));
    bar->setSingleStep(m_layout.lineHeight);
    bar->setPageStep(viewport()->height() - 2 * m_layout.lineHeight);
    bar->setValue(scroll);
    placeInsets();
    viewport()->update();
}

void DiffView::setSideBySide(bool sideBySide)
{
    m_options.sideBySide = sideBySide;
    layOut();
}

void DiffView::setControls(HunkControls controls)
{
    if (std::exchange(m_controls, controls) == controls)
        return;
    m_options.headsAllHunks = controls.headsAll;
    layOut();
}

void DiffView::setMarkSource(MarkSource source)
{
    m_marks = std::move(source);
    viewport()->update();
}

int DiffView::fileOf(int row) const
{
    return m_layout.rows.empty() ? 0 : m_document->lines[m_layout.rows[row].line()].file;
}

std::pair<int, int> DiffView::rowsOf(int file) const
{
    const auto& rows = m_layout.rows;
    const auto own = std::ranges::equal_range(
        rows, file, {}, [this](const DiffRow& row) { return m_document->lines[row.line()].file; });
    return {static_cast<int>(own.begin() - rows.begin()), static_cast<int>(own.end() - rows.begin())};
}

std::pair<int, int> DiffView::filesInView() const
{
    const int top = verticalScrollBar()->value();
    return {fileOf(m_layout.rowAt(top)), fileOf(m_layout.rowAt(top + viewport()->height()))};
}

int DiffView::fileBeingRead() const
{
    const bool seesCursor = !m_layout.rows.empty() && rowRect(m_cursor).intersects(viewport()->rect());
    return seesCursor ? fileOf(m_cursor) : filesInView().first;
}

bool DiffView::showsAllOf(int file) const
{
    const auto [first, end] = rowsOf(file);
    return first == end || (rowRect(first).top() >= 0 && rowRect(end - 1).bottom() < viewport()->height());
}

QString DiffView::pathAtCursor() const
{
    return m_layout.rows.empty() ? QString()
                                 : m_document->pathOf(m_document->lines[m_layout.rows[m_cursor].line()]);
}

int DiffView::pinnedRow() const
{
    if (m_document->files.empty() || m_layout.rows.empty())
        return -1;
    const int top = m_layout.rowAt(verticalScrollBar()->value());
    return m_layout.rows[top].kind == DiffRow::File ? -1 : rowsOf(fileOf(top)).first;
}

void DiffView::showFile(int file)
{
    const int row = m_layout.rowOf(m_document->files.at(file).heading);
    verticalScrollBar()->setValue(m_layout.rows[row].top);
    moveCursor(row);
}

void DiffView::highlight(const QString& text)
{
    m_searched = text;
    viewport()->update();
}

void DiffView::unfold(int first, int end)
{
    for (int line = first; line < end; ++line)
        m_options.unfolded.insert(
            {m_document->pathOf(m_document->lines[line]), m_document->lines[line].oldNumber});
    layOut();
}

void DiffView::unfoldAll()
{
    unfold(0, static_cast<int>(m_document->lines.size()));
}

void DiffView::moveCursor(int row, bool extend)
{
    if (m_layout.rows.empty())
        return;
    m_cursor = std::clamp(row, 0, static_cast<int>(m_layout.rows.size()) - 1);
    m_anchor = extend ? m_anchor : m_cursor;
    const QRect area = rowRect(m_cursor);
    const int below = std::max(area.bottom() + 1 - viewport()->height(), 0);
    const int covered = m_layout.rows[m_cursor].kind == DiffRow::File ? 0 : m_layout.headingHeight;
    verticalScrollBar()->setValue(verticalScrollBar()->value() + std::min(area.top() - covered, below));
    viewport()->update();
    if (QAccessible::isActive()) {
        QAccessibleTextCursorEvent event(this, spoken().second);
        QAccessible::updateAccessibility(&event);
    }
    emit viewChanged();
}

void DiffView::bringToTop(int row)
{
    verticalScrollBar()->setValue(m_layout.rows[row].top - 2 * m_layout.lineHeight - m_layout.headingHeight);
    moveCursor(row);
}

bool DiffView::stepHunk(int direction)
{
    const auto [first, end] = rowsOf(fileOf(m_cursor));
    for (int row = m_cursor + direction; row >= first && row < end; row += direction) {
        if (m_layout.rows[row].kind == DiffRow::Header) {
            bringToTop(row);
            return true;
        }
    }
    return false;
}

void DiffView::enterFrom(int direction)
{
    const auto [first, end] = rowsOf(fileOf(m_cursor));
    for (int row = direction > 0 ? first : end - 1; row >= first && row < end; row += direction)
        if (m_layout.rows[row].kind == DiffRow::Header)
            return bringToTop(row);
}

bool DiffView::find(const QString& text, int direction, bool fromCursorLine)
{
    return findFrom(text, direction, m_cursor + (fromCursorLine ? 0 : direction));
}

bool DiffView::findFromEdge(const QString& text, int direction)
{
    const auto [first, end] = rowsOf(fileOf(m_cursor));
    return findFrom(text, direction, direction > 0 ? first : end - 1);
}

bool DiffView::findFrom(const QString& text, int direction, int start)
{
    highlight(text);
    if (m_layout.rows.empty() || text.isEmpty())
        return false;
    const auto& lines = m_document->lines;
    const auto matchIn = [&](const DiffRow& row) {
        const auto has = [&](int line) {
            return line >= 0 && lines[line].text.contains(text, Qt::CaseInsensitive);
        };
        if (row.kind == DiffRow::Line)
            return has(row.left) ? row.left : has(row.right) ? row.right : -1;
        for (int step = 0; row.kind == DiffRow::Gap && step < row.right - row.left; ++step)
            if (const int line = direction > 0 ? row.left + step : row.right - 1 - step; has(line))
                return line;
        return -1;
    };
    const auto [first, end] = rowsOf(fileOf(m_cursor));
    for (int row = start; row >= first && row < end; row += direction) {
        const DiffRow here = m_layout.rows[row];
        const int line = matchIn(here);
        if (line < 0)
            continue;
        if (here.kind == DiffRow::Gap)
            unfold(std::max(line - 3, here.left), std::min(line + 4, here.right));
        row = m_layout.rowOf(line);
        if (!viewport()->rect().contains(rowRect(row)))
            verticalScrollBar()->setValue(m_layout.rows[row].top - viewport()->height() / 3);
        moveCursor(row);
        return true;
    }
    return false;
}

QString DiffView::currentHunk() const
{
    if (m_layout.rows.empty() || m_layout.rows[m_cursor].kind == DiffRow::Gap)
        return {};
    const int hunk = m_document->lines[m_layout.rows[m_cursor].line()].hunk;
    return hunk < 0 ? QString() : m_document->hunks[hunk].id;
}

std::vector<int> DiffView::selectedLines() const
{
    std::vector<int> selected;
    if (m_layout.rows.empty())
        return selected;
    for (int row = std::min(m_anchor, m_cursor); row <= std::max(m_anchor, m_cursor); ++row)
        if (m_layout.rows[row].kind == DiffRow::Line)
            selected.push_back(m_layout.rows[row].line());
    int at = m_cursor;
    const int end = rowsOf(fileOf(at)).second;
    while (at + 1 < end &&
           (m_layout.rows[at].kind == DiffRow::File || m_layout.rows[at].kind == DiffRow::Gap))
        ++at;
    const DiffRow& row = m_layout.rows[at];
    if (selected.empty() && row.kind != DiffRow::Header && row.kind != DiffRow::Gap &&
        m_document->lines[row.line()].kind != DiffLine::Heading)
        selected.push_back(row.line());
    if (selected.empty() && row.kind == DiffRow::Header) {
        int last = m_document->hunks[m_document->lines[row.left].hunk].end - 1;
        while (last > row.left && m_document->lines[last].kind == DiffLine::Context)
            --last;
        selected.push_back(last);
    }
    std::ranges::sort(selected);
    return selected;
}

std::pair<QString, int> DiffView::spoken() const
{
    constexpr int reach = 300;
    const int first = std::max(m_cursor / reach - 1, 0) * reach;
    QString text;
    int cursor = 0;
    for (int row = first; row < std::min(first + 3 * reach, static_cast<int>(m_layout.rows.size())); ++row) {
        if (row == m_cursor)
            cursor = static_cast<int>(text.size());
        text += rowPainter().describe(m_layout.rows[row]) + '\n';
    }
    return {text, cursor};
}

void DiffView::paintEvent(QPaintEvent* /*event*/)
{
    if (m_layout.rows.empty())
        return;
    QPainter painter(viewport());
    QColor tint = theme::color(theme::Color::Text);
    tint.setAlpha(22);
    const int last = m_layout.rowAt(verticalScrollBar()->value() + viewport()->height());
    for (int row = m_layout.rowAt(verticalScrollBar()->value()); row <= last; ++row) {
        const QRect area = rowRect(row);
        rowPainter().paint(painter, m_layout.rows[row], area,
                           row == m_hovered.first ? m_hovered.second : DiffPainter::Part::None);
        const bool selected = row >= std::min(m_anchor, m_cursor) && row <= std::max(m_anchor, m_cursor);
        if (selected && (hasFocus() || !m_searched.isEmpty())) {
            painter.fillRect(area, tint);
            painter.fillRect(area.left(), area.top(), 3, area.height(), theme::color(theme::Color::Accent));
        }
    }
    if (const int row = pinnedRow(); row >= 0)
        rowPainter().paint(painter, m_layout.rows[row], {0, 0, m_layout.width, m_layout.headingHeight},
                           row == m_hovered.first ? m_hovered.second : DiffPainter::Part::None);
}

void DiffView::resizeEvent(QResizeEvent* /*event*/)
{
    layOut();
    emit viewChanged();
}

void DiffView::scrollContentsBy(int /*dx*/, int /*dy*/)
{
    placeInsets();
    viewport()->update();
    emit viewChanged();
}

} // namespace paddock::ui
