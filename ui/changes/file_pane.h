#pragma once

#include "ui/changes/review_state.h"

#include <QTimer>
#include <QWidget>

class QStackedWidget;

namespace paddock::ui {

class DiffView;
class Placeholder;

/// Loads one change and shows it: as a diff, or as a sentence. It follows the change as the agent works.
class FilePane : public QWidget {
    Q_OBJECT
public:
    explicit FilePane(QWidget* parent = nullptr);

    void setReview(ReviewState* review);
    void open(const QString& path);
    /// The file whose content is in view, which lags behind open() while it loads.
    const QString& shownPath() const { return m_shown.path; }
    DiffView& diff() const { return *m_diff; }

signals:
    /// Another file is in view.
    void fileShown();

private:
    struct Loaded;

    void load();
    void finishLoad(const Loaded& loaded);
    void present(const Loaded& loaded);
    void showMarks();

    ReviewState* m_review = nullptr;
    QStackedWidget* m_pages;
    DiffView* m_diff;
    Placeholder* m_placeholder;
    QString m_wanted;
    Change m_shown;
    /// Lives while a load is on its way; destroying it drops that load.
    std::unique_ptr<QObject> m_load;
    QTimer m_slow;
    QTimer m_read;
};

} // namespace paddock::ui
