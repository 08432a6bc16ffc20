#pragma once

#include "tests/support/ui/driving.h"
#include "tests/support/ui/live_daemon.h"
#include "tests/support/world/expect.h"
#include "tests/ui/window/inspector.h"
#include "ui/window/main_window.h"

#include <QAbstractItemView>
#include <QDialog>
#include <QTcpServer>

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

/// A web server on port 80 of every address in the test world.
class MockSite {
public:
    static constexpr auto page = "hello-from-the-site";

    MockSite();
    int connections() const { return m_connections; }

private:
    QTcpServer m_server;
    int m_connections = 0;
};

/// The whole window on a real daemon. An Inspector sees everything that it shows.
class WindowTest : public testing::Test {
protected:
    WindowTest();
    ~WindowTest() override;

    void openWindow(const ui::MainWindow::Opening& opening = {}, bool checkModels = true);
    void closeWindow();
    /// Starts a sandbox through the API and opens the window on it.
    void openOn(const QString& name, const QString& script, const QJsonObject& extra = {});
    /// Runs a script in the project, outside any sandbox, and returns its exit status.
    int runInProject(const std::string& script);
    QWidget& window() { return *m_window; }
    QString projectPath() const { return QString::fromStdString(m_daemon.project().path()); }

    QDialog& dialog(const QString& title) { return named<QDialog>(window(), title); }
    /// Waits until no dialog is open, and gives the window the keyboard as a window manager would.
    void waitForDialogToClose();
    void fill(QWidget& root, const QString& field, const QString& text);
    void openTab(const QString& name);
    void chooseScope(const QString& choice);

    /// Types wherever the keyboard focus is. "\n" is Enter.
    static void type(const QString& text);
    /// The text of the widget with this accessible name, such as the terminal or the diff.
    QString textOf(const QString& name);
    [[nodiscard]] testing::AssertionResult shows(const QString& widgetName, const QString& text);
    [[nodiscard]] testing::AssertionResult terminalShows(const QString& text)
    {
        return shows("Terminal screen", text);
    }
    /// Waits for a row of the view to match a regular expression; see rowsOf().
    [[nodiscard]] testing::AssertionResult hasRow(const QString& viewName, const QString& pattern);
    [[nodiscard]] testing::AssertionResult windowSays(const QString& words);
    /// Waits for a top-level row whose text contains `text`.
    QModelIndex row(QAbstractItemView& view, const QString& text);

    LiveDaemon m_daemon;
    MockSite m_site;

private:
    Inspector m_inspector;
    std::unique_ptr<ui::MainWindow> m_window;
};

/// Fails the test at any complaint of a QAbstractItemModelTester about `model`.
void checkModel(QAbstractItemModel& model);

} // namespace paddock::test
