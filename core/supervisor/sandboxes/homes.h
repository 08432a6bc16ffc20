#pragma once

#include "core/setup/homes/home_items.h"
#include "core/supervisor/sandboxes/boot_job.h"
#include "core/supervisor/sandboxes/registry.h"

/// Joins core/setup/homes to the life of a sandbox.
namespace paddock::supervisor {

/// The home of a sandbox that is starting. It is used on the worker.
class StartingHome {
public:
    /// Says in `root` where the home is, and what lies beneath it.
    static Result<StartingHome> choose(const Services& services, const BootJob& job,
                                       const workspace::Workspace& workspace, rootfs::Request& root);

    /// Empty if the home does not last.
    const std::string& projectKey() const { return m_key; }
    /// Once the root is built: records its layout, and brings in the logins and what the profile carries.
    Result<> moveIn(const Services& services, const BootJob& job, Booted& booted) const;

private:
    std::string m_key;
    std::optional<homes::OwnHome> m_earlier;
};

/// Takes up the exchange of logins for a run that was adopted. It blocks.
Result<> resumeLogins(const Services& services, const workspace::Workspace& workspace,
                      backend::Backend& backend);

/// From now on, a command in a running sandbox begins with the newest logins.
void refreshLoginsBeforeCommands(Services& services, Registry& registry);

/// Halts the sandbox if it runs now. For work on its strand.
homes::Pause pauseForHome(const Sandbox& sandbox);

/// After an export: queues on its strand that what it added to the caches goes to later sandboxes.
void passOnCaches(Services& services, Sandbox& sandbox);

} // namespace paddock::supervisor
