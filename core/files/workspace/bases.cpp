#include "core/files/workspace/bases.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/words.h"
#include "core/files/tree/root.h"
#include "core/files/workspace/layer_builder.h"
#include "core/files/workspace/notices.h"

#include "core/base/text/proc.h"
#include <algorithm>
#include <optional>
#include <unistd.h>

namespace paddock::workspace {
namespace {

std::string projectKey(const std::string& project)
{
    return digest::sha256(project).substr(0, 16);
}

std::string familyName(const std::string& project, const Options& options)
{
    const auto rules = text::join(options.hide, "\n") + '\0' + text::join(options.reveal, "\n");
    return projectKey(project) + '-' + digest::sha256(rules).substr(0, 8);
}

std::vector<std::string> namesInFolder(const std::string& folder)
{
    std::vector<std::string> names;
    if (const auto dir = sys::openFolder(folder))
        for (auto& entry : sys::listFolder(dir->get()).value_or(std::vector<sys::FolderEntry>()))
            names.push_back(std::move(entry.name));
    return names;
}

bool showsTheSame(const Manifest& then, const Manifest& now)
{
    return std::ranges::equal(then.entries, now.entries, [](const Entry& a, const Entry& b) {
        return a.path == b.path && stillHolds(a.facts, b.facts);
    });
}

/// Every changed start makes the delta again, and the full layer keeps what the project has dropped.
bool deltaPays(const Manifest& full, const Manifest& now)
{
    std::size_t kept = 0;
    std::uint64_t keptBytes = 0;
    std::uint64_t staleBytes = 0;
    auto entry = now.entries.begin();
    for (const auto& then : full.entries) {
        while (entry != now.entries.end() && entry->path != then.path &&
               tree::PathOrder()(entry->path, then.path))
            ++entry;
        const bool holds =
            entry != now.entries.end() && entry->path == then.path && stillHolds(then.facts, entry->facts);
        kept += holds ? 1 : 0;
        (holds ? keptBytes : staleBytes) += then.facts.copySize;
    }
    return std::max(now.entries.size(), full.entries.size()) - kept <=
               std::max<std::size_t>(1000, kept / 10) &&
           staleBytes <= std::max<std::uint64_t>(256 << 20, keptBytes);
}

constexpr int mostAttempts = 5;

/// Git repacks in the background after a commit or a fetch. It removes an object's file only when a new
/// pack holds it, so a base that has every pack and lost no file has every object.
bool wasRepacked(const Survey& found)
{
    for (const auto& repository : found.repositories) {
        const auto objects = repository.path + "/objects";
        for (const auto& entry : found.beneath(objects))
            if (entry.facts.copy == Facts::Copy::Vanished)
                return true;
        if (!found.manifest.find(objects + "/pack"))
            continue;
        const auto packs = objects + "/pack/";
        auto folders = repository.lenders;
        folders.push_back(repository.common + "/objects");
        for (const auto& folder : folders)
            for (const auto& name : namesInFolder(folder + "/pack"))
                if (name.starts_with("pack-") && (name.ends_with(".idx") || name.ends_with(".pack")) &&
                    !found.manifest.find(packs + name))
                    return true;
    }
    return false;
}

} // namespace

void Bases::adopt(const std::vector<std::string>& used, bool tidy)
{
    acquire(used);
    for (const auto& family : namesInFolder(m_root)) {
        const auto folder = sys::joinPath(m_root, family);
        const auto newest = text::split(sys::readFile(folder + "/newest").value_or(""), '\n');
        if (!newest.empty() && survivedReboot(newest))
            acquire(familyOf(family).newest = newest);
        else
            ignore(forget(family));
        for (const auto& name : namesInFolder(folder))
            if (tidy && name != "newest" && name != "memory" && !m_uses.contains(family + '/' + name))
                ignore(sys::removeTree(sys::joinPath(folder, name)));
        ::rmdir(folder.c_str());
    }
}

/// Layers are not synced, so a power cut can leave files without their content.
bool Bases::survivedReboot(const std::vector<std::string>& layers) const
{
    auto manifest = Manifest::load(manifestOf(layers.front()));
    if (!manifest || !sys::isFolder(treeOf(layers.front())) || !sys::isFolder(treeOf(layers.back())))
        return false;
    if (manifest->bootId == text::bootId())
        return true;
    for (const auto& [path, facts, source] : manifest->entries) {
        if (facts.copy == Facts::Copy::Unreadable || facts.copy == Facts::Copy::Vanished)
            continue;
        const auto copy = sys::statAt(
            AT_FDCWD, sys::joinPath(treeOf(facts.inDelta ? layers.front() : layers.back()), path));
        if (!copy || (S_ISREG(facts.mode) && facts.copy == Facts::Copy::Private &&
                      static_cast<std::uint64_t>(copy->st_size) != facts.copySize))
            return false;
    }
    manifest->bootId = text::bootId();
    ignore(manifest->save(manifestOf(layers.front())));
    return true;
}

Result<> Bases::forget(const std::string& family) const
{
    TRY(sys::removeTree(m_root + '/' + family + "/memory"));
    return sys::removeTree(m_root + '/' + family + "/newest");
}

Bases::Family& Bases::familyOf(const std::string& name)
{
    const std::scoped_lock lock(m_mutex);
    return m_families[name];
}

void Bases::acquire(const std::vector<std::string>& layers)
{
    const std::scoped_lock lock(m_mutex);
    for (const auto& layer : layers)
        ++m_uses[layer];
}

bool Bases::share(const std::vector<std::string>& layers)
{
    const std::scoped_lock lock(m_mutex);
    if (!std::ranges::all_of(layers, [&](const auto& layer) { return m_uses.contains(layer); }))
        return false;
    for (const auto& layer : layers)
        ++m_uses[layer];
    return true;
}

Result<> Bases::release(const std::vector<std::string>& layers)
{
    std::vector<std::string> unused;
    {
        const std::scoped_lock lock(m_mutex);
        for (const auto& layer : layers)
            if (const auto uses = m_uses.find(layer); uses != m_uses.end() && --uses->second == 0)
                unused.push_back(m_uses.extract(uses).key());
    }
    for (const auto& layer : unused)
        TRY(sys::removeTree(sys::joinPath(m_root, layer)));
    return {};
}

Result<> Bases::dropUnused(const std::string& project)
{
    for (const auto& name : namesInFolder(m_root)) {
        if (!project.empty() && !name.starts_with(projectKey(project)))
            continue;
        auto& family = familyOf(name);
        const std::unique_lock building(family.building, std::try_to_lock);
        if (!building || family.newest.empty())
            continue;
        if (const std::scoped_lock lock(m_mutex); m_uses.at(family.newest.back()) > 1)
            continue;
        TRY(forget(name));
        TRY(release(std::exchange(family.newest, {})));
        ::rmdir(sys::joinPath(m_root, name).c_str());
    }
    return {};
}

std::vector<SharedLayer> Bases::list()
{
    std::vector<SharedLayer> layers;
    for (const auto& name : namesInFolder(m_root)) {
        auto& family = familyOf(name);
        const std::unique_lock building(family.building, std::try_to_lock);
        const std::scoped_lock lock(m_mutex);
        const bool idle = building && !family.newest.empty() && m_uses.at(family.newest.back()) == 1;
        for (auto uses = m_uses.lower_bound(name); uses != m_uses.end() && uses->first.starts_with(name);
             ++uses) {
            const auto folder = sys::joinPath(m_root, uses->first);
            layers.push_back({sys::readFile(folder + "/project").value_or(""), folder,
                              !idle || std::ranges::count(family.newest, uses->first) == 0});
        }
    }
    return layers;
}

Result<Base> Bases::freeze(const std::string& project, const Options& options, const OnProgress& onProgress)
{
    using Clock = std::chrono::steady_clock;
    const std::function<bool()> goOn = [&, due = Clock::now() + std::chrono::milliseconds(200)]() mutable {
        if (!onProgress || Clock::now() < due)
            return true;
        due = Clock::now() + std::chrono::milliseconds(200);
        return onProgress({});
    };
    const auto name = familyName(project, options);
    auto& family = familyOf(name);
    std::unique_lock building(family.building, std::try_to_lock);
    while (!building &&
           !building.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(100)))
        if (!goOn())
            return fail(Error::Code::Cancelled, "the start was cancelled");

    for (int attempt = 1;; ++attempt) {
        auto found = survey(project, options, m_root + '/' + name + "/memory", goOn);
        if (const auto made = found ? renew(name, project, options, *found, onProgress) : fail(found.error());
            !made) {
            if (family.newest.empty())
                ignore(forget(name));
            ::rmdir(sys::joinPath(m_root, name).c_str());
            return fail(made.error());
        }
        if (attempt < mostAttempts && wasRepacked(*found))
            continue;
        acquire(family.newest);
        return Base{family.newest, found->hidden, noticesOf(*found)};
    }
}

/// Makes the family's newest base show what the survey found, and gives the survey its manifest.
Result<> Bases::renew(const std::string& name, const std::string& project, const Options& options,
                      Survey& found, const OnProgress& onProgress)
{
    auto& newest = familyOf(name).newest;
    std::optional<EarlierBase> earlier;
    if (auto merged =
            newest.empty() ? fail(Error::Code::NotFound, "") : Manifest::load(manifestOf(newest.front()))) {
        if (showsTheSame(*merged, found.manifest)) {
            found.manifest = std::move(*merged);
            return {};
        }
        if (auto full = Manifest::load(manifestOf(newest.back())))
            earlier = {treeOf(newest.back()), treeOf(newest.front()), std::move(*full), std::move(*merged)};
    }

    std::vector<std::string> layers{name + '/' + sys::randomHex(6)};
    const LayerOrder order{project, options.home, treeOf(layers[0]), earlier ? &*earlier : nullptr,
                           earlier && deltaPays(earlier->full, found.manifest)};
    if (order.delta)
        layers.push_back(newest.back());
    found.manifest.bootId = text::bootId();

    acquire(layers);
    const auto built = [&]() -> Result<> {
        TRY(sys::makeFolders(sys::joinPath(m_root, layers[0])));
        TRY(sys::writeFileAt(AT_FDCWD, m_root + '/' + layers[0] + "/project", project));
        TRY(buildLayer(order, found, onProgress));
        TRY(found.manifest.save(manifestOf(layers[0])));
        return sys::replaceFile(m_root + '/' + name + "/newest", text::join(layers, "\n"), 0600,
                                sys::Durability::Unsynced);
    }();
    if (built)
        std::swap(newest, layers);
    ignore(release(layers));
    return built;
}

} // namespace paddock::workspace
