#pragma once

#include "core/supervisor/backend/backend.h"

namespace paddock::backend {

/// Granted paths as mounts, which the helper attaches to the running sandbox.
class LiveMounts : public GrantedPaths {
public:
    /// `helper` is the run's control socket, `root` the sandbox's root, and `scratch` its folder for files
    /// that last as long as it does.
    LiveMounts(sys::UniqueFd helper, sys::UniqueFd root, std::string scratch, std::shared_ptr<Keeper> notes,
               Examine examine);

    Result<std::string> add(const std::string& grant, const std::string& path, bool asCopy) override;
    Result<bool> remove(const std::string& grant) override;

private:
    struct Facts {
        std::string note; ///< Its key with the keeper.
        std::string grant;
        std::string path;
        bool asCopy = false;
        std::string target;
    };
    struct Mounted : Facts {
        /// Empty if a daemon died while it was being attached, so that nobody knows whether it is there.
        sys::UniqueFd mount;
    };
    Result<std::vector<wire::Mount>> stepsFor(const MachinePath& source, bool asCopy);
    template <typename Request>
    Result<wire::Message> ask(const Request& request, int mount = -1);
    Result<Mounted> attach(Facts facts);
    Result<> detach(const Mounted& mounted);

    wire::Channel m_helper;
    sys::UniqueFd m_root;
    std::string m_scratch;
    std::shared_ptr<Keeper> m_notes;
    Examine m_examine;
    std::vector<Mounted> m_mounted; ///< In the order of their mounting.
};

} // namespace paddock::backend
