#include "core/record/database/writer.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/exceptions.h"
#include "core/base/text/words.h"
#include "core/record/database/search_index.h"

#include <algorithm>
#include <cstdio>

namespace paddock::database {
namespace {

using namespace std::chrono_literals;

constexpr auto batchTime = 15ms;
constexpr auto retryTime = 500ms;

} // namespace

Writer::Writer(Database database, std::function<void(const std::string&)> onEvents)
    : m_database(std::move(database)), m_onEvents(std::move(onEvents)), m_thread([this] { run(); })
{}

Writer::~Writer()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_stopping = true;
    }
    m_work.notify_one();
    m_thread.join();
}

void Writer::queue(Change change)
{
    add({.change = std::move(change), .isOnlyCopy = true});
}

void Writer::queueSpooled(Change change)
{
    add({.change = std::move(change)});
}

void Writer::commitSynced(Change change, Committed done, Event event)
{
    // Its caller waits for `done` before it says anything, so nobody else has to wait for the disk.
    add({.change = std::move(change),
         .done = std::move(done),
         .synced = true,
         .event = std::move(event),
         .source = {.time = text::nowMs()}});
}

void Writer::flush(Committed done)
{
    add({.done = std::move(done)});
}

void Writer::append(const std::string& sandbox, std::string_view kind, std::string fields, Source source)
{
    if (source.time == 0)
        source.time = text::nowMs();
    add({.isOnlyCopy = source.stream.empty(),
         .event = {sandbox, std::string(kind), std::move(fields)},
         .source = std::move(source)});
}

void Writer::add(Item item)
{
    const std::scoped_lock lock(m_mutex);
    const bool isUrgent = item.done || (item.isOnlyCopy && !item.event.sandbox.empty() && m_lastWrite);
    m_awaited = m_awaited || isUrgent;
    m_onlyCopyQueued = m_onlyCopyQueued || item.isOnlyCopy;
    if (m_queue.empty() || isUrgent)
        m_work.notify_one();
    m_queue.push_back(std::move(item));
}

bool Writer::isBehind()
{
    const std::scoped_lock lock(m_mutex);
    return (m_onlyCopyQueued || m_onlyCopyInBatch) && m_lastWrite;
}

Result<> Writer::lastWrite()
{
    const std::scoped_lock lock(m_mutex);
    return m_lastWrite;
}

void Writer::run()
{
    ::pthread_setname_np(::pthread_self(), "writer");
    std::unique_lock lock(m_mutex);
    for (bool failing = false;;) {
        m_work.wait(lock, [&] { return !m_queue.empty() || m_stopping; });
        m_work.wait_for(lock, failing ? retryTime : batchTime, [&] { return m_awaited || m_stopping; });
        if (m_queue.empty())
            return;
        auto batch = std::exchange(m_queue, {});
        m_awaited = false;
        m_onlyCopyInBatch = std::exchange(m_onlyCopyQueued, false);
        lock.unlock();

        const auto chains = sys::catching([&] { return write(batch); });
        const auto outcome = chains ? Result<>{} : fail(chains.error().during("writing the database"));
        lock.lock();
        m_lastWrite = outcome;
        m_onlyCopyInBatch = false;
        lock.unlock();
        if (chains) {
            for (const auto& chain : *chains)
                ignore(sys::catching([&] { m_onEvents(chain.first); }));
        } else {
            ignore(m_database.run("ROLLBACK"));
            if (!failing)
                std::fprintf(stderr, "cannot write the database: %s\n", chains.error().message().c_str());
        }
        failing = !chains;
        for (const auto& item : batch)
            if (item.done)
                ignore(sys::catching([&] { item.done(outcome); }));

        lock.lock();
        if (failing && !m_stopping) {
            std::erase_if(batch, [](const Item& item) { return static_cast<bool>(item.done); });
            m_queue.insert(m_queue.begin(), std::move_iterator(batch.begin()),
                           std::move_iterator(batch.end()));
        }
    }
}

Result<Writer::Chains> Writer::write(std::vector<Item>& batch)
{
    const bool synced = std::ranges::any_of(batch, &Item::synced);
    TRY(m_database.checkLasting());
    TRY(m_database.runScript(synced ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"));
    TRY(m_database.run("BEGIN IMMEDIATE"));
    Chains chains;
    std::map<std::pair<std::string, std::string>, std::int64_t> positions;
    for (auto& item : batch) {
        if (item.change) {
            // If it throws it is not put back, or it would fail every later batch too.
            auto change = std::exchange(item.change, {});
            const auto changed = change(m_database);
            item.change = std::move(change);
            TRY(Result<>(changed));
        }
        if (!item.event.sandbox.empty()) {
            TRY(writeEvent(item.event, item.source.time, chains));
            if (!item.source.stream.empty())
                positions[{item.event.sandbox, item.source.stream}] =
                    static_cast<std::int64_t>(item.source.position);
        }
    }
    for (const auto& [sandbox, chain] : chains)
        TRY(m_database.run("INSERT OR REPLACE INTO chains SELECT id, ?, ? FROM sandboxes WHERE id = ?",
                           {chain.seq, chain.hash, sandbox}));
    for (const auto& [key, position] : positions)
        TRY(m_database.run("INSERT OR REPLACE INTO positions SELECT id, ?, ? FROM sandboxes WHERE id = ?",
                           {key.second, position, key.first}));
    TRY(m_database.run("COMMIT"));
    return chains;
}

Result<> Writer::writeEvent(const Event& event, std::int64_t time, Chains& chains)
{
    const auto [entry, first] = chains.try_emplace(event.sandbox, Chain{0, event.sandbox});
    Chain& chain = entry->second;
    // A head that somebody has set back must not make every later write fail.
    if (first)
        TRY(m_database.run(
            "SELECT seq, hash FROM chains WHERE sandbox = ?1 UNION ALL SELECT * FROM (SELECT seq, "
            "hash FROM events WHERE sandbox = ?1 ORDER BY seq DESC LIMIT 1) ORDER BY seq DESC LIMIT 1",
            {event.sandbox}, [&](const Row& row) { chain = {row.number(0), row.text(1)}; }));
    ++chain.seq;
    const std::string body = R"({"seq":)" + std::to_string(chain.seq) + R"(,"time":")" +
                             text::timestamp(time) + R"(","kind":")" + event.kind +
                             (event.fields.size() > 2 ? "\"," : "\"") + event.fields.substr(1);
    chain.hash = digest::Sha256().add(chain.hash).add(body).finish();
    // Selecting from sandboxes drops an event that arrives after its sandbox was erased.
    TRY(m_database.run("INSERT INTO events SELECT id, ?, ?, ?, ? FROM sandboxes WHERE id = ?",
                       {chain.seq, event.kind, body, chain.hash, event.sandbox}));
    return chain.seq % blockEvents == 0 ? indexBlock(m_database, event.sandbox, chain.seq) : Result<>{};
}

} // namespace paddock::database
