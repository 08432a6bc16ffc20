// How DiffView takes keys and the mouse.
#include "ui/viewers/diff_view.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QScrollBar>

namespace paddock::ui {

using Part = DiffPainter::Part;

std::pair<int, Part> DiffView::partAt(QPoint point) const
{
    if (m_layout.rows.empty())
        return {-1, Part::None};
    const bool isPinned = point.y() >= 0 && point.y() < m_layout.headingHeight && pinnedRow() >= 0;
    const int row = isPinned ? pinnedRow() : m_layout.rowAt(point.y() + verticalScrollBar()->value());
    const QRect area = isPinned ? QRect(0, 0, m_layout.width, m_layout.headingHeight) : rowRect(row);
    for (const auto& control : rowPainter().controls(m_layout.rows[row], area))
        if (control.area.contains(point))
            return {row, control.part};
    return {row, Part::None};
}

void DiffView::activate(int row, Part part)
{
    const DiffRow gap = m_layout.rows[row];
    const QString path = m_document->pathOf(m_document->lines[gap.line()]);
    switch (part) {
    case Part::Choice:
        if (gap.kind == DiffRow::File)
            emit fileToggled(path);
        else if (m_controls.choice && !currentHunk().isEmpty())
            emit hunkToggled(path, currentHunk());
        break;
    case Part::Viewed:
        emit viewedToggled(path);
        break;
    case Part::Comment:
        if (m_controls.comment)
            emit commentRequested();
        break;
    case Part::Discard:
        emit discardRequested();
        break;
    case Part::UnfoldDown:
        unfold(gap.left, gap.left + DiffPainter::unfoldStep);
        break;
    case Part::UnfoldUp:
        unfold(gap.right - DiffPainter::unfoldStep, gap.right);
        break;
    case Part::UnfoldAll:
        unfold(gap.left, gap.right);
        break;
    case Part::UnfoldFile:
        emit fileRequested(path);
        break;
    case Part::None:
        break;
    }
}

void DiffView::copy() const
{
    QString text;
    for (const int line : selectedLines())
        text += m_document->lines[line].text + '\n';
    if (!text.isEmpty())
        QGuiApplication::clipboard()->setText(text);
}

void DiffView::keyPressEvent(QKeyEvent* event)
{
    if (m_layout.rows.empty())
        return QAbstractScrollArea::keyPressEvent(event);
    auto* bar = verticalScrollBar();
    const bool extend = event->modifiers().testFlag(Qt::ShiftModifier);
    const int key = event->key();
    const int last = static_cast<int>(m_layout.rows.size()) - 1;
    const bool inView = rowRect(m_cursor).intersects(viewport()->rect());
    if (event == QKeySequence::Copy) {
        copy();
    } else if (event == QKeySequence::SelectAll) {
        m_anchor = 0;
        m_cursor = last;
        viewport()->update();
    } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
        // After scrolling with the wheel, the cursor comes to the reader rather than the other way round.
        moveCursor(inView ? m_cursor + (key == Qt::Key_Up ? -1 : 1) : m_layout.rowAt(bar->value()) + 1,
                   extend);
    } else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        const int step = key == Qt::Key_PageUp ? -bar->pageStep() : bar->pageStep();
        const int row = m_layout.rowAt((inView ? m_layout.rows[m_cursor].top : bar->value()) + step);
        bar->setValue(bar->value() + step);
        if (m_layout.rows[row].height < viewport()->height())
            moveCursor(row, extend);
    } else if (key == Qt::Key_Home || key == Qt::Key_End) {
        moveCursor(key == Qt::Key_Home ? 0 : last, extend);
    } else if (key == Qt::Key_Space) {
        activate(m_cursor, Part::Choice);
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        const auto kind = m_layout.rows[m_cursor].kind;
        activate(m_cursor, kind == DiffRow::Gap    ? Part::UnfoldAll
                           : kind == DiffRow::File ? Part::UnfoldFile
                                                   : Part::Comment);
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void DiffView::mousePressEvent(QMouseEvent* event)
{
    const auto [row, part] = partAt(event->pos());
    const bool inSelection = row >= std::min(m_anchor, m_cursor) && row <= std::max(m_anchor, m_cursor);
    if (row < 0 || (event->button() != Qt::LeftButton && inSelection))
        return;
    // The button beside one of the selected lines comments on them all.
    if (part != Part::Comment || !inSelection || m_layout.rows[row].kind != DiffRow::Line) {
        m_cursor = row;
        m_anchor = event->modifiers().testFlag(Qt::ShiftModifier) ? m_anchor : row;
    }
    viewport()->update();
    emit viewChanged();
    if (event->button() == Qt::LeftButton)
        activate(row, part);
}

void DiffView::mouseDoubleClickEvent(QMouseEvent* event)
{
    const auto [row, part] = partAt(event->pos());
    if (part == Part::Choice)
        mousePressEvent(event);
    else if (part == Part::None && row == m_cursor && m_layout.rows[row].kind == DiffRow::Line)
        activate(row, Part::Comment);
}

void DiffView::mouseMoveEvent(QMouseEvent* event)
{
    const auto under = partAt(event->pos());
    if (event->buttons().testFlag(Qt::LeftButton) && under.first != m_cursor && under.first >= 0)
        moveCursor(m_layout.rowAt(event->pos().y() + verticalScrollBar()->value()), true);
    if (std::exchange(m_hovered, under) != under) {
        viewport()->setCursor(under.second == Part::None ? Qt::ArrowCursor : Qt::PointingHandCursor);
        viewport()->update();
    }
}

bool DiffView::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::Leave) {
        m_hovered = {-1, Part::None};
        viewport()->update();
    }
    if (event->type() == QEvent::LayoutRequest && measureInsets() != m_options.insets)
        layOut();
    return QAbstractScrollArea::viewportEvent(event);
}

} // namespace paddock::ui
