#pragma once

#include "core/supervisor/sandboxes/run.h"

#include <list>

namespace paddock::ports {

/// One port of the host's 127.0.0.1 and ::1 that leads to a port inside. It lives on the main loop, and not
/// longer than its run. Destroying it stops new connections; the gate has those that are open.
class Forward : public QObject {
public:
    /// A `hostPort` of 0 takes a free one. Code::Exists if it is in use.
    static Result<std::unique_ptr<Forward>> open(supervisor::Run& run, std::uint16_t port,
                                                 std::uint16_t hostPort);

    std::uint16_t port() const { return m_port; }
    std::uint16_t hostPort() const { return m_hostPort; }
    /// Called for each connection that reaches the server.
    void onVisit(std::function<void()> callback) { m_onVisit = std::move(callback); }

private:
    Forward(supervisor::Run& run, std::uint16_t port) : m_run(run), m_port(port) {}

    Result<> listen(std::uint16_t hostPort);
    void accept(int listener);
    void setAccepting(bool accepting);

    supervisor::Run& m_run;
    std::uint16_t m_port;
    std::uint16_t m_hostPort = 0;
    std::vector<sys::UniqueFd> m_listeners;
    std::list<loop::FdWatch> m_watches;
    std::size_t m_connecting = 0;
    std::function<void()> m_onVisit = [] {};
};

} // namespace paddock::ports
