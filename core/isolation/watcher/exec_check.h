#pragma once

#include "core/isolation/watcher/paused_call.h"
#include "core/isolation/watcher/process_table.h"

#include <functional>

namespace paddock::watch {

/// A program that is about to start.
struct Attempt {
    std::uint64_t id = 0; ///< For Watcher::answer().
    ExecEvent event;      ///< With more of its arguments than are recorded.
    std::string realPath; ///< In the sandbox; empty if it is not known.
    int pidFd = -1;       ///< Readable once the process has ended. Open only during the check.
};

struct ExecDecision {
    enum class Action { Run, Refuse, Hold };
    Action action = Action::Run;
    std::string message; ///< For the standard error of a process that is refused.
};

/// Called on the watcher's thread, before each program starts.
using ExecCheck = std::function<ExecDecision(const Attempt&)>;

/// Cuts the arguments off after `limit` bytes in all.
void cutArguments(ExecEvent& event, std::size_t limit);

/// Writes a line to a process's standard error if that takes no waiting.
void tellProcess(int pidFd, const std::string& line);

/// The last answer that each live process got. A search along PATH, or a wrapper that hands over to the real
/// program, tries the same command again, and that is not a new question.
class LastAnswers {
public:
    std::optional<bool> find(pid_t hostPid, const ExecEvent& event) const;
    void add(pid_t hostPid, sys::UniqueFd pidFd, const ExecEvent& event, bool run);
    void clear() { m_answers.clear(); }

private:
    struct Answer {
        sys::UniqueFd pidFd;
        std::vector<std::string> command;
        bool run = false;
    };
    std::map<pid_t, Answer> m_answers;
};

} // namespace paddock::watch
