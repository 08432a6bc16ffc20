#pragma once

#include "tests/support/ui/driving.h"
#include "tests/support/ui/live_daemon.h"
#include "ui/review/changes_view.h"
#include "ui/viewers/diff_view.h"

#include <QAbstractItemModelTester>
#include <QListView>
#include <gtest/gtest.h>

namespace paddock::ui {

/// A Changes view that follows the sandbox "box" of a real daemon, as it does in the window.
class ChangesTest : public testing::Test {
protected:
    ChangesTest();

    /// Starts the sandbox on the project as it is now, and lets it run a script.
    void start(const QString& script);
    /// Runs a script in the sandbox to its end, as the agent would. Returns what it printed.
    QString agent(const QString& script);
    /// Runs a script in the project on the host, as the user would. Returns what it printed.
    QString user(const std::string& script);
    /// Makes the project a git repository that holds its files.
    void commitProject();
    /// "line 1\n" to "line COUNT\n".
    static std::string lines(int count);

    QListView& list() const;
    DiffView& diff() const;
    /// A row whose accessible text starts with `text`, once there is one.
    QModelIndex row(const QString& text) const;
    /// Clicks a file's row and waits until it is shown.
    void open(const QString& path);
    void clickBox(const QString& text);
    /// Sends keys to whatever has the focus.
    static void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    static void type(const QString& text);
    /// Opens a button's menu and clicks an item.
    void choose(const QString& button, const QString& item);

    testing::AssertionResult diffShows(const QString& text) const;
    testing::AssertionResult says(const QString& text) const;
    /// In both themes.
    void screenshot(const QString& name, QWidget* widget = nullptr);

    test::LiveDaemon daemon;
    const test::TempFolder& project = daemon.project();
    ChangesView view{daemon.api()};
};

} // namespace paddock::ui
