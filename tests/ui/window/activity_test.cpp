#include "tests/ui/window/window_test.h"
#include "ui/activity/connection_model.h"
#include "ui/activity/event_feed.h"
#include "ui/activity/process_model.h"

#include <QComboBox>
#include <QJsonDocument>
#include <QTcpSocket>
#include <QTest>
#include <nlohmann/json.hpp>
#include <random>

namespace paddock::test {
namespace {

api::Event eventOf(const QJsonObject& fields)
{
    return api::Event(api::Any(text::decodeJson(QJsonDocument(fields).toJson().toStdString()).value()));
}

api::Event execEvent(int pid, int ppid, const QString& command)
{
    return eventOf({{"kind", "exec"},
                    {"pid", pid},
                    {"ppid", ppid},
                    {"argv", QJsonArray::fromStringList(command.split(' '))},
                    {"time", "2030-01-01T00:00:00.000Z"}});
}

api::Event exitEvent(int pid, const QString& field = "exit_code", int value = 0)
{
    return eventOf({{"kind", "exit"}, {"pid", pid}, {"duration_ms", 18}, {field, value}});
}

api::Event connectEvent(int connection, const QString& host, const QString& verdict, int pid = 2)
{
    return eventOf({{"kind", "connect"},
                    {"connection", connection},
                    {"host", host},
                    {"port", 443},
                    {"verdict", verdict},
                    {"rule", "by " + verdict},
                    {"pid", pid},
                    {"process", "curl"}});
}

api::Event disconnectEvent(int connection, const QString& host, int sent)
{
    return eventOf({{"kind", "disconnect"},
                    {"connection", connection},
                    {"host", host},
                    {"port", 443},
                    {"sent", sent},
                    {"received", 2 * sent}});
}

TEST(Processes, ShowsHowEachProgramEnded)
{
    ui::ProcessModel model;
    checkModel(model);
    model.add(
        {execEvent(2, 0, "make all"), execEvent(3, 2, "cc a.c"), exitEvent(3), execEvent(4, 2, "env false")});
    model.add({execEvent(4, 2, "false"), exitEvent(4, "exit_code", 1), execEvent(5, 2, "sleep 9"),
               exitEvent(5, "signal", 9), execEvent(3, 2, "curl x"), connectEvent(1, "x", "hold", 3),
               exitEvent(77)});
    EXPECT_EQ(rowsOf(model), "make all | running |  |  | 0 ms\n"
                             "  cc a.c | exit 0 |  |  | 18 ms\n"
                             "  env false | handed over |  |  | 0 ms\n"
                             "    false | exit 1 |  |  | 18 ms\n"
                             "  sleep 9 | signal 9 |  |  | 18 ms\n"
                             "  curl x | waiting for you |  |  | 0 ms\n");
    model.add({connectEvent(1, "x", "allow", 3)});
    EXPECT_TRUE(rowsOf(model).endsWith("curl x | running |  |  | 0 ms\n"));
    model.add({eventOf({{"kind", "stop"}, {"time", "2030-01-01T00:02:00.000Z"}})});
    EXPECT_TRUE(rowsOf(model).startsWith("make all | ended |  |  | 2 min\n"));
    EXPECT_EQ(model.running(), 0);
}

TEST(Processes, AForkCountsTowardsItsProgram)
{
    ui::ProcessModel model;
    checkModel(model);
    model.add({execEvent(2, 0, "server"), execEvent(4, 2, "cc")});
    const auto process = [](int pid, int ppid, int cpuMs) {
        return api::LiveProcess{.pid = pid, .ppid = ppid, .cpuMs = cpuMs, .memory = 1 << 20};
    };
    model.setUsage({process(1, 0, 0), process(2, 1, 5000), process(4, 2, 0)}, 0);
    model.setUsage({process(1, 0, 900), process(2, 1, 5200), process(3, 2, 600), process(4, 2, 100)}, 2000);
    model.setPorts({{.port = 5173, .pid = 3}});
    EXPECT_EQ(rowsOf(model),
              "server | port 5173 · Open | 40% | 2 MB | 0 ms\n  cc | running | 5% | 1 MB | 0 ms\n");
}

TEST(Processes, StaysBoundedAndAccountsForEveryProgram)
{
    ui::ProcessModel model;
    std::mt19937 random(7);
    std::vector<int> live{2};
    int started = 1;
    model.add({execEvent(2, 0, "agent")});
    const auto addBatch = [&](int size) {
        std::vector<api::Event> events;
        while (std::ssize(events) < size) {
            const auto pick = live.begin() + static_cast<int>(random() % live.size());
            if (live.size() > 40 && *pick != 2) {
                events.push_back(exitEvent(*pick));
                live.erase(pick);
            } else {
                events.push_back(execEvent(++started + 1, *pick, "job"));
                live.push_back(started + 1);
            }
        }
        model.add(events);
    };
    for (int batch = 0; batch < 40; ++batch)
        addBatch(1000);
    // The tester walks the whole tree at each signal, so it watches only the last rows come and go.
    checkModel(model);
    addBatch(4);

    const auto rows = rowsOf(model);
    EXPECT_TRUE(rows.startsWith("agent | running"));
    EXPECT_EQ(rows.count("| running"), std::ssize(live));
    EXPECT_EQ(rows.count('\n') + model.dropped(), started);
    EXPECT_LT(rows.count('\n'), 2 * ui::ProcessModel::keptEnded);
    EXPECT_FALSE(rows.contains(QString(2 * ui::ProcessModel::deepest, ' ')));
}

TEST(Connections, CountsAHeldConnectionOnce)
{
    ui::ConnectionModel model;
    checkModel(model);
    model.add({connectEvent(1, "a.test", "hold"), connectEvent(2, "b.test", "hold"),
               connectEvent(3, "::1", "deny")});
    EXPECT_TRUE(rowsOf(model).endsWith("a.test:443 | curl | held | by hold | 1 |  | \n"));
    model.add({connectEvent(1, "a.test", "allow"), disconnectEvent(1, "a.test", 1024),
               disconnectEvent(2, "b.test", 0), connectEvent(4, "a.test", "deny")});
    EXPECT_EQ(rowsOf(model), "[::1]:443 | curl | denied | by deny | 1 |  | \n"
                             "b.test:443 | curl | gave up | by hold | 1 |  | \n"
                             "a.test:443 | curl | 1 denied | by deny | 2 | 1 kB | 2 kB\n");
}

TEST(Connections, KeepsTheNewestHosts)
{
    ui::ConnectionModel model;
    checkModel(model);
    for (int batch = 0; batch < 2; ++batch) {
        std::vector<api::Event> events;
        for (int host = batch * 600; host < (batch + 1) * 600; ++host)
            events.push_back(connectEvent(host, QString("h%1.test").arg(host), "deny"));
        model.add(events);
    }
    model.add({connectEvent(5000, "h200.test", "deny")});
    EXPECT_EQ(model.rowCount(), ui::ConnectionModel::keptHosts);
    EXPECT_EQ(model.dropped(), 200);
    EXPECT_TRUE(rowsOf(model).startsWith("h1199.test:443"));
    EXPECT_TRUE(rowsOf(model).endsWith("h200.test:443 | curl | denied | by deny | 2 |  | \n"));
}

api::Event hostEvent(const QString& kind, int connection, const QString& program,
                     const QJsonObject& more = {})
{
    QJsonObject event{{"kind", kind},       {"connection", connection}, {"host", "a.test"},  {"port", 443},
                      {"verdict", "allow"}, {"rule", "by rule"},        {"process", program}};
    for (const auto& key : more.keys())
        event[key] = more[key];
    return eventOf(event);
}

TEST(Connections, ListsProgramsAndRequestsBeneathTheirHost)
{
    ui::ConnectionModel model;
    checkModel(model);
    const auto read = hostEvent(
        "http", 1, "gh",
        {{"method", "GET"}, {"path", "/a\n"}, {"status", 200}, {"sent", 1024}, {"secrets", QJsonArray{"K"}}});
    model.add({hostEvent("connect", 1, "gh"), read});
    model.add({read, hostEvent("connect", 2, "curl"),
               hostEvent("http", 2, "curl", {{"method", "PUT"}, {"path", "/b"}, {"verdict", "deny"}})});
    model.setTraffic({{.connection = 1, .sent = 2048, .received = 1024}});
    EXPECT_THAT(rowsOf(model).toStdString(), HasSubstr("| 2 | 2 kB | 1 kB\n  by gh"));
    model.add({hostEvent("disconnect", 1, {}, {{"sent", 3072}, {"received", 1024}})});
    EXPECT_EQ(rowsOf(model), "a.test:443 | gh, curl | 1 denied | by rule, key added | 2 | 3 kB | 1 kB\n"
                             "  by gh | gh | allowed | by rule, key added | 1 | 3 kB | 1 kB\n"
                             "  by curl | curl | 1 denied | by rule | 1 |  | \n"
                             "  PUT /b | curl | denied | by rule | 1 |  | \n"
                             "  GET /a\\n | gh | 200 | by rule, key added | 2 | 2 kB | \n");
}

TEST(Connections, AFloodOfProgramsAndRequestsStaysBounded)
{
    ui::ConnectionModel model;
    std::vector<api::Event> events;
    for (int number = 0; number < 3000; ++number) {
        const auto name = QString::number(number);
        events.insert(events.end(),
                      {hostEvent("connect", number, name), hostEvent("http", number, name, {{"path", name}}),
                       hostEvent("disconnect", number, {})});
    }
    model.add(events);
    EXPECT_EQ(model.rowCount(model.index(0, 0)),
              ui::ConnectionModel::keptPrograms + 1 + ui::ConnectionModel::keptRequests);
    EXPECT_FALSE(model.hasOpenConnections());
}

using Activity = WindowTest;

TEST_F(Activity, FiltersAndCatchesUpAfterBeingHidden)
{
    openOn("busy", "echo ready; while read -r word; do /bin/echo got-$word; done");
    ASSERT_TRUE(terminalShows("ready"));
    for (const QString word : {"apple", "pear"}) {
        openTab("Terminal");
        type(word + '\n');
        ASSERT_TRUE(terminalShows("got-" + word));
        openTab("Activity");
        ASSERT_TRUE(hasRow("Processes", "got-" + word));
    }
    EXPECT_TRUE(windowSays("1 running, 2 ended"));
    fill(window(), "Filter", "PEAR");
    EXPECT_TRUE(hasRow("Processes", R"(\Ash -c .*\n  /bin/echo got-pear .*\n\z)"));
}

TEST_F(Activity, CanListOnlyWhatRuns)
{
    openOn("busy", "/bin/true; head -n 1; read go");
    openTab("Activity");
    ASSERT_TRUE(hasRow("Processes", R"(\n  /bin/true .*\n  head -n 1 )"));
    named<QAbstractButton>(window(), "Only programs that run").click();
    EXPECT_TRUE(hasRow("Processes", R"(\Ash -c .*\n  head -n 1 .*\n\z)"));
    openTab("Terminal");
    type("\n");
    openTab("Activity");
    EXPECT_TRUE(hasRow("Processes", R"(\Ash -c .*\n\z)"));
}

TEST_F(Activity, MeasuresProgramsAndEndsThem)
{
    openOn("box",
           "sh -c 'trap \"\" TERM; while :; do :; done' stubborn & sleep 1000; echo slept; wait; read go");
    openTab("Activity");
    EXPECT_TRUE(hasRow("Processes", R"(stubborn \| running \| [1-9]\d*% \| [\d.]+ [kM]B)"));
    auto& tree = named<QAbstractItemView>(window(), "Processes");
    const auto end = [&](const QString& command, bool force) {
        ASSERT_TRUE(hasRow("Processes", "^  " + command));
        const auto first = tree.model()->index(0, 0, tree.model()->index(0, 0));
        clickRow(tree, tree.model()->match(first, Qt::DisplayRole, command).value(0));
        force ? QTest::keyClick(&tree, Qt::Key_Delete) : click(window(), "End the selected");
        auto& asking = dialog("End this program?");
        EXPECT_TRUE(says(asking, command));
        named<QAbstractButton>(asking, "Force").setChecked(force);
        screenshot(asking, "end-program");
        click(asking, "End program");
        waitForDialogToClose();
    };
    end("sh -c", false);
    EXPECT_TRUE(hasRow("Processes", R"(stubborn \| told to end)"));
    screenshot(window(), "activity");
    end("sh -c", true);
    EXPECT_TRUE(hasRow("Processes", R"(stubborn \| ended)"));
    EXPECT_FALSE(find<QAbstractButton>(window(), "End the selected")->isEnabled());
    end("sleep", false);
    EXPECT_TRUE(windowSays("1 running, 2 ended"));
    click(window(), "History");
    EXPECT_TRUE(hasRow("Recorded events", "the user sent signal 9 to process"));
}

TEST_F(Activity, NeverEndsAProcessThatOnlyHasTheSamePid)
{
    const auto program = [&] {
        QJsonObject event;
        EXPECT_TRUE(until([&] {
            const auto list = m_daemon.call("process.list", {{"sandbox", "box"}, {"exec", true}}).toArray();
            event = list.isEmpty() ? QJsonObject() : list.last()["exec"].toObject();
            return event.value("argv")[0] == "cat";
        }));
        return event;
    };
    m_daemon.run("box", "exec cat");
    const auto first = program();
    m_daemon.call("sandbox.stop", {{"sandbox", "box"}});
    m_daemon.call("sandbox.start", {{"sandbox", "box"},
                                    {"context", m_daemon.context()},
                                    {"terminal", QJsonObject{{"rows", 24}, {"cols", 80}}}});
    const auto second = program();
    ASSERT_EQ(first["pid"], second["pid"]);

    const auto refusal = [&](const QJsonValue& seq) {
        const auto reply = m_daemon.tryCall("process.end", {{"sandbox", "box"}, {"seq", seq}});
        return reply ? std::string() : reply.error().message();
    };
    EXPECT_THAT(refusal(first["seq"]), HasSubstr("has ended already"));
    EXPECT_THAT(refusal(1), HasSubstr("started no program"));
    EXPECT_THAT(refusal(1 << 30), HasSubstr("started no program"));
    EXPECT_EQ(program()["seq"], second["seq"]);
    EXPECT_EQ(refusal(second["seq"]), "");
    EXPECT_EQ(m_daemon.finished("box")["exit_code"].toInt(), 143);
}

TEST_F(Activity, ListsCommandsThatWaitOrWereDenied)
{
    m_daemon.project().write("paddock.toml", "[commands]\nask = ['id']\ndeny = ['uname']\n");
    const QJsonObject caller{{"context", m_daemon.context()}};
    m_daemon.call("policy.trust", {{"context", caller["context"]},
                                   {"digest", m_daemon.call("policy.inspect", caller)["digest"]}});
    openOn("box", "uname; id; read go");
    openTab("Activity");
    EXPECT_TRUE(hasRow("Processes", R"(^  uname \| denied .*\n  id \| waiting for you .*\n\z)"));
    click(window(), "Allow");
    EXPECT_TRUE(hasRow("Processes", R"(^  uname \| denied .*\n  id \| (exit 0|ended) .*\n\z)"));
    click(window(), "History");
    named<QComboBox>(window(), "Kind of event").setCurrentText("Denied");
    EXPECT_TRUE(hasRow("Recorded events", R"(\A.* deny uname .*\n\z)"));
}

TEST_F(Activity, CountsTheTrafficOfAConnectionThatIsStillOpen)
{
    QTcpServer server;
    ASSERT_TRUE(server.listen(QHostAddress::AnyIPv4, 8080));
    QObject::connect(&server, &QTcpServer::newConnection, &server, [&] {
        server.nextPendingConnection()->write("HTTP/1.0 200 OK\r\n\r\n" + QByteArray(3 << 20, 'x'));
    });
    openOn("box", "curl -so /dev/null docs.example.test:8080",
           {{"allow", QJsonArray{"docs.example.test:8080"}}});
    openTab("Activity");
    EXPECT_TRUE(until([&] {
        return find<QAbstractButton>(window(), "Traffic:")->accessibleName().contains("3 MB in all");
    }));
    EXPECT_TRUE(hasRow("Processes", R"(curl .* \| running)"));
    m_daemon.call("sandbox.suspend", {{"sandbox", "box"}});
    EXPECT_GT(m_daemon.call("usage.list")[0]["received"].toInt(), 3 << 20);
}

TEST_F(Activity, TheTimelineFollowsPausesAndSearches)
{
    openOn("box", "while read -r word; do /bin/true $word; done");
    const auto run = [&](const QByteArray& word) {
        m_daemon.call("session.input", {{"session", m_daemon.sandbox("box")["session"]},
                                        {"data", QString((word + '\n').toBase64())}});
    };
    openTab("Activity");
    click(window(), "History");
    named<QComboBox>(window(), "Kind of event").setCurrentText("Everything");
    run("apple");
    ASSERT_TRUE(hasRow("Recorded events", "/bin/true apple"));
    ASSERT_TRUE(hasRow("Recorded events", "true · process . ended"));
    auto& table = named<QAbstractItemView>(window(), "Recorded events");

    click(window(), "Pause timeline");
    const auto still = rowsOf(*table.model());
    run("pear");
    EXPECT_TRUE(windowSays("have come since"));
    EXPECT_EQ(rowsOf(*table.model()), still);
    screenshot(window(), "timeline");
    fill(window(), "Search the history", "/bin/true cwd");
    EXPECT_TRUE(hasRow("Recorded events", R"(\A.*/bin/true apple\n.*sh -c .*\n\z)"));
    click(window(), "Resume timeline");
    EXPECT_TRUE(hasRow("Recorded events", R"(\A.*/bin/true pear\n.*/bin/true apple\n)"));

    clickRow(table, table.model()->index(0, 2));
    EXPECT_TRUE(shows("Details of the event", "argv: /bin/true pear"));
    named<QAbstractButton>(window(), "Resume timeline");
}

TEST_F(Activity, StillListsWhatRunsAfterSkippingEvents)
{
    m_daemon.run("box", "sleep 1000 & until grep -qs ^sleep /proc/$!/comm; do :; done; for n in $(seq 30); "
                        "do /bin/true $n; done; read go");
    const QJsonObject search{{"sandbox", "box"}, {"text", "/bin/true"}, {"kinds", QJsonArray{"exec"}}};
    ASSERT_TRUE(until([&] { return m_daemon.call("audit.search", search)["found"].toArray().size() > 30; }));
    ui::EventFeed feed(m_daemon.api(), nullptr, 10);
    ui::ProcessModel model;
    checkModel(model);
    QObject::connect(&feed, &ui::EventFeed::arrived, &model, &ui::ProcessModel::add);
    feed.setSandbox("box");
    feed.setActive(true);
    EXPECT_TRUE(until([&] { return rowsOf(model).contains("\n  /bin/true 30 "); }));
    EXPECT_THAT(rowsOf(model).toStdString(),
                testing::AllOf(testing::StartsWith("sh -c"), HasSubstr("\n  sleep 1000 | running"),
                               Not(HasSubstr("/bin/true 1 "))));
    EXPECT_GT(feed.skipped(), 0);
}

TEST_F(Activity, SaysHowManyProgramsItNoLongerLists)
{
    m_daemon.run("flood", "i=0; while [ $i -lt 2100 ]; do /bin/true $i; i=$((i+1)); done; exec cat");
    openWindow({.sandbox = "flood"}, false);
    openTab("Activity");
    EXPECT_TRUE(
        windowSays("1 running, " + QLocale().toString(2101) + " ended · the oldest 101 are not listed"));
    EXPECT_TRUE(hasRow("Processes", "/bin/true 2099 "));
    screenshot(window(), "flood");
}

} // namespace
} // namespace paddock::test
