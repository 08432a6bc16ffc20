#include "ui/launch/new_sandbox_dialog.h"

#include "core/base/sys/files.h"
#include "ui/client/status.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/agent_dialog.h"
#include "ui/launch/agent_fields.h"
#include "ui/launch/blueprint_choice.h"
#include "ui/launch/folder_dialog.h"
#include "ui/launch/launcher.h"
#include "ui/launch/reach_pane.h"
#include "ui/launch/setup_dialog.h"
#include "ui/launch/typed_command.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QStandardItemModel>

namespace paddock::ui {

NewSandboxDialog::NewSandboxDialog(Api& api, const State& state, Launcher& launcher, const QString& project,
                                   QWidget* parent)
    : Dialog(tr("New sandbox"), tr("Start"), parent), m_api(api), m_state(state), m_launcher(launcher),
      m_project(new QLineEdit), m_blueprint(new BlueprintChoice(launcher)), m_run(new QComboBox),
      m_command(new QLineEdit), m_name(new QLineEdit), m_from(new QLineEdit), m_hosts(new QLineEdit),
      m_volumes(new QLineEdit), m_ask(new QCheckBox(tr("Ask me about other hosts"))),
      m_dryRun(new QCheckBox(tr("Dry run: send no writes to hosts with HTTP rules"))),
      m_remark(new Paragraph({}, theme::Font::Small, theme::Color::Muted)),
      m_reach(new ReachPane(api, launcher))
{
    // Agents go in front of these two, each with its profile as the item's data.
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
    connect(m_project, &QLineEdit::editingFinished, this, &NewSandboxDialog::followProject);
    connect(m_reach, &ReachPane::agentPreferred, this, [this](const QString& id) {
        m_preferredAgent = id;
        chooseAgent();
    });
    connect(m_volumes, &QLineEdit::textChanged, this, &NewSandboxDialog::summarise);
    connect(m_blueprint, &QComboBox::currentIndexChanged, this, &NewSandboxDialog::summarise);
    connect(m_run, &QComboBox::currentIndexChanged, this, &NewSandboxDialog::summarise);
    connect(m_hosts, &QLineEdit::textChanged, this, &NewSandboxDialog::summarise);
    connect(m_ask, &QCheckBox::toggled, this, &NewSandboxDialog::summarise);
    connect(this, &Dialog::submitted, this, &NewSandboxDialog::submit);
    connect(&state, &State::sandboxesChanged, this, [this] {
        if (isBusy())
            showBusy(Status::progressOf(sandboxBeingMade()));
    });
    const auto listAgents = [this, folder = project.isEmpty() ? QDir::homePath() : project] {
        followProject();
        m_launcher.call("agent.list", folder, {}, this, [this](const Api::Reply& reply) {
            offerAgents(reply.value_or(QJsonValue()).toArray());
        });
    };
    if (api.isConnected())
        listAgents();
    else
        connect(&api, &Api::connected, this, listAgents, Qt::SingleShotConnection);
    summarise();
    project.isEmpty() ? m_project->setFocus() : m_command->setFocus();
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

    m_project->setPlaceholderText(tr("The project's folder"));
    m_volumes->setPlaceholderText(tr("Shared folders, such as notes:/notes"));
    m_name->setPlaceholderText(tr("Chosen for you"));
    m_from->setPlaceholderText(tr("Your files as they are, or a branch or commit"));
    m_hosts->setPlaceholderText(tr("More to allow, such as docs.rs"));
    for (auto* field : {m_project, m_command, m_hosts, m_volumes}) {
        // Only what is typed is code; the hint is prose.
        connect(field, &QLineEdit::textChanged, field, [field](const QString& text) {
            field->setFont(theme::font(text.isEmpty() ? theme::Font::Body : theme::Font::Mono));
        });
        field->setFixedHeight(field->sizeHint().height());
    }

    auto* form = new QFormLayout;
    form->setHorizontalSpacing(theme::space(4));
    form->setVerticalSpacing(theme::space(2));
    const auto add = [&](const QString& title, QWidget* field, auto* row) {
        auto* label = new Label(title);
        label->setMinimumHeight(m_name->sizeHint().height());
        field->setAccessibleName(title);
        form->addRow(label, row);
    };
    add(tr("Project"), m_project, projectRow);
    add(tr("Run"), m_run, m_run);
    m_agentFields = new AgentFields;
    form->addRow(QString(), m_agentFields);
    m_agentFields->hide();
    connect(m_run, &QComboBox::currentIndexChanged, this, [this] {
        const auto agent = m_run->currentData().toJsonObject();
        m_agentFields->setAgent(agent);
        m_agentFields->setVisible(!agent.isEmpty());
    });
    connect(m_agentFields, &AgentFields::detailsRequested, this, [this] {
        const QString folder = project().startsWith('/') ? project() : QDir::homePath();
        (new AgentDialog(m_launcher, folder, m_run->currentData().toJsonObject(), this))->open();
    });
    add(tr("Command"), m_command, m_command);
    auto* optional = new Label(tr("Optional"), theme::Font::Caption, theme::Color::Muted);
    optional->setContentsMargins(0, theme::space(2), 0, 0);
    form->addRow(optional);
    add(tr("Name"), m_name, m_name);
    add(tr("Blueprint"), m_blueprint, m_blueprint);
    add(tr("Hosts"), m_hosts, m_hosts);
    form->addRow(QString(), m_ask);
    form->addRow(QString(), m_dryRun);
    add(tr("From"), m_from, m_from);
    add(tr("Volumes"), m_volumes, m_volumes);

    auto* left = new QVBoxLayout;
    left->addLayout(form);
    left->addWidget(m_remark);
    left->addStretch();
    auto* columns = new QHBoxLayout;
    columns->setSpacing(theme::space(5));
    columns->addLayout(left, 4);
    columns->addWidget(makeRule(Qt::Vertical));
    columns->addWidget(m_reach, 3);
    body().addLayout(columns);
    setFixedWidth(56 * fontMetrics().height());
}

void NewSandboxDialog::setProject(const QString& path)
{
    m_chosenProject = path;
    m_project->setText(shownPath(path));
    followProject();
}

void NewSandboxDialog::followProject()
{
    if (!m_api.isConnected())
        return;
    m_blueprint->setProject(project());
    m_reach->setProject(project(), m_state.sandboxesOf(project()).isEmpty());
}

QString NewSandboxDialog::project() const
{
    if (m_project->text() == shownPath(m_chosenProject))
        return m_chosenProject;
    const auto typed = m_project->text().trimmed();
    return typed == "~" || typed.startsWith("~/") ? QDir::homePath() + typed.mid(1) : typed;
}

QStringList NewSandboxDialog::hosts() const
{
    static const QRegularExpression separators("[\\s,]+");
    return m_hosts->text().split(separators, Qt::SkipEmptyParts);
}

void NewSandboxDialog::offerAgents(const QJsonArray& agents)
{
    int installed = 0;
    for (const auto value : agents) {
        const auto agent = value.toObject();
        if (agent["id"] == "shell")
            continue;
        if (agent["installed"].toBool()) {
            m_run->insertItem(installed++, shown(agent["name"]), agent);
            continue;
        }
        const int row = m_run->count() - 2;
        const bool faulty = agent["error"].isString();
        m_run->insertItem(row,
                          (faulty ? tr("%1 (its profile has a fault)") : tr("%1 (not installed)"))
                              .arg(shown(agent["name"])),
                          agent);
        if (faulty)
            m_run->setItemData(row, plainToolTip(sentence(agent["error"])), Qt::ToolTipRole);
        static_cast<QStandardItemModel*>(m_run->model())->item(row)->setEnabled(false);
    }
    m_run->setMaxVisibleItems(m_run->count());
    if (installed == 0 && !agents.isEmpty())
        m_noAgent = tr("No coding agent was found on your PATH. A shell or a command works without one.");
    chooseAgent();
    summarise();
}

void NewSandboxDialog::chooseAgent()
{
    if (m_runChosen || isBusy())
        return;
    int chosen = m_run->count() - 2;
    for (int row = chosen - 1; row >= 0 && m_preferredAgent != "shell"; --row) {
        const auto agent = m_run->itemData(row).toJsonObject();
        if (agent["installed"].toBool())
            chosen = row;
        if (chosen == row && agent["id"] == m_preferredAgent)
            break;
    }
    m_run->setCurrentIndex(chosen);
    // A stray key in the command's field would put a command in the agent's place.
    if (m_run->currentData().isValid() && focusWidget() == m_command)
        m_run->setFocus();
}

QJsonObject NewSandboxDialog::choices() const
{
    QJsonObject params{
        {"volumes", QJsonArray::fromStringList(m_volumes->text().split(' ', Qt::SkipEmptyParts))},
        {"allow", QJsonArray::fromStringList(hosts())}};
    // Without a word, the policy's agent would run in place of the shell.
    if (m_run->currentIndex() != m_run->count() - 1)
        params["agent"] = m_run->currentData().toJsonObject().value("id").toString("shell");
    if (const auto& blueprint = m_blueprint->chosen(); !blueprint.name.empty())
        params["blueprint"] = wireOf(blueprint.name);
    if (!m_ask->isChecked())
        params["ask"] = false;
    return params;
}

void NewSandboxDialog::summarise()
{
    const bool typed = m_run->currentIndex() == m_run->count() - 1;
    m_command->setPlaceholderText(typed ? tr("Such as npm test") : tr("Or type a command to run instead"));

    // A blueprint may bring an agent that this machine lacks.
    const auto& blueprint = m_blueprint->chosen();
    for (int row = 0; row < m_run->count(); ++row)
        if (const auto offered = m_run->itemData(row).toJsonObject(); !offered.isEmpty())
            static_cast<QStandardItemModel*>(m_run->model())
                ->item(row)
                ->setEnabled(offered["installed"].toBool() || !blueprint.name.empty());

    m_remark->setText(blueprint.name.empty() ? m_noAgent : aboutBlueprint(blueprint));
    m_remark->setVisible(!m_remark->text().isEmpty());
    m_reach->setChoices(choices());
}

void NewSandboxDialog::submit()
{
    const auto complain = [this](QLineEdit* field, const QString& message) {
        showError({Error::Code::Invalid, message.toStdString()});
        field->setFocus();
    };
    if (!project().startsWith('/'))
        return complain(m_project, tr("Choose the project's folder, or type its full path"));

    QJsonObject params = choices();
    if (!m_run->currentData().toJsonObject().isEmpty()) {
        m_agentFields->fill(params);
    } else if (m_run->currentIndex() == m_run->count() - 1) {
        const auto arguments = argumentsOf(m_command->text());
        if (arguments.isEmpty())
            return complain(m_command, tr("Type the command to run"));
        params["command"] = QJsonArray::fromStringList(arguments);
    }
    if (const auto name = m_name->text().trimmed(); !name.isEmpty())
        params["name"] = name;
    if (const auto from = m_from->text().trimmed(); !from.isEmpty())
        params["from"] = from;
    params["dry_run"] = m_dryRun->isChecked();

    m_namesBefore.clear();
    for (const auto& sandbox : m_state.sandboxes())
        m_namesBefore << sandbox["name"].toString();
    showBusy(tr("Starting…"));
    followProject();
    m_reach->keepProposal(
        [this, params](const Result<>& kept) { kept ? startWith(params) : showError(kept.error()); });
}

void NewSandboxDialog::startWith(const QJsonObject& params)
{
    QPointer<SetupDialog> setup;
    if (params.contains("blueprint")) {
        setup = new SetupDialog(m_api, params["blueprint"].toString(), parentWidget());
        // This one is modal, and would keep the user from answering what set-up asks.
        connect(setup, &SetupDialog::appeared, this, &QWidget::hide);
        connect(this, &QObject::destroyed, setup, &QObject::deleteLater);
    }
    m_launcher.start("sandbox.create", project(), params, this, [this, setup](const Api::Reply& reply) {
        const bool told = setup && setup->conclude(reply);
        if (reply)
            return accept();
        showError(told ? Error(Error::Code::Cancelled, {}) : reply.error());
        if (told)
            connect(setup, &QDialog::finished, this, &QDialog::open);
        else
            open();
    });
}

QJsonObject NewSandboxDialog::sandboxBeingMade() const
{
    // The reply names the sandbox only once it runs. Until then it is the one new sandbox of this project.
    State::List candidates;
    for (const auto& sandbox : m_state.sandboxes())
        if (sandbox["state"] == "starting" && !m_namesBefore.contains(sandbox["name"].toString()) &&
            sys::isWithin(bytesOf(QDir::cleanPath(project())), bytesOf(sandbox["project"])))
            candidates << sandbox;
    return candidates.size() == 1 ? candidates.first() : QJsonObject();
}

void NewSandboxDialog::reject()
{
    if (const auto sandbox = isBusy() ? sandboxBeingMade() : QJsonObject(); !sandbox.isEmpty())
        m_api.call("sandbox.stop", {{"sandbox", sandbox["name"]}});
    Dialog::reject();
}

} // namespace paddock::ui
