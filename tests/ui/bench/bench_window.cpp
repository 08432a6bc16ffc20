// Measures the real window on a real daemon, and prints one JSON object. GoogleTest serves only for the
// tests' world and display, and to choose parts with --gtest_filter.

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/record/database/store.h"
#include "tests/support/ui/driving.h"
#include "tests/support/ui/live_daemon.h"
#include "tests/support/world/expect.h"
#include "ui/activity/event_feed.h"
#include "ui/activity/history_model.h"
#include "ui/kit/wording.h"
#include "ui/review/file_list.h"
#include "ui/review/file_model.h"
#include "ui/review/file_pane.h"
#include "ui/window/main_window.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QElapsedTimer>
#include <QEventLoop>
#include <QJsonDocument>
#include <QLineEdit>
#include <QTabBar>
#include <QTest>
#include <QTimer>
#include <cmath>
#include <ctime>
#include <iostream>
#include <random>
#include <unistd.h>

namespace paddock::test {
namespace {

QJsonObject& figures()
{
    static QJsonObject all;
    return all;
}

class Printer : public testing::EmptyTestEventListener {
    void OnTestPartResult(const testing::TestPartResult& result) override
    {
        std::cerr << result.summary() << '\n';
    }
    void OnTestProgramEnd(const testing::UnitTest&) override
    {
        std::cout << QJsonDocument(figures()).toJson().toStdString();
    }
};

[[maybe_unused]] const bool printsFigures = [] {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new Printer);
    return true;
}();

void runFor(int ms)
{
    QEventLoop loop;
    QTimer::singleShot(ms, &loop, &QEventLoop::quit);
    loop.exec();
}

QJsonObject spread(std::vector<qint64> ms)
{
    if (ms.empty())
        throw std::runtime_error("nothing was measured");
    std::ranges::sort(ms);
    return {{"samples", static_cast<qint64>(ms.size())},
            {"p50", ms[ms.size() / 2]},
            {"p99", ms[ms.size() * 99 / 100]},
            {"max", ms.back()}};
}

/// A field of /proc/PID/stat, counted from 1.
qint64 statField(qint64 pid, std::size_t number)
{
    const auto stat = must(sys::readFile("/proc/" + std::to_string(pid) + "/stat"));
    return std::stoll(text::split(stat.substr(stat.rfind(')') + 1), ' ').at(number - 3));
}

qint64 residentMb(qint64 pid)
{
    return statField(pid, 24) * ::sysconf(_SC_PAGESIZE) >> 20;
}

/// Times events from their stamp in the daemon to the end of the next painting of a view.
class PaintClock : public QObject {
public:
    explicit PaintClock(QAbstractItemView& view) { view.viewport()->installEventFilter(this); }
    void note(const api::Event& event) { m_unpainted.push_back(event.time().ms); }
    const std::vector<qint64>& delays() const { return m_delays; }

    bool eventFilter(QObject*, QEvent* event) override
    {
        if (event->type() == QEvent::Paint)
            QTimer::singleShot(0, this, [this, stamps = std::exchange(m_unpainted, {})] {
                for (const auto stamp : stamps)
                    m_delays.push_back(text::nowMs() - stamp);
            });
        return false;
    }

private:
    std::vector<qint64> m_unpainted;
    std::vector<qint64> m_delays;
};

/// How late a 10 ms timer fires on the GUI thread, which is how long input would wait.
class InputClock {
public:
    InputClock()
    {
        constexpr int beatMs = 10;
        m_beat.setTimerType(Qt::PreciseTimer);
        m_beat.callOnTimeout([this] {
            m_waits.push_back(std::max<qint64>(m_since.restart() - beatMs, 0));
            const qint64 before = std::exchange(m_workedMs, workedMs());
            m_longestWork = std::max(m_longestWork, m_workedMs - before);
        });
        m_since.start();
        m_beat.start(beatMs);
    }
    QJsonObject waits() const { return spread(m_waits); }
    /// In the GUI thread's own CPU time, to which the machine's other work adds nothing.
    qint64 longestWorkMs() const { return m_longestWork; }

private:
    static qint64 workedMs()
    {
        timespec used{};
        ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
        return used.tv_sec * 1000 + used.tv_nsec / 1'000'000;
    }

    qint64 m_workedMs = workedMs();
    qint64 m_longestWork = 0;
    std::vector<qint64> m_waits;
    QElapsedTimer m_since;
    QTimer m_beat;
};

/// Takes events a second and a step in seconds. Two cores cannot start 5,000 programs a second, so in each
/// step one process first tries a file that is being written, which is recorded too, and then runs a real
/// one.
constexpr auto eventSource = R"(
import os, sys, time
each, step = round(int(sys.argv[1]) * float(sys.argv[2])), float(sys.argv[2])
busy = open('/tmp/junk', 'w')
os.chmod('/tmp/junk', 0o755)
due = time.monotonic()
while True:
    if os.fork() == 0:
        for n in range(each - 2):
            try: os.execv('/tmp/junk', ['cc', '-c', f'src/file{n}.c'])
            except OSError: pass
        os.execv('/bin/true', ['true'])
    os.wait()
    due += step
    time.sleep(max(0, due - time.monotonic()))
)";

class Window : public testing::Test {
protected:
    void open(const QString& sandbox, const QString& tab)
    {
        m_window =
            std::make_unique<ui::MainWindow>(m_daemon.places(), ui::MainWindow::Opening{.sandbox = sandbox});
        m_window->resize(1440, 860);
        present(*m_window);
        showTab(tab);
    }

    void showTab(const QString& tab)
    {
        auto& tabs = named<QTabBar>(*m_window);
        for (int at = 0; at < tabs.count(); ++at)
            if (tabs.tabText(at) == tab)
                tabs.setCurrentIndex(at);
    }

    qint64 lastEvent()
    {
        return m_daemon.call("events.list", {{"sandbox", "box"}, {"limit", 1}})["last"].toInteger();
    }
    qint64 daemonPid() { return m_daemon.call("daemon.status")["pid"].toInteger(); }
    QJsonObject watch(const PaintClock& clock);
    QJsonObject watchBothViews(const QString& source);
    void fillRecord(int count);

    LiveDaemon m_daemon;
    std::unique_ptr<ui::MainWindow> m_window;
};

QJsonObject Window::watch(const PaintClock& clock)
{
    const auto first = lastEvent();
    const auto began = text::nowMs();
    const InputClock input;
    QJsonArray memory;
    for (int part = 0; part < 4; ++part) {
        runFor(4000);
        memory << residentMb(::getpid());
    }
    return {{"events_per_second", (lastEvent() - first) * 1000 / (text::nowMs() - began)},
            {"event_to_paint_ms", spread(clock.delays())},
            {"input_wait_ms", input.waits()},
            {"window_mb_every_4s", memory},
            {"daemon_mb", residentMb(daemonPid())}};
}

QJsonObject Window::watchBothViews(const QString& source)
{
    m_daemon.project().write("source.py", eventSource);
    m_daemon.run("box", "exec python3 source.py " + source);
    open("box", "Activity");
    QJsonObject result;
    {
        auto& tree = named<QAbstractItemView>(*m_window, "Processes");
        runFor(2000);
        PaintClock clock(tree);
        QObject::connect(m_window->findChild<ui::EventFeed*>(), &ui::EventFeed::arrived, &clock,
                         [&](const std::vector<api::Event>& events) {
                             // Reading every time would itself slow the window down.
                             for (std::size_t at = 0; at < events.size(); at += 1 + events.size() / 16)
                                 clock.note(events[at]);
                         });
        result["processes"] = watch(clock);
    }
    click(*m_window, "History");
    named<QComboBox>(*m_window, "Kind of event").setCurrentText("Everything");
    auto& table = named<QAbstractItemView>(*m_window, "Recorded events");
    const auto* model = qobject_cast<ui::HistoryModel*>(table.model());
    runFor(1000);
    PaintClock clock(table);
    QObject::connect(model, &QAbstractItemModel::rowsInserted, &clock,
                     [&](const QModelIndex&, int first, int last) {
                         for (int row = 0; first == 0 && row <= last; row += 1 + last / 16)
                             clock.note(model->eventAt(row));
                     });
    result["timeline"] = watch(clock);
    return result;
}

TEST_F(Window, Steady)
{
    figures()["steady"] = watchBothViews("100 0.02");
}

TEST_F(Window, Flood)
{
    figures()["flood"] = watchBothViews("11000 0.01");
}

/// Through the daemon's own writer, with its chain and index, which is quicker than running the programs.
void Window::fillRecord(int count)
{
    auto opened = must(database::Store::open(m_daemon.places().database(), [](const std::string&) {}));
    std::string id;
    must(opened.reader.run("SELECT id FROM sandboxes", {},
                           [&](const database::Row& row) { id = row.text(0); }));
    std::mt19937 random(1);
    for (int at = 0; at < count / 2; ++at) {
        const auto pid = QString::number(2 + at % 32000);
        const auto number = QString::number(random() % 100000);
        const bool connects = at % 10 == 0;
        const QString first =
            connects
                ? R"({"connection":%1,"host":"h%2.example.test","pid":%1,"port":443,"process":"curl","rule":"allow *","verdict":"allow"})"
                : R"({"argv":["cc","-O2","-c","src/file%2.c"],"cwd":"/work/project","path":"/usr/bin/cc","pid":%1,"ppid":2})";
        const QString second =
            connects
                ? R"({"connection":%1,"error":null,"host":"h%2.example.test","port":443,"received":%2,"sent":517})"
                : R"({"duration_ms":%2,"exit_code":0,"pid":%1})";
        opened.writer->append(id, connects ? "connect" : "exec", first.arg(pid, number).toStdString());
        opened.writer->append(id, connects ? "disconnect" : "exit",
                              second.arg(pid, connects ? number : number.left(3)).toStdString());
    }
}

TEST_F(Window, History)
{
    m_daemon.run("box", "/bin/true needle");
    m_daemon.finished("box");
    fillRecord(qEnvironmentVariableIsSet("BENCH_EVENTS") ? qEnvironmentVariableIntValue("BENCH_EVENTS")
                                                         : 1000000);
    open("box", "Activity");
    click(*m_window, "History");
    named<QComboBox>(*m_window, "Kind of event").setCurrentText("Everything");
    auto& table = named<QAbstractItemView>(*m_window, "Recorded events");
    auto& field = named<QLineEdit>(*m_window, "Search the history");
    auto* model = qobject_cast<ui::HistoryModel*>(table.model());
    runFor(1000);
    const auto median = [&](const std::function<void()>& act) {
        std::vector<qint64> times;
        for (int round = 0; round < 5; ++round) {
            QEventLoop loop;
            QObject::connect(model, &ui::HistoryModel::settled, &loop, &QEventLoop::quit);
            const auto began = text::nowMs();
            act();
            loop.exec();
            table.viewport()->repaint();
            times.push_back(text::nowMs() - began);
        }
        return QJsonObject{{"ms", spread(times).value("p50")}, {"rows", model->rowCount()}};
    };
    QJsonObject searches;
    // The last two have words that every block holds, and no event or hardly any.
    for (const char* words : {"needle", "absent", "curl", "4242", "31337", "7654321", "file31337.c",
                              "203.0.113.7", "9f3a61c", "curl -O2", "517 project", ""}) {
        field.setText(words);
        searches[words] = median([&] { QTest::keyClick(&field, Qt::Key_Return); });
    }
    const auto firstPage = searches.take("");
    figures()["history"] = QJsonObject{{"events", lastEvent()},
                                       {"first_page", firstPage},
                                       {"next_page", median([&] { model->fetchMore({}); })},
                                       {"searches", searches}};
}

TEST_F(Window, Review)
{
    const int files =
        qEnvironmentVariableIsSet("BENCH_FILES") ? qEnvironmentVariableIntValue("BENCH_FILES") : 30000;
    m_daemon.project().write("make.py", R"(
import os, sys
for n in range(int(sys.argv[1])):
    folder = f'vendor/package{n // 100}/lib{n // 10 % 10}'
    os.makedirs(folder, exist_ok=True)
    open(f'{folder}/file{n}.js', 'w').write(f'module.exports = {n};\n')
)");
    m_daemon.run("box", QString("python3 make.py %1").arg(files));
    while (m_daemon.sandbox("box").value("state") != "stopped")
        runFor(100);
    open("box", "Terminal");
    runFor(1000);

    QJsonObject waits;
    QJsonObject work;
    const auto measure = [&](const char* name, const std::function<void()>& act) {
        const InputClock input;
        act();
        runFor(1000);
        waits[name] = input.waits().value("max");
        work[name] = input.longestWorkMs();
    };
    const auto press = [](const QString& keys) {
        for (const QChar key : keys) {
            QTest::keyClick(QApplication::focusWidget(), key.toLatin1());
            runFor(150);
        }
    };
    QJsonArray listedMs;
    const auto load = [&] {
        const auto began = text::nowMs();
        showTab("Changes");
        QEventLoop loop;
        QObject::connect(
            &static_cast<ui::FileModel*>(m_window->findChild<ui::FileList*>()->model())->review(),
            &ui::ReviewState::changesChanged, &loop, &QEventLoop::quit);
        loop.exec();
        listedMs << qint64{text::nowMs() - began};
    };
    measure("open", load);
    named<QAbstractItemView>(*m_window, "Changed files").setFocus();
    measure("step", [&] { press("jjjjj"); });
    measure("mark", [&] { press("vxvxv"); });
    showTab("Terminal");
    measure("reload", load);
    named<QAbstractItemView>(*m_window, "Changed files").setFocus();
    const auto showFile = [&](const std::function<void()>& act) {
        QEventLoop loop;
        QObject::connect(m_window->findChild<ui::FilePane*>(), &ui::FilePane::fileShown, &loop,
                         &QEventLoop::quit);
        act();
        loop.exec();
    };
    measure("one_page", [&] { showFile([] { QTest::keyClick(QApplication::focusWidget(), 'a'); }); });
    measure("page_step", [&] { press("jjjjj"); });
    measure("filter", [&] { press("tfile12"); });
    figures()["review"] = QJsonObject{{"files", files},
                                      {"listed_ms", listedMs},
                                      {"longest_input_wait_ms", waits},
                                      {"longest_work_ms", work},
                                      {"window_mb", residentMb(::getpid())}};
}

} // namespace
} // namespace paddock::test
