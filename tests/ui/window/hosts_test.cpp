#include "tests/ui/window/window_test.h"

#include "core/base/sys/files.h"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QMenu>
#include <QPushButton>
#include <QTcpSocket>

namespace paddock::test {

class HostsInWindow : public WindowTest {
protected:
    QDialog& fromHostsMenu(int entry, const QString& title)
    {
        openTab("Policy");
        named<QPushButton>(window(), "Hosts").menu()->actions().at(entry)->trigger();
        return dialog(title);
    }

    static bool hostAccepts(quint16 port)
    {
        QTcpSocket socket;
        socket.connectToHost(QHostAddress::LocalHost, port);
        return socket.waitForConnected();
    }
};

TEST_F(HostsInWindow, OneClickOpensAServerAndTheDialogClosesItAndGrantsAHostPort)
{
    openOn("web", "exec python3 -m http.server -b 127.0.0.1 3000");
    named<QPushButton>(window(), "Open port 3000");
    screenshot(window(), "ports-offer");
    EXPECT_FALSE(hostAccepts(3000));
    click(window(), "Open port 3000");
    named<QPushButton>(window(), "Visit localhost:3000");
    EXPECT_TRUE(hostAccepts(3000));

    click(window(), "Ports…");
    QDialog& ports = dialog("Ports of web");
    named<QComboBox>(ports, "Direction").setCurrentIndex(1);
    EXPECT_TRUE(says(ports, "is real, and is not reviewed"));
    // In sixteen bits, this would be port 80.
    fill(ports, "Port number", "65616");
    click(ports, "Allow");
    EXPECT_TRUE(says(ports, "from 1 to 65535"));
    EXPECT_TRUE(m_daemon.call("grant.list").toArray().isEmpty());
    fill(ports, "Port number", "80");
    click(ports, "Allow");
    EXPECT_TRUE(hasRow("Ports in use", "80 .*Leads to this computer, by your grant"));
    screenshot(ports, "ports-dialog");

    auto& table = named<QAbstractItemView>(ports, "Ports in use");
    clickRow(table, row(table, "3000"));
    click(ports, "Close port");
    EXPECT_TRUE(hasRow("Ports in use", "3000 .*Listening, inside only"));
    EXPECT_FALSE(hostAccepts(3000));
}

TEST_F(HostsInWindow, AnAgentsOwnPortIsListedButNotOffered)
{
    const std::string program = m_daemon.project().write("agent", R"(#!/bin/sh
        ln -s /usr/bin/python3 /tmp/helper
        /tmp/helper -m http.server -b 127.0.0.1 3000 &
        read _
        exec python3 -m http.server -b 127.0.0.1 4000)",
                                                         0755);
    must(sys::makeFolders(m_daemon.places().config + "/agents"));
    must(sys::replaceFile(m_daemon.places().config + "/agents/helper.toml",
                          "name = 'My agent'\ncommand = ['" + program + "']\n"));
    openOn("web", {}, {{"agent", "helper"}, {"command", QJsonArray()}});
    click(window(), "Ports…");
    ASSERT_TRUE(hasRow("Ports in use", "3000 .*Listening"));
    EXPECT_EQ(find<QPushButton>(window(), "Open port 3000"), nullptr);
    m_daemon.call("session.input", {{"session", m_daemon.sandbox("web")["session"]}, {"data", "Cg=="}});
    named<QPushButton>(window(), "Open port 4000");
}

TEST_F(HostsInWindow, ATypedHostIsAllowedLiveAndThenProposedForTheProject)
{
    openOn("box", "until curl -s docs.example.test; do sleep 0.2; done; sleep 600", {{"ask", false}});
    QDialog& rule = fromHostsMenu(0, "Allow or block a host");
    fill(rule, "Host", "docs.example.test");
    screenshot(rule, "host-rule");
    click(rule, "Allow");
    waitForDialogToClose();
    ASSERT_TRUE(until([&] { return m_site.connections() > 0; }));

    QDialog& proposal = fromHostsMenu(1, "Proposed rules");
    EXPECT_TRUE(hasRow("Hosts to allow", "docs.example.test . curl"));
    screenshot(proposal, "proposal");
    click(proposal, "Copy for paddock.toml");
    EXPECT_TRUE(QGuiApplication::clipboard()->text().contains("allow = [\n    \"docs.example.test\",\n]"));
    click(proposal, "Allow for this project");
    waitForDialogToClose();
    EXPECT_TRUE(hasRow("Rules", "Allowed hosts . docs.example.test . your answer"));
    screenshot(window(), "policy-hosts");

    QDialog& presets = fromHostsMenu(2, "Presets");
    EXPECT_TRUE(hasRow("Known presets", "github . github.com"));
    screenshot(presets, "presets");
}

} // namespace paddock::test
