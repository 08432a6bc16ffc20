#include "tests/ui/window/window_test.h"

#include "core/base/sys/process.h"
#include "ui/window/app_icon.h"

#include <QAbstractItemModelTester>
#include <QAccessible>
#include <QApplication>
#include <QLineEdit>
#include <QMenu>
#include <QRegularExpression>
#include <QTabBar>
#include <QTcpSocket>
#include <QTest>

namespace paddock::test {

void checkModel(QAbstractItemModel& model)
{
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext& context, const QString& message) {
        if (context.category == std::string_view("qt.modeltest") && message.startsWith("FAIL"))
            ADD_FAILURE() << message.toStdString();
        else
            std::cerr << message.toStdString() << '\n';
    });
    new QAbstractItemModelTester(&model, QAbstractItemModelTester::FailureReportingMode::Warning, &model);
}

MockSite::MockSite()
{
    if (!m_server.listen(QHostAddress::AnyIPv4, 80))
        throw std::runtime_error(m_server.errorString().toStdString());
    QObject::connect(&m_server, &QTcpServer::newConnection, &m_server, [this] {
        auto* client = m_server.nextPendingConnection();
        ++m_connections;
        QObject::connect(client, &QTcpSocket::readyRead, client, [client] {
            client->readAll();
            client->write(QByteArray("HTTP/1.0 200 OK\r\n\r\n") + page + '\n');
            client->disconnectFromHost();
        });
    });
}

WindowTest::WindowTest()
{
    QApplication::setWindowIcon(ui::appIcon());
    m_daemon.project().write("README.md", "# Sample\n\nThe first draft.\n");
    m_daemon.project().write("src/main.py", "print('hello')\n");
}

WindowTest::~WindowTest()
{
    if (m_window && HasFailure())
        screenshot(*m_window,
                   QString("failed-") + testing::UnitTest::GetInstance()->current_test_info()->name());
}

void WindowTest::openWindow(const ui::MainWindow::Opening& opening, bool checkModels)
{
    m_window = std::make_unique<ui::MainWindow>(m_daemon.places(), opening);
    m_window->resize(1280, 720);
    m_inspector.checksModels = checkModels;
    present(*m_window);
}

void WindowTest::closeWindow()
{
    m_window->close();
    m_window.reset();
}

int WindowTest::runInProject(const std::string& script)
{
    return must(sys::capture({.argv = {"/bin/sh", "-ec", script},
                              .environment = sys::currentEnvironment(),
                              .folder = m_daemon.project().path()},
                             30000))
        .status;
}

void WindowTest::openOn(const QString& name, const QString& script, const QJsonObject& extra)
{
    m_daemon.run(name, script, extra);
    openWindow({.sandbox = name});
    named<QWidget>(window(), "Terminal screen");
}

void WindowTest::waitForDialogToClose()
{
    if (!until([&] { return !find<QDialog>(window()); }))
        throw std::runtime_error("the dialog stays open:\n" +
                                 wordsIn(*find<QDialog>(window())).toStdString());
    present(window());
}

void WindowTest::fill(QWidget& root, const QString& field, const QString& text)
{
    auto& edit = named<QLineEdit>(root, field);
    QTest::mouseClick(&edit, Qt::LeftButton);
    QTest::keyClick(&edit, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&edit, Qt::Key_Delete);
    QTest::keyClicks(&edit, text);
}

void WindowTest::openTab(const QString& name)
{
    auto& tabs = named<QTabBar>(window());
    auto* accessible = QAccessible::queryAccessibleInterface(&tabs);
    for (int tab = 0; tab < tabs.count(); ++tab)
        if (accessible->child(tab)->text(QAccessible::Name).startsWith(name))
            return QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(tab).center());
    throw std::runtime_error("no tab named " + name.toStdString());
}

void WindowTest::chooseScope(const QString& choice)
{
    // Clicking the button would run the menu's own event loop, so the menu is opened without it.
    auto* menu = named<QPushButton>(window(), "Scope").menu();
    menu->popup(window().geometry().center());
    for (auto* action : menu->actions())
        if (action->text() == choice)
            QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
    named<QPushButton>(window(), "Scope: " + choice);
}

void WindowTest::type(const QString& text)
{
    for (const QChar c : text) {
        auto* focused = QApplication::focusWidget();
        if (!focused)
            throw std::runtime_error("nothing has the keyboard");
        c == '\n' ? QTest::keyClick(focused, Qt::Key_Return) : QTest::keyClicks(focused, c);
    }
}

QString WindowTest::textOf(const QString& name)
{
    for (auto* widget : window().findChildren<QWidget*>()) {
        if (!widget->isVisible() || widget->accessibleName() != name)
            continue;
        if (auto* text = QAccessible::queryAccessibleInterface(widget)->textInterface())
            return text->text(0, text->characterCount());
    }
    return {};
}

testing::AssertionResult WindowTest::shows(const QString& widgetName, const QString& text)
{
    return testing::AssertionResult(until([&] { return textOf(widgetName).contains(text); }))
           << textOf(widgetName).toStdString();
}

testing::AssertionResult WindowTest::hasRow(const QString& viewName, const QString& pattern)
{
    const auto& model = *named<QAbstractItemView>(window(), viewName).model();
    const QRegularExpression expression(pattern, QRegularExpression::MultilineOption);
    return testing::AssertionResult(until([&] { return rowsOf(model).contains(expression); }))
           << rowsOf(model).toStdString();
}

testing::AssertionResult WindowTest::windowSays(const QString& words)
{
    return testing::AssertionResult(says(window(), words)) << wordsIn(window()).toStdString();
}

QModelIndex WindowTest::row(QAbstractItemView& view, const QString& text)
{
    QModelIndexList found;
    const bool there = until([&] {
        found = view.model()->match(view.model()->index(0, 0), Qt::DisplayRole, text, 1, Qt::MatchContains);
        return !found.isEmpty();
    });
    if (!there)
        throw std::runtime_error("no row " + text.toStdString() + " in\n" +
                                 rowsOf(*view.model()).toStdString());
    return found.first();
}

} // namespace paddock::test
