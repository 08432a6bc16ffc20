#pragma once

#include "core/isolation/rootfs/home_layout.h"
#include "core/isolation/rootfs/machine_mounts.h"
#include "core/isolation/rootfs/plan.h"
#include "core/isolation/rootfs/private_folder.h"
#include "core/isolation/rootfs/tools.h"

namespace paddock::rootfs {

/// The part of a plan that is the user's own: a private home, and in and around it their tools, caches
/// and settings. It refers to everything that it is given.
class UserPart {
public:
    UserPart(const Request& request, ExistingMounts around, const MachineMounts& machine,
             Credentials& credentials, Plan& plan);

    Result<> add();
    /// Makes sure that no locked folder in the home bars the way to a step of the plan, and gives the plan
    /// its layout. Call it last.
    void finish();

private:
    void chooseToolHomes();
    Result<> addPrivateFolders();
    void placeTools(const Tools& tools);
    MachinePaths::Resolved resolveInside(const std::string& named);
    std::string locate(const std::string& named);
    void addTool(const std::string& source, const std::string& target, bool openEnded);
    void addLinks();
    Result<> addCaches(const std::map<std::string, std::string>& caches);
    Result<> addCache(const HomePart& part);
    /// Whether what the sandbox writes is thrown away when it stops, and so need not be synced.
    bool isThrownAway() const;
    /// The private folder that a path inside lies in, if any, and the path from there.
    std::pair<PrivateFolder*, std::string> backingOf(const std::string& target);
    /// Whether a path inside is the machine's own, so that nothing can or need be made there.
    bool comesFromMachine(const std::string& target) const;

    const Request& m_request;
    ExistingMounts m_around;
    HomeLayout m_layout;
    const MachineMounts& m_machine;
    Credentials& m_credentials;
    Plan& m_plan;
    MachinePaths m_paths;
    std::map<std::string, PrivateFolder> m_private; ///< By their path inside.
    std::map<std::string, std::string> m_tools;     ///< Real paths, by their path inside.
    Links m_links;
};

} // namespace paddock::rootfs
