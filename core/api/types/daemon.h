#pragma once

#include "core/api/types/context.h"
#include "core/api/types/sandbox.h"

/// The daemon, its machine, and the projects that it remembers.
namespace paddock::api {

struct DaemonStatus {
    static constexpr Method method{"daemon.status", "Describe the daemon"};

    void fields(auto& /*visit*/) {}

    struct Reply {
        int pid = 0;
        std::string version;
        bool replaced = false;
        int api = 0;
        std::int64_t running = 0;
        std::string state;
        std::optional<std::int64_t> runnerProtocol;

        void fields(auto& visit)
        {
            visit("pid", pid, "Its process");
            visit("version", version, "Its release");
            visit("replaced", replaced, "Whether its program has been installed again since it started");
            visit("api", api, "The API's version, which is 1. Within a version, things are only added");
            visit("running", running, "How many sandboxes run");
            visit("state", state, "Its state folder");
            visit("runner_protocol", runnerProtocol,
                  "A daemon can take over the running sandboxes of another that has the same number");
        }
    };
};

struct DaemonStop {
    static constexpr Method method{"daemon.stop", "Stop every sandbox, and then the daemon"};

    void fields(auto& /*visit*/) {}
    using Reply = Empty;
};

constexpr const char* cannotTakeOver =
    "the new daemon cannot take over the sandboxes that run, so the old one stays until they are done";

struct DaemonRestart {
    static constexpr Method method{"daemon.restart",
                                   "End the daemon, and leave its sandboxes running for the next",
                                   "Start the next one as any client does. Set-ups, pools, scenarios, the "
                                   "demo and the self-check are stopped."};
    bool gentle = false;
    std::optional<std::int64_t> runnerProtocol;

    void fields(auto& visit)
    {
        visit("gentle", gentle,
              "Refuse if that would cut anything short: one of those, a start, a host command or a call");
        visit("runner_protocol", runnerProtocol,
              "That of the next daemon. If it is another, refuse while any sandbox runs");
    }
    using Reply = Empty;
};

/// How sandboxes get their namespaces.
enum class Privilege { Rootless, Service };
constexpr auto namesOf(Privilege)
{
    return std::array{"rootless", "service"};
}

struct MachineStatus {
    bool ok = false;
    std::string summary;
    std::vector<LimitKind> approximate;
    std::optional<Privilege> privilege;

    void fields(auto& visit)
    {
        visit("ok", ok, "Whether the sandbox started");
        visit("summary", summary, "What is enforced. If `ok` is false, the cause and the fix");
        visit("approximate", approximate, "The limits that a watchdog enforces, rather than the kernel");
        visit("privilege", privilege, "Whether the system service started it. Null if `ok` is false");
    }
};

struct HostStatus {
    static constexpr Method method{"host.status",
                                   "Find out whether this machine can run sandboxes, by starting a real one"};

    void fields(auto& /*visit*/) {}
    using Reply = MachineStatus;
};

/// The outcome of one check of the self-check.
struct Finding {
    static constexpr const char* typeName = "Check";
    std::string name;
    std::string group;
    std::string title;
    bool ok = false;
    std::string detail;
    std::string fix;

    void fields(auto& visit)
    {
        visit("name", name, "A short name for programs");
        visit("group", group, "Its subject");
        visit("title", title, "What is promised, as a sentence without its full stop");
        visit("ok", ok, "Whether that held");
        visit("detail", detail, "What the probe and its control saw");
        visit("fix", fix, nullIfEmpty, "What to do about it. Null if `ok`");
    }
};

struct DoctorRun {
    static constexpr Method method{"doctor.run", "Check in a real sandbox that containment holds",
                                   "Meanwhile each finished check arrives as `doctor.check`. A call that "
                                   "arrives during a self-check joins it."};
    Context context;

    void fields(auto& visit) { visit("context", context, required); }

    struct Reply {
        std::vector<Finding> checks;

        void fields(auto& visit) { visit("checks", checks, "In the order in which they ran"); }
    };
};

struct DoctorCheck {
    static constexpr Topic topic{"doctor.check", "One check of `doctor.run` has finished"};
    Finding check;
    std::size_t done = 0;
    std::size_t total = 0;

    void fields(auto& visit)
    {
        visit("check", check, "Its outcome");
        visit("done", done, "How many have finished");
        visit("total", total, "How many there are");
    }
};

struct ProjectOpen {
    static constexpr Method method{"project.open",
                                   "Find the project that holds the caller's folder, and remember it"};
    Context context;

    void fields(auto& visit) { visit("context", context, required); }
    using Reply = Project;
};

struct ProjectForget {
    static constexpr Method method{"project.forget", "Drop a project that has no sandboxes from the list"};
    std::string path;

    void fields(auto& visit) { visit("path", path, required, "The project's folder"); }
    using Reply = Empty;
};

} // namespace paddock::api
