#pragma once

#include <QSplitter>

class QLineEdit;
class QMenu;

namespace paddock::ui {

class DiffSearch;
class FileHeader;
class FileList;
class FilePane;
class ReviewState;
class ShownChanges;

/// The list of files beside the open one, and the keys that move through them.
class ReviewPanes : public QSplitter {
    Q_OBJECT
public:
    explicit ReviewPanes(ShownChanges& changes, QWidget* parent = nullptr);

    void open(const QString& path);
    void setOnePage(bool onePage);
    FileList& list() const { return *m_list; }
    FilePane& pane() const { return *m_pane; }

    /// Adds an action to the menu of the open file, with keys that work anywhere in the panes.
    QAction* addCommand(const QString& text, const QList<QKeySequence>& keys, std::function<void()> run);

signals:
    void activityRequested(qint64 seq);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void addLayoutChoice();
    void addNavigation();
    void stepHunk(int direction);
    void toggleViewed();
    void showHeader();

    ShownChanges& m_changes;
    ReviewState& m_review;
    QMenu* m_layoutMenu;
    QMenu* m_moreMenu;
    QLineEdit* m_filter;
    FileList* m_list;
    FileHeader* m_header;
    FilePane* m_pane;
    DiffSearch* m_search;
    /// The file that a step over hunks is entering while it loads, and the direction or 0.
    std::pair<QString, int> m_entering;
    int m_roomyListWidth = 0; ///< While the page is narrow, what the list had before.
};

} // namespace paddock::ui
