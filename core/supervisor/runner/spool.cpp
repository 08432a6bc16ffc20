#include "core/supervisor/runner/spool.h"

#include "core/base/text/words.h"

namespace paddock::runner {
namespace {

/// With this much of all commands' output, each may have only a little. That keeps below what the daemon
/// reads.
constexpr std::size_t capacityForAll = 24 << 20;
constexpr std::size_t littleOutput = 16 << 10;

std::size_t costOf(const std::string& bytes)
{
    return bytes.size() + costOfReport;
}

} // namespace

Spool::Added Spool::add(Report::Body body, std::optional<std::int64_t> time)
{
    const auto* output = std::get_if<Output>(&body);
    const std::uint32_t command = output ? output->command : 0;
    const std::scoped_lock lock(m_mutex);
    std::string bytes = encode(Report{m_last + 1, time.value_or(text::nowMs()), std::move(body)});
    m_used[command] += costOf(bytes);
    m_total += costOf(bytes);
    m_reports.emplace_hint(m_reports.end(), ++m_last, Spooled{std::move(bytes), command});
    return {m_last, m_last == m_sent + 1};
}

void Spool::takeUnsent(const std::function<void(const std::string&)>& send)
{
    const std::scoped_lock lock(m_mutex);
    for (auto next = m_reports.upper_bound(std::exchange(m_sent, m_last)); next != m_reports.end(); ++next)
        send(next->second.bytes);
}

std::uint64_t Spool::rewind()
{
    const std::scoped_lock lock(m_mutex);
    m_sent = 0;
    return m_last;
}

void Spool::acknowledge(const std::vector<std::uint64_t>& numbers)
{
    const std::scoped_lock lock(m_mutex);
    for (const auto number : numbers) {
        const auto report = m_reports.extract(number);
        if (!report)
            continue;
        const auto& [bytes, command] = report.mapped();
        m_total -= costOf(bytes);
        m_used[command] -= costOf(bytes);
        if (m_used[command] == 0)
            m_used.erase(command);
    }
    m_room.notify_all();
}

bool Spool::holds(std::uint64_t number) const
{
    const std::scoped_lock lock(m_mutex);
    return m_reports.contains(number);
}

bool Spool::hasRoomForOutput(std::uint32_t command) const
{
    const std::scoped_lock lock(m_mutex);
    return !m_used.contains(command) ||
           m_used.at(command) < (m_total < capacityForAll ? capacity : littleOutput);
}

bool Spool::waitForRoom(std::chrono::milliseconds patience)
{
    std::unique_lock lock(m_mutex);
    return m_room.wait_for(lock, patience,
                           [this] { return m_lifted || !m_used.contains(0) || m_used.at(0) < capacity; });
}

void Spool::lift()
{
    const std::scoped_lock lock(m_mutex);
    m_lifted = true;
    m_room.notify_all();
}

} // namespace paddock::runner
