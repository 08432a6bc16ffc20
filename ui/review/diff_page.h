#pragma once

#include "ui/review/diff_source.h"

#include <QObject>

namespace paddock::ui {

class DiffView;

/// Fills a DiffView with many files, as one page. A file is read as it comes into view, and the page is put
/// together off the GUI thread.
class DiffPage : public QObject {
    Q_OBJECT
public:
    /// It is a child of the view.
    explicit DiffPage(DiffView& view);

    /// `order` has the paths to show. The reader keeps their place, unless clear() came between.
    void show(const DiffSource& source, std::shared_ptr<const ChangeList> list, const QStringList& order);
    /// Leaves the view alone from now on.
    void clear();
    /// Scrolls there as soon as the page has it. reached() follows.
    void goTo(const QString& path);
    bool isOnItsWay() const { return !m_goal.isEmpty(); }
    /// It holds for the file's present version.
    void setFolded(const QString& path, bool folded);
    /// What the page shows of a file, unless that is nothing or out of date.
    const FileDiff* shownDiff(const QString& path) const;
    /// Whether a picture's heading offers it, through DiffView::fileRequested().
    void offerPictures() { m_content.offersPictures = true; }

signals:
    void presented();
    /// The file of goTo() is in view, with its lines if it is to have any.
    void reached();
    void fileRead(const paddock::ui::FileDiff& diff);

private:
    /// All that a page is made from.
    struct Content {
        std::shared_ptr<const ChangeList> list;
        QStringList order;
        QHash<QString, FileDiff> read; ///< An earlier diff stays in view until it has been read again.
        QHash<QString, std::pair<QString, bool>> folds; ///< The user's, each with its version.
        bool offersPictures = false;

        bool isFolded(const Change& change) const;
        bool wantsReading(const QString& path) const;
        std::shared_ptr<const DiffDocument> document() const;
    };

    void build();
    void approachGoal();
    void readNext();
    void forgetFarFiles();

    DiffView& m_view;
    DiffSource m_source;
    Content m_content;
    std::optional<Content> m_shown;
    QString m_goal;
    bool m_isAtGoal = false;
    /// The owners of the work under way. Replacing one drops its result.
    std::unique_ptr<QObject> m_reading;
    std::unique_ptr<QObject> m_building;
    bool m_isStale = false;
};

} // namespace paddock::ui
