#pragma once

#include "core/isolation/limits/tree.h"
#include "core/isolation/namespaces/helper_link.h"
#include "core/isolation/rootfs/home_layout.h"
#include "core/isolation/rootfs/plan.h"

#include <memory>

namespace paddock::boot {

struct Request {
    rootfs::Request root; ///< Its `scratch` is a path that is not in use.
    bool trapRenames = true;
    bool unconfinedNestedNamespaces = false;
    /// Where to make its cgroup, unless the system service has made one. Null for none at all.
    const cgroup::Tree* cgroups = nullptr;
    cgroup::CgroupLimits ceilings;
    int runnersPids = -1; ///< The PID namespace of its runner, if it has one.
};

/// A sandbox with every layer in place. Its init waits until a watcher answers on the seccomp descriptor.
///
/// Destroying it kills the sandbox, waits for the unmount, which syncs the workspace to disk, and removes
/// its temporary files.
class Instance {
public:
    static Result<std::unique_ptr<Instance>> start(HelperLink helper, rootfs::Planner& planner,
                                                   const Request& request);
    /// What a later daemon needs to take it over, besides the descriptors of handles().
    struct Description {
        std::string scratch;
        std::vector<wire::Mount> mounts;
        rootfs::HomeLayout home;
        cgroup::Location cgroup;
        bool hasLease = false;
        bool hasCacheStamp = false;
    };
    Description describe() const;
    /// The first is the helper's control socket. The sandbox lives for as long as anybody has that.
    std::vector<int> handles() const;
    static Result<std::unique_ptr<Instance>> adopt(const Description& description,
                                                   std::vector<sys::UniqueFd> handles);
    ~Instance();
    /// From now on the sandbox goes on when this is destroyed.
    void release();

    /// Never blocks. helperFd() becomes readable when the last process has gone.
    void kill() const;
    int helperFd() const { return m_helper.channel.fd(); }

    sys::UniqueFd take(wire::Started::Fd which) { return std::move(m_fds.at(which)); }
    int peek(wire::Started::Fd which) const { return m_fds.at(which).get(); }
    wire::Channel takeInit() { return std::move(m_init); }

    /// Keeps `thing` until the last process has gone, and lets go of it while the mounts are still there.
    void keepUntilEnd(std::shared_ptr<void> thing) { m_kept.push_back(std::move(thing)); }

    const rootfs::Plan& plan() const { return m_plan; }
    const cgroup::Cgroup& cgroup() const { return m_cgroup; }
    const std::string& scratch() const { return m_scratch; }

private:
    Instance() = default;
    Result<> launch(const Request& request);

    std::string m_scratch;
    rootfs::Plan m_plan;
    cgroup::Cgroup m_cgroup;
    HelperLink m_helper;
    wire::Channel m_init;
    std::vector<sys::UniqueFd> m_fds;
    sys::UniqueFd m_mounts;
    std::vector<std::shared_ptr<void>> m_kept;
    bool m_released = false;
};

} // namespace paddock::boot
