#pragma once

#include "core/base/sys/fd.h"

#include <sys/types.h>

namespace paddock::init {

/// The socket of the containers' engine, which is started when a client first connects.
class Engine {
public:
    /// Does nothing in a sandbox that may not run containers.
    Result<> listen();
    /// Readable when the engine has to be started, or -1.
    int wanted() const { return m_pid == 0 ? m_listener.get() : -1; }

    /// In a fork of init: starts Podman, and relays its clients.
    [[noreturn]] void become() const;
    void started(pid_t pid) { m_pid = pid; }
    /// Tells the clients that wait, which would otherwise have it started again without end.
    void turnAway() const;
    void noteEnd(pid_t ended);

private:
    sys::UniqueFd m_listener;
    pid_t m_pid = 0;
};

} // namespace paddock::init
