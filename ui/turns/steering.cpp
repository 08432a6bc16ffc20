#include "ui/turns/steering.h"

#include "core/api/types/tasks.h"
#include "ui/client/state.h"
#include "ui/kit/dialog.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

#include <QBoxLayout>
#include <QStringList>

namespace paddock::ui {
namespace {

/// The agent reported the prompt, so it may hold keys that the user would not see and then send.
void offerPrompt(Steering::Desk& desk, const std::string& prompt)
{
    QStringList lines;
    for (const auto& line : wireOf(prompt).replace("\r\n", "\n").split('\n')) {
        auto cells = line.split('\t');
        for (auto& cell : cells)
            cell = shown(cell);
        lines << cells.join('\t');
    }
    // What the user has written stays.
    const bool isOwn = !desk.draft.trimmed().isEmpty() && desk.draft != desk.offered;
    desk.offered = lines.join('\n');
    desk.draft = isOwn ? desk.offered + "\n\n" + desk.draft : desk.offered;
}

QString withRestart(const QString& message, const std::string& notRestarted)
{
    return notRestarted.empty()
               ? message
               : message + ' ' + Steering::tr("It did not start again.") + ' ' + sentence(notRestarted);
}

} // namespace

Steering::Steering(Api& api, const State& state, Launcher& launcher, QWidget& owner)
    : QObject(&owner), m_api(api), m_state(state), m_launcher(launcher), m_owner(owner)
{
    connect(&state, &State::renamed, this,
            [this](const QString& from, const QString& to) { m_desks[bytesOf(to)] = deskOf(bytesOf(from)); });
    connect(&state, &State::sandboxesChanged, this, [this] {
        std::erase_if(m_desks, [this](const auto& entry) {
            return entry.first != m_awaited.second && !m_state.findSandbox(entry.first);
        });
        announceFork();
    });
}

std::shared_ptr<Steering::Desk> Steering::deskOf(const std::string& sandbox)
{
    auto& desk = m_desks[sandbox];
    if (!desk)
        desk = std::make_shared<Desk>();
    return desk;
}

std::pair<std::shared_ptr<Steering::Desk>, QObject*> Steering::begin(const std::string& sandbox,
                                                                     const QString& progress)
{
    const auto desk = deskOf(sandbox);
    if (std::exchange(desk->busy, true))
        return {};
    desk->failed = false;
    desk->message = progress;
    emit changed();
    return {desk, new LongCall(this)};
}

void Steering::settle(Desk& desk, const QString& message, bool failed, const std::string& backup)
{
    desk.busy = false;
    desk.message = message;
    desk.failed = failed;
    desk.backup = backup;
    emit changed();
}

void Steering::report(const std::string& sandbox, const QString& message)
{
    if (const auto desk = deskOf(sandbox); !desk->busy)
        settle(*desk, message);
}

void Steering::reportRestore(const std::string& sandbox, const api::SnapshotRestore::Reply& restored)
{
    if (const auto desk = deskOf(sandbox); !desk->busy)
        settle(*desk, withRestart(tr("Restored."), restored.notRestarted), !restored.notRestarted.empty(),
               restored.backup);
}

void Steering::send(const api::Sandbox& sandbox)
{
    const auto call = begin(sandbox.name, sandbox.isLive() ? tr("Sending…")
                                                           : tr("Starting %1…").arg(shown(sandbox.program)));
    if (!call.first)
        return;
    const api::SandboxSend params{.sandbox = sandbox.name,
                                  .text = bytesOf(call.first->draft.trimmed()),
                                  .terminal = m_launcher.terminal()};
    m_launcher.call(sandbox.project, params, call.second, [=, this](const Result<api::Sandbox>& reply) {
        call.second->deleteLater();
        if (reply)
            call.first->draft.clear();
        settle(*call.first, reply ? QString() : tr("Not sent.") + ' ' + sentence(reply.error()), !reply);
        if (!reply && reply.error().code() == Error::Code::Untrusted)
            m_launcher.askForTrust(wireOf(sandbox.project), &m_owner, [this, sandbox](bool trusted) {
                if (trusted)
                    send(sandbox);
            });
    });
}

void Steering::rewind(const api::Sandbox& sandbox, const api::Turn& turn)
{
    if (sandbox.activity != api::Activity::Working && sandbox.activity != api::Activity::Asks)
        return rewindNow(sandbox, turn.number);
    auto* dialog = new Dialog(tr("Stop the work under way?"), tr("Rewind anyway"), m_owner.window());
    dialog->body().addWidget(new Paragraph(tr("%1 has not finished. A rewind stops it, and starts it again "
                                              "before turn %2. Undo brings back the files.")
                                               .arg(shown(sandbox.program), QString::number(turn.number))));
    dialog->makeCancelTheDefault();
    connect(dialog, &Dialog::submitted, this, [this, dialog, sandbox, number = turn.number] {
        dialog->accept();
        rewindNow(sandbox, number);
    });
    dialog->open();
}

void Steering::rewindNow(const api::Sandbox& sandbox, int number)
{
    const auto call = begin(sandbox.name, tr("Rewinding…"));
    if (!call.first)
        return;
    m_launcher.call(
        sandbox.project, api::TurnRewind{.sandbox = sandbox.name, .number = number}, call.second,
        [=, this](const Result<api::TurnRewind::Reply>& reply) {
            call.second->deleteLater();
            if (!reply)
                return settle(*call.first, sentence(reply.error()), true);
            offerPrompt(*call.first, reply->prompt);
            const QString message = reply->conversation && !sandbox.agent.empty()
                                        ? tr("Files and conversation are back to before turn %1.")
                                        : tr("The files are back to before turn %1.");
            const QString exported =
                reply->exportsSince > 0
                    ? ' ' + tr("What you have exported since stays, until you undo that export in Changes.")
                    : QString();
            settle(*call.first, withRestart(message.arg(number) + exported, reply->notRestarted),
                   !reply->notRestarted.empty(), reply->backup);
            emit offered(wireOf(sandbox.name));
        });
}

void Steering::undo(const api::Sandbox& sandbox)
{
    const auto call = begin(sandbox.name, tr("Taking that back…"));
    if (!call.first)
        return;
    const api::SnapshotRestore params{.sandbox = sandbox.name, .tag = call.first->backup};
    m_launcher.call(sandbox.project, params, call.second,
                    [=, this](const Result<api::SnapshotRestore::Reply>& reply) {
                        call.second->deleteLater();
                        Desk& desk = *call.first;
                        if (!reply)
                            return settle(desk, sentence(reply.error()), true, params.tag);
                        if (desk.draft == std::exchange(desk.offered, {}))
                            desk.draft.clear();
                        settle(desk, withRestart(tr("That is taken back."), reply->notRestarted),
                               !reply->notRestarted.empty());
                    });
}

void Steering::fork(const api::Sandbox& sandbox, const api::Turn& turn)
{
    const auto call = begin(sandbox.name, tr("Making a new sandbox…"));
    if (!call.first)
        return;
    m_api.call(
        api::TurnFork{.sandbox = sandbox.name, .number = turn.number}, call.second,
        [=, this](const Result<api::Sandbox>& reply) {
            call.second->deleteLater();
            if (!reply)
                return settle(*call.first, sentence(reply.error()), true);
            m_awaited = {sandbox.name, reply->name};
            const auto desk = deskOf(reply->name);
            offerPrompt(*desk, turn.prompt);
            desk->message =
                tr("This new sandbox stands just before turn %1 of %2. Change the prompt, and send it.")
                    .arg(QString::number(turn.number), shown(sandbox.name));
            settle(*call.first, {});
            announceFork();
        });
}

void Steering::announceFork()
{
    if (m_awaited.second.empty() || !m_state.findSandbox(m_awaited.second))
        return;
    const auto [source, fork] = std::exchange(m_awaited, {});
    emit forked(wireOf(source), wireOf(fork));
    emit offered(wireOf(fork));
}

} // namespace paddock::ui
