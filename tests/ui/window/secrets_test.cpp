#include "tests/support/world/desktop_keyring.h"
#include "tests/ui/window/window_test.h"
#include "ui/pages/secret_model.h"

#include <QMenu>
#include <QTcpSocket>

namespace paddock::test {
namespace {

using SecretsAndHosts = WindowTest;

TEST_F(SecretsAndHosts, ARowShowsLiveBytesAndCanBeAllowedAndBlocked)
{
    // It never answers, so the connection stays open.
    QTcpServer silent;
    ASSERT_TRUE(silent.listen(QHostAddress::Any, 8080));
    openOn("box", "while :; do curl -s http://docs.example.test:8080/; echo ended-$?; read -r line; done",
           {{"ask", false}});
    openTab("Activity");
    ASSERT_TRUE(hasRow("Connections", R"(^docs.example.test:8080 \| curl \| denied )"));
    const auto choose = [&](const QString& text) {
        auto& view = named<QAbstractItemView>(window(), "Connections");
        clickRow(view, row(view, "docs.example.test"));
        click(window(), "Block or allow");
        auto& menu = named<QMenu>(window(), "Rules for");
        screenshot(menu, "rules-menu");
        for (auto* action : menu.actions())
            if (action->text() == text)
                action->trigger();
        menu.close();
    };
    choose("Allow for this run");
    ASSERT_TRUE(windowSays("Allowed docs.example.test:8080 for this run."));
    m_daemon.call("session.input", {{"session", m_daemon.sandbox("box")["session"]}, {"data", "Cg=="}});
    EXPECT_TRUE(hasRow("Connections", R"(\| you, for this run \| 2 \| \d+ \w+ \| $)"));
    screenshot(window(), "connections");
    ASSERT_TRUE(until([&] { return silent.hasPendingConnections(); }));
    auto* socket = silent.nextPendingConnection();
    choose("Block for this run");
    EXPECT_TRUE(until([&] { return socket->state() == QAbstractSocket::UnconnectedState; }));
}

TEST_F(SecretsAndHosts, ASecretThatWaitsForARestartSaysSo)
{
    openOn("box", "exec sleep 600");
    must(sys::makeFolders(m_daemon.places().config));
    must(sys::replaceFile(
        m_daemon.places().config + "/paddock.toml",
        "[[secrets]]\nenv = 'GH'\nfrom = 'command:echo made-up-value'\nhosts = ['api.example.test']\n"
        "[[secrets]]\nenv = 'OLD'\nfrom = 'command:echo x'\nhosts = ['a.test']\nexpires = "
        "'2020-01-01T00:00:00Z'"));
    click(window(), "Secrets");
    ASSERT_TRUE(hasRow("Secrets", R"(^GH .* \| needs a restart$)"));
    EXPECT_TRUE(hasRow("Secrets", R"(^OLD .* \| never$)")) << "no restart brings back what has expired";
    auto& view = named<QAbstractItemView>(window(), "Secrets");
    clickRow(view, row(view, "GH"));
    EXPECT_TRUE(windowSays("box gets it only when it starts again."));
    screenshot(window(), "secret-waits");

    m_daemon.call("sandbox.stop", {{"sandbox", "box"}});
    m_daemon.call("sandbox.start", {{"sandbox", "box"}, {"context", m_daemon.context()}});
    EXPECT_TRUE(windowSays("box has it now."));
    EXPECT_TRUE(hasRow("Secrets", R"(^GH .* \| never$)"));
}

TEST(SecretRows, AKeyThatOnlyAStoppedAgentHadSaysWhereItWent)
{
    ui::SecretModel model;
    model.setSecrets(
        {{.env = "KEY", .from = "env:KEY", .lastUsed = api::Secret::Use{{1}, "box", "api.example.test"}}});
    EXPECT_THAT(rowsOf(model).toStdString(), HasSubstr("KEY | env:KEY | last went to api.example.test |"));
}

TEST_F(SecretsAndHosts, ThePageAddsListsAndRemovesButShowsNoValue)
{
    const DesktopKeyring keyring;
    qputenv("DBUS_SESSION_BUS_ADDRESS", keyring.address().c_str());
    openWindow();
    ASSERT_TRUE(windowSays("Let an agent work"));
    click(window(), "Secrets");
    ASSERT_TRUE(windowSays("No secrets yet"));
    click(window(), "Add to keyring");
    auto& form = dialog("Add to your keyring");
    fill(form, "Name", "a b");
    fill(form, "Value", "made-up-value");
    click(form, "Save");
    ASSERT_TRUE(says(form, "letters, digits"));
    screenshot(form, "secret-add");
    fill(form, "Name", "github");
    click(form, "Save");
    waitForDialogToClose();
    ASSERT_TRUE(hasRow("Secrets", R"(^not in a policy \| keyring:github \| nowhere )"));

    must(sys::makeFolders(m_daemon.places().config));
    must(sys::replaceFile(
        m_daemon.places().config + "/paddock.toml",
        "[[secrets]]\nenv = 'GH'\nfrom = 'keyring:github'\nhosts = ['api.example.test']\nexpires = '8h'\n"
        "[[secrets]]\nenv = 'DB'\nfrom = 'command:echo x'\nplain = true"));
    m_daemon.run("box", "exec cat");
    EXPECT_TRUE(hasRow("Secrets", R"(^DB \| command:echo x \| weaker: .* \| just now, by box$)"));
    ASSERT_TRUE(hasRow("Secrets", R"(^GH \| keyring:github \| api.example.test \| 8h \| never$)"));
    auto& view = named<QAbstractItemView>(window(), "Secrets");
    clickRow(view, row(view, "GH"));
    EXPECT_TRUE(windowSays("box has it until"));
    EXPECT_FALSE((wordsIn(window()) + rowsOf(*view.model())).contains("made-up-value"));
    screenshot(window(), "secrets");

    click(window(), "Remove from keyring");
    click(dialog("Remove github"), "Remove");
    waitForDialogToClose();
    EXPECT_EQ(m_daemon.call("secret.list")["secrets"][1]["stored"], false);
    qunsetenv("DBUS_SESSION_BUS_ADDRESS");
}

} // namespace
} // namespace paddock::test
