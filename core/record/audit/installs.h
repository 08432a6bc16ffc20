#pragma once

#include "core/record/audit/command_kinds.h"

#include <cstdint>
#include <map>
#include <optional>

/// What packages ran when they were installed, as far as the record shows.
namespace paddock::audit {

enum class Ecosystem : std::uint8_t { Node, Python, Rust };

struct InstalledPackage {
    Ecosystem ecosystem = Ecosystem::Node;
    std::string name; ///< The one that it is installed under.
    std::string version;
    std::string source;
    std::string lockFolder; ///< Relative to the project.
    /// An earlier version may have had a script that this one lacks, so only the last install counts.
    bool onlyLastInstall = false;
};

struct InstallRun {
    std::vector<std::string> commands;
    std::map<std::string, bool> hosts; ///< With whether each was reached.
};

/// A sandbox's record, fed in order. It keeps only what belongs to installs.
class InstallLog {
public:
    struct Start {
        std::int64_t time = 0;
        int pid = 0;
        int parentPid = 0;
        std::string path;
        Argv argv;
        std::string folder;
    };
    void exec(const Start& start);
    void exit(int pid);
    void connect(int pid, const std::string& host, bool reached);
    /// Everything has ended, and process numbers begin again.
    void stop() { m_processes.clear(); }

    /// What its scripts did the last time that they began before `until`. Empty if nothing was installed.
    std::optional<InstallRun> runOf(const InstalledPackage& package, std::int64_t until) const;

private:
    struct Install {
        Ecosystem ecosystem;
        std::int64_t time;
    };
    struct Script {
        std::size_t install;
        std::string folder;
        std::string path;
        InstallRun run;
    };
    struct Process {
        std::optional<std::size_t> install; ///< It is that package manager.
        std::optional<std::size_t> script;  ///< It is part of that script.
        bool hasEnded = false;
    };

    static bool belongsTo(const Script& script, const InstalledPackage& package);

    std::vector<Install> m_installs;
    std::vector<Script> m_scripts;
    std::map<int, Process> m_processes;
};

} // namespace paddock::audit
