#include "tests/support/ui/raw_json.h"
#include "tests/ui/window/window_test.h"
#include "ui/requests/request_card.h"

#include <QComboBox>
#include <QPlainTextEdit>
#include <QPushButton>

namespace paddock::test {
namespace {

using RequestKinds = WindowTest;

TEST_F(RequestKinds, AHostCommandIsShownInFullAndADenialCarriesANote)
{
    openOn("asks", "for n in 1 2; do paddock-ask run echo outside-$n --reason 'To publish the "
                   "<b>preview</b>'; done; read _");
    ASSERT_TRUE(windowSays("wants to run outside the sandbox: /usr/bin/echo outside-1"));
    EXPECT_TRUE(windowSays("Folder: " + projectPath()));
    EXPECT_TRUE(windowSays("In the agent’s own words: “To publish the <b>preview</b>”"));
    EXPECT_FALSE(find<QPushButton>(window(), "Scope: Once")->isEnabled());
    click(window(), "Note to the agent");
    type("not today\n");
    screenshot(window(), "host-command");
    click(window(), "Deny");
    EXPECT_TRUE(terminalShows("today"));
    ASSERT_TRUE(windowSays("echo outside-2"));
    click(window(), "Allow");
    EXPECT_TRUE(terminalShows("\noutside-2"));
}

TEST_F(RequestKinds, ASandboxWithNoMainCommandAsksUnderItsOwnName)
{
    m_daemon.call("sandbox.create", {{"context", m_daemon.context()}, {"name", "spare"}, {"idle", true}});
    openWindow();
    m_daemon.call("sandbox.exec",
                  {{"context", m_daemon.context()},
                   {"sandbox", "spare"},
                   {"command", QJsonArray{"paddock-ask", "host", "docs.example.test", "--reason", "docs"}}});
    EXPECT_TRUE(windowSays("spare wants to connect to docs.example.test"));
}

TEST_F(RequestKinds, AFetchIsGrantedAndAPushOpensTheReview)
{
    const TempFolder forge;
    const std::string url = forge.path("app.git");
    const std::string commit = "git -c user.name=Pat -c user.email=pat@example.test commit -qm work";
    ASSERT_EQ(runInProject("git init -qb main && echo a >a && git add a && " + commit +
                           " && git clone -q --bare . " + url + " && git remote add origin " + url +
                           " && git remote add upstream git@example.test:team/app.git"),
              0);
    openOn("asks", QString::fromStdString("git fetch -q && echo new >fixed.txt && git add . && " + commit +
                                          " && git push origin HEAD:fix; read _"));
    ASSERT_TRUE(windowSays(QString::fromStdString("wants to fetch from " + url)));
    EXPECT_EQ(named<QPlainTextEdit>(window(), "A yes also covers").toPlainText(),
              "upstream: git@example.test:team/app.git");
    named<QPushButton>(window(), "Scope: For this run");
    screenshot(window(), "fetch-request");
    click(window(), "Allow");

    ASSERT_TRUE(windowSays("Branch: fix"));
    screenshot(window(), "push-request");
    click(window(), "Allow a review");
    EXPECT_TRUE(hasRow("Changed files", "fixed.txt"));
    screenshot(window(), "push-review");
    EXPECT_NE(runInProject("git ls-remote --exit-code origin fix"), 0);
}

TEST_F(RequestKinds, ALimitIsGrantedForTheRunAndRevoked)
{
    openOn("asks", "paddock-ask limit processes 9000 --reason tests; read _");
    named<QPushButton>(window(), "Scope: For this run");
    click(window(), "Allow");
    click(window(), "Grants: 1 grant");
    ASSERT_TRUE(windowSays("limit, this run"));
    const auto processes = [&] {
        return m_daemon.sandbox("asks").value("limits").toObject().value("processes").toInt();
    };
    EXPECT_EQ(processes(), 9000);
    click(window(), "Revoke processes=9000");
    EXPECT_TRUE(until([&] { return processes() < 9000; }));
}

TEST_F(RequestKinds, AFloodIsFoldedAndHidesNoOtherSandbox)
{
    openOn("flood", "paddock-ask host $(seq -f h%g.test 16) --reason everything; read _");
    ASSERT_TRUE(windowSays("11 more requests follow"));
    m_daemon.run("quiet", "curl -s docs.example.test");
    EXPECT_TRUE(windowSays("wants to connect to docs.example.test:80"));
    screenshot(window(), "flood");
    click(window(), "Show more requests of flood");
    EXPECT_TRUE(windowSays("1 more request follows"));
    click(window(), "Deny all requests of flood");
    EXPECT_TRUE(until([&] { return !wordsIn(window()).contains("h1.test"); }));
    EXPECT_TRUE(until([&] { return m_daemon.call("request.list").toArray().size() == 1; }));
}

TEST_F(RequestKinds, AnUnknownKindIsDrawnFromItsDataAsPlainText)
{
    const QString hostile = "<b>x</b>\x1b[31m\u202e%1";
    const QString spelled = R"(<b>x</b>\x1b[31m\u202e%1)";
    const QJsonObject sent{{"id", "none"},
                           {"kind", "moon"},
                           {"verb", "land on"},
                           {"target", hostile},
                           {"waiting", 1},
                           {"risk", "It is far."},
                           {"reason", hostile},
                           {"text_label", "Plan"},
                           {"text", "one\n" + hostile},
                           {"details", QJsonArray{QJsonObject{{"label", "Crater"}, {"value", hostile}}}},
                           {"choices", QJsonArray{QJsonObject{{"id", "a"}, {"label", "Softly"}},
                                                  QJsonObject{{"id", "b"}, {"label", "Fast"}}}},
                           {"scopes", QJsonArray{"run"}},
                           {"confirmation", "There is no way back."}};
    const auto request = typed<api::Request>(sent);
    QWidget holder;
    QString failure;
    ui::RequestCard card(
        m_daemon.api(), request, [&](const QString& message) { failure = message; }, &holder);
    card.setRequest(request, "Agent", "A task");
    card.resize(300, 420);
    present(holder);
    for (const QString& words :
         QStringList{"Agent wants to land on " + spelled, "Crater: " + spelled, "“" + spelled})
        EXPECT_TRUE(says(card, words)) << words.toStdString();
    EXPECT_EQ(named<QPlainTextEdit>(card, "Plan").toPlainText(), "one\n" + spelled);
    EXPECT_EQ(named<QComboBox>(card).currentText(), "Softly");
    screenshot(card, "any-kind");

    named<QPushButton>(card, "Allow").click();
    auto& confirmation = named<QDialog>(card, "Allow this all the same?");
    EXPECT_TRUE(says(confirmation, "There is no way back."));
    m_daemon.call("request.list");
    EXPECT_EQ(failure, "");
    click(confirmation, "Allow all the same");
    EXPECT_TRUE(until([&] { return failure.contains("no request"); }));
}

} // namespace
} // namespace paddock::test
