#include "core/setup/homes/home_items.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/tree/copy.h"
#include "core/isolation/rootfs/cache_layers.h"
#include "core/isolation/rootfs/kept_home.h"
#include "core/setup/agents/home_sync.h"
#include "core/setup/blueprint/files.h"

#include <algorithm>
#include <span>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::homes {
namespace {

using Changes = std::span<const Change>;

constexpr std::size_t mostItems = 1000;
constexpr std::size_t longestItemText = 8000;

/// The first ones, which lie in `path`.
Changes leadingIn(Changes changes, const std::string& path)
{
    return {changes.begin(), std::ranges::find_if(changes, [&](const Change& change) {
                return !sys::isWithin(change.path, path);
            })};
}

Changes changesIn(Changes all, const std::string& path)
{
    return leadingIn({std::ranges::lower_bound(all, path, tree::PathOrder(), &Change::path), all.end()},
                     path);
}

std::string versionOf(Changes changes)
{
    digest::Sha256 hash;
    for (const auto& [path, part, node, replaces, cache] : changes)
        hash.add(path + '\0' + std::to_string(node.mode) + ' ' + std::to_string(node.size) + ' ' +
                 std::to_string(node.inode) + ' ' + std::to_string(node.ctime) + '\0');
    return hash.finish().substr(0, 16);
}

/// Makes items of changes. Each file has its own, except in a cache, or in a large folder that lies deep.
class Lister {
public:
    Lister(const OwnHome& home, tree::LockedFiles* locked) : m_home(home), m_locked(locked) {}

    Result<api::HomeListing> list(Changes changes, const std::vector<std::string>& named)
    {
        m_named = named;
        add(changes, "/", 0);
        if (m_trouble)
            return fail(*m_trouble);
        return std::move(m_listing);
    }

private:
    void add(Changes changes, const std::string& path, int depth)
    {
        if (changes.empty())
            return;
        const bool named =
            std::ranges::any_of(m_named, [&](const auto& at) { return sys::isWithin(at, path); });
        if (named || std::ranges::any_of(m_home.layout.parts, [&](const rootfs::HomePart& part) {
                return part.machine.empty() && sys::isWithin(part.target, path) &&
                       !m_home.layout.caches.contains(path);
            }))
            depth = 0;
        std::vector<std::pair<std::string, Changes>> children;
        for (Changes rest = changes; !rest.empty() && changes.front().path != path;) {
            const std::string& first = rest.front().path;
            std::string child = first.substr(0, first.find('/', path.size() + 1));
            const Changes inChild = leadingIn(rest, child);
            children.emplace_back(std::move(child), inChild);
            rest = rest.subspan(inChild.size());
        }
        const auto* cache = changes.front().cache;
        const bool isCache = cache && sys::isWithin(path, *cache);
        const bool holdsCache = !isCache && std::ranges::any_of(changes, &Change::cache);
        const bool isSmall =
            changes.size() <= 20 || children.size() == 1 || (depth <= 2 && children.size() <= 50);
        if (children.empty() || !(depth == 0 || holdsCache || (isSmall && !isCache)))
            return addItem(changes, path, isCache);
        for (const auto& [child, inChild] : children)
            add(inChild, child, depth + 1);
    }

    void addItem(Changes changes, const std::string& path, bool isCache)
    {
        if (m_listing.items.size() == mostItems) {
            ++m_listing.more;
            return;
        }
        const Change& first = changes.front();
        const bool single = first.path == path && !S_ISDIR(first.node.mode);
        api::HomeItem item{.path = m_home.shown(path),
                           .kind = isCache ? api::HomeItemKind::Cache : api::HomeItemKind::Folder,
                           .status = api::HomeItemStatus::Changed};
        if (single) {
            item.kind = S_ISLNK(first.node.mode) ? api::HomeItemKind::Link : api::HomeItemKind::File;
            if (auto shown = textOf(first))
                item.text = std::move(*shown);
            else
                m_trouble = shown.error();
            item.cut = item.text.size() == longestItemText && first.node.size > longestItemText;
        }
        if (std::ranges::all_of(changes, [](const Change& change) { return change.node.mode == 0; }))
            item.status = api::HomeItemStatus::Deleted;
        else if (std::ranges::none_of(changes, &Change::replaces))
            item.status = api::HomeItemStatus::Added;
        for (const auto& change : changes) {
            item.files += S_ISDIR(change.node.mode) ? 0 : 1;
            item.bytes += S_ISDIR(change.node.mode) ? 0 : change.node.size;
        }
        item.version = versionOf(changes);
        m_listing.items.push_back(std::move(item));
    }

    Result<std::string> textOf(const Change& change) const
    {
        auto own = tree::Root::at(sys::joinPath(m_home.layout.own, change.part->name), m_locked);
        if (!own || S_ISLNK(change.node.mode))
            return own ? own->readLink(change.inPart()).value_or("") : "";
        // Of a file that holds a login beside its settings, only those are shown.
        const auto isLogin = [&](const Login& login) { return m_home.resolve(login.path) == change.path; };
        const auto file = own->openFile(change.inPart());
        if (!file)
            return {};
        const auto login = std::ranges::find_if(m_home.logins, isLogin);
        std::string start(login == m_home.logins.end() ? longestItemText : std::size_t{1} << 20, '\0');
        start.resize(std::max<ssize_t>(::read(file->get(), start.data(), start.size()), 0));
        if (login != m_home.logins.end())
            start = TRY(login->putInto(start, "")).substr(0, longestItemText);
        return start.contains('\0') ? "" : start;
    }

    const OwnHome& m_home;
    tree::LockedFiles* m_locked;
    std::vector<std::string> m_named;
    api::HomeListing m_listing;
    std::optional<Error> m_trouble;
};

/// Copies one part's changes into a new layer.
class PartCopy {
public:
    PartCopy(tree::Tree own, tree::Root layer, std::optional<tree::Root> machine)
        : m_own(std::move(own)), m_layer(std::move(layer)), m_machine(std::move(machine))
    {}

    Result<> add(const Change& change)
    {
        TRY(sys::checkCancelled());
        const std::string path = change.inPart();
        if (S_ISDIR(change.node.mode))
            return makeFolder(path);
        TRY(makeFolder(sys::parentPath(path)));
        const int folder = TRY(m_layer.folder(sys::parentPath(path)));
        if (change.node.mode != 0)
            return blueprint::copyEntry(m_own, path, change.node, folder, sys::baseName(path));
        // Without the mark, an overlay would list the whiteout once no lower layer has this folder.
        if (!m_machine)
            ::fsetxattr(folder, rootfs::originAttribute, "", 0, 0);
        return tree::makeWhiteout(folder, sys::baseName(path));
    }

private:
    Result<> makeFolder(const std::string& path)
    {
        if (path.empty() || !m_made.insert(path).second)
            return {};
        TRY(makeFolder(sys::parentPath(path)));
        const mode_t mode = (TRY(m_own.find(path)).mode & 0777) | S_IRWXU;
        const int parent = TRY(m_layer.folder(sys::parentPath(path)));
        TRY(check(::mkdirat(parent, sys::baseName(path).c_str(), mode), "keeping", text::visible(path)));
        // So that it goes when the machine deletes its folder; see yieldToMachine().
        if (m_machine && m_machine->stat(path))
            ::fsetxattr(TRY(m_layer.folder(path)), rootfs::originAttribute, "", 0, 0);
        return {};
    }

    tree::Tree m_own;
    tree::Root m_layer;
    std::optional<tree::Root> m_machine;
    std::set<std::string> m_made;
};

Result<> copyPart(const OwnHome& home, const rootfs::HomePart& part, Changes changes,
                  const std::string& layer, tree::LockedFiles* locked)
{
    const std::string from = sys::joinPath(home.layout.own, part.name);
    const std::string to = sys::joinPath(layer, part.name);
    TRY(sys::makeFolders(to));
    std::optional<tree::Root> machine;
    if (!part.machine.empty()) {
        if (auto opened = tree::Root::at(part.machine, nullptr))
            machine = std::move(*opened);
        TRY(sys::writeFileAt(AT_FDCWD, sys::parentPath(to) + "/outline",
                             sys::readFile(sys::parentPath(from) + "/outline").value_or("")));
    }
    auto own = TRY(tree::Tree::ofLayers({from}, locked));
    auto target = TRY(tree::Root::at(to, nullptr));
    PartCopy copy(std::move(own), std::move(target), std::move(machine));
    for (const auto& change : changes)
        if (change.part == &part)
            TRY(copy.add(change));
    return {};
}

/// Lets the sandbox go on once its files are copied, before the wait for the disk.
Result<> addLayer(const OwnHome& home, Changes changes, tree::LockedFiles* locked,
                  std::shared_ptr<void> paused)
{
    if (changes.empty())
        return {};
    return rootfs::KeptHome(home.layout.kept).add([&](const std::string& layer) -> Result<> {
        for (const auto& part : home.layout.parts)
            if (std::ranges::count(changes, &part, &Change::part) > 0)
                TRY(copyPart(home, part, changes, layer, locked));
        paused.reset();
        return {};
    });
}

std::unexpected<Error> isNotInHome(const std::string& path)
{
    return fail(Error::Code::NotFound, "the sandbox has put nothing at " + text::visible(path) +
                                           " into its home; `paddock agents home --list` shows what it has");
}

Result<Scope> scopeOf(const std::optional<OwnHome>& home, const std::vector<std::string>& typed,
                      tree::LockedFiles* locked)
{
    Scope scope;
    for (const auto& named : typed) {
        if (!home || named.empty())
            return isNotInHome(named);
        const std::string path = home->resolve(named);
        const auto has = [&](const rootfs::HomePart& part) {
            auto own = tree::Root::at(sys::joinPath(home->layout.own, part.name), locked);
            return own && sys::isWithin(path, part.target) &&
                   (path == part.target || own->stat(path.substr(part.target.size() + 1)));
        };
        // What was deleted with its folder is not in the upper layer.
        if (std::ranges::none_of(home->layout.parts, has) &&
            TRY(findChanges(*home, {{path}}, locked)).empty())
            return isNotInHome(named);
        scope.paths.push_back(path);
    }
    return scope;
}

} // namespace

Result<api::HomeListing> listHome(const std::string& folder, const std::vector<std::string>& paths,
                                  tree::LockedFiles* locked)
{
    const auto home = TRY(OwnHome::load(folder));
    const auto scope = TRY(scopeOf(home, paths, locked));
    if (!home)
        return api::HomeListing();
    const auto changes = TRY(findChanges(*home, scope, locked));
    return Lister(*home, locked).list(changes, scope.paths);
}

Result<api::HomeListing> keepHome(const std::string& folder, const std::vector<api::HomeChoice>& choices,
                                  tree::LockedFiles* locked, const Pause& pause)
{
    const auto home = TRY(OwnHome::load(folder));
    std::vector<std::string> paths;
    std::ranges::transform(choices, std::back_inserter(paths), &api::HomeChoice::path);
    auto paused = TRY(pause());
    const auto scope = TRY(scopeOf(home, paths, locked));
    if (!home)
        return api::HomeListing();
    const auto changes = TRY(findChanges(*home, scope, locked));
    for (const auto& [path, version] : choices)
        if (!version.empty() && version != versionOf(changesIn(changes, home->resolve(path))))
            return fail(Error::Code::Conflict,
                        text::visible(path) + " has changed since you looked at it, so nothing was kept");
    api::HomeListing kept = TRY(Lister(*home, locked).list(changes, {}));
    TRY(addLayer(*home, changes, locked, std::move(paused)));
    agents::passOnOffers(folder, home->layout.kept, [&](const std::string& path) {
        return !changesIn(changes, home->resolve(path)).empty();
    });
    return kept;
}

Result<> keepCaches(const std::string& folder, tree::LockedFiles* locked, const Pause& pause)
{
    const auto home = TRY(OwnHome::load(folder));
    if (!home)
        return {};
    const Scope scope{{}, Scope::Caches::Only};
    bool any = false;
    TRY(visitChanges(*home, scope, locked, [&](const Change&) {
        any = true;
        return false;
    }));
    if (!any)
        return {};
    // Halted, so that no package is copied with its mark of completion and without its files.
    auto paused = TRY(pause());
    const auto changes = TRY(findChanges(*home, scope, locked));
    return addLayer(*home, changes, locked, std::move(paused));
}

} // namespace paddock::homes
