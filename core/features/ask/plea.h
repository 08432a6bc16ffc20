#pragma once

#include "core/features/ask/channel.h"
#include "core/supervisor/approvals/desk.h"

namespace paddock::asking {

namespace status {
constexpr int granted = 0;
constexpr int denied = 1;
constexpr int usage = 2;
constexpr int timedOut = 124;
/// For a host command, whose own status is passed on.
constexpr int notRun = 126;
} // namespace status

/// What an agent asks for, on the command line or through a tool.
struct Plea {
    std::string kind;
    supervisor::Asked asked;
    std::string reason;
    Asker asker;
};

/// What it gets back.
struct Outcome {
    int status = status::granted;
    std::string output;
    std::string errors;
};

/// Reads `KIND WORD... --reason TEXT`. `arguments` is not empty.
Result<Plea> parsePlea(std::vector<std::string> arguments);

/// Takes a plea to the desk. The object that is returned stands for the asker: deleting it withdraws the
/// plea. Until then `done` runs once, perhaps before this returns. It deletes itself afterwards.
QObject* plead(supervisor::Desk& desk, const supervisor::SandboxPtr& sandbox, Plea plea,
               std::function<void(const Outcome&)> done);

} // namespace paddock::asking
