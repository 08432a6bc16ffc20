#include "core/isolation/limits/limits.h"

#include "core/base/text/words.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sched.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>

namespace paddock::limits {
namespace {

constexpr std::uint64_t megabyte = 1 << 20;
constexpr std::uint64_t gigabyte = 1 << 30;

std::vector<std::uint16_t> usableCpus()
{
    cpu_set_t set;
    CPU_ZERO(&set);
    ::sched_getaffinity(0, sizeof set, &set);
    std::vector<std::uint16_t> cpus;
    for (std::uint16_t cpu = 0; cpu < CPU_SETSIZE; ++cpu)
        if (CPU_ISSET(cpu, &set))
            cpus.push_back(cpu);
    return cpus;
}

std::string showAmount(Kind kind, double amount)
{
    if (kind == Kind::Memory || kind == Kind::Disk)
        return text::showSize(static_cast<std::uint64_t>(amount));
    const auto [number, unit] = kind != Kind::Time ? std::pair(amount, "")
                                : amount >= 72e5   ? std::pair(amount / 36e5, " h")
                                : amount >= 12e4   ? std::pair(amount / 6e4, " min")
                                                   : std::pair(amount / 1e3, " s");
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), "%.7g", std::round(number * 100) / 100);
    return digits.data() + std::string(unit);
}

} // namespace

std::string_view nameOf(Kind kind)
{
    constexpr std::array<std::string_view, 5> names{"memory", "cpus", "processes", "disk", "time"};
    return names.at(static_cast<std::size_t>(kind));
}

Limits Limits::fitting(const std::string& stateFolder)
{
    struct sysinfo machine{};
    ::sysinfo(&machine);
    const std::uint64_t installed = std::uint64_t{machine.totalram} * machine.mem_unit;
    struct statvfs disk{};
    ::statvfs(stateFolder.c_str(), &disk);
    const auto rounded = [](std::uint64_t bytes) {
        const std::uint64_t step = bytes >= 4 * gigabyte ? gigabyte : 64 * megabyte;
        return std::max(step, (bytes + step / 2) / step * step);
    };
    return {.memory = rounded(std::max(installed / 2, std::min(4 * gigabyte, installed / 4 * 3))),
            .cpus = static_cast<double>(usableCpus().size()),
            .processes = 4096,
            .disk = rounded(std::min(100 * gigabyte, std::uint64_t{disk.f_bavail} * disk.f_frsize / 2))};
}

bool Limits::limitsCpus() const
{
    static const auto machine = static_cast<double>(usableCpus().size());
    return cpus < machine;
}

cgroup::CgroupLimits Limits::ceilings() const
{
    return {memory, limitsCpus() ? std::optional(cpus) : std::nullopt, processes + ownTasks};
}

std::vector<Kind> approximateWith(const cgroup::Cgroup& group)
{
    using cgroup::Controller;
    std::vector<Kind> kinds;
    for (const auto& [kind, controller] : {std::pair{Kind::Memory, Controller::Memory},
                                           {Kind::Cpus, Controller::Cpu},
                                           {Kind::Processes, Controller::Processes}})
        if (!group.has(controller))
            kinds.push_back(kind);
    kinds.push_back(Kind::Disk);
    return kinds;
}

wire::Restrict fallbacksFor(const Limits& limits, const cgroup::Cgroup& group, std::uint64_t others)
{
    wire::Restrict restriction;
    if (!group.has(cgroup::Controller::Processes))
        restriction.tasks = limits.processes + ownTasks + others;
    if (!group.has(cgroup::Controller::Cpu)) {
        // Starting from the CPU that this thread happens to be on spreads sandboxes over the machine.
        auto cpus = usableCpus();
        std::ranges::rotate(cpus, std::ranges::find(cpus, ::sched_getcpu()));
        cpus.resize(std::min(cpus.size(), static_cast<std::size_t>(std::ceil(limits.cpus))));
        restriction.cpus = std::move(cpus);
    }
    return restriction;
}

Alert makeAlert(Kind kind, bool hit, double used, double allowed, bool approximate)
{
    constexpr std::array<std::string_view, 5> subjects{"memory", "CPU", "process", "disk", "time"};
    constexpr std::array<std::string_view, 5> outcomes{
        "a program was ended", "its programs are being slowed down", "it cannot start more",
        "it was stopped, and its work is kept", "it was stopped, and its work is kept"};
    const auto index = static_cast<std::size_t>(kind);
    const std::string limit = std::string(approximate ? "approximate " : "") +
                              std::string(subjects.at(index)) + " limit of " + showAmount(kind, allowed);
    return {kind,
            hit,
            used,
            allowed,
            approximate,
            hit ? "the sandbox reached its " + limit + ", so " + std::string(outcomes.at(index))
                : "the sandbox is at " + showAmount(kind, used) + " of its " + limit};
}

} // namespace paddock::limits
