#include "ui/window/sandbox_page.h"

#include "ui/activity/activity_view.h"
#include "ui/activity/history_view.h"
#include "ui/client/state.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/tab_bar.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/policy/policy_view.h"
#include "ui/policy/ports_bar.h"
#include "ui/review/changes_view.h"
#include "ui/review/home_view.h"
#include "ui/review/snapshots_view.h"
#include "ui/viewers/terminal_tabs.h"
#include "ui/window/sandbox_header.h"

#include <QBoxLayout>
#include <QStackedWidget>

namespace paddock::ui {

SandboxPage::SandboxPage(Api& api, const State& state, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_state(state), m_header(new SandboxHeader(api, state, launcher)), m_tabs(new TabBar),
      m_ports(new PortsBar(api)), m_views(new QStackedWidget),
      m_terminal(
          new TerminalTabs(api, state,
                           [this, &launcher](const auto& folder, const auto& params, const auto& done) {
                               launcher.call(folder, params, m_terminal, done);
                           })),
      m_activity(new ActivityView(api)), m_changes(new ChangesView(api)),
      m_snapshots(new SnapshotsView(api, state, launcher)), m_history(new HistoryView(api)),
      m_policy(new PolicyView(api)), m_home(new HomeView(api))
{
    setProperty("area", tr("Sandbox"));
    addTab(tr("Terminal"), m_terminal);
    addTab(tr("Activity"), m_activity);
    addTab(tr("Changes"), m_changes);
    addTab(tr("Snapshots"), m_snapshots);
    addTab(tr("History"), m_history);
    addTab(tr("Policy"), m_policy);
    addTab(tr("Home"), m_home);
    connect(m_tabs, &QTabBar::currentChanged, this, &SandboxPage::setTab);
    connect(m_changes, &ChangesView::replyRequested, this, [this](const QString& message) {
        setTab(Terminal);
        m_terminal->insert(message);
    });
    connect(m_changes, &ChangesView::activityRequested, this, [this](qint64 seq) {
        setTab(Activity);
        m_activity->showProgram(seq);
    });
    setFocusProxy(m_terminal);

    auto* tabRow = new QHBoxLayout;
    tabRow->setContentsMargins(theme::space(2), 0, 0, 0);
    tabRow->addWidget(m_tabs);
    tabRow->addStretch();
    tabRow->addWidget(m_ports);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_header);
    layout->addLayout(tabRow);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(m_views, 1);

    connect(&state, &State::sandboxesChanged, this, &SandboxPage::refresh);
}

void SandboxPage::addTab(const QString& title, QWidget* view)
{
    m_tabs->addTab(title);
    m_views->addWidget(view);
    view->setProperty("area", title); // For the list of shortcuts.
}

void SandboxPage::setSandbox(const QString& name)
{
    m_name = name;
    m_terminal->setSandbox(name);
    refresh();
}

int SandboxPage::tab() const
{
    return m_tabs->currentIndex();
}

void SandboxPage::setTab(int tab)
{
    m_tabs->setCurrentIndex(tab);
    m_views->setCurrentIndex(m_tabs->currentIndex());
    setFocusProxy(m_views->currentWidget());
    // Arrow keys in the tab bar go on choosing tabs.
    if (isVisible() && !m_tabs->hasFocus())
        setFocus();
}

QSize SandboxPage::terminalGrid(QSize pageSize) const
{
    const int above = m_header->sizeHint().height() + m_tabs->sizeHint().height() + 1;
    return m_terminal->gridFor(pageSize - QSize(0, above));
}

void SandboxPage::refresh()
{
    const auto* found = m_state.findSandbox(bytesOf(m_name));
    const auto sandbox = found ? *found : api::Sandbox{};
    const bool calling = m_state.isCalling(sandbox.name);
    if (sandbox == m_sandbox && calling == m_calling)
        return;
    m_sandbox = sandbox;
    m_calling = calling;
    m_header->setSandbox(sandbox);
    m_ports->setSandbox(sandbox);
    m_activity->setSandbox(sandbox);
    m_changes->setSandbox(sandbox);
    m_snapshots->setSandbox(sandbox);
    m_history->setSandbox(wireOf(sandbox.name));
    m_policy->setSandbox(sandbox);
    m_home->setSandbox(sandbox);
    const auto changes = sandbox.changes;
    m_tabs->setCount(Changes, changes, counted(changes, tr("1 file"), tr("%1 files")));
}

} // namespace paddock::ui
