#include "core/base/sys/files.h"
#include "tests/ui/window/window_test.h"
#include "ui/kit/theme.h"
#include "ui/turns/entry_card.h"
#include "ui/turns/entry_list.h"
#include "ui/turns/sighting.h"
#include "ui/viewers/diff_view.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QLabel>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTest>
#include <algorithm>

namespace paddock::test {
namespace {

/// Its agent takes each line that it reads as a prompt, which it notes in its conversation and runs.
class TurnsTab : public WindowTest {
protected:
    void startAgent(bool keepsHistory = true)
    {
        const std::string program = m_daemon.project().write("agent", R"(#!/bin/sh
            echo '{"id": "talk"}' | paddock-ask report waiting
            echo "agent ready"
            while read -r line; do
                echo "{\"id\": \"talk\", \"prompt\": \"$line\"}" | paddock-ask report working
                echo "$line" >> ~/talk
                eval "$line"
                echo '{"id": "talk", "reply": "Done."}' | paddock-ask report waiting
            done)",
                                                             0755);
        must(sys::makeFolders(m_daemon.places().config + "/agents"));
        must(sys::replaceFile(m_daemon.places().config + "/agents/a.toml",
                              "name = 'My agent'\ncommand = ['" + program +
                                  "']\n"
                                  "run = { resume = ['{conversation}']" +
                                  (keepsHistory ? ", history = ['~/talk']" : "") +
                                  " }\n"
                                  "reports = { conversation = ['id'], prompt = ['prompt'], reply = "
                                  "['reply'], question = ['question'] }\n"));
        openOn("box", {}, {{"agent", "a"}, {"command", QJsonArray{}}});
        ASSERT_TRUE(terminalShows("agent ready"));
        openTab("Turns");
    }

    QString outputOf(const QString& script, const QString& sandbox = "box")
    {
        return m_daemon
            .call("sandbox.exec", {{"sandbox", sandbox},
                                   {"context", m_daemon.context()},
                                   {"command", QJsonArray{"sh", "-c", script}},
                                   {"capture", true}})["stdout"]
            .toString();
    }

    /// A whole turn, as any command can mark one.
    void takeTurn(const QString& prompt, const QString& script, const QString& reply = "Done.")
    {
        const auto report = [](const char* field, const QString& words, const QString& state) {
            const QByteArray json = QJsonDocument(QJsonObject{{field, words}}).toJson(QJsonDocument::Compact);
            return "echo " + json.toBase64() + " | base64 -d | paddock-ask report " + state;
        };
        outputOf(report("prompt", prompt, "working"));
        outputOf(script);
        outputOf(report("reply", reply, "waiting"));
    }

    QPlainTextEdit& field() { return named<QPlainTextEdit>(window(), "Next prompt"); }
    void write(const QString& text)
    {
        field().setFocus();
        type(text);
    }
    /// Sends a prompt from the box, and waits until its turn has ended.
    void prompt(const QString& text, int number)
    {
        write(text + '\n');
        ASSERT_TRUE(until([&] {
            const auto turns = m_daemon.call("turn.list", {{"sandbox", "box"}}).toArray();
            return turns.size() == number && turns.last()["state"] == "done" &&
                   field().toPlainText().isEmpty();
        })) << wordsIn(window()).toStdString();
        ASSERT_TRUE(windowSays(QString("What turn %1 changed").arg(number)));
    }
    void visit(const QString& sandbox)
    {
        static_cast<ui::MainWindow&>(window()).reopen({.sandbox = sandbox});
    }
    void look(const QString& name)
    {
        for (const bool dark : {true, false}) {
            ui::theme::setDark(dark);
            screenshot(window(), name + (dark ? "-dark" : "-light"));
        }
    }
};

TEST_F(TurnsTab, ShowsWhatWasAskedClaimedAndSeen)
{
    m_daemon.project().write(
        "src/upload.py", "from client import put\n\n\ndef upload(name, body):\n    return put(name, body)\n");
    m_daemon.project().write("pytest", "#!/bin/sh\ngrep -q tenacity src/upload.py\n", 0755);
    m_daemon.run("box", "exec cat", {{"allow", QJsonArray{"docs.example.test"}}, {"ask", false}});
    takeTurn("Uploads fail when the store is busy. Retry them with backoff.", "echo 'Retry.' >> README.md");
    m_daemon.call("snapshot.create", {{"sandbox", "box"}, {"tag", "green"}});
    m_daemon.call("sandbox.mark_seen", {{"sandbox", "box"}});
    takeTurn(
        "Use a library for the backoff, and add a test.",
        "./pytest -q; curl -s docs.example.test; curl -s metrics.example.test;"
        "sed -i '1a from tenacity import retry' src/upload.py; ./pytest -q; sleep 0.1;"
        "mkdir tests; printf 'def test_retries(store):\\n    store.fail_next(3)\\n' > tests/test_upload.py",
        "I replaced the loop with tenacity and added a test for three failures in a row. All tests pass.");
    openWindow({.sandbox = "box"});
    openTab("Turns");
    ASSERT_TRUE(shows("Diff", "+    store.fail_next(3)"));
    look("turns");
    const auto& card = named<ui::EntryCard>(window());
    EXPECT_THAT(
        wordsIn(card).toStdString(),
        testing::AllOf(
            HasSubstr("Use a library"), HasSubstr("The agent says\nI replaced the loop"),
            testing::ContainsRegex("pytest -q\n· (exit 1|no result)"),
            testing::ContainsRegex("pytest -q\n· (no result, )?before the last edit of test_upload.py"),
            HasSubstr("docs.example.test"), testing::ContainsRegex("metrics.example.test[:0-9]*\n· denied")));
    EXPECT_THAT(textOf("Diff").toStdString(),
                testing::AllOf(HasSubstr("File src/upload.py"), HasSubstr("+from tenacity"),
                               Not(HasSubstr("README"))));

    const auto top = [&](const QWidget& widget) { return widget.mapTo(&window(), QPoint()).y(); };
    const int line = top(named<QLabel>(window(), "since you last looked"));
    EXPECT_LT(top(named<QAbstractButton>(window(), "Turn 1")),
              top(named<QAbstractButton>(window(), "Snapshot green")));
    EXPECT_LT(top(named<QAbstractButton>(window(), "Snapshot green")), line);
    EXPECT_LT(line, top(card));

    click(window(), "Turn 1");
    ASSERT_TRUE(shows("Diff", "+Retry."));
    EXPECT_THAT(textOf("Diff").toStdString(), Not(HasSubstr("upload.py")));
    click(window(), "All ");
    ASSERT_TRUE(hasRow("Recorded events", "Retry.*README.md"));
    const auto& events = *named<QAbstractItemView>(window(), "Recorded events").model();
    EXPECT_THAT(rowsOf(events).toStdString(),
                testing::AllOf(Not(HasSubstr("pytest")), Not(HasSubstr("exec cat"))));
    look("turn-commands");
    click(window(), "Show all times");
    EXPECT_TRUE(hasRow("Recorded events", "pytest(.|\n)*exec cat"));
}

TEST_F(TurnsTab, SaysWhatALockFileChangesInPlaceOfItsLines)
{
    const auto package = [](const std::string& name, const std::string& version, const std::string& index) {
        return "[[package]]\nname = '" + name + "'\nversion = '" + version +
               "'\nsource = { registry = 'https://" + index + "' }\n";
    };
    const auto& project = m_daemon.project();
    project.write("uv.lock", "version = 1\n" + package("left", "1.9", "packages.example.test"));
    std::string next = "version = 1\n" + package("left", "1.10", "packages.example.test") +
                       package("<b>odd</b>", "0.1", "elsewhere.test");
    project.write("next", next + package("tenacity", "9.1.2", "packages.example.test"));
    for (int number = 0; number < 10; ++number)
        next += package("more" + std::to_string(number), "1.0", "packages.example.test");
    project.write("later", "requires-python = '>=3'\n" + next);
    project.write("uv", "#!/bin/sh\ncat next > uv.lock\n", 0755);
    m_daemon.run("box", "exec cat");
    takeTurn("Use a library for the backoff.", "./uv add tenacity; echo 'import tenacity' > upload.py");
    openWindow({.sandbox = "box"});
    openTab("Turns");
    EXPECT_TRUE(windowSays("Added tenacity 9.1.2: indirect; from your usual source"));
    EXPECT_TRUE(windowSays("Added <b>odd</b> 0.1: indirect; from https://elsewhere.test"));
    EXPECT_TRUE(windowSays("Raised left from 1.9 to 1.10"));
    EXPECT_THAT(wordsIn(named<ui::EntryCard>(window())).toStdString(),
                HasSubstr("uv add tenacity\n· 2 new packages, 1 changed"));
    ASSERT_TRUE(shows("Diff", "+import tenacity"));
    EXPECT_TRUE(named<ui::DiffView>(window(), "Diff").document().files.back().folded);
    look("turns-packages");

    takeTurn("Add more.", "cp later uv.lock; rm upload.py");
    openTab("Changes");
    EXPECT_TRUE(windowSays("This does not explain 1 other changed line."));
    EXPECT_TRUE(shows("Diff", "+requires-python"));
    look("changes-packages");
    click(window(), "Show all 12 packages");
    EXPECT_THAT(
        named<QPlainTextEdit>(dialog("What this lock file"), "All packages").toPlainText().toStdString(),
        HasSubstr("Added more9 1.0"));
}

TEST_F(TurnsTab, AnAgentsWordsStayPlainAndBounded)
{
    openOn("box", "exec cat");
    openTab("Turns");
    EXPECT_TRUE(windowSays("No turns yet"));
    const QString markup =
        "<img src='http://docs.example.test/a.png'><a href='http://docs.example.test'>here</a>";
    takeTurn("<b>bold</b>\x1b[2J", "true", markup + QChar(0x202e) + QString("\nPADDOCK SAW").repeated(300));
    ASSERT_TRUE(windowSays(markup + "\\u202e"));
    EXPECT_TRUE(windowSays("<b>bold</b>\\x1b[2J"));
    const auto& card = named<ui::EntryCard>(window());
    for (const auto* label : card.findChildren<QLabel*>())
        EXPECT_EQ(label->textFormat(), Qt::PlainText);
    EXPECT_EQ(wordsIn(card).count("PADDOCK SAW"), 6);
    look("turns-hostile");
    click(window(), "Show more");
    EXPECT_EQ(wordsIn(card).count("PADDOCK SAW"), 199);
    EXPECT_EQ(m_site.connections(), 0);
    EXPECT_FALSE(find<QLabel>(window(), "since you last looked"));
}

TEST_F(TurnsTab, RewindsUndoesAndTriesAnotherWay)
{
    startAgent();
    EXPECT_TRUE(windowSays("Each prompt that you give My agent"));
    look("turns-empty");
    prompt("echo one > a.txt", 1);
    prompt("echo two > a.txt", 2);
    click(window(), "Rewind to before this");
    ASSERT_TRUE(windowSays("Files and conversation are back to before turn 2"));
    EXPECT_EQ(field().toPlainText(), "echo two > a.txt");
    EXPECT_EQ(outputOf("cat a.txt ~/talk"), "one\necho one > a.txt\n");
    EXPECT_TRUE(windowSays("What turn 1 changed"));
    look("turns-rewound");

    click(window(), "Undo");
    ASSERT_TRUE(windowSays("That is taken back"));
    EXPECT_EQ(field().toPlainText(), "");
    EXPECT_EQ(outputOf("cat a.txt; tail -n 1 ~/talk"), "two\necho two > a.txt\n");
    ASSERT_TRUE(windowSays("What turn 2 changed"));

    write("mine");
    click(window(), "Try another way");
    ASSERT_TRUE(windowSays("stands just before turn 2 of box"));
    EXPECT_EQ(field().toPlainText(), "echo two > a.txt");
    EXPECT_TRUE(windowSays("Sending starts My agent again"));
    look("turns-forked");
    write(".new\n");
    ASSERT_TRUE(windowSays("What turn 2 changed"));
    EXPECT_TRUE(shows("Diff", "File a.txt.new"));
    visit("box");
    EXPECT_EQ(field().toPlainText(), "mine");
    EXPECT_EQ(outputOf("cat a.txt*"), "two\n");
}

TEST_F(TurnsTab, SaysBeforehandThatOnlyFilesGoBackAndKeepsTheUsersOwnText)
{
    startAgent(false);
    // Before the first turn there is no conversation to go back to.
    takeTurn("Look around", "true");
    prompt("echo one > a.txt", 2);
    EXPECT_TRUE(windowSays("The conversation cannot go back"));
    write("mine");
    click(window(), "Rewind files only");
    ASSERT_TRUE(windowSays("The files are back to before turn 2"));
    EXPECT_EQ(field().toPlainText(), "echo one > a.txt\n\nmine");
    EXPECT_EQ(outputOf("ls a.txt"), "");
}

TEST_F(TurnsTab, APromptThatIsRefusedStaysInTheBox)
{
    m_daemon.run("other", "exec cat");
    startAgent();
    write("echo begun > a.txt; read answer\n");
    ASSERT_TRUE(shows("Diff", "+begun"));
    click(window(), "Rewind");
    click(dialog("Stop the work under way"), "Cancel");
    waitForDialogToClose();
    outputOf(R"(echo '{"question": "Shall I?"}' | paddock-ask report waiting)");
    ASSERT_TRUE(windowSays("It waits for your answer"));
    EXPECT_TRUE(says(named<ui::EntryCard>(window()), "asks you"));
    write("echo later > b.txt\n");
    ASSERT_TRUE(windowSays("Not sent."));
    look("turns-refused");

    visit("other");
    EXPECT_EQ(field().toPlainText(), "");
    EXPECT_THAT(wordsIn(window()).toStdString(), Not(HasSubstr("Not sent.")));
    m_daemon.call("sandbox.stop", {{"sandbox", "box"}});
    visit("box");
    EXPECT_EQ(field().toPlainText(), "echo later > b.txt");
    ASSERT_TRUE(windowSays("Sending starts My agent again"));
    prompt({}, 2);
    EXPECT_TRUE(shows("Diff", "+later"));
}

TEST_F(TurnsTab, ReviewCommentsStartAStoppedAgent)
{
    startAgent();
    prompt("echo wrong > a.txt", 1);
    m_daemon.call("sandbox.stop", {{"sandbox", "box"}});
    openTab("Changes");
    ASSERT_TRUE(shows("Diff", "+wrong"));
    type("c");
    named<QPlainTextEdit>(window(), "Comment for the agent");
    type("echo mended");
    look("comment-editor");
    click(window(), "Save");
    click(window(), "Send 1 comment");
    ASSERT_TRUE(windowSays("Your comments were sent to My agent"));
    EXPECT_FALSE(find<QAbstractButton>(window(), "Send 1 comment"));
    EXPECT_TRUE(until([&] { return outputOf("cat ~/talk").contains("echo mended"); }));
    EXPECT_TRUE(shows("Diff", "Comment: echo mended (sent)"));
    click(window(), "Show the answer");
    EXPECT_TRUE(windowSays("Since you"));
}

TEST_F(TurnsTab, ATurnsDiffTakesComments)
{
    openOn("box", "exec cat");
    takeTurn("Write", "echo wrong > a.txt");
    openTab("Turns");
    ASSERT_TRUE(shows("Diff", "+wrong"));
    auto& diff = named<ui::DiffView>(window(), "Diff");
    QTest::keyClick(&diff, Qt::Key_End);
    QTest::keyClick(&diff, Qt::Key_Return);
    named<QPlainTextEdit>(window(), "Comment for the agent").setPlainText("Why?");
    click(window(), "Save");
    ASSERT_TRUE(shows("Diff", "+wrong\nComment: Why? (not sent)"));
    look("turns-comment");
    openTab("Changes");
    named<QAbstractButton>(window(), "Send 1 comment");

    // One on a line that came later has no place in the first turn.
    const QJsonValue first = m_daemon.call("turn.list", {{"sandbox", "box"}})[0]["to"];
    takeTurn("More", "echo more >> a.txt");
    m_daemon.call("comment.add", {{"sandbox", "box"}, {"path", "a.txt"}, {"line", 2}, {"text", "And this?"}});
    const QJsonValue then = m_daemon.call("comment.list", {{"sandbox", "box"}, {"at", first}});
    EXPECT_EQ(then[0]["fate"], "same");
    EXPECT_EQ(then[1]["fate"], "later");
}

TEST_F(TurnsTab, ReadsFilesAsTheyComeIntoViewAndLongOnesWhenAsked)
{
    openOn("box", "exec cat");
    takeTurn("Many", "seq 1500 > a.lock; for n in $(seq 10 59); do seq -f $n-%g 20 > f$n; done");
    openTab("Turns");
    ASSERT_TRUE(shows("Diff", "+10-20\nFile f11"));
    auto& diff = named<ui::DiffView>(window(), "Diff");
    const auto holds = [&](const QString& text) {
        return std::ranges::count(diff.document().lines, text, &ui::DiffLine::text) > 0;
    };
    EXPECT_EQ(diff.document().files.size(), 51U);
    EXPECT_FALSE(holds("59-1"));
    EXPECT_FALSE(holds("1500"));
    look("turns-many-files");
    QTest::keyClick(&diff, Qt::Key_Return);
    EXPECT_TRUE(until([&] { return holds("1500"); }));

    auto* files = named<QPushButton>(window(), "51 files").menu();
    emit files->aboutToShow();
    files->actions().last()->trigger();
    EXPECT_TRUE(until([&] { return holds("59-1"); }));
    EXPECT_EQ(diff.filesInView().second, 50);
}

TEST_F(TurnsTab, TheTerminalStandsBesideAnyTabOfAWideWindow)
{
    openOn("box", "echo beside; exec cat");
    openTab("Turns");
    takeTurn("Add a note", "echo note > a.txt");
    const auto hasTerminal = [&] { return find<QWidget>(window(), "Terminal screen") != nullptr; };
    EXPECT_FALSE(find<QAbstractButton>(window(), "Terminal beside"));
    window().resize(1600, 860);
    named<QAbstractButton>(window(), "Terminal beside");
    EXPECT_FALSE(hasTerminal());
    click(window(), "Terminal beside");
    for (const QString tab : {"Turns", "Changes", "Activity", "Policy"}) {
        openTab(tab);
        EXPECT_TRUE(terminalShows("beside"));
        screenshot(window(), "beside-" + tab);
    }
    openTab("Turns");
    const auto& card = named<ui::EntryCard>(window());
    EXPECT_TRUE(until([&] { return card.visibleRegion() == QRegion(card.rect()); }));
    openTab("Policy");
    window().resize(1280, 720);
    EXPECT_TRUE(until([&] { return !hasTerminal(); }));

    closeWindow();
    openWindow();
    window().resize(1600, 860);
    EXPECT_TRUE(terminalShows("beside"));
    named<QAbstractButton>(window(), "Grant a folder");
}

TEST_F(TurnsTab, TheTabThatAnEarlierReleaseRememberedLeadsToItsSuccessor)
{
    m_daemon.run("box", "exec cat");
    must(sys::replaceFile(m_daemon.places().state + "/window.json",
                          R"({"version": 1, "sandbox": "box", "tab": 3})"));
    openWindow();
    EXPECT_TRUE(windowSays("No turns yet"));
}

TEST(TurnList, HundredsOfTurnsHaveOneCardWhichStaysInView)
{
    std::vector<api::Turn> turns;
    for (int number = 1; number <= 800; ++number)
        turns.push_back({.number = number,
                         .state = api::TurnState::Done,
                         .began = {number},
                         .ended = {number},
                         .prompt = "Prompt " + std::to_string(number)});
    ui::EntryList::Content content{ui::Entry::listOf({}, turns, {}, {})};
    ui::EntryList list;
    QObject::connect(&list, &ui::EntryList::chosen, [&](const QString& key) {
        content.open = key;
        list.setContent(content);
    });
    list.resize(440, 500);
    present(list);
    const auto isOpen = [&](int number) {
        return until([&] {
            return list.card().entry().turn.number == number &&
                   list.card().visibleRegion() == QRegion(list.card().rect());
        });
    };
    emit list.chosen(content.entries[800].key);
    EXPECT_TRUE(isOpen(800));
    QTest::keyClick(&list, Qt::Key_Home);
    QTest::keyClick(&list, Qt::Key_Down);
    EXPECT_TRUE(isOpen(1));
    EXPECT_LT(list.findChildren<QWidget*>().size(), 900);
}

TEST(TurnList, AFloodOfCommandsHidesNeitherTheLastTestsNorADenial)
{
    api::Turn turn{.state = api::TurnState::Done, .untested = {"src/a.py", "src/b.py"}};
    turn.commands = {{.line = "make check", .exitCode = 0, .isTest = true},
                     {.line = "make test", .exitCode = 2, .isTest = true},
                     {.line = "git push", .denied = true}};
    turn.commands.resize(100, {.line = "ls", .exitCode = 0});
    turn.hosts.resize(50, "docs.example.test");
    QStringList lines;
    for (const auto& sighting : ui::Sighting::listOf(turn))
        lines << sighting.subject + '|' + sighting.note;
    EXPECT_EQ(lines.mid(0, 3),
              (QStringList{"make test|exit 2, before the last edit of 2 files", "git push|denied", "ls|"}));
    EXPECT_EQ(lines.size(), 16);
    EXPECT_EQ(lines.last(), "|and 45 more hosts");
}

} // namespace
} // namespace paddock::test
