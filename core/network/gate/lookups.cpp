#include "core/network/gate/lookups.h"

#include "core/base/sys/exceptions.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace paddock::gate {
namespace {

constexpr std::size_t maxLookupThreads = 16;
constexpr auto lookupThreadIdleTime = std::chrono::seconds(30);

Result<Addresses> addressesOf(Result<sys::RawAddresses> found)
{
    Addresses addresses;
    for (const auto& raw : TRY(std::move(found))) {
        policy::Address::Bytes bytes{};
        raw.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
        addresses.emplace_back(bytes);
    }
    return addresses;
}

} // namespace

/// What the threads share with their Lookups, which they may outlive.
struct Lookups::Queue {
    std::mutex mutex;
    std::condition_variable changed;
    Lookups* owner = nullptr;
    std::function<Found(const Key&)> lookUp;
    std::deque<Key> names;
    std::size_t threads = 0;
    std::size_t idle = 0;
};

Lookups::Lookups(asio::io_context& io, const Options& options) : m_io(io), m_queue(std::make_shared<Queue>())
{
    m_queue->owner = this;
    m_queue->lookUp = [addresses = options.lookUp, records = options.lookUpRecords](const Key& key) -> Found {
        return key.second == 0 ? addresses(key.first) : std::vector{TRY(records(key.first, key.second))};
    };
}

Lookups::~Lookups()
{
    const std::lock_guard lock(m_queue->mutex);
    m_queue->owner = nullptr;
    m_queue->changed.notify_all();
}

void Lookups::resolve(const std::string& name, std::uint64_t asker, Done done)
{
    enqueue({name, 0}, asker, [done = std::move(done)](const Found& found) { done(addressesOf(found)); });
}

void Lookups::resolveRecords(const std::string& name, std::uint16_t type, std::uint64_t asker,
                             std::function<void(const Result<std::string>&)> done)
{
    enqueue({name, type}, asker, [done = std::move(done)](const Found& found) {
        done(found ? Result<std::string>(found->front()) : fail(found.error()));
    });
}

void Lookups::enqueue(const Key& key, std::uint64_t asker, OnFound done)
{
    const auto [askers, isNew] = m_askers.try_emplace(key);
    askers->second.emplace(asker, std::move(done));
    if (!isNew)
        return;

    std::unique_lock lock(m_queue->mutex);
    if (m_queue->idle <= m_queue->names.size() && m_queue->threads < maxLookupThreads) {
        try {
            std::thread(work, m_queue).detach();
            ++m_queue->threads;
        } catch (const std::system_error& error) {
            if (m_queue->threads == 0) {
                const auto failure = fail(Error::system(error.code().value(), "looking up", key.first));
                asio::post(m_io, [this, key, failure] { deliver(key, failure); });
                return;
            }
        }
    }
    m_queue->names.push_back(key);
    lock.unlock();
    m_queue->changed.notify_one();
}

void Lookups::forget(const std::string& name, std::uint64_t asker)
{
    const Key key{name, 0};
    const auto askers = m_askers.find(key);
    if (askers == m_askers.end() || askers->second.erase(asker) == 0 || !askers->second.empty())
        return;
    // A name that is no longer allowed must not leave the machine, if it has not yet.
    const std::lock_guard lock(m_queue->mutex);
    if (std::erase(m_queue->names, key) > 0)
        m_askers.erase(askers);
}

void Lookups::deliver(const Key& key, const Found& result)
{
    if (const auto askers = m_askers.extract(key))
        for (const auto& [asker, done] : askers.mapped())
            done(result);
}

void Lookups::work(const std::shared_ptr<Queue>& queue)
{
    std::unique_lock lock(queue->mutex);
    for (;;) {
        ++queue->idle;
        queue->changed.wait_for(lock, lookupThreadIdleTime,
                                [&] { return !queue->owner || !queue->names.empty(); });
        --queue->idle;
        if (!queue->owner || queue->names.empty())
            break;
        Key name = std::move(queue->names.front());
        queue->names.pop_front();

        lock.unlock();
        auto result = sys::catching([&] { return queue->lookUp(name); });
        lock.lock();
        const auto answer = [&] {
            if (Lookups* owner = queue->owner)
                asio::post(owner->m_io, [owner, name = std::move(name), result = std::move(result)] {
                    owner->deliver(name, result);
                });
        };
        ignore(sys::catching(answer));
    }
    --queue->threads;
}

} // namespace paddock::gate
