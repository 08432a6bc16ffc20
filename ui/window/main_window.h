#pragma once

#include "core/base/sys/places.h"
#include "ui/client/place.h"

#include <QMainWindow>

class QStackedWidget;

namespace paddock::ui {

class Api;
class CommandPalette;
class Launcher;
class Memory;
class UnseenEvents;
class Notice;
class Placeholder;
class AutomationPage;
class OverviewPage;
class ProjectPage;
class ProtectionPage;
class RequestsPanel;
class SandboxPage;
class SecretsPage;
class Sidebar;
class State;
class StatusBar;
class WelcomePage;
struct Command;

/// Puts the areas together and decides which page is shown. The areas do their own work.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    /// What to open on, as strings of the API. With neither, it opens where it was closed.
    struct Opening {
        QString folder;
        QString sandbox;
    };

    /// Connects to the daemon of `places`, starting it if need be.
    MainWindow(sys::Places places, const Opening& opening, QWidget* parent = nullptr);
    ~MainWindow() override;

    /// Comes to the front, on what a later start of the program asked for.
    void reopen(const Opening& opening);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void askToCancelWork();
    void layOut();
    void connectAreas();
    /// The tray and notifications.
    void reachDesktop();

    // These are in main_window_commands.cpp.
    void addShortcuts();
    void togglePalette();
    QList<Command> placeCommands();
    void showTab(int tab);
    void stepSandbox(int step);
    void moveFocusOn();

    void open(const Opening& opening, const Place& last);
    void openProject(const QString& folder, bool offerSandbox);
    void chooseProject();
    void newSandbox();
    void go(const Place& place);
    void enterPage();
    /// Moves on if what is shown no longer exists.
    void keepPlaceValid();
    Place bestPlaceIn(const QString& project) const;
    void updateTitle();

    sys::Places m_places;
    Api* m_api;
    State* m_state;
    Launcher* m_launcher;
    Sidebar* m_sidebar;
    Notice* m_lost;
    Notice* m_error;
    QStackedWidget* m_pages;
    Placeholder* m_connecting;
    WelcomePage* m_welcome;
    OverviewPage* m_overview;
    ProjectPage* m_projectPage;
    SandboxPage* m_sandboxPage;
    ProtectionPage* m_protection;
    SecretsPage* m_secrets;
    AutomationPage* m_automation;
    RequestsPanel* m_requests;
    StatusBar* m_status;
    CommandPalette* m_palette;
    Memory* m_memory = nullptr;
    Opening m_opening; ///< Until the daemon has answered.
    UnseenEvents* m_unseenEvents = nullptr;
    Place m_place;
    QString m_project; ///< Of the sandbox or project that was shown last.
    bool m_mayCancelWork = false;
};

} // namespace paddock::ui
