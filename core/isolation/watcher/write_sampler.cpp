#include "core/isolation/watcher/write_sampler.h"

#include "core/base/sys/files.h"
#include "core/base/text/proc.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <cstdlib>
#include <fcntl.h>
#include <utility>

namespace paddock::watch {
namespace {

using SampleClock = std::chrono::steady_clock;

constexpr int unknownWriter = 0;
/// The owner of init and of the leaders of sessions, which write no file of the project.
constexpr int paddocksOwn = -1;
constexpr std::size_t mostSampled = 256;
constexpr std::size_t mostSamplesHeld = 64;
/// Reading a process takes about a hundredth of this.
constexpr std::chrono::milliseconds pricePerProcess(2);
constexpr std::chrono::seconds mostSavedUp(2);

std::optional<std::uint64_t> writeCalls(int proc, const std::string& path)
{
    constexpr std::string_view key = "syscw:";
    const auto content = sys::readFileAt(proc, path).value_or("");
    const auto at = content.find(key);
    if (at == std::string::npos)
        return std::nullopt;
    return std::strtoull(content.c_str() + at + key.size(), nullptr, 10);
}

} // namespace

int WriteSampler::patienceMs() const
{
    const auto quiet =
        std::chrono::duration_cast<std::chrono::milliseconds>(SampleClock::now() - m_lastEvent);
    return static_cast<int>(std::clamp<std::int64_t>(quiet.count() / 4, 10, 3'600'000));
}

void WriteSampler::beforeExec(int pid)
{
    m_lastEvent = SampleClock::now();
    sample();
    disown(pid);
}

std::vector<WriteSample> WriteSampler::afterExits(std::span<const ExitEvent> ended)
{
    m_lastEvent = SampleClock::now();
    // Its last counts have gone with it.
    for (const auto& exit : ended) {
        m_seen[exit.pid].endedUnder = exit.parent;
        if (m_late.size() < mostSampled)
            m_late.insert(exit.pid);
        else
            m_late.insert(unknownWriter);
    }
    sample();
    for (const auto& exit : ended)
        disown(exit.pid);
    return std::exchange(m_samples, {});
}

void WriteSampler::disown(int pid)
{
    for (auto& [other, seen] : m_seen)
        if (seen.owner == pid && other != pid)
            seen.owner = unknownWriter;
}

void WriteSampler::sample()
{
    const auto now = SampleClock::now();
    if (m_paidUntil > now)
        return;
    const auto time = text::nowMs();
    m_paidUntil = std::max(m_paidUntil, now - mostSavedUp);
    auto writers = findWriters();
    // If this thread was held up, what it found may have happened after `time`.
    writers.merge(std::exchange(m_late, text::nowMs() - time > 1 ? writers : std::set<int>()));
    if (m_samples.size() == mostSamplesHeld) {
        writers.insert(m_samples.back().pids.begin(), m_samples.back().pids.end());
        m_samples.pop_back();
    }
    std::vector pids(writers.begin(), writers.end());
    if (!m_samples.empty() && m_samples.back().pids == pids)
        m_samples.pop_back();
    m_samples.push_back({time, std::move(pids)});
}

std::optional<WriteSampler::Counts> WriteSampler::countsOf(int pid) const
{
    // The folder has a link for each thread, and two of its own. Only a lone thread's count is read apart.
    constexpr nlink_t oneThread = 3;
    const auto name = std::to_string(pid);
    const auto threads = sys::statAt(m_proc, name + "/task");
    const bool isLone = threads && threads->st_nlink == oneThread;
    const auto own = isLone ? writeCalls(m_proc, name + "/task/" + name + "/io") : std::nullopt;
    const auto all = writeCalls(m_proc, name + "/io");
    if (!all)
        return std::nullopt;
    return Counts{own.value_or(*all), *all - own.value_or(*all)};
}

int WriteSampler::ownerOf(int pid, const std::set<int>& programs) const
{
    const auto parents =
        text::statusNumbers(sys::readFileAt(m_proc, std::to_string(pid) + "/status").value_or(""), "PPid");
    const int parent = parents.empty() ? 0 : parents[0];
    if (programs.contains(parent))
        return parent;
    if (const auto known = m_seen.find(parent); known != m_seen.end() && known->second.owner > 0)
        return known->second.owner;
    const auto name = sys::readFileAt(m_proc, std::to_string(pid) + "/comm");
    return pid == 1 || !name || *name == sys::readFileAt(m_proc, "1/comm").value_or("") ? paddocksOwn
                                                                                        : unknownWriter;
}

std::set<int> WriteSampler::findWriters()
{
    const auto folder = sys::openAt(m_proc, ".", O_RDONLY | O_DIRECTORY);
    const auto entries = folder ? sys::listFolder(folder->get()) : fail(folder.error());
    std::set<int> living;
    for (const auto& entry : entries.value_or(std::vector<sys::FolderEntry>()))
        if (const int pid = std::atoi(entry.name.c_str()); pid > 0)
            living.insert(pid);
    const auto programs = m_table.pids();
    std::set<int> writers;
    std::set<int> bereaved;
    for (const auto& [pid, seen] : m_seen) {
        if (seen.endedUnder)
            bereaved.insert(*seen.endedUnder);
        else if (!living.contains(pid))
            writers.insert(programs.contains(pid) ? pid : seen.owner);
    }
    std::erase_if(m_seen, [&](const auto& seen) { return !living.contains(seen.first); });
    m_paidUntil += pricePerProcess * std::ssize(living);
    if (!entries || living.size() > mostSampled)
        return {unknownWriter};
    for (const int pid : living) {
        const auto [known, isNew] = m_seen.try_emplace(pid);
        Seen& seen = known->second;
        if (programs.contains(pid))
            seen = {.counts = seen.counts, .owner = pid};
        else if (isNew)
            seen.owner = ownerOf(pid, programs);
        if (seen.endedUnder || seen.owner == paddocksOwn)
            continue;
        const auto counts = countsOf(pid);
        const bool reaps = counts && counts->reaped != seen.counts.reaped;
        // What it inherits from a child that ran no program is its own doing.
        if (!counts || counts->own != seen.counts.own || (reaps && !bereaved.contains(pid)))
            writers.insert(seen.owner);
        seen.counts = counts.value_or(seen.counts);
    }
    writers.erase(paddocksOwn);
    return writers;
}

} // namespace paddock::watch
