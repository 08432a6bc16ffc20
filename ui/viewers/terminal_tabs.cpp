#include "ui/viewers/terminal_tabs.h"

#include "core/api/types/session.h"
#include "ui/client/state.h"
#include "ui/client/status.h"
#include "ui/client/terminal_options.h"
#include "ui/kit/label.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/quiet_button.h"
#include "ui/kit/tab_bar.h"
#include "ui/kit/wording.h"
#include "ui/viewers/terminal_pane.h"
#include "ui/viewers/terminal_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QGuiApplication>
#include <csignal>

namespace paddock::ui {

TerminalTabs::TerminalTabs(Api& api, const State& state, Exec exec, QWidget* parent)
    : QWidget(parent), m_api(api), m_state(state), m_exec(std::move(exec)), m_pane(new TerminalPane(api)),
      m_placeholder(new Placeholder), m_strip(new QWidget), m_tabs(new TabBar),
      m_error(new Label({}, theme::Font::Small, theme::Color::Bad))
{
    setProperty("area", tr("Terminal"));
    m_tabs->setAccessibleName(tr("Shells"));
    m_tabs->setUsesScrollButtons(true);
    m_tabs->setFocusPolicy(Qt::NoFocus);
    m_error->setElide(Qt::ElideRight);
    m_error->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_placeholder->setFocusPolicy(Qt::ClickFocus);
    m_placeholder->setAccessibleName(tr("No terminal"));
    m_strip->setFixedHeight(fontMetrics().height() + theme::space(4));
    auto* row = new QHBoxLayout(m_strip);
    row->setContentsMargins(theme::space(2), 0, theme::space(2), 0);
    row->addWidget(m_tabs);
    row->addWidget(m_error, 1);
    addActions();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_pane, 1);
    layout->addWidget(m_placeholder, 1);
    layout->addWidget(makeRule(Qt::Horizontal));
    layout->addWidget(m_strip);
    connect(m_tabs, &QTabBar::currentChanged, this, &TerminalTabs::choose);
    connect(&state, &State::renamed, this, [this](const QString& from, const QString& to) {
        if (m_kept.contains(from))
            m_kept[to] = m_kept.take(from);
    });
    connect(&state, &State::sandboxesChanged, this, &TerminalTabs::refresh);
    showCurrent();
}

void TerminalTabs::addActions()
{
    const auto add = [this](const QString& title, const char* keys, auto act) {
        auto* action = new QAction(title, this);
        action->setShortcut(QKeySequence(keys));
        connect(action, &QAction::triggered, this, act);
        addAction(action);
        return action;
    };
    const auto addButton = [this](const QString& title, QAction* action) {
        auto* button = new QuietButton(title);
        button->setAccessibleName(action->text());
        removeAction(action);
        action->setParent(button);
        button->addAction(action);
        button->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
        connect(button, &QPushButton::clicked, action, &QAction::trigger);
        connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
        m_strip->layout()->addWidget(button);
    };
    const auto step = [this](int by) {
        return [this, by] {
            if (const int count = m_tabs->count(); count > 1)
                m_tabs->setCurrentIndex((m_tabs->currentIndex() + by + count) % count);
        };
    };
    TerminalView* view = &m_pane->view();
    m_new = add(tr("New shell"), "Ctrl+Shift+T", [this] { openShell(); });
    m_close = add(tr("Close shell"), "Ctrl+Shift+W", [this] { closeShell(); });
    m_fileDrop = add(tr("Hand in files…"), "Ctrl+Shift+A", [this] { m_pane->chooseFiles(); });
    m_new->setAutoRepeat(false);
    m_close->setAutoRepeat(false);
    m_screenActions = {
        add(tr("Find in the terminal"), "Ctrl+Shift+F", [view] { emit view->findRequested(); }),
        add(tr("Next shell"), "Ctrl+Tab", step(1)),
        add(tr("Previous shell"), "Ctrl+Shift+Tab", step(-1)),
        add(tr("Copy from the terminal"), "Ctrl+Shift+C", [view] { view->copy(); }),
        add(tr("Paste into the terminal"), "Ctrl+Shift+V",
            [view] { view->take(QGuiApplication::clipboard()->mimeData()); }),
        add(tr("Larger terminal text"), "Ctrl++", [view] { view->setZoom(view->zoom() + 1); }),
        add(tr("Smaller terminal text"), "Ctrl+-", [view] { view->setZoom(view->zoom() - 1); }),
        add(tr("Normal terminal text size"), "Ctrl+0", [view] { view->setZoom(0); })};
    addButton(tr("Close shell"), m_close);
    addButton(tr("New shell"), m_new);
    addButton(tr("Hand in files…"), m_fileDrop);
    addButton(tr("Find"), m_screenActions.first());
}

void TerminalTabs::setSandbox(const QString& name)
{
    if (std::exchange(m_name, name) != name)
        m_error->clear();
    refresh();
}

QSize TerminalTabs::gridFor(QSize pixels) const
{
    return m_pane->view().gridIn(pixels - QSize(0, m_strip->height() + 1));
}

void TerminalTabs::refresh()
{
    const auto* found = m_state.findSandbox(bytesOf(m_name));
    const auto sandbox = found ? *found : api::Sandbox{};
    if (std::exchange(m_announced, sandbox) == sandbox)
        return;
    m_sandbox = sandbox;
    m_kept.removeIf([this](const auto& entry) { return !m_state.findSandbox(bytesOf(entry.key())); });
    fillTabs();
}

void TerminalTabs::fillTabs()
{
    Kept& kept = m_kept[m_name];
    QString main = wireOf(m_sandbox.session);
    // A daemon that was killed has not kept the last screen, but the pane has it still.
    if (main.isEmpty() && m_sandbox.state == api::SandboxState::Interrupted && m_pane->session() == kept.main)
        main = kept.main;
    kept.main = main;
    QStringList sessions;
    QMap<QString, api::RunningTerminal> running;
    if (!main.isEmpty())
        sessions << main;
    for (const auto& terminal :
         m_sandbox.isLive() ? m_sandbox.terminals : std::vector<api::RunningTerminal>()) {
        const QString id = wireOf(terminal.session);
        running[id] = terminal;
        if (id != main)
            sessions << id;
    }
    kept.terminals.removeIf([&](const auto& entry) { return !sessions.contains(entry.key()); });
    if (!kept.current.isEmpty() && !sessions.contains(kept.current))
        kept.current = sessions.value(std::min(m_sessions.indexOf(kept.current), sessions.size()) - 1);
    m_sessions = sessions;
    const auto current = static_cast<int>(std::max<qsizetype>(sessions.indexOf(kept.current), 0));

    const QSignalBlocker quiet(m_tabs);
    while (m_tabs->count() > sessions.size())
        m_tabs->removeTab(m_tabs->count() - 1);
    int highest = 0;
    for (int tab = 0; tab < sessions.size(); ++tab) {
        const auto facts = running.value(sessions[tab]);
        const int bells = facts.bells;
        if (!kept.terminals.contains(sessions[tab]))
            kept.terminals[sessions[tab]] = {highest + 1, bells};
        Terminal& known = kept.terminals[sessions[tab]];
        highest = known.number;
        if (tab == current)
            known.bellsSeen = bells;
        const QString title = sessions[tab] == main
                                  ? shown(m_sandbox.program).left(30)
                                  : shown(facts.program).left(30) + ' ' + QString::number(known.number);
        if (tab == m_tabs->count())
            m_tabs->addTab({});
        m_tabs->setTabText(tab, title);
        m_tabs->setCount(tab, bells - known.bellsSeen, tr("rang the bell"));
    }
    m_tabs->setCurrentIndex(current);
    showCurrent();
}

void TerminalTabs::showCurrent()
{
    const bool opening = !m_name.isEmpty() && m_opening == m_name;
    // What is typed for a shell that is about to start must not reach the program before it.
    const QString session = opening ? QString() : m_sessions.value(m_tabs->currentIndex());
    const auto state = m_sandbox.state;
    if (state == api::SandboxState::Starting || opening)
        m_placeholder->showLoading(Status::progressOf(m_sandbox));
    else if (m_sandbox.isLive())
        m_placeholder->showEmpty(tr("It has no main command"),
                                 tr("Open a shell below, or give it commands with “paddock exec”."));
    else
        m_placeholder->showEmpty(tr("It is not running"),
                                 tr("Its files are kept. Start it again, or review its changes."));

    QWidget* next = session.isEmpty() ? static_cast<QWidget*>(m_placeholder) : m_pane;
    QWidget* other = session.isEmpty() ? static_cast<QWidget*>(m_pane) : m_placeholder;
    next->show();
    // Left to itself the keyboard would move on to a button, which the next space would press.
    if (other->isAncestorOf(window()->focusWidget()))
        next->setFocus();
    other->hide();
    setFocusProxy(next);
    m_pane->setSession(session);

    m_new->setEnabled(!m_sandbox.name.empty() && state != api::SandboxState::Suspended &&
                      state != api::SandboxState::Starting && !opening);
    m_close->setEnabled(!session.isEmpty() && m_kept[m_name].main != session);
    m_fileDrop->setEnabled(!session.isEmpty() && m_sandbox.isLive());
    for (auto* action : std::as_const(m_screenActions))
        action->setEnabled(!session.isEmpty());
}

void TerminalTabs::choose(int tab)
{
    m_kept[m_name].current = m_sessions.value(tab);
    m_error->clear();
    fillTabs();
    setFocus();
}

void TerminalTabs::openShell()
{
    const api::SandboxExec shell{.sandbox = bytesOf(m_name),
                                 .session = {.terminal = terminalOptions(gridFor(size()))}};
    m_opening = m_name;
    m_error->clear();
    showCurrent();
    setFocus();
    m_exec(m_sandbox.project, shell, [this, name = m_name](const Result<api::Started>& reply) {
        if (m_opening == name)
            m_opening.clear();
        if (reply)
            m_kept[name].current = wireOf(reply->session);
        else
            m_error->setText(sentence(reply.error()));
        // The reply is here before the notification that lists the shell.
        if (reply && name == m_name)
            m_sandbox = reply->sandbox;
        fillTabs();
    });
}

/// Hangs up, as closing a terminal's window does. A program that ignores that is killed the second time.
void TerminalTabs::closeShell()
{
    const QString session = m_sessions.value(m_tabs->currentIndex());
    const bool again = std::exchange(m_kept[m_name].terminals[session].hungUp, true);
    m_api.call(api::SessionSignal{bytesOf(session), again ? SIGKILL : SIGHUP});
}

} // namespace paddock::ui
