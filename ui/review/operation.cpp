#include "ui/review/operation.h"

#include "ui/kit/long_call.h"
#include "ui/kit/wording.h"
#include "ui/review/conflict_dialog.h"
#include "ui/review/outcome.h"

namespace paddock::ui {

Operation::Operation(ReviewState& review, Outcome& outcome, QObject* parent)
    : QObject(parent), m_review(review), m_outcome(outcome)
{}

QObject* Operation::begin(const Options& options)
{
    if (std::exchange(m_busy, true))
        return nullptr;
    emit busyChanged();
    auto* waiting = new LongCall(this);
    const auto cancel = [this, options, kept = QPointer(waiting)] {
        if (!kept)
            return;
        if (options.reads) {
            end(kept);
            delete kept;
            return showCancelled(options);
        }
        m_outcome.showBusy(tr("Cancelling…"));
        m_review.api().cancel(kept, [this] { m_outcome.showBusy(tr("Too late to cancel. Finishing…")); });
    };
    m_outcome.showBusy(options.progress, {{tr("Cancel"), cancel}});
    return waiting;
}

void Operation::end(QObject* waiting)
{
    waiting->deleteLater();
    m_busy = false;
    emit busyChanged();
}

void Operation::showCancelled(const Options& options)
{
    options.onCancelled ? options.onCancelled() : m_outcome.inform(tr("Cancelled. Nothing was written."));
}

void Operation::showFailure(const Error& error, const Options& options, const Repeat& repeat)
{
    if (error.code() == Error::Code::Cancelled)
        return showCancelled(options);
    const auto conflicts = m_review.api().errorData<api::ErrorData>().conflicts;
    if (conflicts.empty() || !repeat)
        return m_outcome.fail(sentence(error));
    m_outcome.fail(tr("Nothing was written, because of a conflict."));
    auto* dialog = new ConflictDialog(conflicts, options.action, m_outcome.parentWidget());
    connect(dialog, &Dialog::submitted, this, [dialog, repeat] {
        const auto choices = dialog->choices();
        dialog->accept();
        repeat(choices);
    });
    dialog->open();
}

QString shownFiles(const std::vector<std::string>& paths)
{
    return paths.size() == 1 ? shown(paths[0])
                             : Operation::tr("%1 files").arg(QLocale().toString(std::ssize(paths)));
}

} // namespace paddock::ui
