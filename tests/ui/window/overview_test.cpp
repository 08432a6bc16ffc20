#include "tests/ui/window/window_test.h"
#include "ui/client/state.h"
#include "ui/pages/overview_page.h"

#include <QHeaderView>
#include <QSignalSpy>
#include <QTest>
#include <QTreeView>

namespace paddock::test {

using Overview = WindowTest;

TEST_F(Overview, ListsEverySandboxAndOpensOne)
{
    openWindow();
    named<QAbstractButton>(window(), "Try it");
    click(window(), "Overview");
    EXPECT_TRUE(windowSays("No sandbox yet"));

    m_daemon.run("done", "echo new > a; echo new > b");
    m_daemon.run("busy", "while :; do :; done");
    m_daemon.run("asking", "curl -s docs.example.test; read go");
    EXPECT_TRUE(hasRow("All sandboxes", R"(\Aasking .* waiting for you .*\n)"
                                        R"(busy .* running.* \| [1-9]\d*% \| [\d.]+ [kM]B \| 0 B/s \| none\n)"
                                        R"(done .* finished \|  \|  \|  \| 2 files\n\z)"));
    EXPECT_TRUE(windowSays("Waiting for you: asking · 2 of 3 running · 1 with unexported changes"));
    screenshot(window(), "overview");
    m_daemon.call("sandbox.remove", {{"sandbox", "busy"}, {"force", true}});
    click(window(), "Deny");
    EXPECT_TRUE(windowSays("Nothing is waiting for you · 1 of 2 running"));

    auto& table = named<QAbstractItemView>(window(), "All sandboxes");
    clickRow(table, row(table, "done").siblingAtColumn(table.model()->columnCount() - 1));
    named<QAbstractButton>(window(), "Export");
    EXPECT_TRUE(window().windowTitle().startsWith("done"));
    click(window(), "Overview");
    fill(window(), "Filter sandboxes", "ASK");
    EXPECT_EQ(table.model()->rowCount(), 1);
    QTest::keyClick(&table, Qt::Key_Home);
    QTest::keyClick(&table, Qt::Key_Return);
    EXPECT_TRUE(window().windowTitle().startsWith("asking"));
}

TEST_F(Overview, AndACardWithALongNameFitASmallScreen)
{
    openOn("acme-customer-billing-service-integration-1", "curl -s docs.example.test");
    window().resize(1280, 720);
    click(window(), "Overview");
    const auto& allow = named<QAbstractButton>(window(), "Allow");
    const auto& table = named<QTreeView>(window(), "All sandboxes");
    EXPECT_TRUE(until([&] {
        const int right = allow.mapTo(&window(), allow.rect().topRight()).x();
        return right > 1200 && right < 1280 && table.width() < 800;
    }));
    EXPECT_EQ(table.header()->hiddenSectionCount(), 0);
    screenshot(window(), "overview-small");
}

TEST_F(Overview, CountsABellAsWaiting)
{
    openOn("here", "cat");
    click(window(), "Overview");
    m_daemon.run("ringing", R"(while printf '\a'; do sleep 0.1; done)");
    EXPECT_TRUE(windowSays("Waiting for you: ringing"));
}

TEST_F(Overview, AsksOnceForAllAndNothingWhileHidden)
{
    for (const char* name : {"one", "two", "three"})
        m_daemon.run(name, "read go");
    struct Client {
        explicit Client(const sys::Places& places) : api(places)
        {
            api.start();
            EXPECT_TRUE(until([&] { return state.isLoaded(); }));
            for (auto* child : api.children())
                if (child->inherits("QWebSocket"))
                    messages.emplace(child, SIGNAL(textMessageReceived(QString)));
            page.show();
        }
        auto replies() const
        {
            return std::ranges::count_if(*messages, [](const QVariantList& message) {
                return message[0].toString().contains("\"result\"");
            });
        }

        ui::Api api;
        ui::State state{api};
        ui::OverviewPage page{api, state};
        std::optional<QSignalSpy> messages;
    };
    Client hidden(m_daemon.places());
    ASSERT_TRUE(until([&] { return hidden.replies() > 0; }));
    hidden.page.hide();
    // One may still be on its way.
    const auto atMost = hidden.replies() + 1;
    const Client shown(m_daemon.places());
    ASSERT_TRUE(until([&] { return shown.replies() >= 4; }));
    EXPECT_LE(hidden.replies(), atMost);
    for (const auto& message : *shown.messages) {
        const auto text = message[0].toString();
        EXPECT_TRUE(!text.contains("\"result\"") || text.count("\"memory\"") == 3) << text.toStdString();
    }
}

} // namespace paddock::test
