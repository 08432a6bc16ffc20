#pragma once

#include "core/network/secrets/run_secrets.h"
#include "core/network/secrets/trust.h"
#include "core/supervisor/sandboxes/boot_job.h"

/// The secrets and certificates that a run starts with.
namespace paddock::supervisor {

/// The part of a start that is about them. It blocks.
class RunCredentials {
public:
    /// Before the project is copied, so that a missing secret is told at once.
    static Result<RunCredentials> gather(const std::string& stateFolder, const BootJob& job,
                                         const std::string& extraRoots);
    /// Before the root is planned.
    void cover(rootfs::Request& root) const;
    /// Once the root stands.
    Result<std::shared_ptr<secrets::RunSecrets>> deliver(const rootfs::Request& root,
                                                         const backend::Publisher& publisher,
                                                         std::vector<std::string>& notices);

private:
    secrets::RunSecrets m_runSecrets;
    /// Only if the run may meet a certificate that the host does not trust.
    std::optional<secrets::TrustBundle> m_bundle;
    std::vector<std::string> m_notices;
};

secrets::Owner ownerOf(const sys::Caller& caller, std::shared_ptr<const std::atomic<bool>> cancelled = {});
/// The host's roots, `extraRoots` and the gate's authority. Blocks.
Result<secrets::TrustBundle> trustBundle(const std::string& stateFolder, const std::string& extraRoots);

void maskSecret(Recorder& recorder, const secrets::Held& held);
void maskProxyPasswords(Recorder& recorder, const policy::Proxies& proxies);

} // namespace paddock::supervisor
