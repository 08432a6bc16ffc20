#include "core/isolation/rootfs/user_part.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/bytes.h"
#include "core/isolation/rootfs/cache_layers.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/isolation/rootfs/kept_home.h"
#include "core/isolation/rootfs/prepared.h"
#include "core/isolation/rootfs/settings.h"

#include <ranges>

namespace paddock::rootfs {
namespace {

/// An open-ended folder with more entries is shown whole, since each entry is a step of every start.
constexpr std::size_t mostOpenEntries = 200;

/// Shown as the caches are, but what a sandbox puts there is an installed package, and not a download.
constexpr const char* installedPackages = "~/.local/lib";

} // namespace

UserPart::UserPart(const Request& request, ExistingMounts around, const MachineMounts& machine,
                   Credentials& credentials, Plan& plan)
    : m_request(request), m_around(std::move(around)),
      m_layout{.home = m_around.home,
               .namedHome = request.caller.home(),
               .own = request.own.empty() ? request.scratch : request.own,
               .kept = request.lastingHome ? request.kept : "",
               .setUp = request.prepared ? request.prepared->homes : std::vector<std::string>()},
      m_machine(machine), m_credentials(credentials), m_plan(plan)
{}

Result<> UserPart::add()
{
    const sys::Caller& caller = m_request.caller;
    if (!m_layout.kept.empty()) {
        KeptHome(m_layout.kept).sweep();
        m_plan.keptLease = TRY(KeptHome(m_layout.kept).lease());
    }
    m_around.replaced = {m_around.home};
    locate(caller.home());
    // The machine's tools would not run on an image's libraries.
    const bool withTools = !hasImage(m_request);
    if (withTools)
        chooseToolHomes();
    TRY(addPrivateFolders());

    const Privacy privacy(caller, m_around, m_paths);
    if (withTools)
        placeTools(findTools(caller, m_request.program, m_around, privacy, m_paths));

    const std::string pnpmStore = pnpmStoreFor(caller, m_request.project);
    auto cachePaths = listedPaths(caller, "tools.caches");
    cachePaths.push_back(pnpmStore);
    std::map<std::string, std::string> caches;
    for (const auto& named : cachePaths) {
        const auto found = m_paths.resolve(named);
        if (!privacy.allows(found.path) || sys::isWithin(found.path, m_request.project) ||
            std::ranges::any_of(std::views::keys(found.passed),
                                [&](const auto& link) { return sys::isWithin(link, m_request.project); }))
            continue;
        const bool shown = withTools && found.exists;
        if (shown)
            caches.emplace(locate(named), found.path);
        if (named != expandPath(caller, installedPackages))
            m_layout.caches.insert(shown ? locate(named) : resolveInside(named).path);
    }
    // An agent that has broken its own settings must not stop the next start.
    for (const auto& [named, content] : carriedSettings(caller, pnpmStore))
        if (const auto [folder, path] =
                backingOf(sys::joinPath(locate(sys::parentPath(named)), sys::baseName(named)));
            folder)
            ignore(folder->offer(path, content));

    std::set<std::string> openEnded;
    for (const auto& named : listedPaths(caller, "tools.open_ended"))
        openEnded.insert(m_paths.resolve(named).path);
    for (const auto& [target, source] : m_tools)
        if (!liesInAny(target, std::views::keys(caches)))
            addTool(source, target, openEnded.contains(source) && backingOf(target).first);
    addLinks();
    return addCaches(caches);
}

void UserPart::chooseToolHomes()
{
    auto needed = m_around.system;
    needed.insert(needed.end(), {m_around.home, m_around.project, "/tmp", "/var/tmp", "/run/paddock"});
    const std::vector<std::string> taken{m_around.project, "/etc", "/proc", "/sys", "/dev", "/run/paddock"};
    for (const auto& named : listedPaths(m_request.caller, "tools.homes")) {
        const std::string path = locate(named);
        const bool canMount = sys::isFolder(path) || (!m_around.shows(path) && !sys::exists(path));
        if (!path.empty() && !liesInAny(path, m_around.replaced) && !liesInAny(path, taken) &&
            !liesInAny(path, m_around.paddock) && !holdsAny(path, needed) && canMount)
            m_around.replaced.push_back(path);
    }
    std::ranges::sort(m_around.replaced);
}

Result<> UserPart::addPrivateFolders()
{
    for (const auto& target : m_around.replaced) {
        const HomePart part{
            target, target == m_around.home ? "home" : "tool-homes/" + digest::sha256(target).substr(0, 12)};
        const std::string path = sys::joinPath(m_layout.own, part.name);
        const bool isNew = !sys::exists(path);
        auto beneath = m_layout.beneath(part);
        auto folder = TRY(PrivateFolder::open(path, beneath));
        folder.removeFifoDotfiles();
        // Without it, zsh opens with a questionnaire.
        if (target == m_around.home)
            folder.standIn(".zshrc", isNew);
        m_private.emplace(target, std::move(folder));
        m_layout.parts.push_back(part);
        m_plan.written.push_back(path);

        // A folder that has been an upper layer may have whiteouts, which only an overlay hides.
        const std::string work = m_layout.workOf(part);
        if (beneath.empty() && !sys::exists(work)) {
            m_plan.mounts.push_back({wire::Mount::Type::BindWritable, target, {path}});
            continue;
        }
        if (beneath.empty())
            beneath.push_back(m_machine.emptyFolder());
        TRY(sys::makeFolders(work));
        m_plan.mounts.push_back({wire::Mount::Type::Overlay, target, std::move(beneath), path, work,
                                 isThrownAway() ? "volatile" : ""});
    }
    return {};
}

// A link in the home to a folder of which only parts are shown, such as a ~/.local on another disk, would
// lead to a place where the agent cannot write. It stays a folder, and those parts are shown in it too.
void UserPart::placeTools(const Tools& tools)
{
    for (const auto& path : tools.paths)
        m_tools.emplace(path, path);
    Links aliases;
    for (const auto& [link, target] : tools.links) {
        const std::string real = m_paths.resolve(link).path;
        const bool whole = m_around.shows(real) || liesInAny(real, tools.paths) ||
                           sys::isWithin(m_request.project, real) || sys::isWithin(m_around.home, real);
        if (whole || !liesInAny(link, m_around.replaced) || liesInAny(link, tools.paths))
            m_links.emplace(link, target);
        else
            aliases.emplace(link, real);
    }
    // Twice, for a link that is reached through another.
    for (int round = 0; round < 2; ++round)
        for (const auto& [link, real] : aliases)
            for (auto* placed : {&m_tools, &m_links})
                for (const auto& [path, value] : Links(*placed))
                    if (sys::isWithin(path, real))
                        placed->emplace(link + path.substr(real.size()), value);
}

MachinePaths::Resolved UserPart::resolveInside(const std::string& named)
{
    return m_paths.resolve(named, [&](const std::string& link) {
        return !liesInAny(link, m_around.replaced) || m_links.contains(link) || comesFromMachine(link);
    });
}

/// Where a path of the machine leads inside. The links that this takes are added to the plan.
std::string UserPart::locate(const std::string& named)
{
    auto found = resolveInside(named);
    m_links.merge(found.passed);
    return found.path;
}

void UserPart::addTool(const std::string& source, const std::string& target, bool openEnded)
{
    if (const auto folder = openEnded ? sys::openFolder(source) : fail(Error::Code::Invalid, {})) {
        if (const auto entries = sys::listFolder(folder->get());
            entries && entries->size() <= mostOpenEntries) {
            // The dotfiles here are the installer's locks, of which the sandbox needs its own.
            for (const auto& entry : *entries)
                if (!entry.name.starts_with('.') && !Credentials::isName(entry.name))
                    ignore(m_machine.addReadOnly(m_plan.mounts, sys::joinPath(source, entry.name),
                                                 sys::joinPath(target, entry.name), &m_credentials));
            return;
        }
    }
    if (const auto added = m_machine.addReadOnly(m_plan.mounts, source, target, &m_credentials); !added)
        m_plan.notices.push_back("Tools left out: " + text::visible(added.error().message()) + ".");
}

void UserPart::addLinks()
{
    const std::vector<std::string> fixed{"/etc", "/proc", "/sys", "/dev", "/run/paddock", "/var/run"};
    for (const auto& [path, target] : m_links) {
        const bool beneathLink = liesInAny(sys::parentPath(path), std::views::keys(m_links));
        if (!beneathLink && !comesFromMachine(path) && !liesInAny(path, fixed) && path != "/tmp" &&
            path != "/var/tmp")
            m_plan.mounts.push_back({wire::Mount::Type::Link, path, {target}});
    }
}

Result<> UserPart::addCaches(const std::map<std::string, std::string>& caches)
{
    if (caches.empty())
        return {};
    const std::string folder = sys::joinPath(m_layout.own, cachesFolder);
    if (!cachesAreWhole(folder))
        TRY(dropTornCaches(folder, m_paths.resolve(expandPath(m_request.caller, installedPackages)).path));
    auto stamp = TRY(beginUseOfCaches(folder));
    if (!isThrownAway())
        m_plan.cacheStamp = std::move(stamp);
    m_plan.written.push_back(folder);
    std::set<std::string> sources;
    for (const auto& [target, source] : caches) {
        // Two names for one cache cannot share its layer.
        if (!sources.insert(source).second)
            continue;
        if (const auto added = addCache({target, cachePartFor(source), source}); !added)
            m_plan.notices.push_back("Cache left out: " + text::visible(added.error().message()) + ".");
    }
    return {};
}

Result<> UserPart::addCache(const HomePart& part)
{
    const std::string upper = sys::joinPath(m_layout.own, part.name);
    const auto beneath = m_layout.beneath(part);
    const auto kept = std::ranges::count_if(
        beneath, [&](const std::string& layer) { return !liesInAny(layer, m_layout.setUp); });
    TRY(yieldToMachine(part.machine, upper, beneath, kept));
    TRY(m_machine.addCopyOnWrite(m_plan.mounts, part.machine, part.target, sys::parentPath(upper)));
    auto& step = m_plan.mounts.back();
    step.sources.insert(step.sources.begin(), beneath.begin(), beneath.end());
    if (!m_layout.caches.contains(part.target) && !isThrownAway())
        step.options.clear();
    m_layout.parts.push_back(part);
    return {};
}

bool UserPart::isThrownAway() const
{
    return m_request.own.empty() || m_request.workspace.options == "volatile";
}

void UserPart::finish()
{
    for (const auto& step : m_plan.mounts) {
        if (const auto [folder, path] = backingOf(step.target); folder) {
            folder->unlockWayTo(path);
            m_layout.standIns[step.target] = step.type == wire::Mount::Type::Link ? step.sources.front() : "";
        }
    }
    m_plan.home = std::make_shared<HomeLayout>(m_layout);
}

std::pair<PrivateFolder*, std::string> UserPart::backingOf(const std::string& target)
{
    for (auto& [top, folder] : std::views::reverse(m_private))
        if (target != top && sys::isWithin(target, top))
            return {&folder, target.substr(top.size() + 1)};
    return {};
}

bool UserPart::comesFromMachine(const std::string& target) const
{
    return m_around.shows(target) || liesInAny(target, std::views::keys(m_tools));
}

} // namespace paddock::rootfs
