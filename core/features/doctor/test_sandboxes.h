#pragma once

#include "core/supervisor/lifecycle/lifecycle.h"

#include <stop_token>

namespace paddock::doctor {

struct Outcome {
    session::Exit exit;
    std::string output;
};

/// Sandboxes that are made as the user's are, but are in a registry of their own, so that no client sees
/// them. Make and destroy it on the main loop. Its methods block, and are for another thread; once `stop` is
/// requested they fail with Code::Cancelled, and need the main loop no more.
class TestSandboxes {
public:
    TestSandboxes(supervisor::Services& services, std::stop_token stop);

    /// Starts an idle sandbox, after removing the one before.
    Result<supervisor::StoredSandbox> open(supervisor::SandboxRequest request, const sys::Caller& caller);
    Result<Outcome> run(const std::vector<std::string>& command);
    /// Has the sandbox's runner make the attempt; see confinement::make().
    Result<std::int32_t> askRunner(const confinement::Attempt& attempt);
    /// Removes the sandbox with its files and events.
    Result<> close();

private:
    /// Runs `start` on the main loop, and waits until it calls back.
    template <typename T>
    Result<T> await(std::function<void(loop::Done<T>)> start);

    supervisor::Services& m_services;
    std::stop_token m_stop;
    supervisor::Registry m_registry;
    supervisor::Approvals m_approvals;
    supervisor::Lifecycle m_lifecycle;
    supervisor::SandboxPtr m_sandbox;
    sys::Caller m_caller;
};

} // namespace paddock::doctor
