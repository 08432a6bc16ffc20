#include "ui/terminal/terminal_view.h"

#include "ui/common/painting.h"
#include "ui/terminal/terminal_accessible.h"

#include <QApplication>
#include <QPainter>
#include <QScrollBar>
#include <QStyle>

namespace paddock::ui {
namespace {

constexpr int terminalMargin = theme::space(2);
constexpr int frameMs = 8;
/// A program that never ends its frame must not freeze the screen.
constexpr int longestFrameMs = 150;

QSize cellsIn(QSize pixels, QSize cell)
{
    return {
        std::clamp((pixels.width() - 2 * terminalMargin) / cell.width(), 2, terminal::Screen::mostCols),
        std::clamp((pixels.height() - 2 * terminalMargin) / cell.height(), 1, terminal::Screen::mostRows)};
}

} // namespace

TerminalView::TerminalView(QWidget* parent)
    : QAbstractScrollArea(parent), m_screen(std::make_unique<terminal::Screen>(24, 80))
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
    verticalScrollBar()->setRange(0, 0);
    refresh();
}

void TerminalView::write(std::string_view bytes)
{
    const bool wasAlternate = m_screen->alternate();
    m_screen->write(bytes);
    if (m_screen->alternate() != wasAlternate)
        m_selection = {};
    const int wait = m_screen->modes().synchronized ? longestFrameMs : frameMs;
    if (!m_frame.isActive() || wait < m_frame.interval())
        m_frame.start(wait);
}

void TerminalView::resizeScreen(int rows, int cols)
{
    if (cols != m_screen->cols())
        m_selection = {};
    m_screen->resize(rows, cols);
    refresh();
}

void TerminalView::setLive(bool live)
{
    m_live = live;
    viewport()->update();
}

QSize TerminalView::grid() const
{
    return cellsIn(viewport()->size(), m_painter.cell());
}

QSize TerminalView::gridFor(QSize pixels)
{
    const int bar = QApplication::style()->pixelMetric(QStyle::PM_ScrollBarExtent);
    return cellsIn(pixels - QSize(bar, 0), CellPainter().cell());
}

void TerminalView::refresh()
{
    layOut();
    viewport()->update();
    announceTerminalText(this);
    if (hasFocus())
        QGuiApplication::inputMethod()->update(Qt::ImCursorRectangle);
    emit refreshed();
}

/// At the bottom the view follows the output. Anywhere else it stays on the rows that are being read.
void TerminalView::layOut()
{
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
    QColor highlight = theme::color(theme::Color::Accent);
    highlight.setAlpha(80);
    for (int index = topRow(); index < std::min(topRow() + grid().height(), m_screen->rows()); ++index) {
        const auto row = m_screen->row(index);
        const QPoint origin = cellRect(index, 0).topLeft();
        m_painter.paintBackground(painter, origin, row, m_screen->cols());
        const qint64 number = m_screen->firstRowNumber() + index;
        const ScreenRange selected{std::max(m_selection.begin, {number, 0}),
                                   std::min(m_selection.end, {number, m_screen->cols()})};
        if (!selected.isEmpty())
            painter.fillRect(cellRect(index, selected.begin.col) | cellRect(index, selected.end.col - 1),
                             highlight);
        m_painter.paintText(painter, origin, row);
    }
    if (m_live && m_screen->cursor().row < topRow() + grid().height())
        paintCursor(painter);
}

void TerminalView::paintCursor(QPainter& painter)
{
    const auto [row, col] = m_screen->cursor();
    const auto cell = m_screen->row(row).at(col);
    const QColor ink = theme::color(theme::Color::Text);
    const QColor paper = theme::color(theme::Color::Surface);
    QRect area = cellRect(row, col);
    if (!m_preedit.isEmpty()) {
        QFont font = m_painter.font();
        font.setUnderline(true);
        area.setWidth(QFontMetrics(font).horizontalAdvance(m_preedit));
        painter.fillRect(area, paper);
        painter.setFont(font);
        painter.setPen(ink);
        painter.drawText(area, Qt::AlignVCenter | Qt::TextDontClip, m_preedit);
        return;
    }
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
    viewport()->update();
}

void TerminalView::setZoom(int zoom)
{
    m_zoom = std::clamp(zoom, -4, 12);
    m_painter = CellPainter(m_zoom);
    refresh();
    emit gridChanged();
}

QString TerminalView::selectedText() const
{
    return m_selection.isEmpty() ? QString() : textIn(*m_screen, m_selection);
}

bool TerminalView::find(const QString& text, bool backwards, bool keepMatch)
{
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
