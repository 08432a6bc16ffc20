#pragma once

#include "core/isolation/limits/cgroup.h"

#include <set>

namespace paddock::cgroup {

/// Where this daemon can make cgroups: always beneath the one that it was started in.
class Tree {
public:
    /// Uses v2 if the daemon has a cgroup to itself that it may write, as in a delegated systemd unit, and
    /// else the v1 hierarchies that it may write. Call it before starting any child. `prefix` starts the
    /// name of each cgroup; those that an earlier daemon left under that name are removed, unless
    /// their paths are `inUse`.
    Tree(std::string prefix, const std::set<std::string>& inUse);

    bool isV2() const { return !m_unified.empty(); }
    /// Thread-safe. Without any hierarchy, the result has no controller.
    Result<Cgroup> make() const;

private:
    void sweep(const std::string& parent, const std::set<std::string>& inUse) const;

    struct Hierarchy {
        std::vector<Controller> controllers;
        std::string parent;
    };
    std::string m_prefix;
    std::string m_unified;
    std::vector<Hierarchy> m_hierarchies;
};

} // namespace paddock::cgroup
