#pragma once

#include "core/isolation/wire/messages.h"

#include <chrono>
#include <functional>
#include <map>

namespace paddock::cgroup {

enum class Controller { Memory, Cpu, CpuTime, Processes, Freezer };

struct CgroupLimits {
    std::uint64_t memory = 0;
    std::optional<double> cpus; ///< Empty for all that there are.
    std::uint64_t tasks = 0;
};

/// What the kernel has counted. A field whose controller is missing is 0.
struct Reading {
    std::uint64_t memory = 0; ///< Without the file cache, which the kernel gives back by itself.
    std::uint64_t tasks = 0;
    std::chrono::microseconds cpuTime{};
    std::uint64_t memoryKills = 0;
    std::uint64_t refusedForks = 0;
    std::uint64_t throttledPeriods = 0;
};

/// How another process finds a cgroup.
struct Location {
    struct Folder {
        std::string path;
        std::vector<Controller> controllers;
        bool isOurs = false; ///< It is removed with the sandbox.
    };
    wire::CgroupEntry entry = wire::CgroupEntry::None;
    std::vector<Folder> folders;
};

/// One sandbox's cgroup: a folder in v2, or one for each hierarchy in v1. A default one has no
/// controller. Reading and setting are thread-safe.
class Cgroup {
public:
    Cgroup() = default;
    /// Takes a v2 folder. `path` is removed with this object; it is empty if the folder is somebody else's.
    static Cgroup fromV2(sys::UniqueFd folder, std::string path);
    /// Adds a v1 folder, which is removed with this object.
    void addV1(const std::vector<Controller>& controllers, sys::UniqueFd folder, std::string path);

    /// Opens one that exists, with `openFolder`.
    static Result<Cgroup> open(const Location& location,
                               const std::function<Result<sys::UniqueFd>(const std::string&)>& openFolder);
    Location location() const;
    /// From now on its folders stay when it is destroyed.
    void release();

    Cgroup(Cgroup&&) = default;
    Cgroup& operator=(Cgroup&& other) noexcept;
    /// Its processes must have ended.
    ~Cgroup();

    bool has(Controller controller) const { return m_controllers.contains(controller); }
    Result<> set(const CgroupLimits& ceilings) const;
    Reading read() const;
    /// The folder for the calls of freezing.h, or nothing if it has no freezer.
    sys::UniqueFd openFreezer() const;

    wire::CgroupEntry entry() const { return m_entry; }
    /// The descriptors with which the helper puts init in.
    Result<std::vector<sys::UniqueFd>> openEntry() const;

private:
    bool isV2() const { return m_entry == wire::CgroupEntry::FolderV2; }
    Result<> write(Controller controller, const std::string& file, const std::string& value) const;
    /// The number after `key` at the start of a line, or the file's first number if `key` is empty.
    std::uint64_t number(Controller controller, const std::string& file, const std::string& key = {}) const;
    Result<> setMemory(std::uint64_t bytes) const;

    struct Folder {
        sys::UniqueFd fd;
        std::string path;
    };
    wire::CgroupEntry m_entry = wire::CgroupEntry::None;
    std::vector<Folder> m_folders;
    std::map<Controller, int> m_controllers;
};

} // namespace paddock::cgroup
