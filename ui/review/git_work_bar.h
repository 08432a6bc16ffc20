#pragma once

#include "core/api/types/change.h"

#include <QTimer>
#include <QWidget>

class QComboBox;
class QPushButton;

namespace paddock::ui {

class Label;
class ReviewState;

/// Above a review: chooses between the sandbox's files and the work that it has in worktrees, branches,
/// stashes and the index. It takes no room while there is none.
class GitWorkBar : public QWidget {
    Q_OBJECT
public:
    /// The review has to outlive the bar.
    explicit GitWorkBar(ReviewState& review, QWidget* parent = nullptr);

    /// Asks the daemon now, and while the sandbox runs again and again, until stop().
    void watch();
    void stop() { m_again.stop(); }

signals:
    /// An empty id is the sandbox's files.
    void chosen(const QString& id);

private:
    void present(const std::vector<api::GitWork>& pieces);

    ReviewState& m_review;
    QComboBox* m_choice;
    Label* m_remark;
    QPushButton* m_discard;
    QTimer m_again;
    std::vector<api::GitWork> m_pieces;
    std::string m_version; ///< Of the piece that this review shows.
    bool m_isWork = false;
    bool m_discarded = false; ///< With the button, which can then take it back.
    bool m_asking = false;
    bool m_askAgain = false;
};

} // namespace paddock::ui
