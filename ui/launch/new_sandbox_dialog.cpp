#include "ui/launch/new_sandbox_dialog.h"

#include "core/base/sys/files.h"
#include "ui/client/status.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/typed_command.h"
#include "ui/kit/wording.h"
#include "ui/launch/agent_dialog.h"
#include "ui/launch/agent_fields.h"
#include "ui/launch/blueprint_choice.h"
#include "ui/launch/folder_dialog.h"
#include "ui/launch/key_fields.h"
#include "ui/launch/launcher.h"
#include "ui/launch/reach_pane.h"
#include "ui/launch/setup_dialog.h"
#include "ui/launch/sibling_fields.h"
#include "ui/launch/task_field.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QStandardItemModel>
#include <algorithm>

namespace paddock::ui {

NewSandboxDialog::NewSandboxDialog(Api& api, const State& state, Launcher& launcher, const QString& project,
                                   QWidget* parent)
    : Dialog(tr("New sandbox"), tr("Start"), parent), m_api(api), m_state(state), m_launcher(launcher),
      m_task(new TaskField), m_project(new QLineEdit), m_blueprint(new BlueprintChoice(launcher)),
      m_run(new QComboBox), m_details(new QPushButton(tr("What it gets…"))), m_command(new QLineEdit),
      m_name(new QLineEdit), m_from(new QLineEdit), m_hosts(new QLineEdit), m_volumes(new QLineEdit),
      m_ask(new QCheckBox(tr("Ask me about other hosts"))),
      m_containers(new QCheckBox(tr("Let it run containers"))),
      m_dryRun(new QCheckBox(tr("Dry run: send no writes to hosts with HTTP rules"))),
      m_remark(new Paragraph({}, theme::Font::Small, theme::Color::Muted)),
      m_reach(new ReachPane(api, launcher)), m_agentFields(new AgentFields), m_keys(new KeyFields(launcher)),
      m_siblings(new SiblingFields(launcher))
{
    // Agents go in front of these two, each with its place in m_agents as the item's data.
    m_run->addItems({tr("A shell"), tr("A command")});
    m_ask->setChecked(true);
    layOut();
    setProject(project);

    connect(m_run, &QComboBox::activated, this, [this](int row) {
        m_runChosen = true;
        if (row == m_run->count() - 1)
            m_command->setFocus();
        else
            m_command->clear();
    });
    connect(m_command, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_runChosen = true;
        if (!text.isEmpty())
            m_run->setCurrentIndex(m_run->count() - 1);
    });
    connect(m_run, &QComboBox::currentIndexChanged, this, [this] {
        if (const auto* agent = chosenAgent())
            m_agentFields->setAgent(*agent, m_agents);
        followAgents();
    });
    connect(m_agentFields, &AgentFields::attemptsChanged, this, &NewSandboxDialog::followAgents);
    connect(m_details, &QPushButton::clicked, this, [this] {
        const QString folder = this->project().startsWith('/') ? this->project() : QDir::homePath();
        if (const auto* agent = chosenAgent())
            (new AgentDialog(m_launcher, bytesOf(folder), *agent, this))->open();
    });
    connect(m_task, &TaskField::submitted, &actionButton(), &QPushButton::click);
    connect(m_project, &QLineEdit::editingFinished, this, &NewSandboxDialog::followProject);
    connect(m_reach, &ReachPane::agentPreferred, this, [this](const std::string& id) {
        m_preferredAgent = id;
        chooseAgent();
    });
    connect(m_volumes, &QLineEdit::textChanged, this, &NewSandboxDialog::summarise);
    connect(m_blueprint, &QComboBox::currentIndexChanged, this, &NewSandboxDialog::summarise);
    connect(m_run, &QComboBox::currentIndexChanged, this, &NewSandboxDialog::summarise);
    connect(m_hosts, &QLineEdit::textChanged, this, &NewSandboxDialog::summarise);
    connect(m_containers, &QCheckBox::toggled, this, &NewSandboxDialog::summarise);
    connect(m_ask, &QCheckBox::toggled, this, &NewSandboxDialog::summarise);
    connect(this, &Dialog::submitted, this, &NewSandboxDialog::submit);
    connect(&state, &State::sandboxesChanged, this, [this] {
        if (!isBusy())
            return;
        const auto* sandbox = sandboxBeingMade();
        showBusy(sandbox ? Status::progressOf(*sandbox) : tr("Starting…"));
    });
    const auto listAgents = [this, folder = project.isEmpty() ? QDir::homePath() : project] {
        followProject();
        m_launcher.call(bytesOf(folder), api::AgentList{}, this, [this](const auto& reply) {
            offerAgents(reply.value_or(std::vector<api::AgentProfile>()));
        });
    };
    if (api.isConnected())
        listAgents();
    else
        connect(&api, &Api::connected, this, listAgents, Qt::SingleShotConnection);
    summarise();
    followAgents();
    m_task->setFocus();
}

void NewSandboxDialog::layOut()
{
    auto* choose = new QPushButton(tr("Choose…"));
    choose->setAutoDefault(false);
    connect(choose, &QPushButton::clicked, this,
            [this] { chooseFolder(this, project(), [this](const QString& path) { setProject(path); }); });
    auto* projectRow = new QHBoxLayout;
    projectRow->setSpacing(theme::space(2));
    projectRow->addWidget(m_project);
    projectRow->addWidget(choose);

    m_details->setAutoDefault(false);
    auto* runRow = new QHBoxLayout;
    runRow->setSpacing(theme::space(2));
    runRow->addWidget(m_run, 1);
    runRow->addWidget(m_details);

    m_task->setPlaceholderText(tr("What should the agent do? Ctrl+Enter starts it."));
    m_project->setPlaceholderText(tr("The project's folder"));
    m_volumes->setPlaceholderText(tr("Such as notes:/notes"));
    m_name->setPlaceholderText(tr("Chosen for you"));
    m_from->setPlaceholderText(tr("Your files, or a commit"));
    m_hosts->setPlaceholderText(tr("More to allow, such as docs.rs"));
    for (auto* field : {m_project, m_command, m_hosts, m_volumes}) {
        // Only what is typed is code; the hint is prose.
        connect(field, &QLineEdit::textChanged, field, [field](const QString& text) {
            field->setFont(theme::font(text.isEmpty() ? theme::Font::Body : theme::Font::Mono));
        });
        field->setFixedHeight(field->sizeHint().height());
    }

    // Two fields side by side take columns 1 and 3, and one alone spans them.
    auto* form = new QGridLayout;
    form->setHorizontalSpacing(theme::space(4));
    form->setVerticalSpacing(theme::space(2));
    form->setColumnStretch(1, 1);
    form->setColumnStretch(3, 1);
    int row = 0;
    const auto label = [&](const QString& title, QWidget* field, int column = 0) {
        auto* shownTitle = new Label(title);
        shownTitle->setFixedHeight(m_name->sizeHint().height());
        field->setAccessibleName(title);
        form->addWidget(shownTitle, row, column, Qt::AlignTop);
    };
    const auto addWide = [&](QWidget* field) { form->addWidget(field, row++, 1, 1, 3); };
    const auto addPair = [&](const QString& title, QWidget* field, const QString& otherTitle,
                             QWidget* other) {
        label(title, field);
        form->addWidget(field, row, 1);
        label(otherTitle, other, 2);
        form->addWidget(other, row++, 3);
    };
    label(tr("Task"), m_task);
    addWide(m_task);
    label(tr("Project"), m_project);
    form->addLayout(projectRow, row++, 1, 1, 3);
    label(tr("With"), m_siblings);
    addWide(m_siblings);
    label(tr("Run"), m_run);
    form->addLayout(runRow, row++, 1, 1, 3);
    addWide(m_agentFields);
    label(tr("Command"), m_command);
    addWide(m_command);
    auto* optional = new Label(tr("Optional"), theme::Font::Caption, theme::Color::Muted);
    optional->setContentsMargins(0, theme::space(2), 0, 0);
    form->addWidget(optional, row++, 0, 1, 4);
    addPair(tr("Name"), m_name, tr("Blueprint"), m_blueprint);
    addPair(tr("From"), m_from, tr("Volumes"), m_volumes);
    label(tr("Hosts"), m_hosts);
    addWide(m_hosts);
    addWide(m_ask);
    addWide(m_containers);
    addWide(m_dryRun);

    auto* left = new QVBoxLayout;
    left->addLayout(form);
    left->addStretch();
    auto* right = new QVBoxLayout;
    right->setSpacing(theme::space(3));
    right->addWidget(m_keys);
    right->addWidget(m_remark);
    right->addWidget(m_reach, 1);
    auto* columns = new QHBoxLayout;
    columns->setSpacing(theme::space(5));
    columns->addLayout(left, 5);
    columns->addWidget(makeRule(Qt::Vertical));
    columns->addLayout(right, 3);
    body().addLayout(columns);
    setFixedWidth(64 * fontMetrics().height());
}

void NewSandboxDialog::setProject(const QString& path)
{
    m_chosenProject = path;
    m_project->setText(shownPath(bytesOf(path)));
    followProject();
}

void NewSandboxDialog::followProject()
{
    if (!m_api.isConnected())
        return;
    m_blueprint->setProject(project());
    m_siblings->setProject(project());
    m_reach->setProject(project(), m_state.sandboxesIn(bytesOf(project())).empty());
    if (!project().startsWith('/') || std::exchange(m_testedProject, project()) == project())
        return;
    m_launcher.call(bytesOf(project()), api::ProjectTestCommand{}, this,
                    [this, asked = project()](const Result<api::ProjectTestCommand::Reply>& reply) {
                        if (asked == m_testedProject)
                            m_agentFields->proposeTest(reply ? wireOf(reply->command) : QString());
                    });
}

QString NewSandboxDialog::project() const
{
    if (m_project->text() == shownPath(bytesOf(m_chosenProject)))
        return m_chosenProject;
    const auto typed = m_project->text().trimmed();
    return typed == "~" || typed.startsWith("~/") ? QDir::homePath() + typed.mid(1) : typed;
}

QStringList NewSandboxDialog::hosts() const
{
    static const QRegularExpression separators("[\\s,]+");
    return m_hosts->text().split(separators, Qt::SkipEmptyParts);
}

const api::AgentProfile* NewSandboxDialog::agentAt(int row) const
{
    const QVariant place = m_run->itemData(row);
    return place.isValid() ? &m_agents.at(place.toInt()) : nullptr;
}

const api::AgentProfile* NewSandboxDialog::chosenAgent() const
{
    return agentAt(m_run->currentIndex());
}

void NewSandboxDialog::offerAgents(const std::vector<api::AgentProfile>& agents)
{
    m_agents = agents;
    int installed = 0;
    for (int place = 0; place < std::ssize(agents); ++place) {
        const auto& agent = agents[place];
        if (agent.id == "shell")
            continue;
        if (agent.installed) {
            m_run->insertItem(installed++, shown(agent.name), place);
            continue;
        }
        const int row = m_run->count() - 2;
        const bool faulty = !agent.error.empty();
        m_run->insertItem(
            row,
            (faulty ? tr("%1 (its profile has a fault)") : tr("%1 (not installed)")).arg(shown(agent.name)),
            place);
        if (faulty)
            m_run->setItemData(row, plainToolTip(sentence(agent.error)), Qt::ToolTipRole);
        static_cast<QStandardItemModel*>(m_run->model())->item(row)->setEnabled(false);
    }
    m_run->setMaxVisibleItems(m_run->count());
    if (installed == 0 && !agents.empty())
        m_noAgent = tr("No coding agent was found on your PATH. A shell or a command works without one.");
    if (!m_noAgent.isEmpty() && focusWidget() == m_task && m_task->task().isEmpty())
        m_command->setFocus();
    chooseAgent();
    summarise();
}

void NewSandboxDialog::chooseAgent()
{
    if (m_runChosen || isBusy())
        return;
    int chosen = m_run->count() - 2;
    for (int row = chosen - 1; row >= 0 && m_preferredAgent != "shell"; --row) {
        const auto& agent = *agentAt(row);
        if (agent.installed)
            chosen = row;
        if (chosen == row && agent.id == m_preferredAgent)
            break;
    }
    m_run->setCurrentIndex(chosen);
}

int NewSandboxDialog::attempts() const
{
    return chosenAgent() ? m_agentFields->attempts() : 1;
}

void NewSandboxDialog::followAgents()
{
    const bool hasAgent = chosenAgent() != nullptr;
    m_agentFields->setVisible(hasAgent);
    m_details->setVisible(hasAgent);
    std::vector<api::AgentProfile> chosen;
    for (const auto& id : hasAgent ? m_agentFields->agents() : std::vector<std::string>())
        if (const auto found = std::ranges::find(m_agents, id, &api::AgentProfile::id);
            found != m_agents.end())
            chosen.push_back(*found);
    m_keys->setAgents(chosen);
    for (auto* ofOne : {m_name, m_volumes})
        ofOne->setEnabled(attempts() == 1);
    actionButton().setText(attempts() == 1 ? tr("Start") : tr("Start %1 attempts").arg(attempts()));
    summarise();
}

api::SandboxCreate NewSandboxDialog::choices() const
{
    api::SandboxCreate params{
        .options = {.containers = m_containers->isChecked(),
                    .allow = bytesOfEach(hosts()),
                    .ask = m_ask->isChecked()},
    };
    if (attempts() == 1)
        params.volumes = bytesOfEach(m_volumes->text().split(' ', Qt::SkipEmptyParts));
    // Without a word, the policy's agent would run in place of the shell.
    if (const auto* agent = chosenAgent())
        params.options.agent = agent->id;
    else if (m_run->currentIndex() != m_run->count() - 1)
        params.options.agent = "shell";
    params.options.blueprint = m_blueprint->chosen().name;
    return params;
}

void NewSandboxDialog::summarise()
{
    const bool typed = m_run->currentIndex() == m_run->count() - 1;
    m_command->setPlaceholderText(typed ? tr("Such as npm test") : tr("Or type a command to run instead"));

    // A blueprint may bring an agent that this machine lacks.
    const auto& blueprint = m_blueprint->chosen();
    for (int row = 0; row < m_run->count(); ++row)
        if (const auto* offered = agentAt(row))
            static_cast<QStandardItemModel*>(m_run->model())
                ->item(row)
                ->setEnabled(offered->installed || !blueprint.name.empty());

    const auto aboutAttempts =
        tr("Each attempt works unattended on the same files, and also reaches its own agent's hosts.");
    m_remark->setText(!blueprint.name.empty() ? aboutBlueprint(blueprint)
                      : attempts() > 1        ? aboutAttempts
                                              : m_noAgent);
    m_remark->setVisible(!m_remark->text().isEmpty());
    m_reach->setChoices(choices());
}

void NewSandboxDialog::submit()
{
    const auto complain = [this](QWidget* field, const QString& message) {
        showError({Error::Code::Invalid, message.toStdString()});
        field->setFocus();
    };
    if (!project().startsWith('/'))
        return complain(m_project, tr("Choose the project's folder, or type its full path"));

    if (!chosenAgent() && !m_task->task().isEmpty())
        return complain(m_run, tr("A task needs an agent. Choose one to run, or clear the task"));
    if (attempts() > 1 && m_task->task().isEmpty())
        return complain(m_task, tr("Type the task for the attempts"));

    auto params = choices();
    if (chosenAgent()) {
        m_agentFields->fill(params, m_task->task());
    } else if (m_run->currentIndex() == m_run->count() - 1) {
        const auto arguments = argumentsOf(m_command->text());
        if (arguments.isEmpty())
            return complain(m_command, tr("Type the command to run"));
        params.command = bytesOfEach(arguments);
    }
    params.name = bytesOf(m_name->text().trimmed());
    params.options.from = bytesOf(m_from->text().trimmed());
    params.options.with = m_siblings->chosen();
    params.dryRun = m_dryRun->isChecked();

    m_namesBefore.clear();
    for (const auto& sandbox : m_state.allSandboxes())
        m_namesBefore.insert(sandbox.name);
    showBusy(tr("Starting…"));
    followProject();
    const auto start = [this, params](const Result<>& kept) {
        kept ? startWith(params) : showError(kept.error());
    };
    m_keys->store(
        [this, start](const Result<>& stored) { stored ? m_reach->keepProposal(start) : start(stored); });
}

void NewSandboxDialog::startWith(const api::SandboxCreate& params)
{
    QPointer<SetupDialog> setup;
    if (!params.options.blueprint.empty()) {
        setup = new SetupDialog(m_api, wireOf(params.options.blueprint), parentWidget());
        // This one is modal, and would keep the user from answering what set-up asks.
        connect(setup, &SetupDialog::appeared, this, &QWidget::hide);
        connect(this, &QObject::destroyed, setup, &QObject::deleteLater);
    }
    const auto conclude = [this, setup](const auto& reply) {
        const bool told = setup && setup->conclude(reply);
        if (reply)
            return accept();
        showError(told ? Error(Error::Code::Cancelled, {}) : reply.error());
        if (told)
            connect(setup, &QDialog::finished, this, &QDialog::open);
        else
            open();
    };
    if (attempts() == 1)
        return m_launcher.start(bytesOf(project()), params, this, conclude);
    api::AttemptStart several{
        .task = bytesOf(m_task->task()), .options = params.options, .dryRun = params.dryRun};
    m_agentFields->fill(several);
    m_launcher.startAttempts(bytesOf(project()), several, this, conclude);
}

const api::Sandbox* NewSandboxDialog::sandboxBeingMade() const
{
    // The reply names the sandbox only once it runs. Until then it is the one new sandbox of this project.
    std::vector<const api::Sandbox*> candidates;
    for (const auto& sandbox : m_state.allSandboxes())
        if (sandbox.state == api::SandboxState::Starting && !m_namesBefore.contains(sandbox.name) &&
            sys::isWithin(bytesOf(QDir::cleanPath(project())), sandbox.project))
            candidates.push_back(&sandbox);
    return candidates.size() == 1 ? candidates.front() : nullptr;
}

void NewSandboxDialog::reject()
{
    if (isBusy() && attempts() > 1)
        m_api.cancel(this, [] {});
    else if (const auto* sandbox = isBusy() ? sandboxBeingMade() : nullptr)
        m_api.call(api::SandboxStop{sandbox->name});
    Dialog::reject();
}

} // namespace paddock::ui
