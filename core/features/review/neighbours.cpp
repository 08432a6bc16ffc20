#include "core/features/review/neighbours.h"
#include "core/base/text/words.h"
#include "core/files/review/routing.h"
#include "core/files/snapshots/reading.h"
#include "core/files/workspace/siblings.h"

namespace paddock::features {
namespace {

bool shareRepository(const supervisor::Sandbox& one, const supervisor::Sandbox& other)
{
    const auto isOthers = [&](const std::string& folder) {
        return folder == other.project() || std::ranges::count(other.spec().with, folder) > 0;
    };
    return isOthers(one.project()) || std::ranges::any_of(one.spec().with, isOthers);
}

} // namespace

Neighbours::Neighbours(Context& context, const supervisor::Sandbox& sandbox)
    : m_workspaces(&context.services.workspaces)
{
    // What will be thrown away, such as a check, is never exported.
    for (const auto& other : context.registry.sandboxes())
        if (other.get() != &sandbox && shareRepository(*other, sandbox) &&
            other->spec().keep != supervisor::Keep::Never)
            m_namesAndIds.emplace_back(other->name(), other->id());
}

std::map<std::string, std::vector<std::string>>
Neighbours::overlaps(review::Review& review, const std::vector<std::string>& paths) const
{
    std::map<std::string, std::vector<std::string>> names;
    if (m_namesAndIds.empty())
        return names;
    std::map<review::Review*, std::vector<std::string>> byRepository;
    for (const auto& path : paths)
        if (auto routed = route(review, path))
            byRepository[routed->review].push_back(std::move(routed->path));
    for (const auto& [name, id] : m_namesAndIds) {
        const auto opened = m_workspaces->open(id);
        const auto others = opened ? workspace::withSiblings(*opened) : fail(opened.error());
        for (const auto& other : others.value_or(std::vector<workspace::Workspace>()))
            for (const auto& [own, changed] : byRepository)
                if (own->context().workspace.project == other.project)
                    for (const auto& path : snapshots::changedInBoth(own->context(), other, changed)
                                                .value_or(std::vector<std::string>()))
                        names[sys::joinPath(own->context().prefix, path)].push_back(name);
    }
    return names;
}

void Neighbours::mark(review::Review& review, std::span<api::Change> changes) const
{
    const auto pathsOf = [](const api::Change& change) {
        std::vector<std::string> paths;
        for (const auto* path : {&change.path, &change.oldPath})
            if (!change.ignored && !path->empty())
                paths.push_back(*path);
        return paths;
    };
    std::vector<std::string> paths;
    for (const auto& change : changes)
        std::ranges::move(pathsOf(change), std::back_inserter(paths));
    auto found = overlaps(review, paths);
    for (auto& change : changes) {
        auto& names = change.alsoChangedIn.emplace();
        for (const auto& path : pathsOf(change))
            std::ranges::copy_if(found[path], std::back_inserter(names), [&](const std::string& name) {
                return std::ranges::count(names, name) == 0;
            });
        if (!names.empty())
            change.flags.push_back({api::Flag::overlap, "Also changed in " + text::join(names, ", ")});
    }
}

void followNeighbours(supervisor::Registry& registry)
{
    // By id: the revision last seen, and whether there were changes then.
    const auto seen = std::make_shared<std::map<std::string, std::pair<std::uint64_t, bool>>>();
    const auto tellOthers = [&registry, seen](const supervisor::Sandbox& sandbox) {
        for (const auto& other : std::vector(registry.sandboxes())) {
            if (other.get() == &sandbox || !shareRepository(*other, sandbox) || other->stored().changes == 0)
                continue;
            (*seen)[other->id()] = {other->status().revision + 1, true};
            other->noteNeighbourChanged();
        }
    };
    QObject::connect(&registry, &supervisor::Registry::changed, &registry,
                     [=](const supervisor::Sandbox& sandbox) {
                         const bool hasChanges = sandbox.stored().changes > 0;
                         const auto [revision, hadChanges] =
                             std::exchange((*seen)[sandbox.id()], {sandbox.status().revision, hasChanges});
                         if (revision != sandbox.status().revision && (hasChanges || hadChanges))
                             tellOthers(sandbox);
                     });
    QObject::connect(&registry, &supervisor::Registry::removed, &registry,
                     [=](const supervisor::Sandbox& sandbox) {
                         seen->erase(sandbox.id());
                         if (sandbox.stored().changes > 0)
                             tellOthers(sandbox);
                     });
}

} // namespace paddock::features
