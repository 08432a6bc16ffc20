#pragma once

#include "core/watch/paused_call.h"
#include "core/watch/process_table.h"

#include <atomic>
#include <functional>
#include <thread>

namespace paddock::watch {

/// Called on the watcher's thread. While one blocks, the sandbox starts no program.
struct Observer {
    std::function<void(ExecEvent)> exec;
    std::function<void(ExitEvent)> exit;
    /// Waits briefly for room in the record, and says whether there is some.
    std::function<bool()> waitForRoom;
    /// A folder is about to be renamed, and the call waits for this. `root` is the sandbox's root, and
    /// `path` is absolute in it, as the caller wrote it: it may hold links and "..". May be empty.
    std::function<void(int root, const std::string& path)> beforeFolderRename;
};

/// One sandbox's seccomp thread. It sees every program start, however short-lived, lets it go on first
/// and records it after.
class Watcher {
public:
    /// `root` and `proc` are the sandbox's own.
    static Result<std::unique_ptr<Watcher>> start(sys::UniqueFd listener, sys::UniqueFd root,
                                                  sys::UniqueFd proc, Observer observer);
    ~Watcher() { stop(); }

    /// Waits for the call that is being handled, which may be a long rename, and reports the processes that
    /// have ended by then. No call is answered afterwards.
    void stop();

    const ProcessTable& processes() const { return m_processes; }

private:
    Watcher(sys::UniqueFd listener, sys::UniqueFd root, sys::UniqueFd proc, sys::UniqueFd epoll,
            sys::UniqueFd stop, Observer observer);
    void run();
    void reportEnded();
    void onExec(const PausedCall& call);
    void onRename(const PausedCall& call);
    bool cannotRun(const std::string& path) const;

    Listener m_listener;
    sys::UniqueFd m_root;
    sys::UniqueFd m_proc;
    sys::UniqueFd m_stop;
    std::atomic<bool> m_stopping = false;
    Observer m_observer;
    ProcessTable m_processes;
    std::thread m_thread;
};

} // namespace paddock::watch
