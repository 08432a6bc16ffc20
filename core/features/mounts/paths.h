#pragma once

#include "core/features/mounts/machine_path.h"
#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/per_run.h"

namespace paddock::mounts {

/// The kind of request "path": a folder or file of the host, mounted into a running sandbox. It lives on the
/// main loop.
class Paths : public QObject {
public:
    Paths(supervisor::Services& services, supervisor::Approvals& approvals);

    /// What the user would be asked about a path, which is absolute or starts with "~".
    void inspect(const supervisor::SandboxPtr& sandbox, const std::string& named, bool asCopy,
                 const loop::Done<approvals::Question>& done);

    struct Granted {
        approvals::Grant grant;
        std::string target; ///< Where it is in the sandbox.
    };
    /// Grants a path that inspect() gave, without a request.
    void grant(const supervisor::SandboxPtr& sandbox, const std::string& shown, const approvals::Reply& reply,
               const loop::Done<Granted>& done);

private:
    struct InRun {
        loop::Strand strand;
        std::shared_ptr<backend::GrantedPaths> mounts; ///< Only for tasks on the strand.
        std::map<std::string, std::string> targets;    ///< By grant.

        /// Letting go of the last mount may wait for the disk.
        void end()
        {
            strand.start([last = std::move(mounts)] {});
        }
    };
    Result<Vicinity> vicinityOf(const supervisor::Sandbox& sandbox) const;
    Result<InRun*> stateOf(const supervisor::Sandbox& sandbox);
    void describe(const supervisor::SandboxPtr& sandbox, const supervisor::Asked& asked,
                  const loop::Done<supervisor::Described>& done);
    void mount(const supervisor::SandboxPtr& sandbox, const approvals::Grant& grant,
               const loop::Done<std::string>& done);
    void unmount(const supervisor::SandboxPtr& sandbox, const approvals::Grant& grant,
                 const loop::Token& pending);

    supervisor::Services& m_services;
    supervisor::Approvals& m_approvals;
    supervisor::PerRun<InRun> m_runs;
};

} // namespace paddock::mounts
