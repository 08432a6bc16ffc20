#pragma once

#include "core/base/terminal/input.h"
#include "ui/viewers/cell_painter.h"
#include "ui/viewers/dropped_files.h"
#include "ui/viewers/screen_text.h"

#include <QAbstractScrollArea>
#include <QClipboard>
#include <QElapsedTimer>
#include <QInputMethodEvent>
#include <QTimer>
#include <array>

class QSinglePointEvent;

class QMimeData;

namespace paddock::ui {

class Label;

/// Shows a terminal's screen and turns keys and the mouse into its input. It knows nothing of where the
/// bytes come from or go. The screen has the size that it was given, which may differ from grid(). One that
/// is too wide is drawn in a smaller font.
class TerminalView : public QAbstractScrollArea {
    Q_OBJECT
public:
    explicit TerminalView(QWidget* parent = nullptr);

    /// Starts again with a fresh screen.
    void reset(int rows, int cols);
    /// A frame of synchronised output reaches the screen when it is whole, or overdue.
    void write(std::string_view bytes);
    void resizeScreen(int rows, int cols);
    /// Without a program behind it there is no cursor, and the mouse always selects.
    void setLive(bool live);
    const terminal::Screen& screen() const { return *m_screen; }

    /// The columns (width) and rows (height) that fit.
    QSize grid() const;
    /// Each step is a tenth larger.
    int zoom() const { return m_zoom; }
    void setZoom(int zoom);
    /// What grid() would be if the view had this size.
    QSize gridIn(QSize pixels) const;
    /// In the viewport; `row` counts from the top of the screen.
    QRect cellRect(int row, int col) const;

    QString selectedText() const;
    void copy(QClipboard::Mode mode = QClipboard::Clipboard);
    /// Selects and shows the next match.
    bool find(const QString& text, bool backwards, bool keepMatch = false);
    /// Stops marking the matches.
    void endSearch();
    void paste(const QString& text);
    /// Pastes text, and announces files and images.
    void take(const QMimeData* content);

signals:
    void input(const QByteArray& bytes);
    void gridChanged();
    /// The view has caught up with the screen.
    void refreshed();
    void findRequested();
    void offered(const paddock::ui::DroppedFiles& droppedFiles);
    /// The user asks to open an http or https address.
    void linkActivated(const QString& address);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

    // In terminal_view_input.cpp.
    bool event(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    void keyPressEvent(QKeyEvent* event) override;
    void inputMethodEvent(QInputMethodEvent* event) override;
    QVariant inputMethodQuery(Qt::InputMethodQuery query) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void refresh();
    void layOut();
    void fitFont();
    void paintCursor(QPainter& painter);
    void paintPreedit(QPainter& painter);
    void paintRange(QPainter& painter, ScreenRange range, const QColor& color, int height = 0);
    /// Passes the first `count` of the bytes that were held back to the screen.
    void release(std::size_t count = std::string::npos);
    int topRow() const;
    /// The cell under a pixel of the viewport.
    ScreenPoint pointAt(QPoint pixel) const;

    std::function<void()> actionFor(const QKeyEvent& event);
    void send(const std::string& bytes);
    void type(const std::string& bytes);
    void showLinkUnderMouse();
    bool programHasMouse(Qt::KeyboardModifiers modifiers) const;
    void report(terminal::MouseButton button, terminal::MouseAction action, const QSinglePointEvent& event);
    ScreenRange unitAt(QPoint pixel) const;
    void extendSelection();

    std::unique_ptr<terminal::Screen> m_screen;
    /// At the user's zoom, or smaller if the screen would not fit.
    CellPainter m_painter;
    QSize m_cell = m_painter.cell(); ///< At the user's zoom.
    /// The columns, width and zoom that the painter was chosen for.
    std::array<int, 3> m_paintedFor{};
    int m_zoom = 0;
    bool m_live = true;
    QTimer m_frame;
    /// What the scroll bar's range was made for.
    qint64 m_oldestRow = 0;
    /// The start of a frame whose end has not come.
    std::string m_held;
    QTimer m_overdue;
    QString m_preedit;
    QList<QInputMethodEvent::Attribute> m_preeditAttributes;
    /// A key that is held down since before this screen came was meant for another program.
    bool m_awaitsFreshKey = false;
    QString m_sought;
    Link m_hovered;
    Label* m_linkTarget;
    bool m_mouseInside = false;

    ScreenRange m_selection;
    /// What the first click selected: nothing, a word or a line, by `m_clicks`.
    ScreenRange m_anchor;
    int m_clicks = 0;
    QElapsedTimer m_sinceDoubleClick;
    /// Runs during a drag, and scrolls while the mouse is past an edge.
    QTimer m_dragging;
    QPoint m_mouse;
    ScreenPoint m_reported;
    int m_wheel = 0;
};

} // namespace paddock::ui
