#pragma once

#include "core/isolation/namespaces/instance.h"
#include "core/supervisor/backend/backend.h"

#include <set>

namespace paddock::backend {

/// The back end of Linux namespaces: the helper builds the sandbox below the runner. Starting and adopting
/// block.
class Namespaces : public Backend {
public:
    /// All the processes of a sandbox that can be started before anything is known of it.
    struct Processes {
        boot::HelperLink helper;
        Keeper::Linked runner;
    };
    static Result<Processes> startProcesses(const std::function<Result<boot::HelperLink>()>& startHelper,
                                            const std::vector<std::uint16_t>& forbiddenPorts);

    struct Request {
        boot::Request boot;
        limits::Limits limits;
        std::string workspace; ///< The folder that the sandbox's changes go to.
    };
    /// Builds the sandbox, and has the runner confine itself meanwhile.
    static Result<std::unique_ptr<Namespaces>> start(Processes processes, rootfs::Planner& planner,
                                                     Request request);
    /// Nothing may run in it before this has succeeded.
    Result<> awaitConfinement();
    static Result<std::unique_ptr<Namespaces>> adopt(const std::string& socketPath);
    ~Namespaces() override;

    static Capabilities abilities();
    /// The scratch folder and the cgroups that are not left over.
    void addPathsInUse(std::set<std::string>& paths) const;

    Capabilities capabilities() const override { return abilities(); }
    std::vector<limits::Kind> approximateLimits() const override;
    std::shared_ptr<RunnerLink> connect(loop::Workers& workers, RunnerLink::Listener listener) override;
    int runnerPid() const override { return m_keeper->runnerPid(); }
    void kill() const override { m_instance->kill(); }
    void killRunner() const override { m_keeper->killRunner(); }
    std::shared_ptr<const Publisher> publisher() const override;
    Result<std::shared_ptr<GrantedPaths>> grantedPaths(GrantedPaths::Examine examine) const override;
    Result<sys::UniqueFd> openFiles() const override;
    Result<> shareRenames(sys::ProcessMutex& mutex) const override { return mutex.share(m_renames.get()); }
    bool mayBeRenaming() const override { return sys::ProcessMutex::isHeld(m_renames.get()); }
    const rootfs::Plan& plan() const override { return m_instance->plan(); }
    void keepUntilEnd(std::shared_ptr<void> thing) override { m_instance->keepUntilEnd(std::move(thing)); }
    const std::shared_ptr<Keeper>& notes() const override { return m_keeper; }
    Result<> outlast(const std::string& socketPath) override;
    void release() override;

private:
    Namespaces(std::unique_ptr<boot::Instance> instance, Keeper::Linked linked);
    Result<> handOver(const Request& request);

    std::unique_ptr<boot::Instance> m_instance;
    std::shared_ptr<Keeper> m_keeper;
    wire::Channel m_runner;
    sys::UniqueFd m_renames;
    bool m_released = false;
};

} // namespace paddock::backend
