#include "core/supervisor/sandboxes/homes.h"

#include "core/base/text/bytes.h"
#include "core/isolation/rootfs/environment.h"
#include "core/setup/homes/logins.h"
#include "core/setup/homes/project_key.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/run.h"

#include <fnmatch.h>

namespace paddock::supervisor {
namespace {

/// With the variables that tell an agent inside where its files are.
sys::Caller callerInside(const BootJob& job)
{
    sys::Caller inside{.environment = rootfs::cleanEnvironment(job.caller, job.spec.name)};
    for (const auto& pattern : policy::valuesOf(job.policy->env.pass))
        for (const auto& [name, value] : job.caller.environment)
            if (::fnmatch(pattern.c_str(), name.c_str(), 0) == 0)
                inside.environment[name] = value;
    for (const auto& [name, value] : policy::valuesOf(job.policy->env.set))
        inside.environment[name] = value;
    return inside;
}

} // namespace

Result<StartingHome> StartingHome::choose(const Services& services, const BootJob& job,
                                          const workspace::Workspace& workspace, rootfs::Request& root)
{
    StartingHome home;
    if (!root.lastingHome)
        return home;
    auto earlier = homes::OwnHome::load(workspace.folder);
    if (!earlier && earlier.error().code() != Error::Code::State)
        return fail(earlier.error());
    home.m_earlier = earlier.value_or(std::nullopt);
    // A sandbox stays with the repository that it was made from.
    if (home.m_earlier)
        home.m_key = home.m_earlier->projectKey;
    else if (job.fresh)
        home.m_key = TRY(homes::projectKey(services.places.state, job.spec.project));
    else
        home.m_key = job.spec.project;
    root.own = workspace.folder;
    root.kept = services.planner.projectFolder(home.m_key);
    return home;
}

Result<> StartingHome::moveIn(const Services& services, const BootJob& job, Booted& booted) const
{
    const rootfs::Plan& plan = booted.backend->plan();
    const agents::HomeFiles files(TRY(booted.backend->openFiles()).get(), plan.mounts, *plan.home);
    if (m_key.empty())
        return syncAgentHome(services, job, files, booted);
    homes::OwnHome home{*plan.home, m_key,
                        homes::loginsOfProfiles(services.places.config, callerInside(job))};
    TRY(home.save(m_earlier));
    Result<> synced;
    auto exchange = TRY(
        services.logins->join(home, files, [&] { synced = syncAgentHome(services, job, files, booted); }));
    booted.backend->keepUntilEnd(std::move(exchange));
    return synced;
}

Result<> resumeLogins(const Services& services, const workspace::Workspace& workspace,
                      backend::Backend& backend)
{
    const rootfs::Plan& plan = backend.plan();
    auto home = plan.home->kept.empty() ? std::nullopt : TRY(homes::OwnHome::load(workspace.folder));
    if (!home)
        return {};
    home->layout = *plan.home;
    const agents::HomeFiles files(TRY(backend.openFiles()).get(), plan.mounts, *plan.home);
    backend.keepUntilEnd(services.logins->rejoin(*home, files));
    return {};
}

void refreshLoginsBeforeCommands(Services& services, Registry& registry)
{
    QObject::connect(&registry, &Registry::used, &registry, [&services](const SandboxPtr& sandbox) {
        const auto folder = services.workspaces.folderOf(sandbox->id());
        if (!folder || !sandbox->run())
            return;
        // It may ask a worker process. Commands are prepared in order, so the next one comes after it.
        const auto catchUp = [logins = services.logins, folder = *folder]() -> Result<> {
            logins->catchUp(folder);
            return {};
        };
        sandbox->run()->prepare(catchUp, [](const Result<>&) {});
    });
}

homes::Pause pauseForHome(const Sandbox& sandbox)
{
    return [freezer = sandbox.run() ? sandbox.run()->freezer() : nullptr,
            renames = sandbox.renameMutex()]() -> Result<std::shared_ptr<void>> {
        auto hold = freezer ? TRY(freezer()) : nullptr;
        // The watcher may still be rebuilding a folder for a process that is now frozen.
        const std::scoped_lock rebuilt(*renames);
        return hold;
    };
}

void passOnCaches(Services& services, Sandbox& sandbox)
{
    sandbox.withFilesAsTheyAre([locked = services.lockedFiles, pause = pauseForHome(sandbox)](Files& files) {
        const auto workspace = files.workspace();
        if (!workspace)
            return;
        // The export has happened all the same, and the next sandbox downloads again.
        if (const auto kept = homes::keepCaches((*workspace)->folder, locked.get(), pause); !kept)
            qWarning("%s", text::visible(kept.error().during("keeping the caches").message()).c_str());
    });
}

} // namespace paddock::supervisor
