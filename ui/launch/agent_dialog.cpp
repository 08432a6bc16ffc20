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

constexpr qsizetype mostLeftOutListed = 200;

QString joinedTexts(const QJsonValue& texts, QString (*show)(const QJsonValue&) = shown)
{
    QStringList parts;
    for (const auto text : texts.toArray())
        parts << show(text);
    return parts.join(", ");
}

} // namespace

AgentDialog::AgentDialog(Launcher& launcher, const QString& project, const QJsonObject& agent,
                         QWidget* parent)
    : Dialog(tr("What %1 gets").arg(shown(agent["name"])), tr("Save"), parent), m_column(new ScrollColumn),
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

    launcher.call("agent.inspect", project, {{"agent", agent["id"]}}, this, [this](const Api::Reply& reply) {
        clearLayout(m_column->rows());
        reply ? describe(reply->toObject()) : showError(reply.error());
    });
    launcher.call("project.home", project, {}, this, [this](const Api::Reply& reply) {
        reply ? describeHome(reply->toObject()) : m_shares->setText(sentence(reply.error()));
    });
    connect(this, &Dialog::submitted, this, [this, &launcher, project] {
        showBusy({});
        launcher.call("project.home", project, {{"shared", m_shared->isChecked()}}, this,
                      [this](const Api::Reply& reply) { reply ? accept() : showError(reply.error()); });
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

void AgentDialog::describe(const QJsonObject& agent)
{
    const auto section = [&](const QString& title, const QString& code) {
        if (code.isEmpty())
            return;
        addHeading(title);
        addLine(code);
    };
    if (agent["refusal"].isString()) {
        addHeading(tr("Would not start"));
        m_column->rows().addWidget(new Paragraph(sentence(agent["refusal"])));
    }
    const auto gateways = agent["gateways"].toArray();
    if (!gateways.isEmpty())
        addHeading(tr("Gateways"));
    for (const auto gateway : gateways)
        addLine(shown(gateway[u"origin"]),
                tr("gets its prompts, following %1").arg(shown(gateway[u"named_by"])));
    const auto leftOut = agent["left_out"].toArray();
    addHeading(tr("Not carried over"));
    const auto notices = agent["notices"].toArray();
    for (const auto notice : notices)
        m_column->rows().addWidget(new Paragraph(shown(notice)));
    if (leftOut.isEmpty() && notices.isEmpty())
        m_column->rows().addWidget(new Label(tr("Nothing of yours was left out.")));
    for (qsizetype at = 0; at < std::min(leftOut.size(), mostLeftOutListed); ++at)
        addLine(shown(leftOut[at][u"what"]), shown(leftOut[at][u"why"]));
    if (leftOut.size() > mostLeftOutListed)
        m_column->rows().addWidget(new Label(tr("And %1 more.").arg(leftOut.size() - mostLeftOutListed)));
    section(tr("Carried over"), joinedTexts(agent["carried"]));

    const auto keys = agent["keys"].toArray();
    if (!keys.isEmpty())
        addHeading(tr("Keys"));
    for (const auto key : keys)
        addLine(shown(key[u"env"]),
                key[u"set"].toBool()
                    ? tr("sent to %1; the sandbox sees a placeholder").arg(joinedTexts(key[u"hosts"]))
                    : tr("not set"));
    section(tr("Runs"), (shownCommand(agent["command"]) + ' ' + shownCommand(agent["flags"])).trimmed());
    section(tr("Can reach"), joinedTexts(agent["hosts"]));
    section(tr("Network presets"), joinedTexts(agent["presets"]));
    section(tr("Denied without asking"), joinedTexts(agent["quiet_hosts"]));
}

void AgentDialog::describeHome(const QJsonObject& home)
{
    m_shared->setChecked(home["shared"].toBool());
    m_shared->setEnabled(true);
    actionButton().setEnabled(true);
    const QString projects = joinedTexts(home["projects"], shownPath);
    m_shares->compose(projects.isEmpty() ? "%1" : tr("%1 It is used by %2."),
                      {{shown(home["shares"]), theme::Font::Body}, {projects, theme::Font::Mono}});
}

} // namespace paddock::ui
