#include "ui/turns/turns_view.h"

#include "ui/client/state.h"
#include "ui/kit/click_guard.h"
#include "ui/kit/keys.h"
#include "ui/kit/notice.h"
#include "ui/kit/wording.h"
#include "ui/turns/entry_diff.h"
#include "ui/turns/entry_list.h"
#include "ui/turns/prompt_box.h"

#include <QBoxLayout>
#include <QDateTime>
#include <QElapsedTimer>
#include <QPushButton>
#include <algorithm>

namespace paddock::ui {
namespace {

const Entry* lastTurnOf(const std::vector<Entry>& entries)
{
    const auto last = std::find_if(entries.rbegin(), entries.rend(),
                                   [](const Entry& entry) { return entry.kind == Entry::Kind::Turn; });
    return last == entries.rend() ? nullptr : &*last;
}

} // namespace

TurnsView::TurnsView(Api& api, const State& state, Launcher& launcher, QWidget* parent)
    : QSplitter(parent), m_api(api), m_state(state), m_dialogs(api, launcher, *this),
      m_steering(new Steering(api, state, launcher, *this)), m_desk(m_steering->deskOf({})),
      m_list(new EntryList), m_notice(new Notice), m_undo(m_notice->addButton(tr("Undo"))),
      m_dismiss(m_notice->addButton(tr("Dismiss"))), m_prompt(new PromptBox), m_diff(new EntryDiff(api))
{
    layOut();
    connectParts();
    m_again.setSingleShot(true);
    connect(&m_again, &QTimer::timeout, this, &TurnsView::reload);
    connect(&state, &State::sandboxesChanged, this, &TurnsView::present);
    connect(&state, &State::loaded, this, [this] {
        m_diff->forget();
        reload();
    });
}

void TurnsView::layOut()
{
    auto* take = new QPushButton(tr("Take snapshot…"));
    theme::makeLink(take);
    take->setFont(theme::font(theme::Font::Small));
    take->setFocusPolicy(Qt::TabFocus);
    bindKeys(take, Qt::CTRL | Qt::SHIFT | Qt::Key_S);
    connect(take, &QPushButton::clicked, this, [this] { m_dialogs.take(m_sandbox); });
    m_prompt->links().addWidget(take);
    m_notice->makeBanner();

    auto* column = new QWidget;
    auto* layout = new QVBoxLayout(column);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_list, 1);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(m_notice);
    layout->addWidget(m_prompt);
    addWidget(column);
    addWidget(m_diff);
    setChildrenCollapsible(false);
    setSizes({4200, 5800});
    // It turns upright where there is no room for two columns.
    setMinimumWidth(m_list->minimumSizeHint().width());
    setFocusProxy(m_list);
}

void TurnsView::connectParts()
{
    connect(m_list, &EntryList::chosen, this, [this](const QString& key) {
        m_chosen = key;
        present();
    });
    connect(&m_list->card(), &EntryCard::wanted, this, &TurnsView::act);
    connect(m_prompt, &PromptBox::edited, this, [this](const QString& text) { m_desk->draft = text; });
    connect(m_prompt, &PromptBox::submitted, this, [this] {
        m_chosen.clear();
        m_steering->send(m_sandbox);
    });
    connect(m_undo, &QPushButton::clicked, this, [this] { m_steering->undo(m_sandbox); });
    connect(m_dismiss, &QPushButton::clicked, this, [this] { m_steering->report(m_sandbox.name, {}); });
    connect(m_steering, &Steering::changed, this, &TurnsView::showDesk);
    connect(m_steering, &Steering::offered, this, [this](const QString& name) {
        if (isVisible() && bytesOf(name) == m_sandbox.name)
            m_prompt->setFocus();
    });
    connect(m_steering, &Steering::forked, this, [this](const QString& source, const QString& fork) {
        if (isVisible() && bytesOf(source) == m_sandbox.name)
            emit sandboxWanted(fork);
    });
}

void TurnsView::setSandbox(const api::Sandbox& sandbox)
{
    const auto before = std::exchange(m_sandbox, sandbox);
    const bool another = before.name != sandbox.name || before.created != sandbox.created;
    if (another || (sandbox.unread && !isActiveWindow())) {
        m_seen = sandbox.seen;
        m_returned = {QDateTime::currentMSecsSinceEpoch()};
    }
    if (another) {
        m_desk = m_steering->deskOf(sandbox.name);
        m_turns.clear();
        m_snapshots.clear();
        m_chosen.clear();
        m_loading.reset();
        m_loadError.clear();
        m_isLoaded = false;
        m_diff->forget();
        m_diff->showNothing({});
        m_list->setContent({});
        m_list->setIntroduction({});
        showDesk();
    }
    m_prompt->setSandbox(sandbox);
    if (another || before.revision != sandbox.revision || before.state != sandbox.state ||
        before.turns != sandbox.turns || before.activity != sandbox.activity ||
        before.tokens != sandbox.tokens)
        reload();
}

void TurnsView::showEvent(QShowEvent* /*event*/)
{
    m_diff->forget();
    reload();
}

void TurnsView::resizeEvent(QResizeEvent* event)
{
    const auto fitting = width() < 48 * fontMetrics().height() ? Qt::Vertical : Qt::Horizontal;
    if (fitting != orientation()) {
        setOrientation(fitting);
        setSizes(fitting == Qt::Vertical ? QList{6000, 4000} : QList{4200, 5800});
    }
    QSplitter::resizeEvent(event);
}

/// One load at a time, however fast the sandbox changes.
void TurnsView::reload()
{
    m_isStale = m_loading != nullptr;
    if (m_loading || !isVisible() || m_sandbox.name.empty())
        return;
    m_loading = std::make_unique<QObject>();
    QElapsedTimer clock;
    clock.start();
    m_api.call(api::TurnList{m_sandbox.name}, m_loading.get(),
               [this, clock](Result<api::TurnList::Reply> turns) {
                   m_api.call(api::SnapshotList{m_sandbox.name}, m_loading.get(),
                              [this, clock,
                               turns = std::move(turns)](Result<api::SnapshotList::Reply> snapshots) mutable {
                                  if (turns)
                                      m_turns = std::move(*turns);
                                  if (snapshots)
                                      m_snapshots = std::move(*snapshots);
                                  finishLoad(!turns       ? sentence(turns.error())
                                             : !snapshots ? sentence(snapshots.error())
                                                          : QString(),
                                             clock.elapsed());
                              });
               });
}

void TurnsView::finishLoad(const QString& error, qint64 tookMs)
{
    m_loading.release()->deleteLater();
    m_isLoaded = true;
    // A lost daemon has a banner of its own.
    m_loadError = m_api.isConnected() ? error : QString();
    present();
    if (m_isStale)
        return reload();
    // A command or a connection raises no revision.
    if (!m_turns.empty() && m_turns.back().state == api::TurnState::Working)
        m_again.start(std::chrono::milliseconds(std::clamp<qint64>(10 * tookMs, 1000, 10000)));
}

void TurnsView::present()
{
    if (!m_isLoaded || !isVisible())
        return;
    const auto others = m_state.sandboxesIn(m_sandbox.project);
    EntryList::Content content{.entries = Entry::listOf(m_sandbox, m_turns, m_snapshots, others),
                               .hasAgent = !m_sandbox.agent.empty()};
    const auto& entries = content.entries;
    const Entry* last = lastTurnOf(entries);
    const QString usual = last ? last->key : "now";
    if (m_chosen == usual || std::ranges::count(entries, m_chosen, &Entry::key) == 0)
        m_chosen.clear();
    content.open = m_chosen.isEmpty() ? usual : m_chosen;
    const auto unseen = std::ranges::find_if(entries, [this](const Entry& entry) {
        const auto wasMissed = [this](api::Time time) { return m_seen < time && time <= m_returned; };
        return m_seen && (wasMissed(entry.turn.began) || wasMissed(entry.turn.ended));
    });
    content.firstUnseen = unseen == entries.end() ? QString() : unseen->key;

    introduce();
    m_list->setContent(content);
    m_diff->follow(m_sandbox, m_list->card().entry(), entries, others);
}

void TurnsView::introduce()
{
    if (!m_loadError.isEmpty())
        return m_list->setIntroduction(tr("The turns cannot be listed"), m_loadError);
    if (!m_turns.empty())
        return m_list->setIntroduction({});
    m_list->setIntroduction(
        tr("No turns yet"),
        (m_sandbox.agent.empty() ? tr("%1 has reported no prompt. An agent does so by itself, and any "
                                      "command can with “paddock-ask report”. "
                                      "Meanwhile, a snapshot keeps a state to come back to.")
                                 : tr("Each prompt that you give %1 appears here, with its answer, the "
                                      "commands that ran and the files that "
                                      "changed. You can rewind to before any of them."))
            .arg(m_sandbox.program.empty() ? tr("It") : shown(m_sandbox.program).left(30)));
}

void TurnsView::showDesk()
{
    const Steering::Desk& desk = *m_desk;
    m_prompt->setText(desk.draft);
    m_prompt->setBusy(desk.busy);
    m_list->card().setBusy(desk.busy);
    if (m_notice->isAncestorOf(window()->focusWidget()))
        m_list->setFocus();
    if (m_undo->isHidden() && !desk.busy)
        ignoreClicksForAMoment(*m_undo);
    m_undo->setVisible(!desk.busy && !desk.backup.empty());
    m_dismiss->setVisible(!desk.busy);
    if (desk.message.isEmpty())
        m_notice->hide();
    else
        desk.failed ? m_notice->complain(desk.message) : m_notice->inform(desk.message);
}

void TurnsView::act(EntryCard::Action action)
{
    using enum EntryCard::Action;
    const Entry entry = m_list->card().entry();
    const api::Turn& turn = entry.turn;
    const std::string name = m_sandbox.name;
    const QString title = entry.kind == Entry::Kind::Snapshot ? shown(entry.key) : entry.name;
    switch (action) {
    case Rewind:
        return m_steering->rewind(m_sandbox, turn);
    case TryAnotherWay:
        return m_steering->fork(m_sandbox, turn);
    case Restore:
        return m_dialogs.restore(m_sandbox, entry.key, title,
                                 [this, name](const api::SnapshotRestore::Reply& restored) {
                                     m_steering->reportRestore(name, restored);
                                 });
    case Fork:
        return m_dialogs.fork(m_sandbox, entry.key, title, [this, name](const api::Sandbox& fork) {
            m_steering->report(name,
                               tr("The fork %1 is in the sidebar, ready to start.").arg(shown(fork.name)));
        });
    case Delete:
        return m_dialogs.remove(m_sandbox, entry.key);
    case Open:
        emit sandboxWanted(entry.key.section(':', 0, 0));
        return;
    case ShowCommands:
        emit commandsWanted(turn.began, turn.ended,
                            tr("Only turn %1, which began at %2.").arg(entry.name, shownMoment(turn.began)));
        return;
    }
}

} // namespace paddock::ui
