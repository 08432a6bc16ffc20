#pragma once

#include "core/api/types/error_data.h"
#include "ui/review/review_state.h"

namespace paddock::ui {

class Outcome;

/// The common part of what writes to the project or the sandbox: one call at a time, its progress,
/// Cancel and failure in the outcome, and a dialog for conflicts. It borrows both, and has to end before
/// either.
class Operation : public QObject {
    Q_OBJECT
public:
    struct Options {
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

    Operation(ReviewState& review, Outcome& outcome, QObject* parent);

    ReviewState& review() const { return m_review; }
    Outcome& outcome() const { return m_outcome; }
    bool isBusy() const { return m_busy; }
    /// Does nothing while another call is on its way. The changes are loaded again afterwards.
    template <typename M>
    void run(const M& params, const Options& options,
             const std::function<void(const typename M::Reply&)>& done)
    {
        QObject* const waiting = begin(options);
        if (!waiting)
            return;
        const auto finish = [=, this](const Result<typename M::Reply>& reply) {
            end(waiting);
            Repeat repeat;
            if constexpr (requires { params.merging; })
                repeat = [this, again = params, options, done](const Choices& choices) mutable {
                    for (const auto& [path, choice] : choices)
                        again.merging.resolve[path] = choice;
                    run(again, options, done);
                };
            if (reply)
                done(*reply);
            else
                showFailure(reply.error(), options, repeat);
            m_review.reload();
        };
        if constexpr (requires { params.context; }) {
            if (options.asUser)
                return m_review.callAsUser(params, waiting, finish);
        }
        m_review.call(params, waiting, finish);
    }

signals:
    void busyChanged();

private:
    using Choices = std::map<std::string, api::Resolution>;
    /// Makes the call again, with these conflicts settled too.
    using Repeat = std::function<void(const Choices&)>;

    /// The context for the call, or null while another is on its way.
    QObject* begin(const Options& options);
    void end(QObject* waiting);
    void showCancelled(const Options& options);
    void showFailure(const Error& error, const Options& options, const Repeat& repeat);

    ReviewState& m_review;
    Outcome& m_outcome;
    bool m_busy = false;
};

/// "a.txt" for one path, else "3 files".
QString shownFiles(const std::vector<std::string>& paths);

} // namespace paddock::ui
