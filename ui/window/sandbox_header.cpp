#include "ui/window/sandbox_header.h"

#include "core/api/types/sandbox_methods.h"
#include "ui/client/state.h"
#include "ui/client/status.h"
#include "ui/kit/icons.h"
#include "ui/kit/keys.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/pages/transfer_dialog.h"
#include "ui/pulls/pull_bar.h"
#include "ui/requests/grants_dialog.h"
#include "ui/requests/unanswered_link.h"
#include "ui/window/destination_link.h"
#include "ui/window/reach.h"
#include "ui/window/remove_dialog.h"
#include "ui/window/rename_dialog.h"
#include "ui/window/sandbox_notices.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QTimer>

namespace paddock::ui {

SandboxHeader::SandboxHeader(Api& api, const State& state, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_api(api), m_state(state), m_launcher(launcher),
      m_title(new Label({}, theme::Font::Title)), m_status(new Badge),
      m_agent(new Label({}, theme::Font::Body, theme::Color::Muted)),
      m_reach(new Paragraph({}, theme::Font::Body, theme::Color::Muted)), m_grants(new QPushButton),
      m_destination(new DestinationLink(api)), m_unanswered(new UnansweredLink(api, state)),
      m_tokens(new Label({}, theme::Font::Body, theme::Color::Muted)), m_pull(new PullBar(state, launcher)),
      m_notices(new SandboxNotices(api)), m_error(new Notice), m_pause(new QPushButton(tr("Pause"))),
      m_stop(new QPushButton(tr("Stop"))), m_start(new QPushButton(tr("Start again"))),
      m_startAnew(new QPushButton(tr("New conversation"))), m_remove(new QPushButton(tr("Remove…")))
{
    m_title->setElide(Qt::ElideRight);
    m_agent->setElide(Qt::ElideRight);
    m_reach->setElide(Qt::ElideLeft);
    auto* top = new QHBoxLayout;
    top->setSpacing(theme::space(2));
    top->addWidget(m_title);
    top->addWidget(m_status);
    top->addWidget(m_agent, 1);
    for (auto* button : {m_pause, m_stop, m_start, m_startAnew, m_remove}) {
        button->setFocusPolicy(Qt::TabFocus);
        top->addWidget(button);
    }
    top->addWidget(makeMoreButton());
    theme::makeLink(m_grants);
    m_grants->setFocusPolicy(Qt::TabFocus);
    // A link that made the line higher would resize the terminal.
    m_reach->setMinimumHeight(fontMetrics().height() + theme::space(2) + 1);
    auto* facts = new QHBoxLayout;
    facts->setSpacing(theme::space(1));
    facts->addWidget(m_reach, 1);
    for (auto* fact : std::initializer_list<QWidget*>{m_grants, m_destination, m_unanswered, m_tokens})
        facts->addWidget(fact);
    facts->addStretch();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), theme::space(2));
    layout->setSpacing(theme::space(1));
    layout->addLayout(top);
    layout->addLayout(facts);
    layout->addWidget(m_pull);
    layout->addWidget(m_notices);
    layout->addWidget(m_error);

    m_stop->setIcon(icon("stop"));
    m_start->setIcon(icon("play"));
    m_remove->setIcon(icon("bin"));
    bindKeys(m_pause, Qt::CTRL | Qt::SHIFT | Qt::Key_B, tr("Pause or resume"));
    bindKeys(m_stop, Qt::CTRL | Qt::SHIFT | Qt::Key_K);
    bindKeys(m_start, Qt::CTRL | Qt::SHIFT | Qt::Key_G);
    m_error->addDismissButton();
    connect(m_pause, &QPushButton::clicked, this, &SandboxHeader::togglePause);
    connect(m_stop, &QPushButton::clicked, this, &SandboxHeader::stop);
    connect(m_start, &QPushButton::clicked, this, [this] { startAgain(false); });
    connect(m_startAnew, &QPushButton::clicked, this, [this] { startAgain(true); });
    connect(m_remove, &QPushButton::clicked, this,
            [this] { (new RemoveDialog(m_api, m_sandbox, window()))->open(); });
    connect(m_grants, &QPushButton::clicked, this,
            [this] { (new GrantsDialog(m_api, m_state, m_sandbox, window()))->open(); });
    connect(m_destination, &DestinationLink::failed, this,
            [this](const QString& reason) { m_error->complain(reason); });
    connect(&state, &State::grantsChanged, this, &SandboxHeader::describeReach);
    auto* ageing = new QTimer(this);
    connect(ageing, &QTimer::timeout, this, &SandboxHeader::describeState);
    ageing->start(std::chrono::seconds(20));
}

auto SandboxHeader::whileBusy()
{
    m_busy.insert(m_sandbox.name);
    m_error->hide();
    refresh();
    return [this, name = m_sandbox.name](const auto& reply) {
        m_busy.erase(name);
        refresh();
        if (!reply && reply.error().code() != Error::Code::Cancelled)
            m_error->complain(sentence(reply.error()));
    };
}

QPushButton* SandboxHeader::makeMoreButton()
{
    auto* more = new QPushButton(tr("More"));
    more->setFocusPolicy(Qt::TabFocus);
    more->setMenu(new QMenu(more));
    const auto transfer = [this](TransferDialog::Direction direction) {
        (new TransferDialog(m_launcher, m_sandbox, direction, window()))->open();
    };
    more->menu()->addAction(tr("Repeat this run in a new sandbox"), this, [this] {
        m_launcher.start(m_sandbox.project, api::SandboxRerun{.sandbox = m_sandbox.name}, this, whileBusy());
    });
    more->menu()->addAction(tr("Copy a file in…"), this, [=] { transfer(TransferDialog::Direction::In); });
    more->menu()->addAction(tr("Copy a file out…"), this, [=] { transfer(TransferDialog::Direction::Out); });
    more->menu()->addAction(tr("Rename…"), this,
                            [this] { (new RenameDialog(m_api, m_sandbox, window()))->open(); });
    return more;
}

void SandboxHeader::setSandbox(const api::Sandbox& sandbox)
{
    if (sandbox.name != m_sandbox.name)
        m_error->hide();
    m_sandbox = sandbox;
    refresh();
}

void SandboxHeader::describeState()
{
    using theme::Color;
    const auto status = Status::of(m_sandbox);
    const auto fill =
        status.asks() ? Color::WaitingFill : (status.ink == Color::Bad ? Color::BadFill : Color::Selection);
    const auto title = Status::titleOf(m_sandbox);
    const auto name = shown(m_sandbox.name);
    m_title->setText(title);
    m_status->set(status.word, fill == Color::Selection ? Color::Text : status.ink, fill, status.symbol);
    const auto program = shown(m_sandbox.program);
    QStringList facts{program, status.detail, status.age, name == title ? QString() : name};
    facts.removeAll(QString());
    m_agent->setText(facts.join(" · "));
    // A long title leaves room for the agent's name.
    m_agent->setMinimumWidth(fontMetrics().horizontalAdvance(program.left(12) + " · …"));

    const auto tokens = Status::tokensOf(m_sandbox);
    m_tokens->setText(tokens);
    m_tokens->setVisible(!tokens.isEmpty());
    m_tokens->setToolTip(m_sandbox.tokensReported
                             ? tr("Some of these are the agent’s word. Paddock could not count them itself.")
                             : tr("Paddock counted these in the model’s replies."));
}

void SandboxHeader::refresh()
{
    describeState();
    const bool live = m_sandbox.isLive();
    for (auto* button : {m_stop, m_start, m_remove}) {
        button->setVisible((button == m_stop) == live);
        button->setEnabled(!m_busy.contains(m_sandbox.name));
    }
    m_startAnew->setVisible(!live && !m_sandbox.conversation.empty());
    m_startAnew->setEnabled(m_start->isEnabled());
    const bool paused = m_sandbox.state == api::SandboxState::Suspended;
    m_pause->setVisible(paused || m_sandbox.state == api::SandboxState::Running);
    m_pause->setText(paused ? tr("Resume") : tr("Pause"));
    m_pause->setIcon(icon(paused ? "play" : "pause"));
    describeReach();
    m_destination->setSandbox(m_sandbox);
    m_unanswered->setSandbox(m_sandbox.name);
    m_pull->setSandbox(m_sandbox);
    m_notices->setSandbox(m_sandbox);
}

void SandboxHeader::describeReach()
{
    const auto grants = m_state.grantsOf(m_sandbox);
    const auto reach = Reach::of(m_sandbox, grants);
    const auto path = shownPath(m_sandbox.project);
    m_reach->compose(reach.summary, {{path, theme::Font::Mono}});
    // What follows it stands right after its last word.
    m_reach->setMaximumWidth(
        widthOf({{reach.summary.arg(QString("")), theme::Font::Body}, {path, theme::Font::Mono}}) + 2);
    m_reach->setToolTip(plainToolTip((m_reach->text() + "\n\n" + reach.details).trimmed()));
    m_grants->setText(GrantsDialog::summaryOf(grants));
    m_grants->setAccessibleName(tr("Grants: %1").arg(m_grants->text()));
    m_grants->setVisible(!grants.empty());
}

// It locks no button, so that Stop works while a pause is under way.
void SandboxHeader::togglePause()
{
    m_error->hide();
    const auto done = [this](const Result<api::Sandbox>& reply) {
        if (!reply)
            m_error->complain(sentence(reply.error()));
    };
    if (m_sandbox.state == api::SandboxState::Suspended)
        m_api.call(api::SandboxResume{m_sandbox.name}, this, done);
    else
        m_api.call(api::SandboxSuspend{m_sandbox.name}, this, done);
}

void SandboxHeader::stop()
{
    m_api.call(api::SandboxStop{m_sandbox.name}, this, whileBusy());
}

void SandboxHeader::startAgain(bool newConversation)
{
    m_launcher.start(m_sandbox.project,
                     api::SandboxStart{.sandbox = m_sandbox.name, .newConversation = newConversation}, this,
                     whileBusy());
}

} // namespace paddock::ui
