#include "tests/ui/window/window_test.h"

#include <QAbstractSocket>
#include <QSignalSpy>

namespace paddock::test {
namespace {

constexpr qsizetype large = 4 << 20;

api::Notification notificationIn(const QVariantList& arguments)
{
    return arguments[0].value<api::Notification>();
}

class Connection : public WindowTest {
protected:
    /// Has the socket emit a signal.
    void raise(const char* signal, QGenericArgument argument)
    {
        const auto children = m_daemon.api().children();
        const auto socket = std::ranges::find_if(
            children, [](const QObject* child) { return child->inherits("QWebSocket"); });
        ASSERT_NE(socket, children.end());
        ASSERT_TRUE(QMetaObject::invokeMethod(*socket, signal, argument));
    }

    /// As if the daemon had sent it.
    void arrive(const QString& method, qsizetype length)
    {
        const auto text =
            QString(R"({"method": "%1", "params": {"text": "%2"}})").arg(method, QString(length, 'x'));
        raise("textMessageReceived", Q_ARG(QString, text));
    }
};

TEST_F(Connection, ALargeMessageIsReadInTheBackgroundAndKeepsItsPlace)
{
    const QSignalSpy told(&m_daemon.api(), &ui::Api::notified);
    arrive("a", 1);
    arrive("b", large);
    arrive("c", 1);
    arrive("d", large);
    EXPECT_EQ(told.size(), 1);
    ASSERT_TRUE(until([&] { return told.size() == 4; }));
    std::string order;
    for (const auto& arguments : told)
        order += notificationIn(arguments).name;
    EXPECT_EQ(order, "abcd");
    EXPECT_EQ(plainJson(notificationIn(told[3]).params)["text"].toString().size(), large);
    EXPECT_TRUE(m_daemon.tryCall("daemon.status"));
}

TEST_F(Connection, WhatWasUnreadGoesWithALostConnectionAndHoldsUpNothing)
{
    const QSignalSpy told(&m_daemon.api(), &ui::Api::notified);
    arrive("old", large);
    arrive("old", 1);
    raise("stateChanged", Q_ARG(QAbstractSocket::SocketState, QAbstractSocket::UnconnectedState));
    ASSERT_FALSE(m_daemon.api().isConnected());
    ASSERT_TRUE(until([&] { return m_daemon.api().isConnected(); }));
    arrive("new", 1);
    ASSERT_EQ(told.size(), 1);
    EXPECT_EQ(notificationIn(told[0]).name, "new");
}

} // namespace
} // namespace paddock::test
