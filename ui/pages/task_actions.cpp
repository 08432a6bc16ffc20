#include "ui/pages/task_actions.h"

#include "core/api/types/removal.h"
#include "core/api/types/sandbox_methods.h"
#include "core/api/types/tasks.h"
#include "ui/client/status.h"
#include "ui/kit/dialog.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

#include <QBoxLayout>
#include <QPushButton>
#include <memory>

namespace paddock::ui {
namespace {

/// For a call whose reply matters only if it is an error.
auto outcomeTo(const std::function<void(const Result<>&)>& done)
{
    return [done](const auto& reply) { done(reply ? Result<>() : Result<>(fail(reply.error()))); };
}

} // namespace

TaskActions::TaskActions(Api& api, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_api(api), m_launcher(launcher), m_outcome(new Notice),
      m_undo(m_outcome->addButton(tr("Undo"))), m_failure(new Notice)
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    for (auto* notice : {m_outcome, m_failure}) {
        notice->addDismissButton();
        layout->addWidget(notice);
    }
    connect(m_undo, &QPushButton::clicked, this, &TaskActions::undo);
}

bool TaskActions::canResume(const api::Sandbox& sandbox)
{
    return !sandbox.isLive() || sandbox.state == api::SandboxState::Suspended;
}

void TaskActions::begin()
{
    m_failures.clear();
    m_failure->hide();
    m_outcome->hide();
    m_busy = true;
    emit busyChanged();
}

void TaskActions::end()
{
    m_busy = false;
    emit busyChanged();
}

void TaskActions::noteFailure(const api::Sandbox& sandbox, const Error& error)
{
    constexpr qsizetype mostTold = 5;
    if (error.code() == Error::Code::Cancelled)
        return;
    m_failures << tr("%1: %2").arg(Status::titleOf(sandbox), sentence(error));
    auto lines = m_failures.mid(0, mostTold);
    if (m_failures.size() > mostTold)
        lines << tr("And %1 more.").arg(m_failures.size() - mostTold);
    m_failure->complain(lines.join('\n'));
}

void TaskActions::forEach(Sandboxes sandboxes, const Step& step, const std::function<void()>& then)
{
    if (sandboxes.empty()) {
        end();
        if (then)
            then();
        return;
    }
    const api::Sandbox first = sandboxes.front();
    sandboxes.erase(sandboxes.begin());
    step(first, [=, this](const Result<>& outcome) {
        auto rest = sandboxes;
        if (!outcome)
            noteFailure(first, outcome.error());
        // The user has declined to trust that project's policy.
        if (!outcome && outcome.error().code() == Error::Code::Cancelled)
            std::erase_if(rest, [&](const api::Sandbox& other) { return other.project == first.project; });
        forEach(std::move(rest), step, then);
    });
}

void TaskActions::resume(Sandboxes sandboxes)
{
    std::erase_if(sandboxes, std::not_fn(canResume));
    begin();
    forEach(std::move(sandboxes), [this](const api::Sandbox& sandbox, const Done& done) {
        if (sandbox.isLive())
            m_api.call(api::SandboxResume{sandbox.name}, this, outcomeTo(done));
        else
            m_launcher.resume(sandbox, this, outcomeTo(done));
    });
}

/// All together, since an agent may take seconds to end.
void TaskActions::stop(Sandboxes sandboxes)
{
    std::erase_if(sandboxes, std::not_fn(&api::Sandbox::isLive));
    if (sandboxes.empty())
        return;
    begin();
    const auto left = std::make_shared<std::size_t>(sandboxes.size());
    for (const auto& sandbox : sandboxes)
        m_api.call(api::SandboxStop{sandbox.name}, this, [=, this](const Result<api::Sandbox>& reply) {
            if (!reply)
                noteFailure(sandbox, reply.error());
            else if (!sandbox.unread) // The user's own stop is no news.
                m_api.call(api::SandboxMarkSeen{sandbox.name});
            if (--*left == 0)
                end();
        });
}

void TaskActions::remove(const Sandboxes& sandboxes)
{
    const auto forGood = std::make_shared<QStringList>();
    const auto look = [this, forGood](const api::Sandbox& sandbox, const Done& done) {
        m_api.call(api::SandboxLeftovers{sandbox.name}, this,
                   [=](const Result<api::SandboxLeftovers::Reply>& left) {
                       // What cannot be looked at is put aside.
                       if (left && !left->recoverable)
                           *forGood << (left->work ? tr("%1, with work that was not exported")
                                                   : tr("%1, which has no work to keep"))
                                           .arg(Status::titleOf(sandbox));
                       done({});
                   });
    };
    begin();
    forEach(sandboxes, look,
            [=, this] { forGood->isEmpty() ? removeNow(sandboxes) : confirmRemoval(sandboxes, *forGood); });
}

void TaskActions::confirmRemoval(const Sandboxes& sandboxes, const QStringList& forGood)
{
    constexpr qsizetype mostNamed = 10;
    auto* dialog =
        new Dialog(counted(std::ssize(sandboxes), tr("Remove 1 sandbox?"), tr("Remove %1 sandboxes?")),
                   tr("Remove"), window());
    auto lines =
        QStringList{tr("These are deleted at once, which cannot be undone:")} + forGood.mid(0, mostNamed);
    if (forGood.size() > mostNamed)
        lines << tr("and %1 more").arg(forGood.size() - mostNamed);
    dialog->body().addWidget(new Paragraph(lines.join('\n')));
    theme::makeDestructive(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    connect(dialog, &Dialog::submitted, this, [=, this] {
        dialog->accept();
        removeNow(sandboxes);
    });
    dialog->open();
}

void TaskActions::removeNow(const Sandboxes& sandboxes)
{
    const auto count = std::make_shared<qint64>(0);
    const auto removeOne = [this, count](const api::Sandbox& sandbox, const Done& done) {
        m_api.call(api::SandboxRemove{.sandbox = sandbox.name, .force = true}, this,
                   [=, this](const Result<api::SandboxRemove::Reply>& reply) {
                       *count += reply ? 1 : 0;
                       if (reply && reply->recoverableUntil)
                           m_removed.push_back(sandbox);
                       outcomeTo(done)(reply);
                   });
    };
    m_removed.clear();
    begin();
    forEach(sandboxes, removeOne, [this, count] {
        if (*count == 0)
            return;
        auto words = counted(*count, tr("Removed 1 sandbox."), tr("Removed %1 sandboxes."));
        if (!m_removed.empty())
            words += ' ' + tr("“Recently removed” keeps %1 for seven days.").arg(m_removed.size());
        m_undo->setVisible(!m_removed.empty());
        m_outcome->inform(words);
    });
}

void TaskActions::undo()
{
    begin();
    forEach(std::exchange(m_removed, {}), [this](const api::Sandbox& sandbox, const Done& done) {
        m_api.call(api::SandboxRecover{sandbox.name}, this, outcomeTo(done));
    });
}

} // namespace paddock::ui
