#include "core/isolation/rootfs/plan.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/isolation/rootfs/machine_mounts.h"
#include "core/isolation/rootfs/own_layer.h"
#include "core/isolation/rootfs/prepared.h"
#include "core/isolation/rootfs/shared_home.h"
#include "core/isolation/rootfs/user_part.h"

#include <algorithm>

namespace paddock::rootfs {
namespace {

using Step = wire::Mount::Type;

/// One plan in the making. Later steps lie on top of earlier ones.
class Draft {
public:
    Draft(const Request& request, const sys::Places& places, const std::string& emptyFolder)
        : m_request(request), m_machine(emptyFolder),
          m_credentials(request.caller, places.state + "/cache/covers"),
          m_around{.home = MachinePaths().resolve(request.caller.home()).path, .project = request.project}
    {
        for (const auto& own : {places.state, places.config})
            m_around.paddock.push_back(sys::realPath(own).value_or(own));
        for (const auto& step : request.extra)
            if (step.type == Step::Overlay)
                m_around.siblings.push_back(step.target);
    }

    void addSystem(const std::vector<wire::Mount>& etc)
    {
        for (const auto& folder : listed("system.folders")) {
            if (const auto target = sys::readLinkAt(AT_FDCWD, folder))
                add({Step::Link, folder, {*target}});
            else if (sys::isFolder(folder))
                add({Step::BindReadOnly, folder, {folder}});
            m_around.system.push_back(folder);
        }
        for (const auto& folder : listed("system.overlays"))
            addSystemOverlay(folder);
        for (const auto& own : m_around.paddock)
            if (liesInAny(own, m_around.system) && sys::exists(own))
                add({Step::Mask, own});
        for (wire::Mount step : etc) {
            if (const std::string own = ownLayer(m_request) + "/etc";
                step.target == "/etc" && sys::exists(own)) {
                step.type = Step::Overlay;
                step.sources.insert(step.sources.begin(), own);
            }
            m_plan.mounts.push_back(std::move(step));
        }
        m_plan.mounts.insert(m_plan.mounts.end(), m_request.covers.begin(), m_request.covers.end());
        add({Step::Proc, "/proc"});
        add({Step::Sys, "/sys"});
    }

    void addImage(wire::Mount root)
    {
        add(std::move(root));
        add({Step::Proc, "/proc"});
        add({Step::Sys, "/sys"});
    }

    void addDevices()
    {
        add({Step::Folder, "/dev"});
        for (const auto& name : listed("system.devices"))
            add({Step::Device, "/dev/" + name, {"/dev/" + name}});
        for (const auto& path : m_request.devices)
            add({Step::Device, path, {path}});
        add({Step::Terminals, "/dev/pts"});
        const auto size = m_request.sharedMemoryBytes;
        add({.type = Step::Memory,
             .target = "/dev/shm",
             .options = "mode=1777" + (size ? ",size=" + std::to_string(size) : "")});
        for (const auto& [name, target] : {std::pair{"ptmx", "pts/ptmx"},
                                           {"fd", "/proc/self/fd"},
                                           {"stdin", "fd/0"},
                                           {"stdout", "fd/1"},
                                           {"stderr", "fd/2"}})
            add({Step::Link, std::string("/dev/") + name, {target}});
    }

    /// /tmp is on disk, where it counts against the disk limit and cannot use up the memory.
    Result<> addScratch()
    {
        const std::string& temporary = m_request.temporary.empty() ? m_request.scratch : m_request.temporary;
        for (const auto& [name, target] : {std::pair{"/tmp", "/tmp"}, {"/var-tmp", "/var/tmp"}}) {
            const std::string folder = temporary + name;
            TRY(sys::makeFolders(folder));
            TRY(check(::chmod(folder.c_str(), 01777), "setting up", folder));
            add({Step::BindWritable, target, {folder}});
        }
        const std::string shared = m_request.scratch + "/shared";
        TRY(sys::makeFolders(shared + "/bin", 0755));
        TRY(sys::writeFileAt(AT_FDCWD, shared + "/bin/paddock-init", ""));
        const auto init = TRY(sys::siblingProgram("paddock-init"));
        add({.type = Step::Memory, .target = "/run", .options = "mode=0755,size=16m"});
        add({Step::Link, "/var/run", {"/run"}});
        add({Step::BindReadOnly, "/run/paddock", {shared}});
        add({Step::BindReadOnly, wire::initPath, {init}});
        m_plan.written.push_back(m_request.scratch);
        if (!m_request.temporary.empty())
            m_plan.written.push_back(m_request.temporary);
        return {};
    }

    Result<> addUserPart()
    {
        const std::string& home = m_around.home;
        if (home.size() < 2 || (liesInAny(home, m_around.system) && !sys::isFolder(home)))
            return fail(Error::Code::Invalid, "HOME is " + text::visible(m_request.caller.home()) +
                                                  "; set it to a folder of your own");
        return m_user.emplace(m_request, m_around, m_machine, m_credentials, m_plan).add();
    }

    void addWorkspace()
    {
        m_plan.mounts.insert(m_plan.mounts.end(), m_request.extra.begin(), m_request.extra.end());
        add(m_request.workspace);
        for (const auto& path : m_request.readOnly) {
            const auto inLayer = [&](const std::string& layer) {
                const auto top = sys::openFolder(layer);
                return top && sys::openBeneath(top->get(), path, O_PATH);
            };
            if (path == ".")
                m_seals.push_back({Step::Seal, m_request.project});
            else if (std::ranges::any_of(m_request.workspace.sources, inLayer))
                m_seals.push_back({Step::Freeze, sys::joinPath(m_request.project, path)});
            else
                m_plan.notices.push_back(
                    text::visible(path) +
                    " is not read-only, because the project has no such file or folder.");
        }
    }

    Result<> addGranted(const Granted& granted)
    {
        const auto source = sys::realPath(expandPath(m_request.caller, granted.source));
        if (!source)
            return fail(Error::Code::Invalid, "the mount " + text::visible(granted.source) +
                                                  " does not exist; make it, or take it out of the policy");
        if (holdsAny(*source, m_around.paddock) || liesInAny(*source, m_around.paddock))
            return fail(Error::Code::Invalid, "the mount " + text::visible(granted.source) +
                                                  " would show Paddock's own files; name a narrower folder");
        std::string target = granted.target.empty() ? *source : expandPath(m_request.caller, granted.target);
        if (const auto named = m_request.caller.home(); sys::isWithin(target, named))
            target = m_around.home + target.substr(named.size());
        const std::string& project = m_request.project;
        if (*source == project || target == project)
            return fail(Error::Code::Invalid, "the mount " + text::visible(granted.source) +
                                                  " is the project, or would cover it; name another folder");
        if (sys::isWithin(target, project) && !sys::exists(target))
            return fail(Error::Code::Invalid,
                        "the mount's target " + text::visible(target) +
                            " would add to the project; make it there first, or choose one outside");

        // The sandbox has it already, and the live one would show its hidden files.
        if (target == *source && liesInAny(target, m_around.siblings))
            return {};
        if (liesInAny(target, m_around.siblings) || std::ranges::count(m_around.siblings, *source) > 0)
            return fail(Error::Code::Invalid, "the mount " + text::visible(granted.source) +
                                                  " is a repository that --with brings in, or would cover "
                                                  "one; do without one of the two");

        std::vector<wire::Mount> steps;
        TRY(granted.writableCopy ? m_machine.addCopyOnWrite(steps, *source, target,
                                                            m_request.scratch + "/copy-" +
                                                                std::to_string(m_plan.mounts.size()))
                                 : m_machine.addReadOnly(steps, *source, target));
        // A folder that holds the project must not show the live one, with its hidden files.
        auto repositories = m_around.siblings;
        repositories.push_back(project);
        for (const auto& repository : repositories)
            if (sys::isWithin(repository, *source) && target != *source)
                steps.push_back({Step::Mask, target + repository.substr(source->size())});
        const auto covered = std::ranges::find_if(m_plan.mounts, [&](const wire::Mount& step) {
            return std::ranges::count(repositories, step.target) > 0 && sys::isWithin(step.target, target);
        });
        m_plan.mounts.insert(covered, steps.begin(), steps.end());
        return {};
    }

    Result<> addVolume(const Granted& volume)
    {
        std::string target = volume.target;
        if (const auto named = m_request.caller.home(); sys::isWithin(target, named))
            target = m_around.home + target.substr(named.size());
        const auto refuse = [&](const std::string& cause) {
            return fail(Error::Code::Invalid, "a volume cannot be at " + text::visible(target) + ", which " +
                                                  cause + "; choose a folder such as /notes");
        };
        if (sys::isWithin(target, m_request.project) || sys::isWithin(m_request.project, target))
            return refuse("is in the project or holds it");
        if (liesInAny(target, m_around.siblings) || holdsAny(target, m_around.siblings))
            return refuse("is in a repository beside the project, or holds it");
        if (sys::isWithin(m_around.home, target))
            return refuse("holds the home");
        // Another sandbox could swap the inner one's folder for a link.
        for (const auto& other : m_request.volumes)
            if (&other != &volume && sys::isWithin(volume.target, other.target))
                return refuse("is in another volume");
        add({Step::BindWritable, target, {volume.source}});
        m_plan.written.push_back(volume.source);
        return {};
    }

    Result<> addBlueprint() { return m_request.prepared ? addPrepared(m_plan, m_request) : Result<>(); }

    Plan finish()
    {
        m_user->finish();
        m_plan.mounts.insert(m_plan.mounts.end(), m_seals.begin(), m_seals.end());
        return std::move(m_plan);
    }

private:
    void add(wire::Mount step) { m_plan.mounts.push_back(std::move(step)); }

    /// Some systems keep these under /var, and have a link in their usual place.
    void addSystemOverlay(const std::string& folder)
    {
        const auto found = MachinePaths().resolve(folder);
        if (!sys::isFolder(found.path) || holdsAny(found.path, m_around.paddock))
            return;
        if (const auto added = m_machine.addReadOnly(m_plan.mounts, found.path, found.path, &m_credentials);
            !added) {
            m_plan.notices.push_back("Tools left out: " + text::visible(added.error().message()) + ".");
            return;
        }
        for (const auto& [link, target] : found.passed)
            add({Step::Link, link, {target}});
        m_around.system.push_back(found.path);
    }

    const Request& m_request;
    MachineMounts m_machine;
    Credentials m_credentials;
    ExistingMounts m_around;
    std::optional<UserPart> m_user;
    std::vector<wire::Mount> m_seals;
    Plan m_plan;
};

} // namespace

Planner::Planner(sys::Places places, const std::string& resolver)
    : m_places(std::move(places)), m_etc(m_places.state + "/cache/etc", resolver)
{}

void Planner::sweep() const
{
    m_etc.sweep();
    ignore(sys::removeTree(m_places.state + "/cache/covers"));
}

std::string Planner::projectFolder(const std::string& key) const
{
    if (const SharedHome shared(m_places.state); shared.isSharedWith(key))
        return shared.folder();
    return m_places.state + "/projects/" + digest::sha256(key).substr(0, 16);
}

Result<Plan> Planner::plan(const Request& request)
{
    const std::string emptyFolder = m_places.state + "/cache/empty";
    TRY(sys::makeFolders(emptyFolder));

    Draft draft(request, m_places, emptyFolder);
    const auto git = GitSettings::of(request.caller, request.project);
    if (hasImage(request))
        draft.addImage(TRY(imageStep(request, git)));
    else
        draft.addSystem(TRY(m_etc.steps(request.caller, git)));
    draft.addDevices();
    TRY(draft.addScratch());
    TRY(draft.addUserPart());
    draft.addWorkspace();
    for (const auto& granted : request.granted)
        TRY(draft.addGranted(granted));
    for (const auto& volume : request.volumes)
        TRY(draft.addVolume(volume));
    TRY(draft.addBlueprint());
    return draft.finish();
}

} // namespace paddock::rootfs
