#include "ui/viewers/terminal_view.h"

#include "ui/kit/label.h"
#include "ui/kit/painting.h"
#include "ui/viewers/contrast.h"
#include "ui/viewers/terminal_accessible.h"

#include <QApplication>
#include <QPainter>
#include <QScrollBar>
#include <QStyle>
#include <QTextLayout>
#include <QtMath>

namespace paddock::ui {
namespace {

constexpr int terminalMargin = theme::space(2);
constexpr int frameMs = 8;
/// A program that never ends its frame must not freeze the screen.
constexpr int longestFrameMs = 500;
constexpr std::size_t largestFrame = 1 << 20;

QSize cellsIn(QSize pixels, QSize cell)
{
    return {
        std::clamp((pixels.width() - 2 * terminalMargin) / cell.width(), 2, terminal::Screen::mostCols),
        std::clamp((pixels.height() - 2 * terminalMargin) / cell.height(), 1, terminal::Screen::mostRows)};
}

} // namespace

TerminalView::TerminalView(QWidget* parent)
    : QAbstractScrollArea(parent), m_screen(std::make_unique<terminal::Screen>(24, 80)),
      m_linkTarget(new Label({}, theme::Font::Small, theme::Color::Text, this))
{
    installTerminalAccessibility();
    setAccessibleName(tr("Terminal screen"));
    setFrameShape(QFrame::NoFrame);
    // A bar that came and went would resize the program's screen.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAttribute(Qt::WA_InputMethodEnabled);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    viewport()->setCursor(Qt::IBeamCursor);
    viewport()->setMouseTracking(true);

    m_linkTarget->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_linkTarget->setAutoFillBackground(true);
    m_linkTarget->setFrameShape(QFrame::StyledPanel);
    m_linkTarget->setContentsMargins(theme::space(2), theme::space(1), theme::space(2), theme::space(1));
    m_linkTarget->hide();

    m_overdue.setInterval(longestFrameMs);
    connect(&m_overdue, &QTimer::timeout, this, [this] { release(); });
    m_frame.setSingleShot(true);
    connect(&m_frame, &QTimer::timeout, this, &TerminalView::refresh);
    m_dragging.setInterval(40);
    connect(&m_dragging, &QTimer::timeout, this, [this] {
        const int past = m_mouse.y() - std::clamp(m_mouse.y(), 0, viewport()->height());
        if (past == 0)
            return;
        verticalScrollBar()->setValue(verticalScrollBar()->value() + past / m_painter.cell().height() +
                                      (past < 0 ? -1 : 1));
        extendSelection();
    });
}

void TerminalView::reset(int rows, int cols)
{
    m_screen = std::make_unique<terminal::Screen>(rows, cols);
    m_selection = {};
    m_oldestRow = 0;
    m_held.clear();
    m_overdue.stop();
    m_awaitsFreshKey = true;
    verticalScrollBar()->setRange(0, 0);
    refresh();
}

void TerminalView::write(std::string_view bytes)
{
    m_held += bytes;
    const auto ended = m_held.rfind("\x1b[?2026l");
    const auto begun = m_held.find("\x1b[?2026h", ended == std::string::npos ? 0 : ended);
    release(m_held.size() > largestFrame ? std::string::npos : begun);
    if (!m_held.empty() && !m_overdue.isActive())
        m_overdue.start();
}

void TerminalView::release(std::size_t count)
{
    if (count == 0 || m_held.empty())
        return;
    m_overdue.stop();
    const bool wasAlternate = m_screen->alternate();
    m_screen->write(std::string_view(m_held).substr(0, count));
    m_held.erase(0, count);
    if (m_screen->alternate() != wasAlternate)
        m_selection = {};
    if (!m_frame.isActive())
        m_frame.start(frameMs);
}

void TerminalView::resizeScreen(int rows, int cols)
{
    release();
    if (cols != m_screen->cols())
        m_selection = {};
    m_screen->resize(rows, cols);
    refresh();
}

void TerminalView::setLive(bool live)
{
    m_live = live;
    release();
    viewport()->update();
}

QSize TerminalView::grid() const
{
    return cellsIn(viewport()->size(), m_cell);
}

QSize TerminalView::gridIn(QSize pixels) const
{
    const int bar = QApplication::style()->pixelMetric(QStyle::PM_ScrollBarExtent);
    return cellsIn(pixels - QSize(bar, 0), m_cell);
}

void TerminalView::refresh()
{
    layOut();
    viewport()->update();
    showLinkUnderMouse();
    announceTerminalText(this);
    if (hasFocus())
        QGuiApplication::inputMethod()->update(Qt::ImCursorRectangle);
    emit refreshed();
}

/// At the bottom the view follows the output. Anywhere else it stays on the rows that are being read.
void TerminalView::layOut()
{
    fitFont();
    auto* bar = verticalScrollBar();
    const bool following = bar->value() == bar->maximum();
    const qint64 oldest = m_screen->firstRowNumber() - m_screen->history();
    const qint64 reading = bar->value() - (oldest - m_oldestRow);
    m_oldestRow = oldest;
    // Another client may have made the screen taller than this view.
    int used = m_screen->rows();
    while (used > std::max(grid().height(), m_screen->cursor().row + 1) &&
           m_screen->row(used - 1).text().empty())
        --used;
    bar->setRange(0, m_screen->history() + std::max(used - grid().height(), 0));
    bar->setPageStep(grid().height());
    bar->setValue(following ? bar->maximum()
                            : static_cast<int>(std::clamp<qint64>(reading, 0, bar->maximum())));
}

int TerminalView::topRow() const
{
    return verticalScrollBar()->value() - m_screen->history();
}

void TerminalView::fitFont()
{
    constexpr int mostStepsSmaller = 7;
    const std::array wanted{m_screen->cols(), viewport()->width(), m_zoom};
    if (std::exchange(m_paintedFor, wanted) == wanted)
        return;
    for (int zoom = m_zoom; zoom >= m_zoom - mostStepsSmaller; --zoom) {
        m_painter = CellPainter(zoom);
        if (cellsIn(viewport()->size(), m_painter.cell()).width() >= m_screen->cols())
            break;
    }
}

QRect TerminalView::cellRect(int row, int col) const
{
    const QSize cell = m_painter.cell();
    return {QPoint(terminalMargin + col * cell.width(), terminalMargin + (row - topRow()) * cell.height()),
            cell};
}

ScreenPoint TerminalView::pointAt(QPoint pixel) const
{
    const QSize cell = m_painter.cell();
    const int row =
        topRow() + std::clamp((pixel.y() - terminalMargin) / cell.height(), 0, grid().height() - 1);
    return {m_screen->firstRowNumber() + std::min(row, m_screen->rows() - 1),
            std::clamp((pixel.x() - terminalMargin) / cell.width(), 0, m_screen->cols())};
}

void TerminalView::paintEvent(QPaintEvent* /*event*/)
{
    // Rows may have scrolled since the last frame.
    if (m_frame.isActive())
        layOut();
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme::color(theme::Color::Surface));
    const int bottom = std::min(topRow() + grid().height(), m_screen->rows());
    for (int index = topRow(); index < bottom; ++index)
        m_painter.paintBackground(painter, cellRect(index, 0).topLeft(), m_screen->row(index),
                                  m_screen->cols());
    QColor highlight = theme::color(theme::Color::Accent);
    highlight.setAlpha(36);
    const qint64 first = m_screen->firstRowNumber();
    for (const auto& match : matchesIn(*m_screen, m_sought, first + topRow(), first + bottom - 1))
        paintRange(painter, match, highlight);
    highlight.setAlpha(80);
    paintRange(painter, m_selection, highlight);
    for (int index = topRow(); index < bottom; ++index)
        m_painter.paintText(painter, cellRect(index, 0).topLeft(), m_screen->row(index));
    paintRange(painter, m_hovered.range, theme::color(theme::Color::Accent), 2);
    if (m_live && m_screen->cursor().row < bottom)
        m_preedit.isEmpty() ? paintCursor(painter) : paintPreedit(painter);
}

/// With a `height`, only that much of the foot of each row is filled.
void TerminalView::paintRange(QPainter& painter, ScreenRange range, const QColor& color, int height)
{
    const qint64 first = m_screen->firstRowNumber();
    const qint64 last = std::min(range.end.row, first + topRow() + grid().height() - 1);
    for (qint64 number = std::max(range.begin.row, first + topRow()); number <= last; ++number) {
        const ScreenRange part{std::max(range.begin, {number, 0}),
                               std::min(range.end, {number, m_screen->cols()})};
        if (part.isEmpty())
            continue;
        const auto row = static_cast<int>(number - first);
        QRect area = cellRect(row, part.begin.col) | cellRect(row, part.end.col - 1);
        if (height > 0)
            area.setTop(area.bottom() + 1 - height);
        painter.fillRect(area, color);
    }
}

/// What an input method is composing lies over the screen at the cursor, and moves left to stay in sight.
void TerminalView::paintPreedit(QPainter& painter)
{
    QFont font = m_painter.font();
    font.setStyleStrategy(QFont::PreferDefault);
    font.setUnderline(true);
    QList<QTextLayout::FormatRange> formats;
    auto caret = static_cast<int>(m_preedit.size());
    for (const auto& attribute : std::as_const(m_preeditAttributes)) {
        if (attribute.type == QInputMethodEvent::Cursor)
            caret = attribute.start;
        else if (attribute.type == QInputMethodEvent::TextFormat)
            formats.append(
                {attribute.start, attribute.length, attribute.value.value<QTextFormat>().toCharFormat()});
    }
    QTextLayout layout(m_preedit, font);
    layout.beginLayout();
    const QTextLine line = layout.createLine();
    layout.endLayout();

    const auto [row, col] = m_screen->cursor();
    QRect area = cellRect(row, col);
    area.setWidth(qCeil(line.naturalTextWidth()) + 1);
    area.moveRight(std::min(area.right(), cellRect(row, m_screen->cols() - 1).right()));
    const QPointF origin(area.left(), area.top() + (area.height() - line.height()) / 2);
    painter.fillRect(area, theme::color(theme::Color::Surface));
    painter.setPen(theme::color(theme::Color::Text));
    layout.draw(&painter, origin, formats);
    layout.drawCursor(&painter, origin, caret);
}

void TerminalView::paintCursor(QPainter& painter)
{
    const auto [row, col] = m_screen->cursor();
    const auto cell = m_screen->row(row).at(col);
    const QColor paper = CellPainter::paperOf(cell.style);
    const QColor ink = withContrast(theme::color(theme::Color::Text), paper, CellPainter::leastContrast);
    QRect area = cellRect(row, col);
    if (!m_screen->modes().cursorVisible)
        return;
    area.setWidth(area.width() * std::max<int>(cell.width, 1));
    const int shape = m_screen->modes().cursorShape;
    if (!hasFocus()) {
        drawBox(painter, area, Qt::transparent, theme::color(theme::Color::Muted), 0);
    } else if (shape >= 5) {
        painter.fillRect(area.left(), area.top(), 2, area.height(), ink);
    } else if (shape >= 3) {
        painter.fillRect(area.left(), area.bottom() - 1, area.width(), 2, ink);
    } else {
        painter.fillRect(area, ink);
        m_painter.paintCell(painter, area.topLeft(), cell, paper);
    }
}

void TerminalView::resizeEvent(QResizeEvent* /*event*/)
{
    refresh();
    emit gridChanged();
}

void TerminalView::scrollContentsBy(int /*dx*/, int /*dy*/)
{
    showLinkUnderMouse();
    viewport()->update();
}

void TerminalView::setZoom(int zoom)
{
    m_zoom = std::clamp(zoom, -4, 12);
    m_cell = CellPainter(m_zoom).cell();
    refresh();
    emit gridChanged();
}

QString TerminalView::selectedText() const
{
    return m_selection.isEmpty() ? QString() : textIn(*m_screen, m_selection);
}

void TerminalView::endSearch()
{
    m_sought.clear();
    viewport()->update();
}

bool TerminalView::find(const QString& text, bool backwards, bool keepMatch)
{
    m_sought = text;
    ScreenPoint from = m_selection.begin;
    if (m_selection.isEmpty())
        from = {m_screen->firstRowNumber() + m_screen->rows() - 1, m_screen->cols()};
    else if (keepMatch)
        from.col += backwards ? 1 : -1;
    m_selection = findText(*m_screen, text, from, backwards);
    layOut();
    const auto row = static_cast<int>(m_selection.begin.row - m_screen->firstRowNumber());
    if (!m_selection.isEmpty() && (row < topRow() || row >= topRow() + grid().height()))
        verticalScrollBar()->setValue(m_screen->history() + row - grid().height() / 2);
    viewport()->update();
    return !m_selection.isEmpty();
}

} // namespace paddock::ui
