#pragma once

#include "core/api/types/context.h"
#include "core/api/types/dependencies.h"
#include "core/api/types/sandbox.h"

/// Attempts are sandboxes that got the same task and the same files, and whose results are tested alike.
namespace paddock::api {

constexpr int mostAttempts = 12; ///< At one task.
constexpr const char* testingProgram = "Tests";

/// Whether a sandbox is there only for a moment, to test the work of an attempt or of a scenario's run.
inline bool isTesting(const Sandbox& sandbox)
{
    return sandbox.command.empty() && sandbox.agent.empty() && sandbox.program == testingProgram;
}

enum class AttemptState { Working, Testing, Passed, Failed, Untested, Error };
constexpr auto namesOf(AttemptState)
{
    return std::array{"working", "testing", "passed", "failed", "untested", "error"};
}

struct Attempt {
    static constexpr const char* typeName = "Attempt";
    std::string sandbox;
    std::string attemptOf;
    std::string project;
    std::string task;
    std::string agent;
    AttemptState state = AttemptState::Working;
    std::optional<bool> passed;
    std::string test;
    std::optional<int> testExitCode;
    std::string testOutput;
    std::vector<std::string> testsEdited;
    std::vector<std::string> testsAdded;
    std::int64_t files = 0;
    LineCounts lines;
    std::vector<DependencyChange> dependencies;
    PackageCounts packages;
    std::vector<std::string> denials;
    std::int64_t tokens = 0;
    std::string lastWords;
    std::int64_t durationMs = 0;
    std::optional<int> exitCode;
    std::string error;

    bool isOver() const { return state >= AttemptState::Passed; }

    bool operator==(const Attempt&) const = default;
    void fields(auto& visit)
    {
        visit("sandbox", sandbox, "Its sandbox's name");
        visit("attempt_of", attemptOf, "The id that the attempts at one task share");
        visit("project", project, "The path of the project's folder");
        visit("task", task, "The task's first line");
        visit("agent", agent, "The id of its agent's profile");
        visit("state", state,
              "`untested`: there is no test command, or it was kept and has changed since. `error`: the "
              "tests could not be run");
        visit("passed", passed, "Null unless the tests have run on its files as they are now");
        visit("test", test, nullIfEmpty, "The test command");
        visit("test_exit_code", testExitCode, "Null when `passed` is");
        visit("test_output", testOutput, "The last 16 kB of the test command's output");
        visit("tests_edited", testsEdited,
              "The tests that it changed or deleted, and the files that steer them. At most 100");
        visit("tests_added", testsAdded, "Its new files of tests. At most 100");
        visit("files", files, "How many files it has changed, without ignored ones");
        visit("lines", lines, "The size of those changes");
        visit("dependencies", dependencies, "What it did to lock files, the most notable first. At most 200");
        visit("packages", packages, "The same in numbers, and whole");
        visit("denials", denials, "The hosts and other things that its commands were refused. At most 100");
        visit("tokens", tokens, "How many its agent has used");
        visit("last_words", lastWords, "The start of its agent's last reply, which nobody has checked");
        visit("duration_ms", durationMs, nullIfEmpty,
              "How long its agent took over the task. Null until that has ended, and after a power cut");
        visit("exit_code", exitCode, "Its agent's, once that has ended");
        visit("error", error, nullIfEmpty, "Why the tests could not be run, or do not count");
    }
};

struct AttemptStart {
    static constexpr Method method{
        "attempt.start", "Give one task to several agents, or to one several times",
        "Each attempt gets a sandbox with the same copy of the project, and works unattended. It answers "
        "once all have started. If one cannot, none is left. The call can be cancelled."};
    Context context;
    std::string task;
    std::vector<std::string> agents;
    int each = 1;
    std::optional<std::string> test;
    SandboxOptions options;
    bool dryRun = false;
    std::optional<TerminalOptions> terminal;

    void fields(auto& visit)
    {
        visit("context", context, required);
        visit("task", task, required, "What the agents are told. At most 100,000 bytes");
        visit("agents", agents, "The ids of their profiles. Without any, `agent` or else the project's");
        visit("each", each, Range{1, mostAttempts}, "How many attempts each makes. There are 12 at most");
        visit("test", test,
              "A shell command that tests a result, in the caller's folder. Without it, that of "
              "`project.test_command` runs at the project's top. With an empty one, nothing is tested");
        options.fields(visit);
        visit("dry_run", dryRun, "Writes to hosts with HTTP rules are answered and recorded, and not sent");
        visit("terminal", terminal, "The terminal to which each agent writes");
    }
    using Reply = std::vector<Attempt>;
};

struct AttemptList {
    static constexpr Method method{"attempt.list", "List the attempts, oldest first"};
    std::string attemptOf;

    void fields(auto& visit) { visit("attempt_of", attemptOf, "Only those at this task"); }
    using Reply = std::vector<Attempt>;
};

struct AttemptSubscribe {
    static constexpr Method method{"attempt.subscribe", "Follow all attempts",
                                   "Each change arrives as `attempt.changed`."};

    void fields(auto& /*visit*/) {}
    using Reply = Empty;
};

struct AttemptChanged {
    static constexpr Topic topic{"attempt.changed",
                                 "An attempt has come, changed or gone, after `attempt.subscribe`"};
    std::string attemptOf;

    void fields(auto& visit) { visit("attempt_of", attemptOf, "Its task, for `attempt.list`"); }
};

struct AttemptTest {
    static constexpr Method method{"attempt.test", "Test an attempt again, with the caller's variables",
                                   "It answers at once. One that works is tested when it has finished."};
    std::string sandbox;
    Context context;

    void fields(auto& visit)
    {
        visit("sandbox", sandbox, required, "The name of the attempt's sandbox");
        visit("context", context, required);
    }
    using Reply = Empty;
};

struct AttemptKeep {
    static constexpr Method method{"attempt.keep", "Keep one attempt, and remove the others at its task",
                                   "Those are stopped and put aside, for `sandbox.recover`."};
    std::string sandbox;

    void fields(auto& visit) { visit("sandbox", sandbox, required, "The name of the sandbox to keep"); }

    struct Reply {
        std::vector<std::string> removed;

        void fields(auto& visit) { visit("removed", removed, "The names of the others"); }
    };
};

struct ProjectTestCommand {
    static constexpr Method method{"project.test_command",
                                   "Tell from a project's files how its tests are run"};
    Context context;

    void fields(auto& visit) { visit("context", context, required); }

    struct Reply {
        std::string command;

        void fields(auto& visit)
        {
            visit("command", command, nullIfEmpty, "For a shell at the project's top. Null if nothing tells");
        }
    };
};

} // namespace paddock::api
