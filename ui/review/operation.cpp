#include "ui/review/operation.h"

#include "ui/kit/long_call.h"
#include "ui/kit/wording.h"
#include "ui/review/conflict_dialog.h"
#include "ui/review/outcome.h"

namespace paddock::ui {

Operation::Operation(ReviewState& review, Outcome& outcome, QObject* parent)
    : QObject(parent), m_review(review), m_outcome(outcome)
{}

void Operation::run(const Call& call, const Done& done)
{
    if (std::exchange(m_busy, true))
        return;
    emit busyChanged();
    auto* waiting = new LongCall(this);
    const auto end = [this, waiting] {
        waiting->deleteLater();
        m_busy = false;
        emit busyChanged();
    };
    const auto cancelled = [this, own = call.onCancelled] {
        own ? own() : m_outcome.inform(tr("Cancelled. Nothing was written."));
    };
    const auto cancel = [this, end, cancelled, reads = call.reads, kept = QPointer(waiting)] {
        if (!kept)
            return;
        if (reads) {
            end();
            delete kept;
            return cancelled();
        }
        m_outcome.showBusy(tr("Cancelling…"));
        m_review.api().cancel(kept, [this] { m_outcome.showBusy(tr("Too late to cancel. Finishing…")); });
    };
    m_outcome.showBusy(call.progress, {{tr("Cancel"), cancel}});
    const auto finish = [this, call, done, end, cancelled](const Api::Reply& reply) {
        end();
        const QJsonArray conflicts = m_review.api().errorData()["conflicts"].toArray();
        if (reply)
            done(reply->toObject());
        else if (reply.error().code() == Error::Code::Cancelled)
            cancelled();
        else if (!conflicts.isEmpty() && !call.action.isEmpty())
            settle(call, done, conflicts);
        else
            m_outcome.fail(sentence(reply.error()));
        m_review.reload();
    };
    if (call.asUser)
        m_review.callAsUser(call.method, call.params, waiting, finish);
    else
        m_review.call(call.method, call.params, waiting, finish);
}

void Operation::settle(Call call, const Done& done, const QJsonArray& conflicts)
{
    m_outcome.fail(tr("Nothing was written, because of a conflict."));
    auto* dialog = new ConflictDialog(conflicts, call.action, m_outcome.parentWidget());

    connect(dialog, &Dialog::submitted, this, [this, dialog, call = std::move(call), done]() mutable {
        QJsonObject choices = call.params.value("resolve").toObject();
        for (const auto& path : dialog->choices().keys())
            choices[path] = dialog->choices()[path];
        call.params["resolve"] = choices;
        dialog->accept();
        run(call, done);
    });
    dialog->open();
}

QString namesOf(const QJsonValue& paths)
{
    const auto count = paths.toArray().size();
    return count == 1 ? shown(paths[0]) : Operation::tr("%1 files").arg(QLocale().toString(count));
}

} // namespace paddock::ui
