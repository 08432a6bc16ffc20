#pragma once

#include "ui/review/review_state.h"

#include <QTimer>
#include <QWidget>

class QStackedWidget;

namespace paddock::ui {

class DiffView;
class ImagePair;
class Placeholder;

/// Loads one change and shows it: as a diff, as pictures, or as a sentence. It follows the change as the
/// agent works.
class FilePane : public QWidget {
    Q_OBJECT
public:
    explicit FilePane(ReviewState& review, QWidget* parent = nullptr);

    void open(const QString& path);
    /// The file whose content is in view, which lags behind open() while it loads.
    const QString& shownPath() const { return m_shown.path; }
    const Change& shownChange() const { return m_shown; }
    DiffView& diff() const { return *m_diff; }

signals:
    /// Another file is in view.
    void fileShown();
    /// Another file, or another version of the same.
    void contentShown();

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Fetched;
    struct Loaded;

    void load();
    void fetchSides(const std::shared_ptr<Fetched>& fetched, QList<api::Side> sides);
    static Loaded prepare(const Fetched& fetched);
    void finishLoad(const Loaded& loaded);
    void present(const Loaded& loaded);
    void showMarks();

    ReviewState& m_review;
    QStackedWidget* m_pages;
    DiffView* m_diff;
    ImagePair* m_images;
    Placeholder* m_placeholder;
    QString m_wanted;
    Change m_shown;
    /// Lives while a load is on its way; destroying it drops that load.
    std::unique_ptr<QObject> m_load;
    QTimer m_slow;
    QTimer m_read;
};

} // namespace paddock::ui
