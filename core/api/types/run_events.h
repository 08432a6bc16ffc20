#pragma once

#include "core/api/types/event.h"
#include "core/api/types/sandbox.h"

/// The events of a run, and of its terminals.
namespace paddock::api {

struct StartEvent {
    static constexpr auto kind = EventKind::Start;
    static constexpr const char* summary =
        "A run began. The numbers of processes and connections begin again";
    std::vector<std::string> command;

    void fields(auto& visit) { visit("command", command, "The main command, or empty if there is none"); }
};

struct StopEvent {
    static constexpr auto kind = EventKind::Stop;
    static constexpr const char* summary = "Everything in the sandbox has ended";
    EndReason reason = EndReason::Exited;
    std::optional<int> exitCode;

    void fields(auto& visit)
    {
        visit("reason", reason);
        visit("exit_code", exitCode, "Of the main command, if there was one and its end was seen");
    }
};

struct SuspendEvent {
    static constexpr auto kind = EventKind::Suspend;
    static constexpr const char* summary = "The sandbox's processes were frozen";

    void fields(auto& /*visit*/) {}
};

struct ResumeEvent {
    static constexpr auto kind = EventKind::Resume;
    static constexpr const char* summary = "The sandbox's frozen processes went on";

    void fields(auto& /*visit*/) {}
};

struct PolicyEvent {
    static constexpr auto kind = EventKind::Policy;
    static constexpr const char* summary = "The run took changed settings";
    std::vector<std::string> added;
    std::vector<std::string> removed;

    void fields(auto& visit)
    {
        visit("added", added, "The settings that hold now and did not before, each as `KEY = VALUE`");
        visit("removed", removed, "Those that no longer hold, in the same form");
    }
};

struct LimitEvent {
    static constexpr auto kind = EventKind::Limit;
    static constexpr const char* summary = "The sandbox came near a limit, or hit it";
    LimitKind limit = LimitKind::Cpus;
    AlertLevel level = AlertLevel::Warning;
    double used = 0;
    double allowed = 0;
    bool approximate = false;
    std::string message;

    void fields(auto& visit)
    {
        const auto visitAmount = [&](const char* name, double& amount, const char* help) {
            if (limit == LimitKind::Cpus)
                return visit(name, amount, help);
            auto whole = static_cast<std::int64_t>(amount);
            visit(name, whole, help);
            if (whole != static_cast<std::int64_t>(amount))
                amount = static_cast<double>(whole);
        };
        visit("limit", limit);
        visit("level", level);
        visitAmount("used", used, "In the limit's unit. It is a whole number, except for `cpus`");
        visitAmount("allowed", allowed, "The limit, in the same unit");
        visit("approximate", approximate, "A watchdog enforces this limit, and not the kernel");
        visit("message", message, "A sentence for the user");
    }
};

struct LimitsEvent {
    static constexpr auto kind = EventKind::Limits;
    static constexpr const char* summary = "The sandbox's limits were changed to these";
    Limits limits;

    void fields(auto& visit) { limits.fields(visit); }
};

struct TerminalEvent {
    static constexpr auto kind = EventKind::Terminal;
    static constexpr const char* summary = "A command with a terminal has started";
    std::string session;
    int rows = 0;
    int cols = 0;
    bool main = false;
    int version = 0;

    void fields(auto& visit)
    {
        visit("session", session);
        visit("rows", rows);
        visit("cols", cols);
        visit("main", main, "It is the sandbox's main command");
        visit("version", version, "Of the frames of its `output` events");
    }
};

struct OutputEvent {
    static constexpr auto kind = EventKind::Output;
    static constexpr const char* summary =
        "A part of what a terminal showed was stored, as frames. A frame is `TYPE MS LENGTH`, a line end, "
        "the "
        "data and a line end. The type is `o` for output, or `r` for a new size as `COLSxROWS`. `MS` counts "
        "from the command's start";
    std::string session;
    std::string sha256;
    std::int64_t bytes = 0;
    std::string excerpt;

    void fields(auto& visit)
    {
        visit("session", session);
        visit("sha256", sha256, "Of the frames");
        visit("bytes", bytes, "Of the frames");
        visit("excerpt", excerpt, omitIfEmpty, "Only from `audit.search`: the output around the `text`");
    }
};

struct OutputLimitEvent {
    static constexpr auto kind = EventKind::OutputLimit;
    static constexpr const char* summary = "No more terminal output is recorded for this sandbox";
    std::string session;
    std::int64_t limit = 0;

    void fields(auto& visit)
    {
        visit("session", session);
        visit("limit", limit, "The bytes that a sandbox's recordings may take");
    }
};

} // namespace paddock::api
