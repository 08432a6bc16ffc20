// The window's shortcuts, and what its command palette offers.
#include "ui/client/state.h"
#include "ui/client/status.h"
#include "ui/kit/scheme.h"
#include "ui/kit/tab_bar.h"
#include "ui/kit/wording.h"
#include "ui/requests/requests_panel.h"
#include "ui/window/command_palette.h"
#include "ui/window/main_window.h"
#include "ui/window/sandbox_page.h"
#include "ui/window/shortcuts_dialog.h"
#include "ui/window/sidebar.h"
#include "ui/window/status_bar.h"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QShortcut>
#include <QStackedWidget>
#include <QTimer>

namespace paddock::ui {

void MainWindow::addShortcuts()
{
    // The terminal keeps plain Ctrl+letter, Alt+letter and F1 for the programs in it.
    const auto bind = [this](const QString& title, const QList<QKeySequence>& keys,
                             std::function<void()> run) {
        auto* action = addAction(title, this, std::move(run));
        action->setShortcuts(keys);
        return action;
    };
    const auto both = Qt::CTRL | Qt::SHIFT;
    m_status->offerCommands(bind(tr("Command palette"), {both | Qt::Key_P}, [this] { togglePalette(); }));
    bind(tr("Keyboard shortcuts"), {both | Qt::Key_H, Qt::Key_F1},
         [this] { (new ShortcutsDialog(this))->open(); });
    bind(tr("Go to the requests"), {both | Qt::Key_R}, [this] { m_requests->enter(); });
    bind(tr("Previous sandbox"), {Qt::CTRL | Qt::Key_PageUp}, [this] { stepSandbox(-1); });
    bind(tr("Next sandbox"), {Qt::CTRL | Qt::Key_PageDown}, [this] { stepSandbox(1); });
    bind(tr("Next area: page, requests, sidebar"), {Qt::Key_F6}, [this] { moveFocusOn(); });
    bind(tr("Close the window"), {both | Qt::Key_Q}, [this] { close(); });

    bind(tr("Theme: as the desktop"), {}, [] { theme::setScheme(theme::Scheme::Desktop); });
    bind(tr("Theme: light"), {}, [] { theme::setScheme(theme::Scheme::Light); });
    bind(tr("Theme: dark"), {}, [] { theme::setScheme(theme::Scheme::Dark); });

    // Qt passes the keyboard on from a control that is hidden or disabled. It must not come to a card that
    // way, nor go from an answer to whichever button is next.
    connect(qApp, &QApplication::focusChanged, m_requests, [this](QWidget* from, QWidget* to) {
        if (!from || from->window() != this || (from->isEnabled() && from->isVisible()))
            return;
        if (m_requests->isAncestorOf(from) ? qobject_cast<QAbstractButton*>(from) != nullptr
                                           : m_requests->isAncestorOf(to))
            QTimer::singleShot(0, m_requests, [this] {
                if (m_requests->isAncestorOf(focusWidget()))
                    focusWidget()->clearFocus();
                enterPage();
            });
    });

    for (int tab = 0; tab < 9; ++tab) {
        const QKeySequence keys(Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + tab));
        new QShortcut(keys, this, this, [this, tab] { showTab(tab); });
        for (int page = 0; page < m_pages->count(); ++page)
            if (auto* tabs = m_pages->widget(page)->findChild<TabBar*>())
                tabs->setTabToolTip(tab, keys.toString(QKeySequence::NativeText));
    }
}

void MainWindow::showTab(int tab)
{
    if (m_pages->currentWidget() == m_sandboxPage)
        m_sandboxPage->setTab(tab);
    else if (auto* tabs = m_pages->currentWidget()->findChild<TabBar*>())
        tabs->setCurrentIndex(tab);
}

void MainWindow::togglePalette()
{
    if (m_palette->isVisible())
        return m_palette->dismiss();
    auto commands = commandsIn(*m_pages->currentWidget()) + placeCommands();
    // Enter, with nothing typed, then does no more than show a tab.
    std::ranges::stable_partition(commands, [](const Command& command) { return command.icon == "tab"; });
    for (const auto& command : commandsIn(*this, {m_pages, m_requests, m_status}))
        if (std::ranges::none_of(commands, [&](const Command& other) {
                return other.title == command.title && other.detail == command.detail;
            }))
            commands << command;
    m_palette->offer(commands);
}

QList<Command> MainWindow::placeCommands()
{
    QList<Command> commands;
    const auto goTo = [this](const Place& place, int tab) {
        return [this, place, tab] {
            go(place);
            if (tab >= 0)
                m_sandboxPage->setTab(tab);
            enterPage();
        };
    };
    const auto* tabs = m_sandboxPage->findChild<TabBar*>();
    for (const auto& project : m_state->allProjects()) {
        const std::string& path = project.path;
        commands << Command{shown(project.name),
                            shownPath(path),
                            "folder",
                            {},
                            goTo({Place::Kind::Project, wireOf(path)}, -1)};
        for (const auto& sandbox : m_state->sandboxesIn(path)) {
            const Place place{Place::Kind::Sandbox, wireOf(sandbox.name)};
            const auto title = Status::titleOf(sandbox);
            const auto name = title == shown(sandbox.name) ? QString() : shown(sandbox.name);
            const auto detail =
                (name.isEmpty() ? shown(project.name) : name) + " · " + Status::of(sandbox).word;
            commands << Command{title, detail, "right", {}, goTo(place, -1)};
            for (int tab = 0; tab < tabs->count() && place != m_place; ++tab)
                commands << Command{
                    title + " › " + tabs->tabText(tab), name, "tab", {}, goTo(place, tab), true};
        }
    }
    return commands;
}

void MainWindow::stepSandbox(int step)
{
    QStringList names;
    for (const auto& project : m_state->allProjects())
        for (const auto& sandbox : m_state->sandboxesIn(project.path))
            if (sandbox.pool.empty())
                names << wireOf(sandbox.name);
    if (names.isEmpty())
        return;
    const auto current = names.indexOf(m_place.key);
    go({Place::Kind::Sandbox, names[current < 0 ? 0 : (current + step + names.size()) % names.size()]});
    enterPage();
}

void MainWindow::moveFocusOn()
{
    const auto* focused = QApplication::focusWidget();
    if (m_sidebar->isAncestorOf(focused))
        enterPage();
    else if (m_requests->isAncestorOf(focused) || !m_requests->enter())
        m_sidebar->setFocus(Qt::ShortcutFocusReason);
}

} // namespace paddock::ui
