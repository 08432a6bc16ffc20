#pragma once

#include "core/sys/places.h"
#include "ui/state/place.h"

#include <QMainWindow>

class QStackedWidget;

namespace paddock::ui {

class Api;
class Launcher;
class Notice;
class Placeholder;
class AutomationPage;
class ProjectPage;
class ProtectionPage;
class RequestsPanel;
class SandboxPage;
class SecretsPage;
class Sidebar;
class State;
class StatusBar;
class WelcomePage;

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

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void layOut();
    void connectAreas();
    /// The tray and notifications.
    void reachDesktop();
    void addShortcuts();

    void open(const Opening& opening, const Place& last);
    void openProject(const QString& folder, bool offerSandbox);
    void chooseProject();
    void newSandbox();
    void go(const Place& place);
    void enterPage();
    /// Moves on if what is shown no longer exists.
    void keepPlaceValid();
    Place bestPlaceIn(const QString& project) const;
    void stepSandbox(int step);
    void moveFocusOn();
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
    ProjectPage* m_projectPage;
    SandboxPage* m_sandboxPage;
    ProtectionPage* m_protection;
    SecretsPage* m_secrets;
    AutomationPage* m_automation;
    RequestsPanel* m_requests;
    StatusBar* m_status;
    Place m_place;
    QString m_project; ///< Of the sandbox or project that was shown last.
};

} // namespace paddock::ui
