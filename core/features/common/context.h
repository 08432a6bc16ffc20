#pragma once

#include "core/api/server/router.h"
#include "core/features/common/session_feed.h"
#include "core/supervisor/lifecycle/lifecycle.h"
#include "core/supervisor/lifecycle/retention.h"
#include "core/supervisor/sandboxes/change_counter.h"

namespace paddock::blueprints {
class Builder;
}

namespace paddock::supervisor {
class Turns;
}

namespace paddock::ports {
class Ports;
}

/// The API's methods: one file a subject, each of which turns parameters into a call on the supervisor and
/// its result into a reply.
namespace paddock::features {

/// What handlers work with. It outlives them.
struct Context {
    supervisor::Services& services;
    supervisor::Registry& registry;
    supervisor::Approvals& approvals;
    supervisor::Lifecycle& lifecycle;
    supervisor::ChangeCounter& counter;
    supervisor::Retention& retention;
    supervisor::Turns& turns;
    blueprints::Builder& builder;
    const ports::Ports& ports;
    SessionFeeds feeds;
    /// Stops every sandbox, calls back, and ends the daemon.
    std::function<void(std::function<void()>)> shutDown;
    /// The same, but it leaves the sandboxes running for the next daemon.
    std::function<void(std::function<void()>)> handOver;

    /// For a call that starts a command, where "not found" is kept for the command.
    Result<supervisor::SandboxPtr> sandboxToStartFrom(const std::string& name) const
    {
        auto sandbox = registry.find(name);
        if (!sandbox)
            return fail(Error::Code::Invalid, sandbox.error().message());
        return sandbox;
    }
};

} // namespace paddock::features
