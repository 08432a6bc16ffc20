#include "core/features/common/context.h"

#include "core/base/text/words.h"

#include <QPointer>
#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

constexpr std::int64_t pageEvents = 1000;
constexpr std::int64_t largestSeq = 1LL << 53;

/// A subscription is only a cursor into the database, so a slow client costs no memory and misses nothing.
class EventFeed : public QObject {
public:
    EventFeed(rpc::Peer& peer, database::Database& database, std::string id, std::string name,
              std::int64_t after)
        : QObject(&peer), m_peer(peer), m_database(database), m_id(std::move(id)), m_name(std::move(name)),
          m_cursor(after)
    {
        setObjectName(keyFor(m_name));
        m_timer.setSingleShot(true);
        connect(&m_timer, &QTimer::timeout, this, &EventFeed::sendPage);
        connect(&peer, &rpc::Peer::drained, this, [this] {
            if (m_stale)
                wake();
        });
        wake();
    }

    static QString keyFor(const std::string& name) { return QString::fromStdString("events:" + name); }
    const std::string& id() const { return m_id; }

    void wake()
    {
        m_stale = true;
        m_timer.start(0);
    }

private:
    void sendPage()
    {
        if (m_peer.isCongested())
            return;
        const auto page = database::readEvents(m_database, m_id, m_cursor, pageEvents);
        m_stale = false;
        if (!page || page->events.empty())
            return;
        m_cursor = page->end;
        m_peer.send(R"({"jsonrpc":"2.0","method":"events.batch","params":{"sandbox":)" +
                    text::encodeJson(m_name) + R"(,"events":[)" + text::join(page->events, ",") + "]}}");
        wake();
    }

    rpc::Peer& m_peer;
    database::Database& m_database;
    std::string m_id;
    std::string m_name;
    std::int64_t m_cursor;
    bool m_stale = false;
    QTimer m_timer;
};

/// One `events.wait`. It is answered when this is woken, or after a while.
class EventWait : public QObject {
public:
    EventWait(rpc::Call call, database::Database& database, std::string id)
        : QObject(call.peer()), m_call(std::move(call)), m_database(database), m_id(std::move(id))
    {
        QTimer::singleShot(std::chrono::seconds(30), this, [this] { wake(); });
    }

    const std::string& id() const { return m_id; }

    void wake()
    {
        const auto last = database::lastEvent(m_database, m_id);
        last ? m_call.reply({{"last", *last}}) : m_call.fail(last.error());
        deleteLater();
    }

private:
    rpc::Call m_call;
    database::Database& m_database;
    std::string m_id;
};

using EventWaits = std::vector<QPointer<EventWait>>;
using EventFeeds = std::vector<QPointer<EventFeed>>;

/// Runs `read` with the id of the sandbox that the call names, once all that happened so far is readable.
/// The record of a removed sandbox can still be read by its name.
Result<> whenReadable(Context& context, const rpc::Call& call,
                      const std::function<Result<>(const std::string&)>& read)
{
    const std::string name = TRY(call.params().text("sandbox"));
    const auto onMain = [&context, call, name, read]() -> Result<> {
        const auto sandbox = context.registry.find(name);
        if (sandbox)
            return read((*sandbox)->record.id);
        const auto removed = TRY(database::findRemoved(context.services.store.reader, name));
        return removed ? read(*removed) : fail(sandbox.error());
    };
    context.services.flushStore([call, onMain] {
        if (const auto done = call.peer() ? onMain() : Result<>{}; !done)
            call.fail(done.error());
    });
    return {};
}

void unsubscribeEvents(const rpc::Peer& peer, const std::string& name)
{
    delete peer.findChild<QObject*>(EventFeed::keyFor(name), Qt::FindDirectChildrenOnly);
}

} // namespace

void addEventMethods(rpc::Router& router, Context& context)
{
    const auto feeds = std::make_shared<EventFeeds>();
    const auto waits = std::make_shared<EventWaits>();
    context.services.onEvents = [feeds, waits](const std::string& id) {
        std::erase(*waits, nullptr);
        for (const auto& wait : *waits)
            if (wait->id() == id)
                wait->wake();
        std::erase(*feeds, nullptr);
        for (const auto& feed : *feeds)
            if (feed->id() == id)
                feed->wake();
    };
    database::Database& database = context.services.store.reader;

    router.add("events.list", "sandbox after limit", [&](const rpc::Call& call) -> Result<> {
        const auto after = TRY(call.params().integer("after", 0, largestSeq, 0));
        const auto limit = TRY(call.params().integer("limit", 1, pageEvents, pageEvents));
        return whenReadable(context, call,
                            [&database, call, after, limit](const std::string& id) -> Result<> {
                                const auto page = TRY(database::readEvents(database, id, after, limit));
                                const auto last = TRY(database::lastEvent(database, id));
                                call.replyEncoded(R"({"events":[)" + text::join(page.events, ",") +
                                                  R"(],"last":)" + std::to_string(last) + '}');
                                return {};
                            });
    });
    router.add("events.wait", "sandbox after", [&, waits](const rpc::Call& call) -> Result<> {
        const auto after = TRY(call.params().integer("after", 0, largestSeq, 0));
        return whenReadable(context, call,
                            [&database, waits, call, after](const std::string& id) -> Result<> {
                                const auto last = TRY(database::lastEvent(database, id));
                                std::erase(*waits, nullptr);
                                if (last > after)
                                    call.reply({{"last", last}});
                                else
                                    waits->emplace_back(new EventWait(call, database, id));
                                return {};
                            });
    });
    router.add("events.subscribe", "sandbox after tail", [&, feeds](const rpc::Call& call) -> Result<> {
        const auto after = TRY(call.params().integer("after", 0, largestSeq, 0));
        const auto tail = TRY(call.params().integer("tail", 0, largestSeq, largestSeq));
        return whenReadable(
            context, call, [&database, feeds, call, after, tail](const std::string& id) -> Result<> {
                const std::string name = TRY(call.params().text("sandbox"));
                const auto start = std::max(after, TRY(database::lastEvent(database, id)) - tail);
                unsubscribeEvents(*call.peer(), name);
                feeds->emplace_back(new EventFeed(*call.peer(), database, id, name, start));
                call.reply({{"after", start}});
                return {};
            });
    });
    router.add("events.unsubscribe", "sandbox", [&](const rpc::Call& call) -> Result<> {
        // Behind any subscription that is still waiting for the database.
        context.services.flushStore([call, name = TRY(call.params().text("sandbox"))] {
            if (call.peer())
                unsubscribeEvents(*call.peer(), name);
            call.finish({});
        });
        return {};
    });
}

} // namespace paddock::features
