#include "core/supervisor/sandboxes/boot_job.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/files/remotes/inside.h"
#include "core/files/workspace/volumes.h"
#include "core/policy/layers/paths.h"
#include "core/policy/model/paths.h"
#include "core/supervisor/backend/spare.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/blueprints.h"
#include "core/supervisor/sandboxes/containers.h"
#include "core/supervisor/sandboxes/git_remotes.h"
#include "core/supervisor/sandboxes/homes.h"
#include "core/supervisor/sandboxes/run_credentials.h"
#include "core/supervisor/sandboxes/siblings.h"

#include <atomic>
#include <future>
#include <unistd.h>

namespace paddock::supervisor {
namespace {

using Processes = backend::Namespaces::Processes;

/// Without a spare, helper and runner start while the project is frozen. The first are waited for, so that a
/// host that cannot sandbox is told before anything is copied.
Result<std::future<Result<Processes>>> beginProcesses(const Services& services, bool takesSpare)
{
    static std::atomic<bool> hasWorked = false;
    auto spare = takesSpare ? services.spare->take() : std::nullopt;
    if (!spare && hasWorked)
        return std::async(std::launch::async | std::launch::deferred, startProcesses, std::cref(services));
    std::promise<Result<Processes>> first;
    first.set_value(spare ? std::move(*spare) : TRY(startProcesses(services)));
    hasWorked = true;
    return first.get_future();
}

/// Never a spare, since a helper's ids are mapped only once.
Result<std::future<Result<Processes>>> beginProcessesForContainers(const Services& services, const Spec& spec)
{
    const auto ids = TRY(requireContainerSupport(spec));
    std::promise<Result<Processes>> started;
    started.set_value(
        TRY(backend::Namespaces::startProcesses([&] { return ids.startHelper(); }, services.forbiddenPorts)));
    return started.get_future();
}

workspace::Options workspaceOptions(const Services& services, const BootJob& job)
{
    const auto& files = job.policy->files;
    workspace::Options options{.mode = files.workspace.value == policy::WorkspaceMode::Empty
                                           ? workspace::Mode::Empty
                                           : workspace::Mode::Copy,
                               .hide = policy::valuesOf(files.hide),
                               .reveal = policy::valuesOf(files.reveal),
                               .home = job.caller.home(),
                               .from = job.source.commit,
                               .environment = job.caller.environment};
    for (const auto& own : {services.places.state, services.places.config})
        options.leaveOut.push_back(sys::realPath(own).value_or(own));
    layBlueprintOver(services, job.spec, options);
    return options;
}

/// The user trusted a path as it was written. A link in the project can be changed by any commit, so it
/// must not lead that path somewhere else.
Result<rootfs::Granted> grantedBy(const policy::Mount& mount, const BootJob& job)
{
    const std::string home = job.caller.home();
    const std::string& project = job.spec.project;
    const std::string source = policy::expandPath(mount.source, home, project);
    const std::string real = sys::realPath(source).value_or(source);
    for (std::string above = sys::parentPath(source); above.size() > 1; above = sys::parentPath(above))
        if (sys::realPath(above).value_or("") == project && !sys::isWithin(real, project))
            return fail(Error::Code::Invalid, "the mount " + text::visible(mount.source) +
                                                  " goes through a link that leaves the project; name " +
                                                  text::visible(real) + " itself if you mean it");
    if (sys::isWithin(sys::realPath(home).value_or(home), real))
        return fail(Error::Code::Invalid, "the mount " + text::visible(mount.source) +
                                              " holds your whole home; name a narrower folder");
    return rootfs::Granted{source, policy::expandPath(mount.target, home, project),
                           mount.mode == policy::MountMode::Copy};
}

Result<std::vector<rootfs::Granted>> volumesOf(const Services& services, const BootJob& job)
{
    std::vector<rootfs::Granted> volumes;
    for (const auto& volume : policy::valuesOf(job.policy->files.volumes)) {
        auto folder = TRY(storage::Volumes(services.places.state).open(job.spec.project, volume.name));
        volumes.push_back(
            {std::move(folder), policy::expandPath(volume.target, job.caller.home(), job.spec.project)});
    }
    return volumes;
}

Result<rootfs::Request> rootRequest(const BootJob& job, const workspace::Workspace& workspace,
                                    std::vector<std::string>& notices)
{
    const auto& files = job.policy->files;
    rootfs::Request root{.caller = job.caller,
                         .program = job.program,
                         .project = job.spec.project,
                         .lastingHome = !job.spec.freshHome && !job.spec.demo && !job.switches.selfCheck};
    // What is thrown away need not be synced to disk.
    root.workspace = {wire::Mount::Type::Overlay,
                      workspace.project,
                      workspace.lower,
                      workspace.upper,
                      workspace.work,
                      job.spec.keep == Keep::Never ? "volatile" : ""};
    if (job.spec.keep != Keep::Never)
        root.temporary = workspace.folder + "/temporary";
    root.sharedMemoryBytes = job.limits.sharedMemory();
    root.devices = layers::deviceNodes(policy::valuesOf(files.devices), notices);
    if (job.switches.selfCheck)
        root.granted = job.switches.selfCheck->granted;
    std::ranges::copy(job.switches.mounts, std::back_inserter(root.granted));
    for (const auto& mount : policy::valuesOf(files.mounts))
        root.granted.push_back(TRY(grantedBy(mount, job)));

    auto layers = workspace.lower;
    layers.insert(layers.begin(), workspace.upper);
    root.readOnly = TRY(layers::matchingPaths(layers, policy::valuesOf(files.readOnly), notices));
    if (files.workspace.value == policy::WorkspaceMode::ReadOnly)
        root.readOnly = {"."};
    return root;
}

} // namespace

// The service also serves hosts that allow user namespaces but give the user no cgroup.
Result<boot::HelperLink> bestHelper(const Services& services)
{
    if (!services.cgroups.isV2() && ::geteuid() != 0 && sys::exists(wire::serviceSocket))
        if (auto service = boot::HelperLink::service())
            return service;
    return boot::HelperLink::any();
}

Result<Processes> startProcesses(const Services& services)
{
    return backend::Namespaces::startProcesses([&] { return bestHelper(services); }, services.forbiddenPorts);
}

Result<Booted> bootSandbox(Services& services, Files& files, const BootJob& job)
{
    if (job.unmounted.valid())
        job.unmounted.wait();
    TRY(backend::Namespaces::abilities().require(*job.policy));
    const bool containers = job.policy->system.containers.value && !isSetUp(job.spec);
    // The self-check is about the machine as it is now.
    const bool takesSpare = !job.switches.selfCheck && !containers;
    auto processes = TRY(containers ? beginProcessesForContainers(services, job.spec)
                                    : beginProcesses(services, takesSpare));
    auto outside = TRY(presets::resolveOutside(job.policy->network, job.caller, job.spec.project));
    auto provisions = TRY(RunCredentials::gather(services.places.state, job, outside.extraRoots));
    std::future<std::vector<std::string>> offers;
    if (job.fresh && job.source.sameBaseAs.empty() && !job.source.afterFreeze &&
        job.policy->files.workspace.value != policy::WorkspaceMode::Empty)
        offers = std::async(std::launch::async | std::launch::deferred, offerSiblings, std::cref(services),
                            std::cref(job));
    if (job.fresh && !job.source.sameBaseAs.empty())
        TRY(files.createLike(job.source.sameBaseAs));
    else if (job.fresh)
        TRY(files.create(job.spec.project, workspaceOptions(services, job), job.onProgress));
    const workspace::Workspace& workspace = *TRY(files.workspace());
    Booted booted{.notices = workspace.notices, .hidden = workspace.hidden};
    const auto siblings = TRY(prepareSiblings(services, job, workspace, booted));
    if (job.source.afterFreeze)
        TRY(job.source.afterFreeze(workspace));

    std::ranges::copy(outside.notices, std::back_inserter(booted.notices));
    booted.outside = std::move(outside);
    if (const auto wanted = workspaceOptions(services, job); wanted.mode != workspace.options.mode ||
                                                             wanted.hide != workspace.options.hide ||
                                                             wanted.reveal != workspace.options.reveal)
        booted.notices.emplace_back(
            "The policy has changed which files are hidden. That applies only in a new sandbox.");
    boot::Request request{.trapRenames = job.policy->system.renameFix.value,
                          .unconfinedNestedNamespaces =
                              job.policy->system.nestedNamespaces.value || containers,
                          .cgroups = &services.cgroups,
                          .ceilings = job.limits.ceilings()};
    request.root = TRY(rootRequest(job, workspace, booted.notices));
    std::ranges::copy(siblings, std::back_inserter(request.root.extra));
    if (!job.switches.withoutVolumes)
        request.root.volumes = TRY(volumesOf(services, job));
    request.root.scratch = services.newScratch();
    const auto home = TRY(StartingHome::choose(services, job, workspace, request.root));
    TRY(addBlueprintToRoot(services, job.spec, job.policy->files.workspace.value, home.projectKey(),
                           request.root, booted.notices));
    provisions.cover(request.root);
    TRY(addAgentSystemFiles(services, job, request.root));
    if (containers)
        TRY(addEngine(request.root, workspace, services.places.state));
    auto ready = TRY(processes.get());
    auto started = TRY(backend::Namespaces::start(std::move(ready), services.planner,
                                                  {request, job.limits, workspace.upper}));
    backend::Namespaces& walls = *started;
    booted.backend = std::move(started);
    booted.secrets = TRY(provisions.deliver(request.root, *walls.publisher(), booted.notices));
    if (getsDocker(job.spec, job.caller))
        TRY(installDocker(*walls.publisher()));
    if (workspace.options.mode != workspace::Mode::Empty)
        for (const auto& file :
             remotes::filesInside(remotesOfSandbox(services.places.state, job.spec, job.caller)))
            TRY(walls.publisher()->write(file.name, file.content, file.mode));
    TRY(home.moveIn(services, job, booted));
    TRY(walls.shareRenames(files.rebuilding));
    TRY(walls.awaitConfinement());
    std::ranges::copy(walls.plan().notices, std::back_inserter(booted.notices));
    if (offers.valid())
        std::ranges::move(offers.get(), std::back_inserter(booted.notices));
    if (takesSpare)
        services.spare->replenish();
    return booted;
}

Result<MachineFacts> probeHost(Services& services)
{
    auto helper = TRY(bestHelper(services));
    const bool throughService = !helper.process;
    boot::Request request{.root = {.caller = {.environment = {{"HOME", "/home/probe"}}},
                                   .project = "/probe",
                                   .scratch = services.newScratch(),
                                   .lastingHome = false},
                          .cgroups = &services.cgroups,
                          .ceilings = limits::Limits::fitting(services.places.state).ceilings()};
    const std::string layers = request.root.scratch + "/layers";
    request.root.workspace = {wire::Mount::Type::Overlay, "/probe",         {layers + "/lower"},
                              layers + "/upper",          layers + "/work", "volatile"};
    for (const char* layer : {"/lower", "/upper", "/work"})
        TRY(sys::makeFolders(layers + layer));
    const auto instance = TRY(boot::Instance::start(std::move(helper), services.planner, request));
    return MachineFacts{limits::approximateWith(instance->cgroup()), throughService};
}

} // namespace paddock::supervisor
