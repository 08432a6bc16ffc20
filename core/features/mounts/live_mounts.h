#pragma once

#include "core/features/mounts/machine_path.h"
#include "core/isolation/wire/messages.h"

namespace paddock::mounts {

/// Where a path appears when it cannot have its own place: "/host" and then the path.
constexpr std::string_view displacedRoot = "/host";

/// The paths that were granted to one run. Its calls block, and must not overlap.
class LiveMounts {
public:
    /// `helper` is the run's control socket, `root` the sandbox's root, and `scratch` its folder for files
    /// that last as long as it does.
    LiveMounts(sys::UniqueFd helper, sys::UniqueFd root, std::string scratch, Vicinity vicinity);

    /// Mounts a path that the user was shown, and returns where it is in the sandbox.
    Result<std::string> add(const std::string& grant, const std::string& path, bool asCopy);
    /// After a failure the sandbox may still see it.
    Result<> remove(const std::string& grant);

private:
    struct Mounted {
        std::string grant;
        std::string path;
        bool asCopy = false;
        std::string target;
        sys::UniqueFd mount;
    };
    Result<std::vector<wire::Mount>> stepsFor(const MachinePath& source, bool asCopy);
    template <typename Request>
    Result<wire::Message> ask(const Request& request, int mount = -1);
    Result<> detach(const Mounted& mounted);

    wire::Channel m_helper;
    sys::UniqueFd m_root;
    std::string m_scratch;
    Vicinity m_vicinity;
    std::vector<Mounted> m_mounted; ///< In the order of their mounting.
    int m_copies = 0;
};

} // namespace paddock::mounts
