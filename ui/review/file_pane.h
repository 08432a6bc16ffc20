#pragma once

#include "ui/review/shown_changes.h"

#include <QTimer>
#include <QWidget>

class QStackedWidget;

namespace paddock::ui {

class DependencySummary;
class DiffPage;
class DiffView;
class ImagePair;
class Placeholder;

/// Shows the open change as a diff, as pictures or as a sentence; or shows all changes as one page. It
/// follows them as the agent works, and notes what the user has seen.
class FilePane : public QWidget {
    Q_OBJECT
public:
    explicit FilePane(ShownChanges& changes, QWidget* parent = nullptr);

    void open(const QString& path);
    void setOnePage(bool onePage);
    /// The files of that page.
    void setOrder(const QStringList& order);
    /// On one page, a viewed file folds away.
    void setViewed(const QString& path, bool viewed);
    void unfold(const QString& path);

    /// The file that is being read, which lags behind open() while it loads.
    const QString& shownPath() const { return m_shown.change.path; }
    bool showsLinesOf(const QString& path) const { return shownDiff(path) != nullptr; }
    /// Empty unless it shows the file's lines.
    QString shownVersion(const QString& path) const;
    DiffView& diff() const { return *m_diff; }

signals:
    /// The file of open() has come into view.
    void fileShown();
    /// On one page, the user has come to another file.
    void scrolledTo(const QString& path);
    void picturesRequested(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void startAfresh();
    const FileDiff* shownDiff(const QString& path) const;
    void markSeen(const FileDiff& diff);
    void markWhatIsWhollyInView();

    void load();
    void finishLoad(const FileDiff& loaded);
    void present(const FileDiff& loaded);

    void showPage();
    void followScrolling();

    ShownChanges& m_changes;
    ReviewState& m_review;
    QStackedWidget* m_pages;
    DiffView* m_diff;
    DiffPage* m_page;
    ImagePair* m_images;
    Placeholder* m_placeholder;
    DependencySummary* m_dependencies; ///< Above one file; on a page, each lock file has its own.
    QString m_wanted;
    FileDiff m_shown; ///< On one page, it has only the path.
    /// Lives while a load is on its way; destroying it drops that load.
    std::unique_ptr<QObject> m_load;
    bool m_isOnePage = false;
    QStringList m_order;
    QSet<QString> m_inView; ///< The files of the page whose lines have been seen since they came into view.
    QTimer m_slow;
    QTimer m_read;
};

} // namespace paddock::ui
