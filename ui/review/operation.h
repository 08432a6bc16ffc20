#pragma once

#include "ui/review/review_state.h"

namespace paddock::ui {

class Outcome;

/// The common part of what writes to the project or the sandbox: one call at a time, its progress,
/// Cancel and failure in the outcome, and a dialog for conflicts. It borrows both, and has to end before
/// either.
class Operation : public QObject {
    Q_OBJECT
public:
    struct Call {
        QString method;
        QJsonObject params;
        /// What to say meanwhile.
        QString progress;
        bool asUser = false;
        /// The button that goes on once conflicts are settled.
        QString action;
        /// Whether it only reads, and so can be cancelled by not waiting for it.
        bool reads = false;
        /// Runs once it is cancelled, in place of saying that nothing was written.
        std::function<void()> onCancelled;
    };
    using Done = std::function<void(const QJsonObject& result)>;

    Operation(ReviewState& review, Outcome& outcome, QObject* parent);

    ReviewState& review() const { return m_review; }
    Outcome& outcome() const { return m_outcome; }
    bool isBusy() const { return m_busy; }
    /// Does nothing while another call is on its way. The changes are loaded again afterwards.
    void run(const Call& call, const Done& done);

signals:
    void busyChanged();

private:
    void settle(Call call, const Done& done, const QJsonArray& conflicts);

    ReviewState& m_review;
    Outcome& m_outcome;
    bool m_busy = false;
};

/// "a.txt" for one path, else "3 files".
QString namesOf(const QJsonValue& paths);

} // namespace paddock::ui
