#pragma once

#include "core/api/types/event.h"

/// What a sandbox, its processes and its connections use at the moment.
namespace paddock::api {

struct Usage {
    static constexpr const char* typeName = "Usage";
    std::string sandbox;
    std::uint64_t memory = 0;
    double cpus = 0;
    std::uint64_t processes = 0;
    std::uint64_t disk = 0;
    std::int64_t timeMs = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, "The sandbox's name");
        visit("memory", memory, "In bytes");
        visit("cpus", cpus, "The load since the last sample, in processors");
        visit("processes", processes, "Threads count too");
        visit("disk", disk, "In bytes");
        visit("time_ms", timeMs, "How long the run has lasted");
        visit("sent", sent, "The bytes of all the run's connections, open ones too");
        visit("received", received, "The same in the other direction");
    }
};

struct LimitsUsage {
    static constexpr Method method{"limits.usage", "Measure what a sandbox uses",
                                   "The result is null if the sandbox is not running."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }
    using Reply = std::optional<Usage>;
};

struct UsageList {
    static constexpr Method method{"usage.list", "Measure what every running or paused sandbox uses"};

    void fields(auto& /*visit*/) {}
    using Reply = std::vector<Usage>;
};

struct LiveProcess {
    int pid = 0;
    int ppid = 0;
    std::int64_t cpuMs = 0;
    std::uint64_t memory = 0;
    std::optional<Event> exec;

    void fields(auto& visit)
    {
        visit("pid", pid, "As the sandbox sees it");
        visit("ppid", ppid, "Its parent's");
        visit("cpu_ms", cpuMs, "Its own processor time so far");
        visit("memory", memory, "In bytes, without the file cache");
        visit("exec", exec, omitIfEmpty, "Its latest `exec` event, if it has one and that was asked for");
    }
};

struct ProcessList {
    static constexpr Method method{"process.list", "List a sandbox's processes, with what each uses",
                                   "The oldest is first. The list is empty if the sandbox is not running."};
    std::string sandbox;
    bool exec = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("exec", exec, "Add each process's `exec` event. That reads the record, so do not poll with it");
    }
    using Reply = std::vector<LiveProcess>;
};

struct ProcessEnd {
    static constexpr Method method{
        "process.end", "End the process of an `exec` event",
        "It answers once the signal is sent, and records the event `signal`. It fails with `state` if that "
        "process has ended, even if another has its pid now, or if the sandbox is paused."};
    std::string sandbox;
    std::int64_t seq = 0;
    bool force = false;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The sandbox's name");
        visit("seq", seq, required, Range{1, 0x1p53}, "Of the `exec` event");
        visit("force", force, "Send SIGKILL instead of SIGTERM");
    }
    using Reply = Empty;
};

struct Traffic {
    std::uint64_t connection = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;

    void fields(auto& visit)
    {
        visit("connection", connection, "As in its `connect` event");
        visit("sent", sent, "Bytes from the sandbox so far");
        visit("received", received, "Bytes to the sandbox so far");
    }
};

struct NetworkTraffic {
    static constexpr Method method{"network.traffic", "Count the bytes of each open connection",
                                   "The list is empty unless the sandbox is running."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The sandbox's name"); }
    using Reply = std::vector<Traffic>;
};

} // namespace paddock::api
