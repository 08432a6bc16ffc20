#pragma once

#include "core/network/secrets/trust.h"
#include "core/network/secrets/wallet.h"
#include "core/supervisor/sandboxes/booting.h"

/// The secrets and certificates that a run starts with.
namespace paddock::supervisor {

/// The part of a start that is about them. It blocks.
class Provisions {
public:
    /// Before the project is copied, so that a missing secret is told at once.
    static Result<Provisions> gather(const std::string& stateFolder, const BootJob& job,
                                     const std::string& extraRoots);
    /// Before the root is planned.
    void cover(rootfs::Request& root) const;
    /// Once the root stands.
    Result<std::shared_ptr<secrets::Wallet>> deliver(const rootfs::Request& root,
                                                     std::vector<std::string>& notices);

private:
    secrets::Wallet m_wallet;
    /// Only if the run may meet a certificate that the host does not trust.
    std::optional<secrets::TrustBundle> m_bundle;
    std::vector<std::string> m_notices;
};

secrets::Owner ownerOf(const sys::Caller& caller, std::shared_ptr<std::atomic<bool>> cancelled = {});
/// The host's roots, `extraRoots` and the gate's authority. Blocks.
Result<secrets::TrustBundle> trustBundle(const std::string& stateFolder, const std::string& extraRoots);

/// Before the command is stored: teaches the recorder the values that the policy takes from the caller's
/// variables, whatever those are called.
void maskSecretVariables(Sandbox& sandbox, const sys::Caller& caller);
void maskSecret(Recorder& recorder, const secrets::Held& held);
/// Gives a new run its wallet.
void adoptSecrets(Sandbox& sandbox, std::shared_ptr<secrets::Wallet> wallet);

} // namespace paddock::supervisor
