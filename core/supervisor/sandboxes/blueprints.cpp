#include "core/supervisor/sandboxes/blueprints.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/isolation/rootfs/prepared.h"
#include "core/policy/layers/blueprints.h"
#include "core/setup/agents/profiles.h"
#include "core/setup/blueprint/built.h"
#include "core/setup/blueprint/cache.h"
#include "core/setup/blueprint/home_copy.h"
#include "core/setup/blueprint/project_layer.h"

namespace paddock::supervisor {

bool isSetUp(const Spec& spec)
{
    return spec.built && !spec.built->draft.empty();
}

Result<> addBlueprintLayers(const Services& services, const Spec& spec, std::vector<policy::Settings>& layers)
{
    if (spec.blueprint.empty())
        return {};
    TRY(layers::applyBlueprint(layers, spec.blueprint,
                               isSetUp(spec) ? layers::Phase::SetUp : layers::Phase::Work));
    if (!isSetUp(spec))
        return {};
    policy::Settings installing{.layer = policy::Layer::Project};
    for (const auto& source : TRY(layers::blueprintChain(layers, spec.blueprint))) {
        if (source->installAgent.empty())
            continue;
        const auto profile = TRY(agents::findProfile(services.places.config, source->installAgent));
        for (const auto& preset : profile.install.presets)
            TRY(installing.add("network.presets", preset, "install_agent"));
    }
    layers.push_back(std::move(installing));
    return {};
}

void layBlueprintOver(const Services& services, const Spec& spec, workspace::Options& options)
{
    if (!spec.built || spec.built->layers.empty())
        return;
    std::vector<std::string> items;
    for (const auto& id : spec.built->layers)
        items.push_back(blueprint::Cache(services.places.state).folderOf(id));
    options.layOver = [items, project = spec.project](const std::vector<std::string>& frozen) {
        return blueprint::layersOver(frozen, items, project);
    };
}

Result<> addBlueprintToRoot(const Services& services, const Spec& spec, policy::WorkspaceMode workspace,
                            const std::string& projectKey, rootfs::Request& root,
                            std::vector<std::string>& notices)
{
    if (spec.blueprint.empty())
        return {};
    if (!spec.built)
        return fail(Error::Code::State,
                    "the blueprint \"" + spec.blueprint + "\" has not been built for this sandbox");
    const blueprint::Built& built = *spec.built;
    const blueprint::Cache cache(services.places.state);
    const auto folderOf = [&](const std::string& id) -> Result<std::string> {
        return cache.folderOf(TRY(cache.open(id)).id);
    };
    rootfs::Prepared prepared;
    for (const auto& id : built.layers) {
        const std::string layer = TRY(folderOf(id));
        prepared.homes.push_back(layer + "/kept");
        if (!built.image.empty())
            prepared.system.push_back(layer + "/system/upper");
    }
    if (!built.image.empty())
        prepared.system.push_back(TRY(folderOf(built.image)) + "/root");
    for (const auto& [id, target] : built.repositories) {
        const std::string checkout = TRY(folderOf(id));
        prepared.repositories.push_back({checkout + "/root", target});
    }

    if (isSetUp(spec)) {
        root.own = built.draft + "/kept";
        prepared.systemDraft = built.image.empty() ? "" : built.draft + "/system";
        root.readOnly.clear();
    } else if (root.lastingHome && (!built.layers.empty() || workspace == policy::WorkspaceMode::Empty)) {
        // What the project keeps may hide set-up's files, or hold its agents' transcripts and so its code.
        // The project is in the name, since its folder may be one that projects share.
        root.kept += "/blueprints/" + spec.blueprint + '-' + digest::sha256(projectKey).substr(0, 8);
        TRY(blueprint::dropHomeCopies(root.kept));
    }
    root.prepared = std::make_shared<rootfs::Prepared>(std::move(prepared));
    std::ranges::copy(built.notices, std::back_inserter(notices));
    return {};
}

void adaptToBlueprint(const Spec& spec, const sys::Caller& caller, std::vector<std::string>& argv,
                      sys::Environment& environment)
{
    if (!spec.built)
        return;
    blueprint::adaptEnvironment(*spec.built, environment);
    // The image may not have the user's shell.
    if (!spec.built->image.empty() && argv == std::vector{caller.shell()})
        argv = {"/bin/sh", "-c",
                R"(for shell in "$1" bash sh; do command -v "$shell" >/dev/null && exec "$shell"; done)",
                "sh", sys::baseName(caller.shell())};
}

} // namespace paddock::supervisor
