#include "ui/launch/welcome_page.h"

#include "core/api/types/policy_proposals.h"
#include "core/api/types/sandbox_methods.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/policy/table_editor.h"

#include <QBoxLayout>
#include <QDir>
#include <QPushButton>

namespace paddock::ui {

WelcomePage::WelcomePage(Api& api, Launcher& launcher, QWidget* parent)
    : StartPage(parent), m_launcher(launcher), m_projects(new QVBoxLayout),
      m_agents(new Paragraph({}, theme::Font::Body, theme::Color::Muted))
{
    m_agents->setAlignment(Qt::AlignCenter);
    m_projects->setSpacing(theme::space(1));
    m_rows->addWidget(m_agents);
    m_rows->addLayout(m_projects);
    connect(&api, &Api::connected, this, &WelcomePage::lookAround);

    m_title->setText(tr("Let an agent work, and keep the last word"));
    m_text->setText(tr("Paddock runs a coding agent on a copy of your project. You see what it runs and "
                       "contacts, answer when it asks for more, and export only the changes you want."));
    m_footnote->setText(tr("Try it runs a short script, not an AI agent, on a sample project in a real "
                           "sandbox. It needs no account, key or internet."));
    connect(addButton(tr("Open a project")), &QPushButton::clicked, this, &WelcomePage::openProjectWanted);

    auto* demo = addButton(tr("Try it"));
    connect(demo, &QPushButton::clicked, this, [this, demo, &launcher] {
        demo->setEnabled(false);
        m_notice->inform(tr("Making the sample project…"));
        launcher.start(bytesOf(QDir::homePath()), api::DemoCreate{}, this, [this, demo](const auto& reply) {
            demo->setEnabled(true);
            reply ? m_notice->hide() : m_notice->complain(sentence(reply.error()));
        });
    });
}

void WelcomePage::showEvent(QShowEvent*)
{
    lookAround();
}

void WelcomePage::lookAround()
{
    if (!isVisible())
        return;
    if (m_agents->text().isEmpty())
        m_agents->setText(tr("Looking for your agents and projects…"));
    m_launcher.call(bytesOf(QDir::homePath()), api::AgentList{}, this, [this](const auto& reply) {
        reply ? nameAgents(*reply) : m_agents->setText(sentence(reply.error()));
    });
    m_launcher.call(bytesOf(QDir::homePath()), api::ProjectSuggest{}, this,
                    [this](const auto& reply) { listProjects(reply.value_or(std::vector<api::Project>())); });
}

void WelcomePage::nameAgents(const std::vector<api::AgentProfile>& agents)
{
    QStringList found;
    QStringList known;
    for (const auto& agent : agents)
        if (agent.id != "shell")
            (agent.installed ? found : known) << shown(agent.name);
    m_agents->setText(found.isEmpty() ? tr("No coding agent was found on your PATH. Install one as usual, "
                                           "such as %1; a shell works without.")
                                            .arg(known.join(", "))
                                      : tr("Found on this computer: %1.").arg(found.join(", ")));
}

void WelcomePage::listProjects(const std::vector<api::Project>& projects)
{
    clearLayout(*m_projects);
    for (const auto& project : projects) {
        if (m_projects->count() == 0) {
            m_projects->addSpacing(theme::space(2));
            m_projects->addWidget(
                new Label(tr("Start in one of your projects"), theme::Font::Caption, theme::Color::Muted), 0,
                Qt::AlignHCenter);
        }
        const QString path = shownPath(project.path);
        auto* button = new QPushButton(
            fontMetrics().elidedText(path, Qt::ElideMiddle, 24 * fontMetrics().height()).replace('&', "&&"));
        button->setAccessibleName(tr("Start in %1").arg(path));
        connect(button, &QPushButton::clicked, this,
                [this, project] { emit projectChosen(wireOf(project.path)); });
        m_projects->addWidget(button);
    }
    orderTabsByLayout(*this);
}

} // namespace paddock::ui
