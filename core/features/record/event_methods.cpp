#include "core/features/record/methods.h"

#include "core/api/types/record.h"
#include "core/base/text/words.h"
#include "core/features/common/per_peer.h"

#include <QPointer>

namespace paddock::features {
namespace {

/// Stored events are JSON already. They go into the member `events` of `message` as they are, since parsing
/// 10,000 a second would hold up the main loop.
template <typename T>
std::string withEvents(const T& message, const std::vector<std::string>& events)
{
    constexpr std::string_view opening = R"("events":[)";
    std::string encoded = api::encodeText(message);
    return encoded.insert(encoded.find(opening) + opening.size(), text::join(events, ","));
}

/// A subscription is only a cursor into the database, so a slow client costs no memory and misses nothing.
class EventFeed : public QObject {
public:
    EventFeed(rpc::Peer& peer, database::Database& database, std::string id, std::string name,
              std::int64_t after)
        : QObject(&peer), m_peer(peer), m_database(database), m_id(std::move(id)), m_name(std::move(name)),
          m_cursor(after)
    {

        m_timer.setSingleShot(true);
        connect(&m_timer, &QTimer::timeout, this, &EventFeed::sendPage);
        connect(&peer, &rpc::Peer::drained, this, [this] {
            if (m_stale)
                wake();
        });
        wake();
    }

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
        const auto page = database::readEvents(m_database, m_id, m_cursor, api::EventsList::mostEvents);
        m_stale = false;
        if (!page || page->events.empty())
            return;
        m_cursor = page->end;
        m_peer.send(R"({"jsonrpc":"2.0","method":")" + std::string(rpc::listed<api::EventsBatch>.about.name) +
                    R"(","params":)" + withEvents(api::EventsBatch{.sandbox = m_name}, page->events) + '}');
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
    EventWait(rpc::Awaiting<api::EventsWait::Reply> call, database::Database& database, std::string id)
        : QObject(call.peer()), m_call(std::move(call)), m_database(database), m_id(std::move(id))
    {
        QTimer::singleShot(std::chrono::seconds(30), this, [this] { wake(); });
    }

    const std::string& id() const { return m_id; }

    void wake()
    {
        const auto last = database::lastEvent(m_database, m_id);
        last ? m_call.reply({.last = *last}) : m_call.fail(last.error());
        deleteLater();
    }

private:
    rpc::Awaiting<api::EventsWait::Reply> m_call;
    database::Database& m_database;
    std::string m_id;
};

using EventWaits = std::vector<QPointer<EventWait>>;
using EventFeeds = PerPeer<EventFeed>; ///< By the sandbox's name.

/// Runs `read` with the id of the sandbox `name`, once all that happened so far is readable.
/// The record of a removed sandbox can still be read by its name.
Result<> whenReadable(Context& context, const rpc::Call& call, const std::string& name,
                      const std::function<Result<>(const std::string&)>& read)
{
    const auto onMain = [&context, call, name, read]() -> Result<> {
        const auto sandbox = context.registry.find(name);
        if (sandbox)
            return read((*sandbox)->id());
        const auto removed = TRY(database::findRemoved(context.services.store.reader, name));
        return removed ? read(*removed) : fail(sandbox.error());
    };
    context.services.flushStore([call, onMain] {
        if (const auto done = call.peer() ? onMain() : Result<>{}; !done)
            call.fail(done.error());
    });
    return {};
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
        feeds->forEach([&](EventFeed& feed) {
            if (feed.id() == id)
                feed.wake();
        });
    };
    database::Database& database = context.services.store.reader;

    router.add<api::EventsList>([&](const rpc::CallOf<api::EventsList>& call) {
        return whenReadable(
            context, call, call->sandbox, [&database, call](const std::string& id) -> Result<> {
                const auto page = TRY(database::readEvents(database, id, call->after, call->limit));
                const auto last = TRY(database::lastEvent(database, id));
                call.replyEncoded(withEvents(api::EventsList::Reply{.last = last}, page.events));
                return {};
            });
    });
    router.add<api::EventsWait>([&, waits](const rpc::CallOf<api::EventsWait>& call) {
        return whenReadable(context, call, call->sandbox,
                            [&database, waits, call](const std::string& id) -> Result<> {
                                const auto last = TRY(database::lastEvent(database, id));
                                std::erase(*waits, nullptr);
                                if (last > call->after)
                                    call.reply({.last = last});
                                else
                                    waits->emplace_back(new EventWait(call, database, id));
                                return {};
                            });
    });
    router.add<api::EventsSubscribe>([&, feeds](const rpc::CallOf<api::EventsSubscribe>& call) {
        return whenReadable(
            context, call, call->sandbox, [&database, feeds, call](const std::string& id) -> Result<> {
                const auto last = TRY(database::lastEvent(database, id));
                const auto start = std::max(call->after, last - call->tail.value_or(last));
                feeds->replace(*call.peer(), new EventFeed(*call.peer(), database, id, call->sandbox, start),
                               call->sandbox);
                call.reply({.after = start});
                return {};
            });
    });
    router.add<api::EventsUnsubscribe>(
        [&, feeds](const rpc::CallOf<api::EventsUnsubscribe>& call) -> Result<> {
            // Behind any subscription that is still waiting for the database.
            context.services.flushStore([call, feeds] {
                if (call.peer())
                    delete feeds->find(*call.peer(), call->sandbox);
                call.reply({});
            });
            return {};
        });
}

} // namespace paddock::features
