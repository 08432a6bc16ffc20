#pragma once

#include "core/record/database/database.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace paddock::database {

using Change = std::function<Result<>(Database&)>;
/// Called on the writer's thread.
using Committed = std::function<void(Result<>)>;

/// Where an event came from, if its sender keeps it until it is written, and may send it again.
struct Source {
    std::string stream;            ///< Empty for the daemon's own events.
    std::uint64_t position = 0;    ///< In that stream. It is committed together with the event.
    std::int64_t time = 0;         ///< When it happened, or 0 for now.
    std::shared_ptr<void> receipt; ///< Held until the event is written.
};

struct Event {
    std::string sandbox; ///< Empty for no event.
    std::string kind;
    std::string fields; ///< A JSON object.
};

/// The one thread that writes SQLite. Everything is written in the order it was handed in, in batches. An
/// event that nobody would send again ends its batch. Every method is thread-safe.
class Writer {
public:
    /// `onEvents` is told, on the writer's thread, of each sandbox whose new events can now be read.
    Writer(Database database, std::function<void(const std::string& sandbox)> onEvents);
    /// Writes what is queued.
    ~Writer();

    /// Written soon. If the disk is full it is kept and tried again. One that throws is dropped.
    void queue(Change change);
    /// The same for what a runner would send again after a crash, so that nobody has to wait for it.
    void queueSpooled(Change change);
    /// Written and synced to disk at once, together with `event`, or both are dropped with an error.
    void commitSynced(Change change, Committed done, Event event = {});
    /// `done` runs when all that was handed in before can be read.
    void flush(Committed done);

    /// Adds to a sandbox's record. `fields` is a JSON object. Never blocks.
    void append(const std::string& sandbox, std::string_view kind, std::string fields, Source source = {});
    /// Whether a crash now would lose something that flush() would save.
    bool isBehind();
    /// How the last batch went.
    Result<> lastWrite();

private:
    struct Item {
        Change change;
        Committed done;
        bool synced = false;
        bool isOnlyCopy = false;
        Event event;
        Source source;
    };
    struct Chain {
        std::int64_t seq = 0;
        std::string hash;
    };
    using Chains = std::map<std::string, Chain>;

    void add(Item item);
    void run();
    Result<Chains> write(std::vector<Item>& batch);
    Result<> writeEvent(const Event& event, std::int64_t time, Chains& chains);

    Database m_database;
    std::function<void(const std::string&)> m_onEvents;
    std::mutex m_mutex;
    std::condition_variable m_work;
    std::vector<Item> m_queue;
    Result<> m_lastWrite;
    bool m_onlyCopyQueued = false;
    bool m_onlyCopyInBatch = false;
    bool m_awaited = false;
    bool m_stopping = false;
    std::thread m_thread;
};

} // namespace paddock::database
