#pragma once

#include "core/supervisor/approvals/approvals.h"

/// What a running sandbox may start, and which more of the host's files it sees.
namespace paddock::commands {

/// Holds every sandbox to its `[commands]`, and registers the kind of request "command". It lives on the
/// main loop, but a program that a rule allows or denies is decided on the sandbox's watcher.
class Commands : public QObject {
public:
    Commands(supervisor::Registry& registry, supervisor::Approvals& approvals);

private:
    void enforce(const supervisor::SandboxPtr& sandbox);

    supervisor::Approvals& m_approvals;
};

} // namespace paddock::commands
