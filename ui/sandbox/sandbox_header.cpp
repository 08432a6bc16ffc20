#include "ui/sandbox/sandbox_header.h"

#include "ui/common/notice.h"
#include "ui/common/paragraph.h"
#include "ui/common/wording.h"
#include "ui/launch/launcher.h"
#include "ui/sandbox/remove_dialog.h"
#include "ui/state/state.h"
#include "ui/state/status.h"

#include <QBoxLayout>
#include <QPushButton>

namespace paddock::ui {
namespace {

QString noticeKey(const QJsonObject& sandbox, const QJsonValue& notice)
{
    return sandbox["name"].toString() + ' ' + sandbox["created"].toString() + ' ' + notice.toString();
}

} // namespace

SandboxHeader::SandboxHeader(Api& api, const State& state, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_api(api), m_state(state), m_launcher(launcher),
      m_name(new Label({}, theme::Font::Title)), m_status(new Badge),
      m_agent(new Label({}, theme::Font::Body, theme::Color::Muted)),
      m_reach(new Paragraph({}, theme::Font::Body, theme::Color::Muted)), m_notices(new Notice),
      m_error(new Notice), m_stop(new QPushButton(tr("Stop"))), m_start(new QPushButton(tr("Start again"))),
      m_remove(new QPushButton(tr("Remove…")))
{
    m_name->setElide(Qt::ElideRight);
    m_agent->setElide(Qt::ElideRight);
    m_reach->setElide(Qt::ElideLeft);
    auto* top = new QHBoxLayout;
    top->setSpacing(theme::space(2));
    top->addWidget(m_name);
    top->addWidget(m_status);
    top->addWidget(m_agent, 1);
    for (auto* button : {m_stop, m_start, m_remove}) {
        button->setFocusPolicy(Qt::TabFocus);
        top->addWidget(button);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), theme::space(2));
    layout->setSpacing(theme::space(1));
    layout->addLayout(top);
    layout->addWidget(m_reach);
    layout->addWidget(m_notices);
    layout->addWidget(m_error);

    m_error->addDismissButton();
    connect(m_notices->addDismissButton(), &QPushButton::clicked, this, [this] {
        for (const auto notice : m_sandbox.value("notices").toArray())
            m_dismissed << noticeKey(m_sandbox, notice);
    });
    connect(m_stop, &QPushButton::clicked, this, &SandboxHeader::stop);
    connect(m_start, &QPushButton::clicked, this, &SandboxHeader::startAgain);
    connect(m_remove, &QPushButton::clicked, this,
            [this] { (new RemoveDialog(m_api, m_sandbox, window()))->open(); });
    connect(&state, &State::grantsChanged, this, &SandboxHeader::describeReach);
}

void SandboxHeader::setSandbox(const QJsonObject& sandbox)
{
    if (sandbox["name"] != m_sandbox.value("name"))
        m_error->hide();
    m_sandbox = sandbox;
    refresh();
}

void SandboxHeader::refresh()
{
    using theme::Color;
    const auto status = Status::of(m_sandbox);
    const auto fill = status.ink == Color::Waiting
                          ? Color::WaitingFill
                          : (status.ink == Color::Bad ? Color::BadFill : Color::Selection);
    m_name->setText(shown(m_sandbox.value("name")));
    m_status->set(status.word, status.ink == Color::Muted ? Color::Text : status.ink, fill, status.symbol);
    m_agent->setText(shown(m_sandbox.value("title")));

    const bool live = isLive(m_sandbox);
    for (auto* button : {m_stop, m_start, m_remove}) {
        button->setVisible((button == m_stop) == live);
        button->setEnabled(!m_busy.contains(m_sandbox.value("name").toString()));
    }
    describeReach();
    showNotices();
}

void SandboxHeader::describeReach()
{
    const auto& sandbox = std::as_const(m_sandbox);
    QStringList hosts;
    for (const auto* field : {"allow", "allow_private"})
        for (const auto host : sandbox[field].toArray())
            hosts << shown(host);
    for (const auto& grant : m_state.grantsFor(sandbox))
        if (grant["verdict"] == "allow" && grant["kind"] == "host")
            hosts << shown(grant["target"]);
    hosts.removeDuplicates();

    const bool asks = sandbox["ask"].toBool();
    auto words =
        asks ? tr("Can reach a copy of %1 and %2; asks for more.") : tr("Can reach a copy of %1 and %2.");
    if (hosts.isEmpty())
        words = asks ? tr("Can reach a copy of %1; asks before any host.")
                     : tr("Can reach a copy of %1, and no host.");
    words += ' ';
    words += sandbox["exports"].toInt() > 0 ? tr("Your project has only what you exported.")
                                            : tr("Your project is unchanged.");
    m_reach->compose(words, {{shownPath(sandbox["project"]), theme::Font::Mono},
                             {counted(hosts.size(), tr("1 host"), tr("%1 hosts")), theme::Font::Body}});
    m_reach->setToolTip(
        plainToolTip(hosts.isEmpty() ? m_reach->text() : m_reach->text() + "\n\n" + hosts.join('\n')));
}

void SandboxHeader::showNotices()
{
    QStringList notices;
    for (const auto notice : m_sandbox.value("notices").toArray())
        if (!m_dismissed.contains(noticeKey(m_sandbox, notice)))
            notices << sentence({Error::Code::State, bytesOf(notice)});
    notices.isEmpty() ? m_notices->hide() : m_notices->inform(notices.join('\n'));
}

auto SandboxHeader::whileBusy()
{
    const auto name = m_sandbox.value("name").toString();
    m_busy << name;
    m_error->hide();
    refresh();
    return [this, name](const Api::Reply& reply) {
        m_busy.remove(name);
        refresh();
        if (!reply && reply.error().code() != Error::Code::Cancelled)
            m_error->complain(sentence(reply.error()));
    };
}

void SandboxHeader::stop()
{
    m_api.call("sandbox.stop", {{"sandbox", m_sandbox.value("name")}}, this, whileBusy());
}

void SandboxHeader::startAgain()
{
    m_launcher.start("sandbox.start", m_sandbox.value("project").toString(),
                     {{"sandbox", m_sandbox.value("name")}}, this, whileBusy());
}

} // namespace paddock::ui
