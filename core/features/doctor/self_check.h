#pragma once

#include "core/api/types/daemon.h"
#include "core/features/doctor/test_sandboxes.h"

#include <thread>

/// The self-check: real probes in a real sandbox, each beside a control.
namespace paddock::doctor {

using api::Finding;

/// One run of every check, on a thread of its own. Make and destroy it on the main loop. Destroy it after
/// `finished` has returned, or once the main loop and the workers have ended.
class SelfCheck {
public:
    /// These run on the main loop.
    struct Observer {
        std::function<void(const Finding&, std::size_t total)> found;
        std::function<void()> finished; ///< Nothing of the self-check is left by then.
    };

    /// The fixtures are made beneath `temporary`.
    SelfCheck(supervisor::Services& services, std::string temporary, Observer observer);
    ~SelfCheck();

private:
    void examine(const std::string& temporary);
    void report(Finding finding, std::size_t total);

    supervisor::Services& m_services;
    Observer m_observer;
    std::stop_source m_stop;
    TestSandboxes m_testSandboxes;
    std::jthread m_thread;
};

} // namespace paddock::doctor
