#pragma once

#include "ui/viewers/diff_painter.h"

#include <QAbstractScrollArea>
#include <QPointer>
#include <functional>
#include <memory>

namespace paddock::ui {

/// Shows a diff, drawing only the rows in view. A cursor moves over the rows by keyboard.
/// It asks, through signals, for whatever would change the review.
class DiffView : public QAbstractScrollArea {
    Q_OBJECT
public:
    /// A widget beneath a line. The view becomes its parent, and says its accessible name.
    struct Inset {
        int line = 0;
        QPointer<QWidget> widget;
    };
    using InsetSource = std::function<std::vector<Inset>(const DiffDocument&)>;

    explicit DiffView(QWidget* parent = nullptr);

    /// With `sameFile`, the line being read, the cursor and what was unfolded stay where they are.
    void setDocument(std::shared_ptr<const DiffDocument> document, bool sameFile);
    const DiffDocument& document() const { return *m_document; }
    void setSideBySide(bool sideBySide);
    void setControls(HunkControls controls);
    /// It is asked at each painting.
    void setMarkSource(MarkSource source);
    /// It is asked for each new document, and by refreshInsets(). A widget that it no longer names is hidden.
    void addInsetSource(InsetSource source);
    void refreshInsets();
    /// Scrolls as little as it takes.
    void showInset(const QWidget& widget);
    void unfoldAll();

    /// In a document of several files: the indexes of the first and the last that are in view.
    std::pair<int, int> filesInView() const;
    void showFile(int file);
    /// That of the cursor if it is in view, or else the first that is.
    int fileBeingRead() const;
    /// Whether none of a file's rows is outside the view.
    bool showsAllOf(int file) const;
    /// Empty if there are no lines.
    QString pathAtCursor() const;

    // These four keep to the file that the cursor is in.

    /// Moves the cursor to the next (1) or previous (-1) hunk. False if there is none.
    bool stepHunk(int direction);
    /// Puts the cursor on the first (1) or last (-1) hunk.
    void enterFrom(int direction);
    /// Moves the cursor to the nearest line in a direction that has the text, without going round.
    bool find(const QString& text, int direction, bool fromCursorLine);
    /// The same from the first (1) or last (-1) line.
    bool findFromEdge(const QString& text, int direction);
    void highlight(const QString& text);

    /// The hunk at the cursor, or an empty string.
    QString currentHunk() const;
    /// The indexes of the selected lines, in order. On a header or above one, that is the hunk's last change.
    std::vector<int> selectedLines() const;
    /// The rows around the cursor as text, and where the cursor is in it.
    std::pair<QString, int> spoken() const;
    /// Where a line is in the viewport.
    QRect lineRect(int line) const;

signals:
    void hunkToggled(const QString& path, const QString& id);
    void fileToggled(const QString& path);
    void viewedToggled(const QString& path);
    void commentRequested();
    void discardRequested();
    /// For the lines of a file that is DiffFile::folded, or for its pictures.
    void fileRequested(const QString& path);
    /// It was scrolled or resized, or the cursor has moved.
    void viewChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

    // In diff_view_input.cpp.
    bool viewportEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    DiffPainter rowPainter() const;
    QRect rowRect(int row) const;
    /// Lays out again, for a new `document` if there is one, and keeps the reader's place.
    void layOut(std::shared_ptr<const DiffDocument> document = {});
    void moveCursor(int row, bool extend = false);
    void bringToTop(int row);
    void takeInsets();
    std::vector<DiffInset> measureInsets() const;
    void placeInsets();
    int fileOf(int row) const;
    /// A file's first row, and the one after its last.
    std::pair<int, int> rowsOf(int file) const;
    bool findFrom(const QString& text, int direction, int start);
    /// The heading that stays at the top of the view while its file is read, or -1.
    int pinnedRow() const;

    std::pair<int, DiffPainter::Part> partAt(QPoint point) const;
    void activate(int row, DiffPainter::Part part);
    void unfold(int first, int end);
    void copy() const;

    std::shared_ptr<const DiffDocument> m_document;
    DiffOptions m_options;
    DiffLayout m_layout;
    HunkControls m_controls;
    MarkSource m_marks;
    std::vector<InsetSource> m_insetSources;
    std::vector<Inset> m_insets; ///< In the order of DiffOptions::insets.
    QString m_searched;
    /// Rows; the selection runs between them.
    int m_cursor = 0;
    int m_anchor = 0;
    std::pair<int, DiffPainter::Part> m_hovered{-1, DiffPainter::Part::None};
};

} // namespace paddock::ui
