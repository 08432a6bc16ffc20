#pragma once

#include "core/isolation/limits/cgroup.h"

namespace paddock::limits {

enum class Kind { Memory, Cpus, Processes, Disk, Time };
/// As in the policy file.
std::string_view nameOf(Kind kind);

/// Init and the main command's session leader. They are not the user's, so no count includes them.
constexpr std::uint64_t ownTasks = 2;

struct Limits {
    std::uint64_t memory = 0;
    double cpus = 0;
    std::uint64_t processes = 0; ///< Threads count too.
    std::uint64_t disk = 0;
    std::optional<std::chrono::milliseconds> time;
    std::optional<std::uint64_t> tokens; ///< In all its runs. The gate holds this one.

    /// What leaves the machine usable whatever one sandbox does. `stateFolder` is where sandboxes write.
    static Limits fitting(const std::string& stateFolder);

    /// Whether `cpus` is less than the machine has.
    bool limitsCpus() const;
    cgroup::CgroupLimits ceilings() const;
    /// The size of /dev/shm. It leaves programs some memory, since killing them would not free it.
    std::uint64_t sharedMemory() const { return std::min(memory / 4 * 3, disk); }
};

/// The limits that the kernel does not hold with this cgroup, so that the watchdog has to.
std::vector<Kind> approximateWith(const cgroup::Cgroup& group);

/// What init can do for the limits that the cgroup does not hold. `others` is how many threads
/// outside the sandbox are in its user namespace.
wire::Restrict fallbacksFor(const Limits& limits, const cgroup::Cgroup& group, std::uint64_t others);

struct Usage {
    std::uint64_t memory = 0;
    double cpus = 0;
    std::uint64_t processes = 0;
    std::uint64_t disk = 0;
    std::chrono::milliseconds time{};
};

struct Alert {
    Kind kind{};
    bool hit = false; ///< Else a warning.
    double used = 0;
    double allowed = 0;
    bool approximate = false;
    std::string message;
};
/// Fills in the sentence.
Alert makeAlert(Kind kind, bool hit, double used, double allowed, bool approximate);

} // namespace paddock::limits
