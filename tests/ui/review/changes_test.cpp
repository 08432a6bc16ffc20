#include "tests/ui/review/changes_test.h"

#include "core/api/types/session.h"
#include "core/api/types/state.h"
#include "core/base/sys/process.h"
#include "tests/support/world/expect.h"
#include "ui/kit/theme.h"
#include "ui/review/file_model.h"
#include "ui/review/file_pane.h"

#include <QApplication>
#include <QMenu>
#include <QPushButton>
#include <QTest>

namespace paddock::ui {

ChangesTest::ChangesTest()
{
    // What is left of a window of 1280 by 720.
    view.resize(1040, 580);
    test::present(view);

    daemon.api().on<api::StateSandbox>(&view, [this](const api::StateSandbox& changed) {
        if (changed.sandbox.name == "box")
            view.setSandbox(changed.sandbox);
    });
}

void ChangesTest::start(const QString& script)
{
    daemon.run("box", "exec cat");
    agent(script);
    const QJsonValue state = daemon.call("state.subscribe");
    view.setSandbox(test::typed<api::Sandbox>(state["sandboxes"][0]));
    view.setFocus();
    auto* model = view.findChild<FileModel*>();
    new QAbstractItemModelTester(model, QAbstractItemModelTester::FailureReportingMode::Fatal, model);
}

QString ChangesTest::agent(const QString& script)
{
    QByteArray output;
    std::optional<int> status;
    QObject listener;
    daemon.api().on<api::SessionOutput>(&listener, [&](const api::SessionOutput& arrived) {
        if (arrived.stream == api::OutputStream::Stdout)
            output += QByteArray::fromStdString(arrived.data.data);
    });
    daemon.api().on<api::SessionExit>(
        &listener, [&](const api::SessionExit& ended) { status = ended.exit.outcome.exitCode; });
    daemon.call("sandbox.exec", {{"sandbox", "box"},
                                 {"context", daemon.context()},
                                 {"command", QJsonArray{"sh", "-ec", script}},
                                 {"merge_stderr", true},
                                 {"attach", true}});
    if (!test::until([&] { return status.has_value(); }) || *status != 0)
        throw std::runtime_error("the script failed: " + output.toStdString());
    return output;
}

QString ChangesTest::user(const std::string& script)
{
    const auto ran = test::must(sys::capture({.argv = {"/bin/sh", "-ec", "exec 2>&1; " + script},
                                              .environment = sys::currentEnvironment(),
                                              .folder = project.path()},
                                             30000));
    if (ran.status != 0)
        throw std::runtime_error("the script failed: " + ran.output);
    return QString::fromStdString(ran.output);
}

void ChangesTest::commitProject()
{
    user("git init -q -b main; git config user.name Tester; git config user.email tester@example.test;"
         "git add -A; git commit -qm Start");
}

std::string ChangesTest::lines(int count)
{
    std::string text;
    for (int number = 1; number <= count; ++number)
        text += "line " + std::to_string(number) + '\n';
    return text;
}

QListView& ChangesTest::list() const
{
    return test::named<QListView>(view, "Changed files");
}

DiffView& ChangesTest::diff() const
{
    return test::named<DiffView>(view, "Diff");
}

QModelIndex ChangesTest::row(const QString& text) const
{
    const auto* model = list().model();
    QModelIndexList found;
    if (!test::until([&] {
            return !(found = model->match(model->index(0, 0), Qt::AccessibleTextRole, text)).isEmpty();
        }))
        throw std::runtime_error("no row \"" + text.toStdString() + "\" in:\n" +
                                 test::rowsOf(*model).toStdString());
    return found.first();
}

void ChangesTest::open(const QString& path)
{
    test::clickRow(list(), row(path + ','));
    list().setFocus();
    if (!test::until([&] { return view.findChild<FilePane*>()->shownPath() == path; }))
        throw std::runtime_error(path.toStdString() + " did not open");
}

void ChangesTest::clickBox(const QString& text)
{
    const QModelIndex index = row(text);
    QTest::mouseClick(list().viewport(), Qt::LeftButton, {},
                      list().visualRect(index).topLeft() + QPoint(28, 14));
}

void ChangesTest::press(Qt::Key key, Qt::KeyboardModifiers modifiers)
{
    if (!test::until([] { return QApplication::focusWidget() != nullptr; }))
        throw std::runtime_error("nothing has the focus");
    QTest::keyClick(QApplication::focusWidget(), key, modifiers);
}

void ChangesTest::type(const QString& text)
{
    QTest::keyClicks(QApplication::focusWidget(), text);
}

void ChangesTest::choose(const QString& button, const QString& item)
{
    // A click on the button would run the menu's own event loop.
    auto& owner = test::named<QPushButton>(view, button);
    QMenu* menu = owner.menu();
    menu->popup(owner.mapToGlobal(QPoint()));
    for (auto* action : menu->actions()) {
        if (action->text().startsWith(item) && test::until([&] { return action->isEnabled(); })) {
            QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
            return;
        }
    }
    throw std::runtime_error("no usable item \"" + item.toStdString() + '"');
}

testing::AssertionResult ChangesTest::diffShows(const QString& text) const
{
    if (test::until([&] { return diff().spoken().first.contains(text); }))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the diff shows:\n" << diff().spoken().first.toStdString();
}

testing::AssertionResult ChangesTest::says(const QString& text) const
{
    if (test::says(view, text))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the view says:\n" << test::wordsIn(view).toStdString();
}

void ChangesTest::screenshot(const QString& name, QWidget* widget)
{
    for (const bool dark : {true, false}) {
        theme::setDark(dark);
        test::screenshot(widget ? *widget : view, name + (dark ? "-dark" : "-light"));
    }
}

} // namespace paddock::ui
