// How TerminalView takes keys, the mouse and the clipboard.
#include "ui/kit/label.h"
#include "ui/viewers/terminal_keys.h"
#include "ui/viewers/terminal_view.h"

#include <QApplication>
#include <QMenu>
#include <QMimeData>
#include <QScrollBar>
#include <QUrl>

namespace paddock::ui {
namespace {

using terminal::MouseAction;
using terminal::MouseButton;

MouseButton reportedButton(Qt::MouseButtons buttons)
{
    if (buttons.testFlag(Qt::LeftButton))
        return MouseButton::Left;
    if (buttons.testFlag(Qt::MiddleButton))
        return MouseButton::Middle;
    return buttons.testFlag(Qt::RightButton) ? MouseButton::Right : MouseButton::None;
}

} // namespace

void TerminalView::send(const std::string& bytes)
{
    if (m_live && !bytes.empty())
        emit input(QByteArray::fromStdString(bytes));
}

void TerminalView::type(const std::string& bytes)
{
    if (bytes.empty())
        return;
    m_selection = {};
    verticalScrollBar()->setValue(verticalScrollBar()->maximum());
    viewport()->update();
    send(bytes);
}

void TerminalView::take(const QMimeData* content)
{
    if (const DroppedFiles droppedFiles = DroppedFiles::in(content); !droppedFiles.isEmpty())
        emit offered(droppedFiles);
    else if (content)
        paste(content->text());
}

void TerminalView::paste(const QString& text)
{
    type(terminal::encodePaste(text.toStdString(), m_screen->modes()));
}

void TerminalView::copy(QClipboard::Mode mode)
{
    if (!m_selection.isEmpty())
        QGuiApplication::clipboard()->setText(selectedText(), mode);
}

bool TerminalView::event(QEvent* event)
{
    if (event->type() == QEvent::ShortcutOverride) {
        const auto& key = *static_cast<QKeyEvent*>(event);
        event->setAccepted(actionFor(key) || (m_live && !isWindowKey(key)));
        return true;
    }
    if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut) {
        if (m_screen->modes().focusReports)
            send(event->type() == QEvent::FocusIn ? "\x1b[I" : "\x1b[O");
        viewport()->update();
    }
    return QAbstractScrollArea::event(event);
}

bool TerminalView::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::Leave) {
        m_mouseInside = false;
        showLinkUnderMouse();
    }
    return QAbstractScrollArea::viewportEvent(event);
}

/// The text of a link can say anything, so its real target is shown. The host comes first, because an
/// address can hide it behind a user name or past the edge.
void TerminalView::showLinkUnderMouse()
{
    const Link link = m_mouseInside && !m_dragging.isActive() ? linkAt(*m_screen, pointAt(m_mouse)) : Link{};
    if (std::exchange(m_hovered, link) == link)
        return;
    viewport()->update();
    viewport()->setCursor(link.address.isEmpty() ? Qt::IBeamCursor : Qt::PointingHandCursor);
    m_linkTarget->setVisible(!link.address.isEmpty());
    const QFontMetrics metrics = m_linkTarget->fontMetrics();
    const int room = viewport()->width() - theme::space(8);
    const QString host =
        metrics.elidedText(QUrl(link.address).host(QUrl::FullyEncoded), Qt::ElideLeft, room / 2);
    m_linkTarget->setText(
        metrics.elidedText(tr("%1 · Ctrl+click to open %2").arg(host, link.address), Qt::ElideRight, room));
    m_linkTarget->adjustSize();
    const int low = viewport()->height() - m_linkTarget->height() - theme::space(1);
    m_linkTarget->move(theme::space(1),
                       m_mouse.y() > low - m_painter.cell().height() ? theme::space(1) : low);
}

bool TerminalView::focusNextPrevChild(bool next)
{
    return !m_live && QAbstractScrollArea::focusNextPrevChild(next);
}

std::function<void()> TerminalView::actionFor(const QKeyEvent& event)
{
    using terminal::Ctrl;
    using terminal::Shift;
    const int modifiers = terminalModifiers(event.modifiers());
    const auto is = [&](int wanted, int key) { return modifiers == wanted && event.key() == key; };
    const auto scroll = [this](QScrollBar::SliderAction action) {
        return [this, action] { verticalScrollBar()->triggerAction(action); };
    };
    if (is(Ctrl | Shift, Qt::Key_C) || is(Ctrl, Qt::Key_Insert) || (!m_live && is(Ctrl, Qt::Key_C)))
        return [this] { copy(QClipboard::Clipboard); };
    // On Ctrl+V an agent would look for an image on a clipboard that it cannot reach.
    if (is(Ctrl | Shift, Qt::Key_V) || is(Shift, Qt::Key_Insert) ||
        (is(Ctrl, Qt::Key_V) && m_screen->modes().bracketedPaste && !m_screen->alternate() &&
         !DroppedFiles::in(QGuiApplication::clipboard()->mimeData()).image.isNull()))
        return [this] { take(QGuiApplication::clipboard()->mimeData()); };
    if (is(Ctrl | Shift, Qt::Key_F))
        return [this] { emit findRequested(); };
    if (is(Ctrl, Qt::Key_Plus) || is(Ctrl | Shift, Qt::Key_Plus) || is(Ctrl, Qt::Key_Equal))
        return [this] { setZoom(m_zoom + 1); };
    if (is(Ctrl, Qt::Key_Minus))
        return [this] { setZoom(m_zoom - 1); };
    if (is(Ctrl, Qt::Key_0))
        return [this] { setZoom(0); };
    if (verticalScrollBar()->maximum() == 0)
        return {};
    if (is(Shift, Qt::Key_PageUp))
        return scroll(QScrollBar::SliderPageStepSub);
    if (is(Shift, Qt::Key_PageDown))
        return scroll(QScrollBar::SliderPageStepAdd);
    if (is(Shift, Qt::Key_Home))
        return scroll(QScrollBar::SliderToMinimum);
    if (is(Shift, Qt::Key_End))
        return scroll(QScrollBar::SliderToMaximum);
    return {};
}

void TerminalView::keyPressEvent(QKeyEvent* event)
{
    m_awaitsFreshKey = m_awaitsFreshKey && event->isAutoRepeat();
    if (m_awaitsFreshKey)
        return;
    if (const auto action = actionFor(*event))
        action();
    else if (m_live)
        type(bytesForKey(*event, m_screen->modes()));
    else
        QAbstractScrollArea::keyPressEvent(event);
}

void TerminalView::inputMethodEvent(QInputMethodEvent* event)
{
    m_preedit = event->preeditString();
    m_preeditAttributes = event->attributes();
    if (!m_preedit.isEmpty())
        verticalScrollBar()->setValue(verticalScrollBar()->maximum());
    type(event->commitString().toStdString());
    viewport()->update();
}

QVariant TerminalView::inputMethodQuery(Qt::InputMethodQuery query) const
{
    if (query == Qt::ImCursorRectangle)
        return cellRect(m_screen->cursor().row, m_screen->cursor().col);
    if (query == Qt::ImHints)
        return static_cast<int>(Qt::ImhNoAutoUppercase | Qt::ImhNoPredictiveText);
    return query == Qt::ImFont ? m_painter.font() : QAbstractScrollArea::inputMethodQuery(query);
}

/// Shift takes the mouse back for selecting, as in other terminals.
bool TerminalView::programHasMouse(Qt::KeyboardModifiers modifiers) const
{
    return m_live && m_screen->modes().mouse != 0 && !modifiers.testFlag(Qt::ShiftModifier) &&
           !m_dragging.isActive();
}

void TerminalView::report(MouseButton button, MouseAction action, const QSinglePointEvent& event)
{
    const ScreenPoint point = pointAt(event.position().toPoint());
    if (std::exchange(m_reported, point) == point && action == MouseAction::Move)
        return;
    const terminal::Position position{std::max(static_cast<int>(point.row - m_screen->firstRowNumber()), 0),
                                      std::min(point.col, m_screen->cols() - 1)};
    send(terminal::encodeMouse(button, action, position, terminalModifiers(event.modifiers()),
                               m_screen->modes()));
}

ScreenRange TerminalView::unitAt(QPoint pixel) const
{
    if (m_clicks > 1)
        return (m_clicks == 2 ? wordAt : lineAt)(*m_screen, pointAt(pixel));
    const ScreenPoint edge = pointAt(pixel + QPoint(m_painter.cell().width() / 2, 0));
    return {edge, edge};
}

void TerminalView::extendSelection()
{
    const ScreenRange unit = unitAt(m_mouse);
    m_selection = {std::min(unit.begin, m_anchor.begin), std::max(unit.end, m_anchor.end)};
    viewport()->update();
}

void TerminalView::mousePressEvent(QMouseEvent* event)
{
    m_mouse = event->pos();
    const bool left = event->button() == Qt::LeftButton;
    const QString link = left && event->modifiers() == Qt::ControlModifier
                             ? linkAt(*m_screen, pointAt(m_mouse)).address
                             : QString();
    if (!link.isEmpty()) {
        emit linkActivated(link);
    } else if (programHasMouse(event->modifiers())) {
        if (const auto button = reportedButton(event->button()); button != MouseButton::None)
            report(button, MouseAction::Press, *event);
    } else if (event->button() == Qt::MiddleButton) {
        paste(QGuiApplication::clipboard()->text(QClipboard::Selection));
    } else if (left) {
        const bool third =
            m_clicks == 2 && !m_sinceDoubleClick.hasExpired(QApplication::doubleClickInterval());
        m_clicks = event->type() == QEvent::MouseButtonDblClick ? 2 : third ? 3 : 1;
        m_sinceDoubleClick.start();
        const bool extends =
            event->modifiers() == Qt::ShiftModifier && !m_selection.isEmpty() && m_screen->modes().mouse == 0;
        if (!extends)
            m_anchor = unitAt(m_mouse);
        m_dragging.start();
        extendSelection();
    }
}

void TerminalView::mouseDoubleClickEvent(QMouseEvent* event)
{
    mousePressEvent(event);
}

void TerminalView::mouseMoveEvent(QMouseEvent* event)
{
    m_mouse = event->pos();
    m_mouseInside = true;
    showLinkUnderMouse();
    if (m_dragging.isActive())
        extendSelection();
    else if (programHasMouse(event->modifiers()))
        report(reportedButton(event->buttons()), MouseAction::Move, *event);
}

void TerminalView::mouseReleaseEvent(QMouseEvent* event)
{
    const auto button = reportedButton(event->button());
    if (m_dragging.isActive() && button == MouseButton::Left) {
        m_dragging.stop();
        if (QGuiApplication::clipboard()->supportsSelection())
            copy(QClipboard::Selection);
    } else if (programHasMouse(event->modifiers()) && button != MouseButton::None) {
        report(button, MouseAction::Release, *event);
    }
}

void TerminalView::wheelEvent(QWheelEvent* event)
{
    const auto& modes = m_screen->modes();
    const bool zooms = event->modifiers() == Qt::ControlModifier;
    const bool reports = programHasMouse(event->modifiers());
    const bool asArrows = m_live && m_screen->alternate() && modes.alternateScroll;
    if (!zooms && !reports && !asArrows) {
        QAbstractScrollArea::wheelEvent(event);
        return;
    }
    // A touchpad sends a notch in many small parts.
    m_wheel += event->angleDelta().y();
    const bool up = m_wheel > 0;
    for (; std::abs(m_wheel) >= QWheelEvent::DefaultDeltasPerStep;
         m_wheel -= (up ? 1 : -1) * QWheelEvent::DefaultDeltasPerStep) {
        if (zooms)
            setZoom(m_zoom + (up ? 1 : -1));
        else if (reports)
            report(up ? MouseButton::WheelUp : MouseButton::WheelDown, MouseAction::Press, *event);
        else
            for (int line = 0; line < QApplication::wheelScrollLines(); ++line)
                send(terminal::encodeKey(up ? terminal::Key::Up : terminal::Key::Down, 0, modes));
    }
}

void TerminalView::contextMenuEvent(QContextMenuEvent* event)
{
    if (event->reason() == QContextMenuEvent::Mouse && programHasMouse(event->modifiers()))
        return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (const QString link = linkAt(*m_screen, pointAt(event->pos())).address; !link.isEmpty()) {
        menu->addAction(tr("Open link…"), this, [this, link] { emit linkActivated(link); });
        menu->addAction(tr("Copy link"), this, [link] { QGuiApplication::clipboard()->setText(link); });
        menu->addSeparator();
    }
    menu->addAction(tr("Copy\tCtrl+Shift+C"), this, [this] { copy(QClipboard::Clipboard); })
        ->setEnabled(!m_selection.isEmpty());
    menu->addAction(tr("Paste\tCtrl+Shift+V"), this,
                    [this] { take(QGuiApplication::clipboard()->mimeData()); })
        ->setEnabled(m_live);
    menu->addAction(tr("Find…\tCtrl+Shift+F"), this, &TerminalView::findRequested);
    menu->addSeparator();
    menu->addAction(tr("Larger text\tCtrl++"), this, [this] { setZoom(m_zoom + 1); });
    menu->addAction(tr("Smaller text\tCtrl+-"), this, [this] { setZoom(m_zoom - 1); });
    menu->addAction(tr("Normal text size\tCtrl+0"), this, [this] { setZoom(0); })->setEnabled(m_zoom != 0);
    menu->popup(event->globalPos());
}

} // namespace paddock::ui
