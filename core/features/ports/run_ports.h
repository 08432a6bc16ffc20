#pragma once

#include "core/features/ports/forward.h"
#include "core/supervisor/sandboxes/per_run.h"
#include "core/supervisor/sandboxes/sandbox.h"

#include <QTimer>
#include <set>

namespace paddock::ports {

/// The ports of one run, both ways. It is a child of the Run, and lives on the main loop.
class RunPorts : public QObject {
public:
    static constexpr std::size_t mostForwards = 32;

    struct HostPort {
        /// Who grants it, in words, by a grant's id or "policy".
        std::map<std::string, std::string> grantors;
        std::vector<loop::Done<>> waiting; ///< Empty once it is open.
    };

    RunPorts(supervisor::Services& services, supervisor::Sandbox& sandbox);
    /// Its run has ended. See PerRun.
    void end();

    const std::vector<gate::Listening>& listening() const { return m_listening; }
    /// Brings listening() up to date, or gives up after a second, as when the sandbox is suspended.
    void look(std::function<void()> done);

    /// By their ports on the host.
    const std::map<std::uint16_t, std::unique_ptr<Forward>>& forwards() const { return m_forwards; }
    /// Returns the port on the host. Without a `hostPort` that is the same one if it is free, else another.
    Result<std::uint16_t> forward(std::uint16_t port, std::optional<std::uint16_t> hostPort);
    /// Opens the same port on the host, until the login is over.
    Result<> forwardForLogin(std::uint16_t port);
    /// Also closes its connections.
    Result<> closeForward(std::uint16_t hostPort);

    const std::map<std::uint16_t, HostPort>& hostPorts() const { return m_hostPorts; }
    /// Says why a port of the host cannot be brought in, whoever grants it.
    Result<> checkHostPort(std::uint16_t port) const;
    void addHostPort(std::uint16_t port, const std::string& grantor, const std::string& rule,
                     const loop::Done<>& done);
    /// It closes when its last grantor goes.
    void removeHostPort(std::uint16_t port, const std::string& grantor);

private:
    void onListeners(std::vector<gate::Listening> found);
    void answerLookers();
    Result<Forward*> openForward(std::uint16_t port, std::uint16_t hostPort, bool forLogin);
    void dropForward(std::uint16_t hostPort);
    void watchLogin(Forward& forward);
    void onHostPortListening(std::uint16_t port, const Result<runner::Done>& opened);
    void rememberHostPorts() const;

    supervisor::Services& m_services;
    supervisor::Run& m_run;
    std::shared_ptr<supervisor::Recorder> m_recorder;
    std::vector<gate::Listening> m_listening;
    std::vector<std::function<void()>> m_lookers;
    bool m_looking = false;
    QTimer m_nextLook{this};
    QTimer m_lookPatience{this};
    std::map<std::uint16_t, std::unique_ptr<Forward>> m_forwards;
    std::map<std::uint16_t, HostPort> m_hostPorts;
    std::set<std::uint16_t> m_onceOpen; ///< Host ports, also those that are closed again.
};

/// Those of each run that has begun.
class Ports {
public:
    /// Null unless the sandbox is running.
    RunPorts* of(const supervisor::Sandbox& sandbox) const { return m_runs.find(sandbox.liveRun()); }
    void add(supervisor::Services& services, supervisor::Sandbox& sandbox)
    {
        m_runs.add(*sandbox.run(), std::make_unique<RunPorts>(services, sandbox));
    }

private:
    supervisor::PerRun<RunPorts> m_runs;
};

} // namespace paddock::ports
