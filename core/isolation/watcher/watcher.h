#pragma once

#include "core/isolation/watcher/exec_check.h"

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

namespace paddock::watch {

class WriteSampler;

/// Called on the watcher's thread. While one blocks, the sandbox starts no program.
struct Observer {
    /// With the time just before the program was let run.
    std::function<void(ExecEvent, std::int64_t timeMs)> exec;
    std::function<void(ExitEvent)> exit;
    /// Waits briefly for room in the record, and says whether there is some.
    std::function<bool()> waitForRoom;
    /// A folder is about to be renamed, and the call waits for this. `root` is the sandbox's root, and
    /// `path` is absolute in it, as the caller wrote it: it may hold links and "..". May be empty.
    std::function<void(int root, const std::string& path)> beforeFolderRename;
    /// The thread has ended with an exception, so no program can start any more. May be empty.
    std::function<void(const Error&)> failed;
};

/// One sandbox's seccomp thread. It sees every program start, however short-lived, lets it go on first
/// and records it after. Only a check makes a program wait, and then no other waits with it.
class Watcher {
public:
    /// `root` and `proc` are the sandbox's own.
    static Result<std::unique_ptr<Watcher>> start(sys::UniqueFd listener, sys::UniqueFd root,
                                                  sys::UniqueFd proc, Observer observer);
    ~Watcher();

    /// Waits for the call that is being handled, which may be a long rename, and reports the processes that
    /// have ended by then. No call is answered afterwards.
    void stop();

    const ProcessTable& processes() const { return m_processes; }

    /// These are thread-safe. A check applies to every program that starts after the call; an empty one lets
    /// all go on.
    void setExecCheck(ExecCheck execCheck);
    /// Ends a Hold. Each needs its answer, even if the process has gone.
    void answer(std::uint64_t attempt, ExecDecision decision);

private:
    struct Starting {
        PausedCall call;
        ProcessTable::Identity identity;
        ExecEvent event;
        sys::UniqueFd pidFd;
    };

    Watcher(sys::UniqueFd listener, sys::UniqueFd root, sys::UniqueFd proc, sys::UniqueFd epoll,
            sys::UniqueFd wake, Observer observer);
    void run();
    void reportEnded();
    void onExec(const PausedCall& call);
    void checkExec(const ExecCheck& execCheck, Starting starting);
    void takeAnswers();
    void conclude(Starting starting, const ExecDecision& decision);
    void letRun(Starting starting);
    void onRename(const PausedCall& call);

    Listener m_listener;
    sys::UniqueFd m_root;
    sys::UniqueFd m_proc;
    sys::UniqueFd m_wake;
    std::atomic<bool> m_stopping = false;
    Observer m_observer;
    ProcessTable m_processes;
    std::unique_ptr<WriteSampler> m_writes;
    std::map<std::uint64_t, Starting> m_held;
    LastAnswers m_lastAnswers;
    std::shared_ptr<const ExecCheck> m_answeredBy;
    std::mutex m_mutex; ///< For the next two.
    std::shared_ptr<const ExecCheck> m_execCheck;
    std::vector<std::pair<std::uint64_t, ExecDecision>> m_answers;
    std::thread m_thread;
};

} // namespace paddock::watch
