#pragma once

#include "core/supervisor/sandboxes/run.h"

namespace paddock::ports {

/// One port of the host's 127.0.0.1 and ::1 that leads to a port inside. The daemon binds it, and the runner
/// takes its connections. It lives on the main loop, and not longer than its run.
class Forward : public QObject {
public:
    /// A `hostPort` of 0 takes a free one. Code::Exists if it is in use.
    static Result<std::unique_ptr<Forward>> open(supervisor::Run& run, std::uint16_t port,
                                                 std::uint16_t hostPort, bool forLogin);
    /// Those that the last daemon left.
    static std::vector<std::unique_ptr<Forward>> adoptAll(supervisor::Run& run);
    /// Frees the port at once. The connections that are open stay, unless closeConnections() was called.
    ~Forward() override;

    std::uint16_t port() const { return m_facts.port; }
    std::uint16_t hostPort() const { return m_facts.hostPort; }
    bool isForLogin() const { return m_facts.forLogin; }
    void makeLasting();
    void closeConnections() { m_closesConnections = true; }
    /// Called for each connection that reaches the server.
    void onVisit(std::function<void()> callback);

private:
    struct Facts {
        std::uint16_t port = 0;
        std::uint16_t hostPort = 0;
        bool forLogin = false;
    };
    Forward(supervisor::Run& run, Facts facts, backend::Fds listeners);
    void remember() const;

    supervisor::Run& m_run;
    Facts m_facts;
    backend::Fds m_listeners;
    bool m_closesConnections = false;
};

} // namespace paddock::ports
