#include "core/rootfs/plan.h"

#include "core/digest/sha256.h"
#include "core/rootfs/catalogue.h"
#include "core/rootfs/host_mounts.h"
#include "core/rootfs/tools.h"
#include "core/sys/files.h"
#include "core/text/bytes.h"

#include <algorithm>
#include <sys/file.h>

namespace paddock::rootfs {
namespace {

using Step = launch::Mount::Type;

/// Two overlays cannot share an upper layer, so each running sandbox locks one slot of the project's pool.
/// The lowest free slot is the warmest.
Result<std::string> leaseCacheSlot(const std::string& pool, sys::UniqueFd& lease)
{
    for (int number = 0;; ++number) {
        std::string slot = sys::joinPath(pool, std::to_string(number));
        TRY(sys::makeFolders(slot));
        lease = TRY(sys::openFolder(slot));
        if (::flock(lease.get(), LOCK_EX | LOCK_NB) == 0)
            return slot;
        if (errno != EWOULDBLOCK)
            return failErrno("locking", slot);
    }
}

/// One plan in the making. Later steps lie on top of earlier ones.
class Draft {
public:
    Draft(const Request& request, const sys::Places& places, const std::string& emptyFolder)
        : m_request(request), m_host(emptyFolder),
          m_home(sys::realPath(request.caller.home()).value_or(request.caller.home()))
    {
        for (const auto& own : {places.state, places.config})
            m_paddock.push_back(sys::realPath(own).value_or(own));
    }

    Result<> addSystem(const std::string& etc)
    {
        for (const auto& folder : listed("system.folders")) {
            if (const auto target = sys::readLinkAt(AT_FDCWD, folder))
                add({Step::Link, folder, {*target}});
            else if (sys::isFolder(folder))
                add({Step::BindReadOnly, folder, {folder}});
            m_visible.push_back(folder);
        }
        for (const auto& folder : listed("system.overlays")) {
            if (!sys::isFolder(folder) || holdsPaddock(folder))
                continue;
            TRY(m_host.addReadOnly(m_plan.mounts, folder, folder));
            m_visible.push_back(folder);
        }
        for (const auto& own : m_paddock)
            if (isVisible(own) && sys::exists(own))
                add({Step::Mask, own});
        add({Step::BindReadOnly, "/etc", {etc}});
        add({Step::Proc, "/proc"});
        add({Step::Sys, "/sys"});
        return {};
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
        add({.type = Step::Memory, .target = "/dev/shm", .options = "mode=1777" + (size ? ",size=" + std::to_string(size) : "")});
        for (const auto& [name, target] : {std::pair{"ptmx", "pts/ptmx"}, {"fd", "/proc/self/fd"}, {"stdin", "fd/0"},
                                           {"stdout", "fd/1"}, {"stderr", "fd/2"}})
            add({Step::Link, std::string("/dev/") + name, {target}});
    }

    /// /tmp is on disk, where it counts against the disk limit and cannot use up the memory.
    Result<> addScratch(const GitSettings::Files& git)
    {
        for (const auto& [name, target] : {std::pair{"/tmp", "/tmp"}, {"/var-tmp", "/var/tmp"}}) {
            const std::string folder = m_request.scratch + name;
            TRY(sys::makeFolders(folder));
            TRY(check(::chmod(folder.c_str(), 01777), "setting up", folder));
            add({Step::BindWritable, target, {folder}});
        }
        const std::string shared = m_request.scratch + "/shared";
        TRY(sys::makeFolders(shared + "/bin", 0755));
        TRY(sys::writeFileAt(AT_FDCWD, shared + "/bin/paddock-init", ""));
        TRY(sys::writeFileAt(AT_FDCWD, shared + "/gitconfig", git.config));
        TRY(sys::writeFileAt(AT_FDCWD, shared + "/gitignore", git.ignore));
        const auto init = TRY(sys::siblingProgram("paddock-init"));
        add({.type = Step::Memory, .target = "/run", .options = "mode=0755,size=16m"});
        add({Step::Link, "/var/run", {"/run"}});
        add({Step::BindReadOnly, "/run/paddock", {shared}});
        add({Step::BindReadOnly, launch::initPath, {init}});
        m_plan.written.push_back(m_request.scratch);
        return {};
    }

    Result<> addHome(const std::string& folder)
    {
        if (m_home == "/" || (isVisible(m_home) && !sys::isFolder(m_home)))
            return fail(Error::Code::Invalid, "HOME is " + text::visible(m_home) + "; set it to a folder of your own");
        if (!sys::exists(folder)) {
            TRY(sys::makeFolders(folder));
            // Without it, zsh opens with a questionnaire.
            ignore(sys::openAt(AT_FDCWD, folder + "/.zshrc", O_WRONLY | O_CREAT | O_EXCL, 0644));
        }
        add({Step::BindWritable, m_home, {folder}});
        if (const auto named = m_request.caller.home(); named != m_home && !isVisible(named))
            m_links[named] = m_home;
        if (m_request.lastingHome)
            m_plan.written.push_back(folder);
        return {};
    }

    void addTools()
    {
        auto visible = m_visible;
        std::erase_if(visible, [&](const std::string& folder) { return sys::isWithin(m_home, folder); });
        visible.push_back(m_request.project);
        auto tools = findTools(m_request.caller, m_request.program, visible, m_paddock);
        for (const auto& path : tools.paths) {
            if (const auto added = m_host.addReadOnly(m_plan.mounts, path, path); !added) {
                m_plan.notices.push_back("Tools left out: " + text::visible(added.error().message()) + ".");
                continue;
            }
            for (const auto& name : listed("tools.credentials"))
                if (const auto status = sys::statAt(AT_FDCWD, sys::joinPath(path, name)); status && S_ISREG(status->st_mode))
                    add({Step::Mask, sys::joinPath(path, name)});
        }
        m_links.merge(tools.links);
        // A link whose own folder is reached through another link is already covered by that one.
        for (const auto& [path, target] : m_links) {
            const bool beneathLink = std::ranges::any_of(m_links, [&](const auto& other) {
                return other.first != path && sys::isWithin(path, other.first);
            });
            if (!beneathLink)
                add({Step::Link, path, {target}});
        }
    }

    Result<> addCaches(const std::string& pool)
    {
        std::set<std::string> caches;
        for (const auto& entry : listed("tools.caches"))
            if (const auto real = sys::realPath(m_request.caller.expand(entry)))
                if (!sys::isWithin(m_request.project, *real) && !sys::isWithin(m_home, *real) && !holdsPaddock(*real))
                    caches.insert(*real);
        if (caches.empty())
            return {};
        const std::string slot = TRY(leaseCacheSlot(pool, m_plan.cacheLease));
        m_plan.written.push_back(slot);
        for (const auto& cache : caches) {
            const auto layer = sys::joinPath(slot, digest::sha256(cache).substr(0, 12));
            if (const auto added = m_host.addCopyOnWrite(m_plan.mounts, cache, cache, layer); !added)
                m_plan.notices.push_back("Cache left out: " + text::visible(added.error().message()) + ".");
        }
        return {};
    }

    void addWorkspace()
    {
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
                m_plan.notices.push_back(text::visible(path) + " is not read-only, because the project has no such file or folder.");
        }
    }

    Result<> addGranted(const Granted& granted)
    {
        const auto source = sys::realPath(m_request.caller.expand(granted.source));
        if (!source)
            return fail(Error::Code::Invalid, "the mount " + text::visible(granted.source) +
                                                  " does not exist; make it, or take it out of the policy");
        if (holdsPaddock(*source) || std::ranges::any_of(m_paddock, [&](const auto& own) { return sys::isWithin(*source, own); }))
            return fail(Error::Code::Invalid, "the mount " + text::visible(granted.source) +
                                                  " would show Paddock's own files; name a narrower folder");
        std::string target = granted.target.empty() ? *source : m_request.caller.expand(granted.target);
        if (const auto named = m_request.caller.home(); sys::isWithin(target, named))
            target = m_home + target.substr(named.size());
        if (!granted.writableCopy)
            return m_host.addReadOnly(m_plan.mounts, *source, target);
        return m_host.addCopyOnWrite(m_plan.mounts, *source, target,
                                     m_request.scratch + "/copy-" + std::to_string(m_plan.mounts.size()));
    }

    Plan finish()
    {
        m_plan.mounts.insert(m_plan.mounts.end(), m_seals.begin(), m_seals.end());
        return std::move(m_plan);
    }

private:
    void add(launch::Mount step) { m_plan.mounts.push_back(std::move(step)); }

    bool isVisible(const std::string& path) const
    {
        return std::ranges::any_of(m_visible, [&](const auto& folder) { return sys::isWithin(path, folder); });
    }

    bool holdsPaddock(const std::string& folder) const
    {
        return std::ranges::any_of(m_paddock, [&](const auto& own) { return sys::isWithin(own, folder); });
    }

    const Request& m_request;
    HostMounts m_host;
    std::string m_home;                 ///< Its real path.
    std::vector<std::string> m_paddock; ///< Paddock's own folders, which hold the API's token.
    std::vector<std::string> m_visible;
    std::map<std::string, std::string> m_links;
    std::vector<launch::Mount> m_seals;
    Plan m_plan;
};

} // namespace

Planner::Planner(sys::Places places, std::string resolver)
    : m_places(std::move(places)), m_etc(m_places.state + "/cache/etc", std::move(resolver))
{
    m_etc.sweep();
}

std::string Planner::projectFolder(const std::string& project) const
{
    return m_places.state + "/projects/" + digest::sha256(project).substr(0, 16);
}

Result<Plan> Planner::plan(const Request& request)
{
    const std::string emptyFolder = m_places.state + "/cache/empty";
    TRY(sys::makeFolders(emptyFolder));
    const std::string kept = request.lastingHome ? projectFolder(request.project) : request.scratch;

    Draft draft(request, m_places, emptyFolder);
    const std::string etc = TRY(m_etc.current(request.caller));
    TRY(draft.addSystem(etc));
    draft.addDevices();
    TRY(draft.addScratch(m_git.of(request.caller, request.project)));
    TRY(draft.addHome(kept + "/home"));
    draft.addTools();
    TRY(draft.addCaches(kept + "/caches"));
    draft.addWorkspace();
    for (const auto& granted : request.granted)
        TRY(draft.addGranted(granted));
    return draft.finish();
}

} // namespace paddock::rootfs
