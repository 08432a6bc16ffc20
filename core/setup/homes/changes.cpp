#include "core/setup/homes/changes.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/isolation/rootfs/cache_layers.h"
#include "core/isolation/rootfs/kept_home.h"
#include "core/isolation/rootfs/machine_paths.h"
#include "core/setup/blueprint/files.h"
#include "core/setup/documents/document.h"

#include <algorithm>

namespace paddock::homes {
namespace {

constexpr int deepestHomeFolder = 200;

/// Compares one part's upper layer with the layers beneath it.
class PartWalk {
public:
    PartWalk(const OwnHome& home, const rootfs::HomePart& part, const Scope& scope,
             const std::function<bool(Change)>& visit)
        : m_home(home), m_part(part), m_scope(scope), m_visit(visit)
    {
        for (auto login : home.logins) {
            login.path = home.resolve(login.path);
            m_logins.push_back(std::move(login));
        }
    }

    /// False if the visitor has had enough.
    Result<bool> run(tree::LockedFiles* locked)
    {
        auto layers = m_home.layout.beneath(m_part);
        if (!m_part.machine.empty() && sys::isFolder(m_part.machine)) {
            m_machineLayer = static_cast<int>(layers.size());
            layers.push_back(m_part.machine);
        }
        if (!layers.empty())
            m_below = TRY(tree::Tree::ofLayers(layers, locked));
        layers.insert(layers.begin(), sys::joinPath(m_home.layout.own, m_part.name));
        m_view = TRY(tree::Tree::ofLayers(layers, locked));
        const std::string* cache = nullptr;
        for (const auto& known : m_home.layout.caches)
            if (m_part.target == known || (m_part.machine.empty() && sys::isWithin(m_part.target, known)))
                cache = &known;
        if (!cache || m_scope.caches != Scope::Caches::Not)
            TRY(walk("", cache, 0));
        return m_wanted;
    }

private:
    Result<> walk(const std::string& folder, const std::string* cache, int depth)
    {
        TRY(sys::checkCancelled());
        if (depth > deepestHomeFolder)
            return fail(Error::Code::Limit,
                        text::visible(m_home.shown(sys::joinPath(m_part.target, folder))) +
                            " lies too deep; name the paths that you want");
        auto names = TRY(m_view.topNames(folder));
        if (m_below && !cache && !TRY(m_view.showsLower(folder))) {
            std::ranges::move(TRY(m_below->names(folder)), std::back_inserter(names));
            std::ranges::sort(names);
            names.erase(std::unique(names.begin(), names.end()), names.end());
        }
        for (const auto& name : names)
            if (m_wanted)
                TRY(compare(sys::joinPath(folder, name), cache, depth));
        return {};
    }

    Result<> compare(const std::string& path, const std::string* cache, int depth)
    {
        const std::string inside = sys::joinPath(m_part.target, path);
        const bool named = m_scope.paths.empty() || rootfs::liesInAny(inside, m_scope.paths);
        const bool onlyCaches = m_scope.caches == Scope::Caches::Only;
        if ((!named && !rootfs::holdsAny(inside, m_scope.paths)) ||
            (onlyCaches && !cache && !rootfs::holdsAny(inside, m_home.layout.caches)))
            return {};
        const auto mine = TRY(m_view.find(path));
        const auto was = m_below ? TRY(m_below->find(path)) : tree::Node{};
        if (cache && was.mode != 0 && was.layer == m_machineLayer &&
            !(S_ISDIR(was.mode) && S_ISDIR(mine.mode)))
            return {};
        if (S_ISDIR(mine.mode)) {
            const auto begins = m_home.layout.caches.find(inside);
            const auto* inner = begins == m_home.layout.caches.end() ? cache : &*begins;
            if (inner && m_scope.caches == Scope::Caches::Not)
                return {};
            TRY(walk(path, inner, depth + 1));
        }
        if (m_wanted && named && (cache || !onlyCaches) && TRY(differs(path, inside, mine, was, cache)))
            m_wanted = m_visit({inside, &m_part, mine, was.mode != 0, cache});
        return {};
    }

    Result<bool> differs(const std::string& path, const std::string& inside, const tree::Node& mine,
                         const tree::Node& was, const std::string* cache)
    {
        const auto& standIns = m_home.layout.standIns;
        const auto standIn = standIns.find(inside);
        const auto login = std::ranges::find_if(m_logins, [&](const Login& known) {
            return known.path == (known.isFolder ? sys::parentPath(inside) : inside);
        });
        if (mine.mode == 0)
            return was.mode != 0 && !cache && login == m_logins.end();
        if (S_ISDIR(mine.mode))
            return !S_ISDIR(was.mode) && standIn == standIns.end() && TRY(m_view.topNames(path)).empty() &&
                   std::ranges::none_of(
                       m_logins, [&](const Login& known) { return sys::isWithin(known.path, inside); });
        if (S_ISLNK(mine.mode))
            return !(standIn != standIns.end() &&
                     m_view.read(path, mine, 8192).value_or("") == standIn->second) &&
                   !isAsBelow(path, mine, was);
        if (!S_ISREG(mine.mode) || (mine.size == 0 && standIn != standIns.end()))
            return false;
        if (login != m_logins.end() &&
            (login->isWholeFile() ||
             TRY(login->takeFrom(m_view.read(path, mine, agents::largestDocument).value_or("?"))).isAll))
            return false;
        if (!cache)
            if (const auto file = m_view.open(path, mine); file && rootfs::isPlaced(file->get()))
                return false;
        return !isAsBelow(path, mine, was);
    }

    bool isAsBelow(const std::string& path, const tree::Node& mine, const tree::Node& was)
    {
        if (!m_below || (mine.mode & (S_IFMT | S_IXUSR)) != (was.mode & (S_IFMT | S_IXUSR)) ||
            mine.size != was.size)
            return false;
        // Not by their times, which two writes in one tick of the clock share.
        const auto signature = blueprint::signatureOf(m_view, path, mine);
        return signature && *signature == blueprint::signatureOf(*m_below, path, was).value_or("");
    }

    const OwnHome& m_home;
    const rootfs::HomePart& m_part;
    const Scope& m_scope;
    const std::function<bool(Change)>& m_visit;
    std::vector<Login> m_logins; ///< With real paths.
    tree::Tree m_view;
    std::optional<tree::Tree> m_below;
    int m_machineLayer = -1;
    bool m_wanted = true;
};

} // namespace

Result<> visitChanges(const OwnHome& home, const Scope& scope, tree::LockedFiles* locked,
                      const std::function<bool(Change)>& visit)
{
    const auto lease = TRY(rootfs::KeptHome(home.layout.kept).lease());
    const bool torn = !rootfs::cachesAreWhole(sys::joinPath(home.layout.own, rootfs::cachesFolder));
    for (const auto& part : home.layout.parts) {
        if (!sys::isFolder(sys::joinPath(home.layout.own, part.name)) ||
            (torn && !part.machine.empty() && home.layout.caches.contains(part.target)))
            continue;
        if (!TRY(PartWalk(home, part, scope, visit).run(locked)))
            break;
    }
    return {};
}

Result<std::vector<Change>> findChanges(const OwnHome& home, const Scope& scope, tree::LockedFiles* locked)
{
    std::vector<Change> changes;
    TRY(visitChanges(home, scope, locked, [&](Change change) {
        changes.push_back(std::move(change));
        return true;
    }));
    std::ranges::stable_sort(changes, tree::PathOrder(), &Change::path);
    return changes;
}

bool hasOwnFiles(const std::string& workspaceFolder, tree::LockedFiles* locked)
{
    const auto home = OwnHome::load(workspaceFolder);
    if (!home || !*home)
        return !home;
    bool found = false;
    const auto looked = visitChanges(**home, {{}, Scope::Caches::Not}, locked, [&](const Change& change) {
        found = change.node.mode != 0 && !S_ISDIR(change.node.mode);
        return !found;
    });
    return found || !looked;
}

} // namespace paddock::homes
