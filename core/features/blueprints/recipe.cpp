#include "core/features/blueprints/recipe.h"

#include "core/base/text/bytes.h"
#include "core/policy/layers/blueprints.h"
#include "core/setup/agents/profiles.h"
#include "core/setup/blueprint/built.h"
#include "core/supervisor/sandboxes/rules.h"

#include <nlohmann/json.hpp>

namespace paddock::blueprints {
namespace {

/// The inputs of a blueprint that names none.
constexpr std::array lockFiles{
    "*.lock", "*.lockb",      "*-lock.json",       "*-lock.yaml",   "npm-shrinkwrap.json",
    "go.sum", "package.json", "requirements*.txt", "pyproject.toml"};

Result<blueprint::Dockerfile> dockerfileOf(const policy::Blueprint& source, const std::string& project)
{
    if (source.dockerfileText)
        return blueprint::Dockerfile::parse(*source.dockerfileText, source.dockerfile, source.context);
    const auto content = TRY(layers::readDockerfile(project, source.dockerfile));
    if (source.origin.layer == policy::Layer::Repository)
        return fail(Error::Code::Untrusted,
                    text::visible(source.dockerfile) + " is new; read it, then run `paddock trust`");
    return blueprint::Dockerfile::parse(content, source.dockerfile, source.context);
}

Result<> addAgentSteps(blueprint::Stage& stage, const agents::Profile& profile, const std::string& home)
{
    if (profile.install.steps.empty())
        return fail(Error::Code::Invalid,
                    "the profile of " + profile.id +
                        " does not say how to install it; write the steps under `setup`");
    // The host's own ~/.local/bin and global packages are read-only inside.
    const std::string prefix = home + '/' + blueprint::agentPrefix;
    const sys::Environment places{{"NPM_CONFIG_PREFIX", prefix},
                                  {"PIPX_HOME", prefix + "/pipx"},
                                  {"PIPX_BIN_DIR", prefix + "/bin"},
                                  {"UV_TOOL_DIR", prefix + "/uv"},
                                  {"UV_TOOL_BIN_DIR", prefix + "/bin"}};
    for (const auto& line : profile.install.steps)
        stage.steps.push_back({line, {"/bin/sh", "-c", line}, places});
    return {};
}

Result<Recipe::Part> partOf(const policy::Blueprint& source, const supervisor::Services& services,
                            const std::string& project, const sys::Caller& caller)
{
    Recipe::Part part{.stage = {source.name}, .namesInputs = source.inputs.has_value()};
    if (!source.dockerfile.empty())
        part.dockerfile = TRY(dockerfileOf(source, project));
    for (const auto& line : source.setup)
        part.stage.steps.push_back({line, {"/bin/sh", "-c", line}});
    // Last, since the steps before may bring what installs it.
    if (!source.installAgent.empty())
        TRY(addAgentSteps(part.stage, TRY(agents::findProfile(services.places.config, source.installAgent)),
                          caller.home()));
    if (source.inputs)
        part.stage.inputs = *source.inputs;
    else if (!source.setup.empty())
        part.stage.inputs.assign(lockFiles.begin(), lockFiles.end());
    return part;
}

std::string circumstancesOf(const policy::Policy& policy, const std::string& project,
                            const sys::Caller& caller)
{
    Json variables = Json::object();
    for (const auto& [name, value] : policy::valuesOf(policy.env.set))
        variables[name] = value;
    // Programs write these two paths into what they install.
    return text::encodeJson(
        Json::array({project, caller.home(), variables, policy::valuesOf(policy.files.hide),
                     policy::valuesOf(policy.files.reveal),
                     policy.files.workspace.value == policy::WorkspaceMode::Empty}));
}

} // namespace

Result<Recipe> recipeFor(const supervisor::Services& services, supervisor::PolicyInputs inputs,
                         const sys::Caller& caller)
{
    // Set-up has no agent, so all agents share its layers.
    inputs.spec.agent.clear();
    const supervisor::Spec& spec = inputs.spec;
    const auto layers = TRY(supervisor::layersFor(services, inputs));
    Recipe recipe{.circumstances = circumstancesOf(policy::merge(layers), spec.project, caller)};
    for (const auto& source : TRY(layers::blueprintChain(layers, spec.blueprint))) {
        auto part = TRY(partOf(*source, services, spec.project, caller));
        if (source->image) {
            recipe.image = source->image;
        } else if (part.dockerfile) {
            const auto name = policy::parseImageName(part.dockerfile->image());
            if (!name)
                return fail(name.error().during(text::visible(source->dockerfile)));
            recipe.image = *name;
        }
        for (const auto& repository : source->repositories) {
            std::erase_if(recipe.repositories,
                          [&](const auto& earlier) { return earlier.target == repository.target; });
            recipe.repositories.push_back(repository);
        }
        recipe.ownNetworkOnly = recipe.ownNetworkOnly || std::ranges::count(source->without, "network") > 0;
        recipe.parts.push_back(std::move(part));
    }
    return recipe;
}

} // namespace paddock::blueprints
