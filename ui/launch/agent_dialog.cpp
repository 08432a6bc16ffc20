#include "ui/launch/agent_dialog.h"

#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>

namespace paddock::ui {
namespace {

constexpr std::size_t mostLeftOutListed = 200;

QString joinedTexts(const std::vector<std::string>& texts, QString (*show)(const std::string&) = shown)
{
    QStringList parts;
    for (const auto& text : texts)
        parts << show(text);
    return parts.join(", ");
}

} // namespace

AgentDialog::AgentDialog(Launcher& launcher, const std::string& project, const api::AgentProfile& agent,
                         QWidget* parent)
    : Dialog(tr("What %1 gets").arg(shown(agent.name)), tr("Save"), parent), m_column(new ScrollColumn),
      m_shared(new QCheckBox(tr("Use the shared home, to sign in once for several projects"))),
      m_shares(new Paragraph({}, theme::Font::Body, theme::Color::Muted))
{
    m_column->setAccessibleName(tr("What the agent gets"));
    m_column->rows().addWidget(
        new Label(tr("Looking at your settings…"), theme::Font::Body, theme::Color::Muted));
    m_shared->setEnabled(false);
    actionButton().setEnabled(false);
    body().addWidget(m_column);
    body().addWidget(makeRule(Qt::Horizontal));
    body().addWidget(m_shared);
    body().addWidget(m_shares);

    launcher.call(project, api::AgentInspect{.agent = agent.id}, this, [this](const auto& reply) {
        clearLayout(m_column->rows());
        reply ? describe(*reply) : showError(reply.error());
    });
    launcher.call(project, api::ProjectHome{}, this, [this](const auto& reply) {
        reply ? describeHome(*reply) : m_shares->setText(sentence(reply.error()));
    });
    connect(this, &Dialog::submitted, this, [this, &launcher, project] {
        showBusy({});
        launcher.call(project, api::ProjectHome{.shared = m_shared->isChecked()}, this,
                      [this](const auto& reply) { reply ? accept() : showError(reply.error()); });
    });
}

void AgentDialog::addHeading(const QString& title)
{
    if (!m_column->rows().isEmpty())
        m_column->rows().addSpacing(theme::space(2));
    m_column->rows().addWidget(new Label(title, theme::Font::Caption, theme::Color::Muted));
}

void AgentDialog::addLine(const QString& code, const QString& remark)
{
    auto* line = new Paragraph;
    line->compose(remark.isEmpty() ? "%1" : tr("%1: %2"),
                  {{code, theme::Font::Mono}, {remark, theme::Font::Body}});
    m_column->rows().addWidget(line);
}

void AgentDialog::describe(const api::AgentInspect::Reply& inspected)
{
    const api::AgentProfile& agent = inspected.profile;
    const auto section = [&](const QString& title, const QString& code) {
        if (code.isEmpty())
            return;
        addHeading(title);
        addLine(code);
    };
    if (!agent.refusal.empty()) {
        addHeading(tr("Would not start"));
        m_column->rows().addWidget(new Paragraph(sentence(agent.refusal)));
    }
    const auto& gateways = agent.gateways;
    if (!gateways.empty())
        addHeading(tr("Gateways"));
    for (const auto& gateway : gateways)
        addLine(shown(gateway.origin), tr("gets its prompts, following %1").arg(shown(gateway.namedBy)));
    const auto& leftOut = inspected.leftOut;
    addHeading(tr("Not carried over"));
    const auto& notices = agent.notices;
    for (const auto& notice : notices)
        m_column->rows().addWidget(new Paragraph(shown(notice)));
    if (leftOut.empty() && notices.empty())
        m_column->rows().addWidget(new Label(tr("Nothing of yours was left out.")));
    for (std::size_t at = 0; at < std::min(leftOut.size(), mostLeftOutListed); ++at)
        addLine(shown(leftOut[at].what), shown(leftOut[at].why));
    if (leftOut.size() > mostLeftOutListed)
        m_column->rows().addWidget(new Label(tr("And %1 more.").arg(leftOut.size() - mostLeftOutListed)));
    section(tr("Carried over"), joinedTexts(inspected.carried));

    const auto& keys = agent.keys;
    if (!keys.empty())
        addHeading(tr("Keys"));
    for (const auto& key : keys)
        addLine(shown(key.env),
                key.set ? tr("sent to %1; the sandbox sees a placeholder").arg(joinedTexts(key.hosts))
                        : tr("not set"));
    section(tr("Runs"), (shownCommand(agent.command) + ' ' + shownCommand(agent.flags)).trimmed());
    section(tr("Can reach"), joinedTexts(agent.hosts));
    section(tr("Network presets"), joinedTexts(agent.presets));
    section(tr("Denied without asking"), joinedTexts(agent.quietHosts));
}

void AgentDialog::describeHome(const api::ProjectHome::Reply& home)
{
    m_shared->setChecked(home.shared);
    m_shared->setEnabled(true);
    actionButton().setEnabled(true);
    const QString projects = joinedTexts(home.projects, shownPath);
    m_shares->compose(projects.isEmpty() ? "%1" : tr("%1 It is used by %2."),
                      {{shown(home.shares), theme::Font::Body}, {projects, theme::Font::Mono}});
}

} // namespace paddock::ui
