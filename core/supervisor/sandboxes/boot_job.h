#pragma once

#include "core/network/presets/outside.h"
#include "core/policy/model/policy.h"
#include "core/supervisor/backend/namespaces.h"
#include "core/supervisor/sandboxes/sandbox.h"

namespace paddock::secrets {
class RunSecrets;
}

/// The part of a start that blocks. It runs on the sandbox's strand, with values alone.
namespace paddock::supervisor {

struct BootJob {
    Spec spec;
    Switches switches;
    std::shared_ptr<const agents::Routing> routing;
    WorkspaceSource source; ///< Empty unless `fresh`.
    sys::Caller caller;
    std::string program;
    std::shared_ptr<const policy::Policy> policy;
    limits::Limits limits;
    bool fresh = false; ///< The workspace has yet to be made.
    workspace::OnProgress onProgress;
    std::shared_future<void> unmounted;
    std::shared_ptr<const std::atomic<bool>> cancelled;
};

struct Booted {
    std::unique_ptr<backend::Backend> backend;
    std::shared_ptr<secrets::RunSecrets> secrets;
    std::vector<std::string> notices;
    presets::Outside outside;
    std::vector<workspace::HiddenFile> hidden;
};

/// Starts a helper, or reaches the system service where that confines better.
Result<boot::HelperLink> bestHelper(const Services& services);
Result<backend::Namespaces::Processes> startProcesses(const Services& services);

Result<Booted> bootSandbox(Services& services, Files& files, const BootJob& job);

/// Applies every layer to an empty project, and throws the result away.
struct MachineFacts {
    std::vector<limits::Kind> approximate;
    bool throughService = false;
};
Result<MachineFacts> probeHost(Services& services);

} // namespace paddock::supervisor
