#include "ui/window/main_window.h"

#include "core/api/types/tasks.h"
#include "ui/client/status.h"
#include "ui/kit/dialog.h"
#include "ui/kit/long_call.h"
#include "ui/kit/notice.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/wording.h"
#include "ui/launch/blueprints_dialog.h"
#include "ui/launch/folder_dialog.h"
#include "ui/launch/launcher.h"
#include "ui/launch/machine_notice.h"
#include "ui/launch/new_sandbox_dialog.h"
#include "ui/launch/project_page.h"
#include "ui/launch/welcome_page.h"
#include "ui/pages/automation_page.h"
#include "ui/pages/import_dialog.h"
#include "ui/pages/overview_page.h"
#include "ui/pages/proposal_dialog.h"
#include "ui/pages/protection_page.h"
#include "ui/pages/secrets_page.h"
#include "ui/pages/settings_page.h"
#include "ui/policy/policy_editor.h"
#include "ui/requests/grants_dialog.h"
#include "ui/requests/requests_panel.h"
#include "ui/requests/unanswered_link.h"
#include "ui/review/attempt_diffs_dialog.h"
#include "ui/review/removed_dialog.h"
#include "ui/window/command_palette.h"
#include "ui/window/notifier.h"
#include "ui/window/sandbox_page.h"
#include "ui/window/saved_layout.h"
#include "ui/window/sidebar.h"
#include "ui/window/status_bar.h"
#include "ui/window/tray.h"
#include "ui/window/unseen_events.h"
#include "ui/window/upgrade_notice.h"
#include "ui/window/waiting.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QPushButton>
#include <QScreen>
#include <QStackedWidget>

namespace paddock::ui {

MainWindow::MainWindow(sys::Places places, const Opening& opening, QWidget* parent)
    : QMainWindow(parent), m_places(std::move(places)), m_api(new Api(m_places)),
      m_state(new State(*m_api, m_api)),
      m_launcher(new Launcher(
          *m_api, *m_state, [this] { return m_sandboxPage->terminalGrid(m_pages->size()); }, m_api)),
      m_sidebar(new Sidebar(*m_state)), m_lost(new Notice), m_error(new Notice), m_pages(new QStackedWidget),
      m_connecting(new Placeholder), m_welcome(new WelcomePage(*m_api, *m_launcher)),
      m_overview(new OverviewPage(*m_api, *m_state, *m_launcher)),
      m_projectPage(new ProjectPage(*m_api, *m_state)),
      m_sandboxPage(new SandboxPage(*m_api, *m_state, *m_launcher)),
      m_protection(new ProtectionPage(*m_api, *m_launcher)), m_secrets(new SecretsPage(*m_api, *m_launcher)),
      m_automation(new AutomationPage(*m_api, *m_state, *m_launcher)),
      m_requests(new RequestsPanel(*m_api, *m_state)), m_status(new StatusBar(*m_api)),
      m_palette(new CommandPalette(m_pages)), m_opening(opening)
{
    layOut();
    connectAreas();
    reachDesktop();
    addShortcuts();
    updateTitle();

    m_memory = new Memory(m_places, this, [this]() -> std::optional<SavedLayout> {
        if (m_pages->currentWidget() == m_connecting)
            return std::nullopt;
        return SavedLayout{saveGeometry(), m_place, m_sandboxPage->tab(),
                           m_sandboxPage->keepsTerminalBeside()};
    });
    const auto last = m_memory->recall();
    if (!restoreGeometry(last.geometry)) {
        const QSize usual(1440, 860);
        resize(usual.boundedTo(screen()->availableSize()));
        // With its frame, it would reach past the edge of a small screen.
        if (size() != usual)
            setWindowState(Qt::WindowMaximized);
    }
    m_sandboxPage->keepTerminalBeside(last.terminalBeside);
    if (opening.folder.isEmpty() && opening.sandbox.isEmpty())
        m_sandboxPage->setTab(last.tab);
    connect(
        m_state, &State::loaded, this,
        [=, this] { open(m_opening, m_pages->currentWidget() == m_connecting ? last.place : m_place); },
        Qt::SingleShotConnection);
    m_connecting->showLoading(tr("Starting…"));
    m_api->reviveForSandboxes();
    m_api->start();
}

MainWindow::~MainWindow()
{
    // The views use the connection until they are gone.
    while (auto* view = findChild<QWidget*>(QString(), Qt::FindDirectChildrenOnly))
        delete view;
    delete findChild<Tray*>();
    delete findChild<Notifier*>();
    delete m_api;
}

void MainWindow::layOut()
{
    setMinimumSize(64 * fontMetrics().height(), 36 * fontMetrics().height());
    for (auto* page : std::initializer_list<QWidget*>{m_connecting, m_welcome, m_projectPage, m_sandboxPage,
                                                      m_protection, m_secrets, m_automation})
        m_pages->addWidget(page);
    m_pages->addWidget(m_overview);
    m_pages->addWidget(new SettingsPage(*m_api));
    // A page that asked for more room would push the requests out of the window.
    m_pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

    auto* middle = new QVBoxLayout;
    auto* machine = new MachineNotice;
    connect(m_status, &StatusBar::machineChecked, machine, &MachineNotice::setMachine);
    connect(machine, &MachineNotice::checkWanted, m_status, &StatusBar::check);
    for (auto* banner : std::initializer_list<Notice*>{m_lost, machine, m_error}) {
        banner->makeBanner();
        middle->addWidget(banner);
    }
    middle->addWidget(new UpgradeNotice(*m_api));
    middle->addWidget(m_pages, 1);
    auto* columns = new QHBoxLayout;
    columns->addWidget(m_sidebar);
    columns->addWidget(makeRule(Qt::Vertical));
    columns->addLayout(middle, 1);
    columns->addWidget(m_requests);
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(columns, 1);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(m_status);
}

void MainWindow::connectAreas()
{
    const auto showSandbox = [this](const QString& name) {
        go({Place::Kind::Sandbox, name});
        enterPage();
    };
    connect(m_sandboxPage, &SandboxPage::sandboxWanted, this, showSandbox);
    connect(m_sidebar, &Sidebar::picked, this, &MainWindow::go);
    connect(m_sidebar, &Sidebar::entered, this, &MainWindow::enterPage);
    connect(m_sidebar, &Sidebar::newSandboxWanted, this, &MainWindow::newSandbox);
    connect(m_sidebar, &Sidebar::openProjectWanted, this, &MainWindow::chooseProject);
    connect(m_sidebar, &Sidebar::removedWanted, this, [this, showSandbox] {
        auto* dialog = new RemovedDialog(*m_api, this);
        connect(dialog, &RemovedDialog::recovered, this, showSandbox);
        dialog->open();
    });
    connect(m_welcome, &WelcomePage::projectChosen, this,
            [this](const QString& path) { openProject(path, true); });
    connect(m_welcome, &WelcomePage::openProjectWanted, this, &MainWindow::chooseProject);
    connect(m_projectPage, &ProjectPage::newSandboxWanted, this, &MainWindow::newSandbox);
    connect(m_projectPage, &ProjectPage::blueprintsWanted, this,
            [this] { (new BlueprintsDialog(*m_api, *m_launcher, m_project, this))->show(); });
    connect(m_projectPage, &ProjectPage::proposalWanted, this,
            [this] { openProposalDialog(*m_launcher, m_project, this); });
    connect(m_projectPage, &ProjectPage::importWanted, this,
            [this] { (new ImportDialog(*m_launcher, m_project, this))->open(); });
    connect(m_projectPage, &ProjectPage::grantsWanted, this,
            [this] { (new GrantsDialog(*m_api, *m_state, {.project = bytesOf(m_project)}, this))->open(); });
    connect(m_automation, &AutomationPage::sandboxWanted, this, showSandbox);
    connect(m_overview, &OverviewPage::sandboxWanted, this, showSandbox);
    connect(m_overview, &OverviewPage::comparisonWanted, this, [this](const QString& attemptOf) {
        (new AttemptDiffsDialog(*m_api, *m_state, bytesOf(attemptOf), this))->open();
    });
    const auto showChanges = [this, showSandbox](const QString& name) {
        m_sandboxPage->setTab(SandboxPage::Changes);
        showSandbox(name);
    };
    connect(m_overview, &OverviewPage::changesWanted, this, showChanges);
    connect(m_requests, &RequestsPanel::changesWanted, this, showChanges);
    for (const auto* link : findChildren<UnansweredLink*>())
        connect(link, &UnansweredLink::changesWanted, this, showChanges);
    connect(m_requests, &RequestsPanel::sandboxWanted, this, showSandbox);
    connect(m_requests, &RequestsPanel::failed, m_error, &Notice::complain);
    connect(m_requests, &RequestsPanel::left, this, &MainWindow::enterPage);
    connect(m_launcher, &Launcher::attemptsStarted, this,
            [this](const QString& attemptOf) { go({Place::Kind::Overview, attemptOf}); });
    connect(m_launcher, &Launcher::started, this, [this, showSandbox](const QString& name) {
        m_sandboxPage->setTab(SandboxPage::Terminal);
        showSandbox(name);
    });
    connect(m_state, &State::renamed, this, [this](const QString& from, const QString& to) {
        if (m_place == Place{Place::Kind::Sandbox, from})
            go({Place::Kind::Sandbox, to});
    });
    connect(m_state, &State::projectsChanged, this, &MainWindow::keepPlaceValid);
    connect(m_state, &State::sandboxesChanged, this, &MainWindow::keepPlaceValid);
    connect(m_state, &State::sandboxesChanged, this, &MainWindow::updateTitle);
    connect(m_state, &State::requestsChanged, this, &MainWindow::updateTitle);

    m_error->addDismissButton();
    connect(m_status, &StatusBar::clicked, this, [this] { go({Place::Kind::Protection}); });
    connect(m_status, &StatusBar::machineChecked, m_protection, &ProtectionPage::setMachine);
    connect(m_lost->addButton(tr("Start the daemon")), &QPushButton::clicked, m_api, &Api::start);
    connect(m_connecting, &Placeholder::retry, this, [this] {
        m_connecting->showLoading(tr("Starting…"));
        m_api->start();
    });
    connect(m_api, &Api::connected, m_lost, &QWidget::hide);
    connect(m_api, &Api::disconnected, this, [this](const QString& reason) {
        if (m_state->isLoaded())
            m_lost->complain(reason + ' ' +
                             (m_api->hasSurvivors()
                                  ? tr("Your agents go on, and their requests wait for the next one.")
                                  : tr("No sandbox runs, and their files are kept.")));
        else
            m_connecting->showError(tr("Paddock cannot start"), reason, true);
    });
}

void MainWindow::reachDesktop()
{
    const auto comeForward = [this](const QString& sandbox) {
        if (!sandbox.isEmpty())
            go({Place::Kind::Sandbox, sandbox});
        setWindowState(windowState() & ~Qt::WindowMinimized);
        raise();
        activateWindow();
    };
    m_unseenEvents = new UnseenEvents(
        *m_state,
        [this](const QString& name) {
            return isActiveWindow() && !isMinimized() && m_place == Place{Place::Kind::Sandbox, name};
        },
        m_api);
    connect(m_unseenEvents, &UnseenEvents::seen, this,
            [this](const QString& name) { m_api->call(api::SandboxMarkSeen{bytesOf(name)}); });
    // This marks the window in the task bar, where there may be neither a tray nor notifications.
    connect(m_unseenEvents, &UnseenEvents::arrived, this, [this] { QApplication::alert(this); });
    const auto* tray = new Tray(*m_api, *m_state, *m_unseenEvents, this);
    connect(tray, &Tray::showWanted, this, comeForward);
    connect(tray, &Tray::failed, this, [=, this](const QString& why) {
        m_error->complain(why);
        comeForward({});
    });
    connect(new Notifier(
                *m_api, *m_state, *m_unseenEvents, [this] { return isActiveWindow(); }, this),
            &Notifier::showWanted, this, comeForward);
}

void MainWindow::reopen(const Opening& opening)
{
    if (!m_state->isLoaded()) {
        m_opening = opening;
    } else if (!opening.folder.isEmpty() || !opening.sandbox.isEmpty()) {
        m_error->hide();
        open(opening, m_place);
    }
    setWindowState(windowState() & ~Qt::WindowMinimized);
    raise();
    activateWindow();
}

void MainWindow::open(const Opening& opening, const Place& last)
{
    const bool found = m_state->findSandbox(bytesOf(opening.sandbox)) != nullptr;
    if (!found && !opening.sandbox.isEmpty())
        m_error->complain(tr("There is no sandbox named “%1”.").arg(shown(bytesOf(opening.sandbox))));
    if (!found && !opening.folder.isEmpty())
        return openProject(opening.folder, false);
    go(found ? Place{Place::Kind::Sandbox, opening.sandbox} : last);
    if (m_place.kind == Place::Kind::Welcome)
        go(bestPlaceIn({}));
    enterPage();
}

void MainWindow::openProject(const QString& folder, bool offerSandbox)
{
    m_launcher->call(bytesOf(folder), api::ProjectOpen{}, this,
                     [this, offerSandbox](const Result<api::Project>& reply) {
                         if (!reply) {
                             m_error->complain(sentence(reply.error()));
                             if (m_pages->currentWidget() == m_connecting)
                                 go(bestPlaceIn({}));
                             return;
                         }
                         m_state->learn(*reply);
                         go(bestPlaceIn(wireOf(reply->path)));
                         enterPage();
                         if (offerSandbox && m_place.kind == Place::Kind::Project)
                             newSandbox();
                     });
}

void MainWindow::chooseProject()
{
    chooseFolder(this, {}, [this](const QString& folder) {
        m_error->hide();
        openProject(folder, true);
    });
}

void MainWindow::newSandbox()
{
    (new NewSandboxDialog(*m_api, *m_state, *m_launcher, m_project, this))->open();
}

void MainWindow::go(const Place& place)
{
    const auto* found =
        place.kind == Place::Kind::Sandbox ? m_state->findSandbox(bytesOf(place.key)) : nullptr;
    const auto sandbox = found ? *found : api::Sandbox{};
    m_palette->dismiss(); // Its commands were about the last place.
    m_place = place;
    m_sandboxPage->setSandbox(wireOf(sandbox.name));
    switch (place.kind) {
    case Place::Kind::Sandbox:
        m_project = wireOf(sandbox.project);
        m_pages->setCurrentWidget(m_sandboxPage);
        break;
    case Place::Kind::Overview:
        m_pages->setCurrentWidget(m_overview);
        m_overview->reveal(place.key);
        break;
    case Place::Kind::Project:
        m_project = place.key;
        m_projectPage->setProject(place.key);
        m_pages->setCurrentWidget(m_projectPage);
        break;
    case Place::Kind::Protection:
        m_pages->setCurrentWidget(m_protection);
        break;
    case Place::Kind::Settings:
        m_pages->setCurrentWidget(m_pages->findChild<SettingsPage*>());
        break;
    case Place::Kind::Automation:
        m_pages->setCurrentWidget(m_automation);
        break;
    case Place::Kind::Secrets:
        m_pages->setCurrentWidget(m_secrets);
        break;
    case Place::Kind::Welcome:
        m_project.clear();
        m_pages->setCurrentWidget(m_welcome);
        break;
    }
    m_sidebar->setCurrent(place);
    m_unseenEvents->update();
    updateTitle();
    keepPlaceValid();
}

void MainWindow::enterPage()
{
    m_pages->currentWidget()->setFocus();
}

void MainWindow::keepPlaceValid()
{
    if (m_place.kind == Place::Kind::Sandbox && !m_state->findSandbox(bytesOf(m_place.key)))
        // Not to another sandbox: what the user is still typing would go to its terminal.
        go({Place::Kind::Project, m_project});
    else if (m_place.kind == Place::Kind::Project && !m_state->findProject(bytesOf(m_place.key)))
        go({});
}

Place MainWindow::bestPlaceIn(const QString& project) const
{
    const auto sandboxes =
        project.isEmpty() ? m_state->allSandboxes() : m_state->sandboxesIn(bytesOf(project));
    if (!sandboxes.empty())
        return {Place::Kind::Sandbox, wireOf(sandboxes.back().name)};
    if (!project.isEmpty())
        return {Place::Kind::Project, project};
    return {};
}

void MainWindow::updateTitle()
{
    const auto waiting = waitingRequests(*m_state).size();
    const auto* sandbox =
        m_place.kind == Place::Kind::Sandbox ? m_state->findSandbox(bytesOf(m_place.key)) : nullptr;
    auto title = tr("Paddock");
    if (sandbox) {
        // Qt takes "[*]" for the place of its mark for unsaved changes.
        const auto task = Status::desktopTitleOf(*sandbox).replace("[*]", "[*][*]");
        const auto name = shown(sandbox->name);
        title = task == name ? tr("%1 – Paddock").arg(name) : tr("%1 (%2) – Paddock").arg(task, name);
    }
    setWindowTitle(waiting > 0 ? tr("(%1 waiting) %2").arg(QString::number(waiting), title) : title);
}

void MainWindow::resizeEvent(QResizeEvent*)
{
    m_sidebar->setCompact(width() < 75 * fontMetrics().height());
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    for (auto* editor : findChildren<PolicyEditor*>())
        if (editor->hasUnsavedChanges()) {
            event->ignore();
            return editor->whenFree([this, editor] {
                editor->revert();
                close();
            });
        }
    if (findChild<LongCall*>() && !std::exchange(m_mayCancelWork, false)) {
        event->ignore();
        return askToCancelWork();
    }
    m_memory->keep();
}

void MainWindow::askToCancelWork()
{
    auto* dialog = new Dialog(tr("Close while work is under way?"), tr("Close anyway"), this);
    dialog->body().addWidget(new Paragraph(tr("An export, a snapshot or the like has not finished. Closing "
                                              "the window cancels it, unless it is too late for that.")));
    dialog->cancelButton().setText(tr("Keep it open"));
    dialog->makeCancelTheDefault();
    connect(dialog, &Dialog::submitted, this, [this, dialog] {
        dialog->accept();
        m_mayCancelWork = true;
        close();
    });
    dialog->open();
}

} // namespace paddock::ui
