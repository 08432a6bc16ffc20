#pragma once

#include "core/api/types/event.h"

/// The events of a sandbox's processes.
namespace paddock::api {

struct ExecEvent {
    static constexpr auto kind = EventKind::Exec;
    static constexpr const char* summary =
        "A process ran a program. It is recorded as the call is made, and attempts at a missing file are "
        "left "
        "out. A second one for a live `pid` means that the process became another program";
    int pid = 0;
    int ppid = 0;
    std::string path;
    std::vector<std::string> argv;
    std::string cwd;
    bool truncated = false;

    void fields(auto& visit)
    {
        visit("pid", pid, "As the sandbox sees it");
        visit("ppid", ppid, "Of the nearest recorded ancestor, or 0");
        visit("path", path, "The program's file");
        visit("argv", argv);
        visit("cwd", cwd);
        visit("truncated", truncated, omitIfEmpty, "The arguments were cut off at 32 kB");
    }
};

struct WriteSample {
    Time time;
    std::vector<int> pids;

    void fields(auto& visit)
    {
        visit("time", time, "When the kernel's counts of writes were read");
        visit(
            "pids", pids,
            "The live programs that may have written anything since the sample before. 0 is an unknown one");
    }
};

struct ExitEvent {
    static constexpr auto kind = EventKind::Exit;
    static constexpr const char* summary = "A process that had run a program ended";
    int pid = 0;
    std::string program;
    std::int64_t durationMs = 0;
    std::optional<int> exitCode;
    std::optional<int> signal;
    std::optional<std::vector<WriteSample>> writers;

    void fields(auto& visit)
    {
        visit("pid", pid);
        visit("program", program, "The name that it last ran under");
        visit("duration_ms", durationMs);
        visit("exit_code", exitCode, omitIfEmpty, "If it exited, where the kernel tells");
        visit("signal", signal, omitIfEmpty, "If a signal ended it, where the kernel tells");
        visit("writers", writers, omitIfEmpty,
              "The sandbox's samples since the last `exit`, for `review.origin`");
    }
};

struct SignalEvent {
    static constexpr auto kind = EventKind::Signal;
    static constexpr const char* summary = "The user sent a signal to a process, with `process.end`";
    int pid = 0;
    std::int64_t exec = 0;
    int signal = 0;

    void fields(auto& visit)
    {
        visit("pid", pid);
        visit("exec", exec, "The `seq` of the process's `exec` event");
        visit("signal", signal, "The signal's number");
    }
};

struct CommandEvent {
    static constexpr auto kind = EventKind::Command;
    static constexpr const char* summary =
        "The policy's `[commands]` held or denied a command, or a held one was decided. If it then runs, an "
        "`exec` follows";
    int pid = 0;
    int ppid = 0;
    std::string path;
    std::vector<std::string> argv;
    std::string cwd;
    RuleVerdict verdict = RuleVerdict::Deny;
    std::string rule;

    void fields(auto& visit)
    {
        visit("pid", pid, "This and the next four are as for `exec`");
        visit("ppid", ppid);
        visit("path", path);
        visit("argv", argv);
        visit("cwd", cwd);
        visit("verdict", verdict);
        visit("rule", rule, "What decided, in words");
    }
};

enum class AgentActivity { Tool, Waiting, Working };
constexpr auto namesOf(AgentActivity)
{
    return std::array{"tool", "waiting", "working"};
}

struct AgentEvent {
    static constexpr auto kind = EventKind::Agent;
    static constexpr const char* summary = "The agent said what it is doing";
    AgentActivity activity = AgentActivity::Working;
    std::optional<std::string> tool;
    std::optional<std::string> detail;
    bool selfReported = true;

    void fields(auto& visit)
    {
        visit("activity", activity);
        visit("tool", tool, "The tool's name, cut at 100 bytes. Null for the other activities");
        visit("detail", detail, "What the tool was given, cut at 1,000 bytes. Null for the other activities");
        visit("self_reported", selfReported, "Always true: Paddock has only the agent's word for this event");
    }
};

} // namespace paddock::api
