#pragma once

#include "ui/review/comparison_pane.h"
#include "ui/turns/entry.h"

#include <QHash>
#include <vector>

class QComboBox;

namespace paddock::ui {

class CommentStore;
class DiffComments;
class Label;

/// What a turn changed, with the user's comments, or else the difference between any two points.
class EntryDiff : public ComparisonPane {
    Q_OBJECT
public:
    explicit EntryDiff(Api& api, QWidget* parent = nullptr);

    /// Again whenever something has changed. `open` is one of `entries`, and `others` are the project's
    /// sandboxes.
    void follow(const api::Sandbox& sandbox, const Entry& open, const std::vector<Entry>& entries,
                const std::vector<api::Sandbox>& others);
    /// The next follow() compares again, even if nothing seems to have changed.
    void forget() { m_compared.clear(); }

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void fillPoints(const std::vector<Entry>& entries, const std::vector<api::Sandbox>& others);
    void compareIfChanged();

    CommentStore* m_comments;
    DiffComments* m_inDiff;
    Label* m_title;
    QWidget* m_choice;
    QComboBox* m_from;
    QComboBox* m_to;
    QString m_open;
    api::Points m_wanted;
    QHash<QString, QString> m_revisions; ///< Of the points that can change.
    QString m_compared;
};

} // namespace paddock::ui
