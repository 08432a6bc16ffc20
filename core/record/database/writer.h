#pragma once

#include "core/record/database/database.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace paddock::database {

using Change = std::function<Result<>(Database&)>;
/// Called on the writer's thread.
using Committed = std::function<void(Result<>)>;

/// The one thread that writes SQLite. Everything is written in the order it was handed in, in batches.
/// Every method is thread-safe.
class Writer {
public:
    /// `onEvents` is told, on the writer's thread, of each sandbox whose new events can now be read.
    Writer(Database database, std::function<void(const std::string& sandbox)> onEvents);
    /// Writes what is queued.
    ~Writer();

    /// Written soon. If the disk is full it is kept and tried again. One that throws is dropped.
    void queue(Change change);
    /// Written and synced to disk at once, or dropped with an error.
    void commitSynced(Change change, Committed done);
    /// `done` runs when all that was handed in before can be read.
    void flush(Committed done);

    /// Adds to a sandbox's record. `fields` is a JSON object. Never blocks.
    void append(const std::string& sandbox, std::string_view kind, std::string fields);
    /// Waits up to `timeoutMs` while too many of a sandbox's events are unwritten. False if they still are.
    bool waitForRoom(const std::string& sandbox, int timeoutMs);
    /// How the last batch went.
    Result<> lastWrite();

private:
    struct Item {
        Change change;
        Committed done;
        bool synced = false;
        // For an event:
        std::string sandbox;
        std::string kind;
        std::int64_t time = 0;
        std::string fields;
    };
    struct Chain {
        std::int64_t seq = 0;
        std::string hash;
    };
    using Chains = std::map<std::string, Chain>;

    void add(Item item);
    void run();
    Result<Chains> write(std::vector<Item>& batch);
    Result<> writeEvent(const Item& event, Chains& chains);
    bool hasRoom(const std::string& sandbox) const;

    Database m_database;
    std::function<void(const std::string&)> m_onEvents;
    std::mutex m_mutex;
    std::condition_variable m_work;
    std::condition_variable m_room;
    std::vector<Item> m_queue;
    std::map<std::string, std::size_t> m_backlog; ///< Unwritten bytes.
    Result<> m_lastWrite;
    bool m_awaited = false;
    bool m_stopping = false;
    std::thread m_thread;
};

} // namespace paddock::database
