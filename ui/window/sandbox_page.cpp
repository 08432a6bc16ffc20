#include "ui/window/sandbox_page.h"

#include "ui/activity/activity_view.h"
#include "ui/client/state.h"
#include "ui/kit/keys.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/splitters.h"
#include "ui/kit/tab_bar.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/policy/policy_view.h"
#include "ui/policy/ports_bar.h"
#include "ui/review/changes_view.h"
#include "ui/turns/turns_view.h"
#include "ui/viewers/terminal_tabs.h"
#include "ui/window/sandbox_header.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QSplitter>
#include <QStackedWidget>

namespace paddock::ui {

SandboxPage::SandboxPage(Api& api, const State& state, Launcher& launcher, QWidget* parent)
    : QWidget(parent), m_state(state), m_header(new SandboxHeader(api, state, launcher)), m_tabs(new TabBar),
      m_ports(new PortsBar(api)), m_beside(new QCheckBox(tr("Terminal beside"))), m_split(new QSplitter),
      m_views(new QStackedWidget),
      m_terminal(
          new TerminalTabs(api, state,
                           [this, &launcher](const auto& folder, const auto& params, const auto& done) {
                               launcher.call(folder, params, m_terminal, done);
                           })),
      m_turns(new TurnsView(api, state, launcher)), m_changes(new ChangesView(api)),
      m_activity(new ActivityView(api)), m_policy(new PolicyView(api))
{
    setProperty("area", tr("Sandbox"));
    addTab(tr("Terminal"), m_terminal);
    addTab(tr("Turns"), m_turns);
    addTab(tr("Changes"), m_changes);
    addTab(tr("Activity"), m_activity);
    addTab(tr("Policy"), m_policy);
    layOut();
    arrange();

    connect(m_tabs, &QTabBar::currentChanged, this, &SandboxPage::setTab);
    connect(m_beside, &QCheckBox::toggled, this, &SandboxPage::arrange);
    connect(m_turns, &TurnsView::sandboxWanted, this, &SandboxPage::sandboxWanted);
    connect(m_turns, &TurnsView::commandsWanted, this,
            [this](api::Time from, api::Time to, const QString& title) {
                setTab(Activity);
                m_activity->showCommands(from, to, title);
            });
    connect(m_changes, &ChangesView::activityRequested, this, [this](qint64 seq) {
        setTab(Activity);
        m_activity->showProgram(seq);
    });
    connect(&state, &State::sandboxesChanged, this, &SandboxPage::refresh);
}

void SandboxPage::layOut()
{
    m_beside->setFocusPolicy(Qt::TabFocus);
    bindKeys(m_beside, Qt::CTRL | Qt::SHIFT | Qt::Key_D, tr("Keep the terminal beside the other tabs"));
    m_split->addWidget(m_terminal);
    m_split->addWidget(m_views);
    m_split->setChildrenCollapsible(false);
    m_split->setSizes({4200, 5800});
    rememberSplitter(m_split, "terminal");

    auto* tabRow = new QHBoxLayout;
    tabRow->setContentsMargins(theme::space(2), 0, 0, 0);
    tabRow->addWidget(m_tabs);
    tabRow->addStretch();
    tabRow->addWidget(m_beside);
    tabRow->addSpacing(theme::space(3));
    tabRow->addWidget(m_ports);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_header);
    layout->addLayout(tabRow);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(m_split, 1);
}

void SandboxPage::addTab(const QString& title, QWidget* view)
{
    m_tabs->addTab(title);
    if (view != m_terminal)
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
    arrange();
    // Arrow keys in the tab bar go on choosing tabs.
    if (isVisible() && !m_tabs->hasFocus())
        setFocus();
}

bool SandboxPage::keepsTerminalBeside() const
{
    return m_beside->isChecked();
}

void SandboxPage::keepTerminalBeside(bool beside)
{
    m_beside->setChecked(beside);
}

void SandboxPage::resizeEvent(QResizeEvent* /*event*/)
{
    arrange();
}

void SandboxPage::arrange()
{
    // By the window's width, so that a request does not take the terminal away.
    const bool wide = window()->width() >= theme::space(350);
    const bool alone = tab() == Terminal;
    m_beside->setVisible(wide && !alone);
    if (!alone)
        m_views->setCurrentIndex(tab() - Turns);
    setFocusProxy(alone ? m_terminal : m_views->currentWidget());
    const bool beside = wide && m_beside->isChecked();
    if (!alone)
        m_views->show();
    if (alone || beside)
        m_terminal->show();
    if (alone || !beside) {
        QWidget* leaving = alone ? static_cast<QWidget*>(m_views) : m_terminal;
        // Left to itself the keyboard would move on to a button.
        if (leaving->isAncestorOf(window()->focusWidget()))
            setFocus();
        leaving->hide();
    }
    m_split->refresh();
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
    if (sandbox == m_sandbox)
        return;
    m_sandbox = sandbox;
    m_header->setSandbox(sandbox);
    m_ports->setSandbox(sandbox);
    m_turns->setSandbox(sandbox);
    m_changes->setSandbox(sandbox);
    m_activity->setSandbox(sandbox);
    m_policy->setSandbox(sandbox);
    const auto changes = sandbox.changes;
    m_tabs->setCount(Changes, changes, counted(changes, tr("1 file"), tr("%1 files")));
}

} // namespace paddock::ui
