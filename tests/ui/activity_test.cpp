#include "tests/ui/window_test.h"
#include "ui/activity/connection_model.h"
#include "ui/activity/process_model.h"

#include <random>

namespace paddock::test {
namespace {

QJsonObject execEvent(int pid, int ppid, const QString& command)
{
    return {{"kind", "exec"},
            {"pid", pid},
            {"ppid", ppid},
            {"argv", QJsonArray::fromStringList(command.split(' '))},
            {"time", "2030-01-01T00:00:00.000Z"}};
}

QJsonObject exitEvent(int pid, const QString& field = "exit_code", int value = 0)
{
    return {{"kind", "exit"}, {"pid", pid}, {"duration_ms", 18}, {field, value}};
}

QJsonObject connectEvent(int connection, const QString& host, const QString& verdict, int pid = 2)
{
    return {{"kind", "connect"},  {"connection", connection}, {"host", host}, {"port", 443},
            {"verdict", verdict}, {"rule", "by " + verdict},  {"pid", pid},   {"process", "curl"}};
}

QJsonObject disconnectEvent(int connection, const QString& host, int sent)
{
    return {{"kind", "disconnect"}, {"connection", connection}, {"host", host}, {"port", 443},
            {"sent", sent},         {"received", 2 * sent}};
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
    EXPECT_EQ(rowsOf(model), "make all | running | 0 ms\n"
                             "  cc a.c | exit 0 | 18 ms\n"
                             "  env false | handed over | 0 ms\n"
                             "    false | exit 1 | 18 ms\n"
                             "  sleep 9 | signal 9 | 18 ms\n"
                             "  curl x | waiting for you | 0 ms\n");
    model.add({connectEvent(1, "x", "allow", 3)});
    EXPECT_TRUE(rowsOf(model).endsWith("curl x | running | 0 ms\n"));
    model.add({{{"kind", "stop"}, {"time", "2030-01-01T00:02:00.000Z"}}});
    EXPECT_TRUE(rowsOf(model).startsWith("make all | ended | 2 min\n"));
    EXPECT_EQ(model.running(), 0);
}

TEST(Processes, StaysBoundedAndAccountsForEveryProgram)
{
    ui::ProcessModel model;
    std::mt19937 random(7);
    std::vector<int> live{2};
    int started = 1;
    model.add({execEvent(2, 0, "agent")});
    const auto addBatch = [&](int size) {
        QList<QJsonObject> events;
        while (events.size() < size) {
            const auto pick = live.begin() + static_cast<int>(random() % live.size());
            if (live.size() > 40 && *pick != 2) {
                events << exitEvent(*pick);
                live.erase(pick);
            } else {
                events << execEvent(++started + 1, *pick, "job");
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
        QList<QJsonObject> events;
        for (int host = batch * 600; host < (batch + 1) * 600; ++host)
            events << connectEvent(host, QString("h%1.test").arg(host), "deny");
        model.add(events);
    }
    model.add({connectEvent(5000, "h200.test", "deny")});
    EXPECT_EQ(model.rowCount(), ui::ConnectionModel::keptHosts);
    EXPECT_EQ(model.dropped(), 200);
    EXPECT_TRUE(rowsOf(model).startsWith("h1199.test:443"));
    EXPECT_TRUE(rowsOf(model).endsWith("h200.test:443 | curl | denied | by deny | 2 |  | \n"));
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
