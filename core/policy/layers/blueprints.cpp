#include "core/policy/layers/blueprints.h"

#include "core/base/digest/sha256.h"
#include "core/base/resources/resources.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <linux/openat2.h>
#include <map>

namespace paddock::layers {
namespace {

constexpr std::size_t longestChain = 8;
constexpr std::size_t largestDockerfile = 32 << 10;

const std::vector<BlueprintPtr>& shippedBlueprints()
{
    static const auto shipped = [] {
        std::vector<BlueprintPtr> all;
        for (const auto& file : resources::under("blueprints/")) {
            const auto parsed =
                policy::parseSettings(file.content, policy::Layer::Defaults, std::string(file.name)).value();
            all.insert(all.end(), parsed.blueprints.begin(), parsed.blueprints.end());
        }
        return all;
    }();
    return shipped;
}

bool isKeyUnder(const std::string& key, const std::string& name)
{
    return key == name || key.starts_with(name + '.');
}

std::string sealFor(const policy::Blueprint& blueprint)
{
    return "\n# Dockerfile of " + blueprint.name + ": ";
}

void attachDockerfile(BlueprintPtr& blueprint, std::optional<std::string> content)
{
    auto copy = std::make_shared<policy::Blueprint>(*blueprint);
    copy->dockerfileText = std::move(content);
    blueprint = std::move(copy);
}

} // namespace

std::vector<BlueprintPtr> knownBlueprints(const std::vector<policy::Settings>& layers)
{
    auto all = shippedBlueprints();
    for (const auto& layer : layers)
        all.insert(all.end(), layer.blueprints.begin(), layer.blueprints.end());
    std::ranges::stable_sort(all, {}, [](const BlueprintPtr& each) { return each->origin.layer; });
    std::map<std::string, BlueprintPtr> byName;
    for (const auto& blueprint : all)
        byName[blueprint->name] = blueprint;
    all.clear();
    for (const auto& [name, blueprint] : byName)
        all.push_back(blueprint);
    return all;
}

Result<std::vector<BlueprintPtr>> blueprintChain(const std::vector<policy::Settings>& layers,
                                                 const std::string& name)
{
    const auto known = knownBlueprints(layers);
    std::vector<BlueprintPtr> chain;
    std::vector<std::string> names;
    for (std::string next = name; !next.empty(); next = chain.front()->extends) {
        const std::string where = chain.empty() ? "" : chain.front()->origin.place() + ": ";
        const auto found = std::ranges::find(known, next, &policy::Blueprint::name);
        if (found == known.end())
            return fail(Error::Code::Invalid, where + "there is no blueprint \"" +
                                                  text::visible(next.substr(0, 80)) +
                                                  "\"; `paddock blueprint ls` lists them");
        names.push_back(next);
        if (std::ranges::count(names, next) > 1)
            return fail(Error::Code::Invalid, where + "these blueprints extend each other in a cycle: " +
                                                  text::join(names, " → ") + "; take one `extends` out");
        if (names.size() > longestChain)
            return fail(Error::Code::Limit, where + "a chain of `extends` has at most 8 blueprints");
        chain.insert(chain.begin(), *found);
    }
    return chain;
}

Result<> applyBlueprint(std::vector<policy::Settings>& layers, const std::string& name, Phase phase)
{
    const auto chain = TRY(blueprintChain(layers, name));
    const bool ownNetwork = phase == Phase::SetUp && std::ranges::any_of(chain, [](const BlueprintPtr& each) {
                                return each->setupNetwork.has_value();
                            });
    const auto isReplaced = [&](const std::string& key) {
        return ownNetwork && isKeyUnder(key, "network") && key != "network.deny";
    };
    for (const auto& blueprint : chain) {
        for (const auto& dropped : blueprint->without)
            for (auto& layer : layers)
                std::erase_if(layer.entries, [&](const policy::Entry& entry) {
                    return isKeyUnder(entry.key, dropped) && !isReplaced(entry.key) &&
                           entry.meaning.grant.effect == policy::Permission::Effect::Widens;
                });
        policy::Settings own{.layer = policy::Layer::Project};
        if (!blueprint->installAgent.empty())
            TRY(own.add("agent", blueprint->installAgent, "install_agent"));
        std::ranges::copy_if(blueprint->overrides, std::back_inserter(own.entries),
                             [&](const policy::Entry& entry) { return !isReplaced(entry.key); });
        if (ownNetwork && blueprint->setupNetwork)
            std::ranges::copy(*blueprint->setupNetwork, std::back_inserter(own.entries));
        layers.push_back(std::move(own));
    }
    return {};
}

Result<std::string> readDockerfile(const std::string& project, const std::string& path)
{
    const std::string shown = "the Dockerfile " + text::visible(path);
    const auto top = TRY(sys::openFolder(project));
    const auto handle = sys::openResolved(top.get(), path, O_PATH, RESOLVE_BENEATH);
    if (!handle || !S_ISREG(TRY(sys::statAt(handle->get())).st_mode))
        return fail(Error::Code::Invalid,
                    shown + " is not a file in the project; add it, or correct its path");
    auto content = sys::readFile(sys::fdPath(handle->get()), largestDockerfile);
    if (!content && content.error().code() == Error::Code::Limit)
        return fail(Error::Code::Limit, shown + " is larger than 32 kB; move long steps into scripts");
    return content;
}

Result<> sealDockerfiles(policy::Settings& settings, const std::string& project)
{
    for (auto& blueprint : settings.blueprints) {
        if (blueprint->dockerfile.empty())
            continue;
        // One that cannot be read stops only its own blueprint.
        const auto content = readDockerfile(project, blueprint->dockerfile);
        settings.text += sealFor(*blueprint) + text::toBase64(content.value_or("")) + '\n';
        if (content)
            attachDockerfile(blueprint, *content);
        settings.digest = digest::sha256(settings.text);
    }
    if (settings.text.size() > policy::maxSettingsSize)
        return fail(Error::Code::Limit,
                    "paddock.toml and its Dockerfiles are too large together; name fewer");
    return {};
}

void recallDockerfiles(policy::Settings& settings)
{
    for (auto& blueprint : settings.blueprints) {
        const std::string seal = sealFor(*blueprint);
        const auto at = settings.text.rfind(seal);
        if (blueprint->dockerfile.empty() || at == std::string::npos)
            continue;
        const auto rest = std::string_view(settings.text).substr(at + seal.size());
        attachDockerfile(blueprint, text::fromBase64(rest.substr(0, rest.find('\n'))));
    }
}

} // namespace paddock::layers
