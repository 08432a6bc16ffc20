#pragma once

#include "core/api/types/comments.h"
#include "ui/review/diff_source.h"
#include "ui/review/review_state.h"

namespace paddock::ui {

/// The changes that the Changes tab shows: a review's own, or those between two points. Ticks and marks are
/// always the review's, so a file has them only while it has something to export.
class ShownChanges : public QObject {
    Q_OBJECT
public:
    enum class Scope { Unexported, LastTurn, SinceLooked, Everything };

    /// The review has to outlive it.
    explicit ShownChanges(ReviewState& review);

    ReviewState& review() const { return m_review; }
    Scope scope() const { return m_scope; }
    void setScope(Scope scope);
    /// After the review has changed. `isLookedAt` says whether the user has it in front of them.
    void refresh(bool isLookedAt);

    bool isLoaded() const { return m_isLoaded; }
    /// Why there is no list, or empty.
    const QString& error() const { return m_error; }
    const std::shared_ptr<const ChangeList>& list() const { return m_list; }
    const Change* find(const QString& path) const { return m_list->find(path); }
    const DiffSource& source() const { return m_source; }
    const api::ReviewPoints::Reply& points() const { return m_points; }

signals:
    /// Before the first changed() of another scope.
    void scopeChanged();
    void changed();

private:
    void load();
    void compare();
    void take(std::shared_ptr<const ChangeList> list, const DiffSource& source, const QString& error = {});
    void finishLoad();

    ReviewState& m_review;
    Scope m_scope = Scope::Unexported;
    std::shared_ptr<const ChangeList> m_list = ChangeList::of({});
    DiffSource m_source;
    api::ReviewPoints::Reply m_points;
    QString m_error;
    std::unique_ptr<QObject> m_loading; ///< Replacing it drops the load.
    int m_loads = 0;
    bool m_loadAgain = false;
    bool m_isLoaded = false;
    bool m_isLookedAt = false;
};

} // namespace paddock::ui
