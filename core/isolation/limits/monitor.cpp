#include "core/isolation/limits/monitor.h"

#include "core/base/sys/exceptions.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <csignal>
#include <ranges>
#include <sys/statvfs.h>

namespace paddock::limits {
namespace {

using namespace std::chrono_literals;
using cgroup::Controller;
using std::chrono::milliseconds;

/// About the fastest that a program fills memory or the file cache.
constexpr double bytesPerMs = 4 << 20;
/// Room to delete files in a sandbox that starts above its disk limit.
constexpr std::uint64_t roomToTidy = 1 << 20;
constexpr milliseconds forever = std::chrono::hours(24 * 365);

double inMs(std::chrono::steady_clock::duration duration)
{
    return std::chrono::duration<double, std::milli>(duration).count();
}

/// Init and the session leaders, which are its only children unless it has adopted an orphan.
bool isPaddocks(int proc, const Process& process)
{
    return process.pid == 1 ||
           (process.parent == 1 &&
            sys::readFileAt(proc, std::to_string(process.pid) + "/comm").value_or("") == "paddock-init\n" &&
            process.resident < 8 << 20 && process.threads == 1);
}

} // namespace

Monitor::Monitor(Setup setup) : m_setup(std::move(setup)), m_judge(approximateWith(*m_setup.group))
{
    m_freeAtWalk = m_setup.disk.freeBytes();
    m_usage.disk = m_setup.diskAtStart.value_or(DiskMeter::Measure{}).own;
    m_walkWanted = !m_setup.diskAtStart;
    m_lastWalk = m_started;
    m_sampler = startThread("monitor", &Monitor::watchProcesses);
    // The destructor does not run for a constructor that throws, and a thread must be joined.
    if (auto walker = sys::catching([this] { return startThread("disk-monitor", &Monitor::watchDisk); }))
        m_walker = std::move(*walker);
    else
        m_setup.onFailure(walker.error());
}

std::thread Monitor::startThread(const char* name, void (Monitor::*watch)())
{
    return std::thread([this, name, watch] {
        ::pthread_setname_np(::pthread_self(), name);
        if (const auto watched = sys::catching([&] { (this->*watch)(); }); !watched)
            m_setup.onFailure(watched.error());
    });
}

Monitor::~Monitor()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_stopping = true;
    }
    m_wakeSampler.notify_one();
    m_wakeWalker.notify_one();
    m_sampler.join();
    if (m_walker.joinable())
        m_walker.join();
}

Result<> Monitor::setLimits(const Limits& limits)
{
    const std::scoped_lock lock(m_mutex);
    if (limits.memory < m_setup.limits.memory && limits.memory < m_usage.memory)
        return fail(Error::Code::State, "the sandbox uses " + text::showSize(m_usage.memory) +
                                            " of memory now; end a program first, or choose a higher limit");
    if (auto set = m_setup.group->set(limits.ceilings()); !set) {
        ignore(m_setup.group->set(m_setup.limits.ceilings()));
        return set;
    }
    m_setup.limits = limits;
    for (const Kind kind : {Kind::Memory, Kind::Cpus, Kind::Processes, Kind::Disk, Kind::Time})
        m_judge.forget(kind);
    m_cpuDebtMs = 0;
    m_walkWanted = true;
    m_wakeWalker.notify_one();
    m_wakeSampler.notify_one();
    return {};
}

Usage Monitor::usage() const
{
    const std::scoped_lock lock(m_mutex);
    // Whoever is watching will ask again, and should not get the same sample.
    if (Clock::now() - m_lastSample > 500ms)
        m_wakeSampler.notify_one();
    Usage now = m_usage;
    now.time = std::chrono::duration_cast<milliseconds>(m_heldSince.value_or(Clock::now()) - m_started);
    return now;
}

void Monitor::holdClock(bool held)
{
    const std::scoped_lock lock(m_mutex);
    const auto now = Clock::now();
    m_started += now - m_heldSince.value_or(now);
    m_heldSince = held ? std::optional(now) : std::nullopt;
    m_wakeSampler.notify_one();
}

void Monitor::noteActivity()
{
    m_lastSignOfLife = Clock::now();
    if (m_idle.exchange(false))
        m_wakeSampler.notify_one();
}

bool Monitor::isDormant() const
{
    return Clock::now() - m_lastSignOfLife.load() > 5s;
}

void Monitor::look()
{
    const std::scoped_lock lock(m_mutex);
    sample();
    if (!diskMayBeNearlyFull())
        return;
    const auto free = m_setup.disk.freeBytes();
    if (const auto measure = m_setup.disk.measureWithin(20ms))
        weighDisk(*measure, free);
}

std::vector<Alert> Monitor::takeAlerts()
{
    const std::scoped_lock lock(m_mutex);
    return m_judge.takeAlerts();
}

void Monitor::watchProcesses()
{
    std::unique_lock lock(m_mutex);
    while (!m_stopping) {
        m_wakeSampler.wait_for(lock, nextSample());
        if (m_stopping)
            break;
        const milliseconds pause = sample();
        if (m_judge.hasAlerts())
            m_setup.onAlert();
        if (pause > 0ms) {
            lock.unlock();
            const StoppedProcesses stoppedProcesses(m_setup.proc);
            lock.lock();
            m_wakeSampler.wait_for(lock, pause, [&] { return m_stopping.load(); });
        }
    }
}

// Looks again before a sandbox could have used up what it has left, and seldom at one that is idle.
milliseconds Monitor::nextSample() const
{
    const Limits& limits = m_setup.limits;
    const auto left = [](std::uint64_t allowed, std::uint64_t used) {
        return static_cast<double>(allowed - std::min(allowed, used));
    };
    double wait = std::min(left(limits.memory, m_usage.memory), left(limits.disk, m_usage.disk)) / bytesPerMs;
    wait = std::min(wait, left(limits.processes, m_usage.processes) / 4);
    if (limits.limitsCpus() && !m_setup.group->has(Controller::Cpu))
        wait = std::min(wait, 50.0);
    const double longest = isDormant() ? std::clamp(wait * 2, 1000.0, 4000.0) : 1000.0;
    wait = m_idle ? std::clamp(wait * 4, 50.0, longest) : std::clamp(wait, 10.0, 250.0);
    if (limits.time)
        for (const auto due : {*limits.time * 4 / 5, *limits.time})
            if (const double until = inMs(m_started + due - Clock::now()); until > 0)
                wait = std::min(wait, until + 1);
    return milliseconds(static_cast<long>(wait));
}

milliseconds Monitor::sample()
{
    const cgroup::Cgroup& group = *m_setup.group;
    const bool complete =
        std::ranges::all_of(std::array{Controller::Memory, Controller::Processes, Controller::CpuTime},
                            [&](Controller controller) { return group.has(controller); });
    const auto processes = complete ? std::vector<Process>{} : listProcesses(m_setup.proc);
    cgroup::Reading reading = group.read();
    if (!group.has(Controller::CpuTime)) {
        for (const auto& process : processes)
            reading.cpuTime += process.cpuTime;
        // A process that ends between two reads is missed once.
        reading.cpuTime = std::max(reading.cpuTime, m_last.cpuTime);
    }

    const auto now = Clock::now();
    m_usage.time = std::chrono::duration_cast<milliseconds>(m_heldSince.value_or(now) - m_started);
    weighMemory(reading, processes);
    weighProcesses(reading, processes);
    const milliseconds pause = weighCpus(reading);
    if (const auto& time = m_setup.limits.time)
        m_judge.weigh(Kind::Time, inMs(m_usage.time), inMs(*time), m_usage.time >= *time, m_usage.time,
                      forever);

    if (reading.cpuTime != m_last.cpuTime)
        m_lastSignOfLife = m_lastBusy = now;
    m_idle = now - m_lastBusy > 1s;
    // One more walk after the sandbox has gone quiet finds what it wrote last.
    if (m_lastWalk < m_lastBusy + 1s && (now - m_lastWalk > 2s || diskMayBeNearlyFull())) {
        m_walkWanted = true;
        m_wakeWalker.notify_one();
    }
    m_last = reading;
    m_lastSample = now;
    return pause;
}

std::uint64_t Monitor::usedIn(const char* folder) const
{
    struct statvfs usage{};
    const auto opened = sys::openBeneath(m_setup.root, folder, O_PATH | O_DIRECTORY);
    return opened && ::fstatvfs(opened->get(), &usage) == 0
               ? (usage.f_blocks - usage.f_bfree) * usage.f_frsize
               : 0;
}

void Monitor::weighMemory(const cgroup::Reading& reading, const std::vector<Process>& processes)
{
    const std::uint64_t allowed = m_setup.limits.memory;
    bool hit = reading.memoryKills > m_last.memoryKills;
    std::uint64_t resident = 0;
    for (const auto& process : processes)
        resident += process.resident;
    // Reading each process's memory is most of what an idle sandbox costs.
    const bool unchanged = std::exchange(m_resident, resident) == resident && isDormant() &&
                           reading.cpuTime == m_last.cpuTime && m_usage.memory <= allowed / 5 * 4;
    if (m_setup.group->has(Controller::Memory)) {
        m_usage.memory = reading.memory;
    } else if (!unchanged) {
        const Process* largest = nullptr;
        const auto total = [&](bool exact) {
            Memory sum;
            std::uint64_t most = 0;
            for (const auto& process : processes) {
                const Memory memory = memoryOf(m_setup.proc, process, exact);
                sum = {sum.own + memory.own, sum.shared + memory.shared};
                if (memory.own + memory.shared > most && !isPaddocks(m_setup.proc, process)) {
                    most = memory.own + memory.shared;
                    largest = &process;
                }
            }
            return sum.own + std::max(sum.shared, usedIn("dev/shm") + usedIn("run"));
        };
        // The quick sum counts a page again for each process that shares it.
        m_usage.memory = total(false);
        if (m_usage.memory > allowed / 5 * 4)
            m_usage.memory = total(true);
        hit = m_usage.memory > allowed && largest;
        if (hit)
            signalProcess(m_setup.proc, *largest, SIGKILL);
    }
    m_judge.weigh(Kind::Memory, static_cast<double>(m_usage.memory), static_cast<double>(allowed), hit,
                  m_usage.time, 100ms);
}

void Monitor::weighProcesses(const cgroup::Reading& reading, const std::vector<Process>& processes)
{
    const std::uint64_t allowed = m_setup.limits.processes;
    const bool counted = m_setup.group->has(Controller::Processes);
    std::uint64_t tasks = reading.tasks;
    for (const auto& process : processes)
        tasks += counted ? 0 : process.threads;
    const std::uint64_t before = std::exchange(m_usage.processes, tasks - std::min(tasks, ownTasks));
    // A refusal by RLIMIT_NPROC is not counted anywhere, and the program that got it has often just ended.
    const bool full = m_usage.processes + (allowed >= 8 ? 1 : 0) >= allowed;
    m_judge.weigh(Kind::Processes, static_cast<double>(m_usage.processes), static_cast<double>(allowed),
                  counted ? reading.refusedForks > m_last.refusedForks : full, m_usage.time);

    // RLIMIT_NPROC normally stops it first, but does not bind root, and a program can raise it again.
    if (counted || m_usage.processes <= std::max(allowed, before))
        return;
    std::uint64_t remaining = m_usage.processes;
    for (const auto& process : std::views::reverse(processes)) {
        if (remaining <= allowed || isPaddocks(m_setup.proc, process))
            continue;
        signalProcess(m_setup.proc, process, SIGKILL);
        remaining -= std::min(remaining, process.threads);
    }
    m_usage.processes = remaining;
}

milliseconds Monitor::weighCpus(const cgroup::Reading& reading)
{
    const auto now = Clock::now();
    const double allowed = m_setup.limits.cpus;
    if (now - m_loadWindow.since >= 500ms) {
        m_usage.cpus = inMs(reading.cpuTime - m_loadWindow.cpuTime) / inMs(now - m_loadWindow.since);
        m_loadWindow = {now, reading.cpuTime};
    }
    if (!m_setup.limits.limitsCpus())
        return 0ms;

    milliseconds pause = 0ms;
    if (!m_setup.group->has(Controller::Cpu)) {
        // A little credit lets short bursts through, and the margin keeps rounding from stopping a sandbox
        // that its set of CPUs already holds.
        m_cpuDebtMs += inMs(reading.cpuTime - m_last.cpuTime) - inMs(now - m_lastSample) * allowed * 1.02;
        m_cpuDebtMs = std::max(m_cpuDebtMs, -100.0);
        if (m_cpuDebtMs > 20)
            pause = milliseconds(static_cast<long>(std::min(m_cpuDebtMs / allowed, 500.0)));
    }
    const bool hit =
        pause > 0ms || reading.throttledPeriods > m_last.throttledPeriods || m_usage.cpus >= allowed * 0.95;
    m_judge.weigh(Kind::Cpus, m_usage.cpus, allowed, hit, m_usage.time, forever);
    return pause;
}

std::uint64_t Monitor::diskCeiling() const
{
    const std::uint64_t atStart = m_setup.diskAtStart.value_or(DiskMeter::Measure{}).own;
    return atStart > m_setup.limits.disk ? atStart + roomToTidy : m_setup.limits.disk;
}

bool Monitor::diskMayBeNearlyFull() const
{
    const auto grown =
        static_cast<std::uint64_t>(std::max<std::int64_t>(m_freeAtWalk - m_setup.disk.freeBytes(), 0));
    return m_usage.disk + grown + usedIn("dev/shm") >= m_setup.limits.disk / 5 * 4;
}

void Monitor::weighDisk(const DiskMeter::Measure& measure, std::int64_t freeBefore)
{
    if (!m_setup.diskAtStart)
        m_setup.diskAtStart = {0, measure.shared};
    m_freeAtWalk = freeBefore;
    m_usage.disk = measure.own + measure.shared - std::min(measure.shared, m_setup.diskAtStart->shared) +
                   usedIn("dev/shm");
    m_judge.weigh(Kind::Disk, static_cast<double>(m_usage.disk), static_cast<double>(m_setup.limits.disk),
                  m_usage.disk > diskCeiling(), m_usage.time, forever);
}

void Monitor::watchDisk()
{
    std::unique_lock lock(m_mutex);
    for (;;) {
        m_wakeWalker.wait(lock, [&] { return m_walkWanted || m_stopping; });
        if (m_stopping)
            return;
        lock.unlock();
        const auto began = Clock::now();
        const auto free = m_setup.disk.freeBytes();
        const auto measure = m_setup.disk.measure([&] { return m_stopping.load(); }, m_setup.proc);
        const auto cost = Clock::now() - began;
        lock.lock();
        m_walkWanted = false;
        m_lastWalk = began;
        if (measure)
            weighDisk(*measure, free);
        if (m_judge.hasAlerts())
            m_setup.onAlert();
        // Walking takes at most a twentieth of the time, or half of it when the limit is near.
        m_wakeWalker.wait_for(lock, cost * 20, [&] {
            return m_stopping || (Clock::now() - began > cost * 2 && diskMayBeNearlyFull());
        });
    }
}

} // namespace paddock::limits
