#include "core/policy/layers/layers.h"

#include "core/base/text/bytes.h"
#include "core/base/text/json.h"
#include "core/policy/layers/blueprints.h"
#include "core/record/database/tables.h"

#include <nlohmann/json.hpp>

namespace paddock::layers {

using policy::Layer;

policy::Settings restrictionsOf(const std::optional<policy::Settings>& file)
{
    policy::Settings kept{.layer = Layer::Repository};
    if (file)
        std::ranges::copy_if(file->entries, std::back_inserter(kept.entries), [](const policy::Entry& entry) {
            return entry.meaning.grant.effect == policy::Permission::Effect::Narrows;
        });
    return kept;
}

Result<RepositoryFile> readRepositoryFile(database::Database& database, const std::string& project,
                                          Unaccepted unaccepted)
{
    RepositoryFile file{policy::settingsPath(Layer::Repository, {}, project)};
    if (const auto text = TRY(database::readTrusted(database, project)))
        if (auto parsed = policy::parseSettings(*text, Layer::Repository, file.path))
            file.trusted = std::move(*parsed);
    if (file.trusted)
        recallDockerfiles(*file.trusted);
    auto now = policy::loadSettings(file.path, Layer::Repository);
    if (now && *now)
        if (const auto sealed = sealDockerfiles(**now, project); !sealed)
            now = fail(sealed.error());
    if (unaccepted == Unaccepted::UseLastTrusted && (!now || *now))
        file.now = file.trusted;
    else
        file.now = TRY(std::move(now));
    return file;
}

Result<std::vector<policy::Settings>> loadLayers(database::Database& database,
                                                 const std::string& configFolder, const std::string& project,
                                                 Unaccepted unaccepted)
{
    auto file = TRY(readRepositoryFile(database, project, unaccepted));
    const bool namesDockerfile = file.now && std::ranges::any_of(file.now->blueprints, [](const auto& each) {
                                     return !each->dockerfile.empty();
                                 });
    if (!file.isTrusted())
        return fail(Error::Code::Untrusted,
                    text::visible(file.path) +
                        (namesDockerfile && file.trusted ? ", or a Dockerfile that it names," : "") +
                        (file.trusted ? " has changed since you trusted it" : " is not trusted yet") +
                        "; read it, then run `paddock trust`");
    std::vector<policy::Settings> layers;
    if (file.now)
        layers.push_back(std::move(*file.now));
    else if (auto kept = restrictionsOf(file.trusted); !kept.entries.empty())
        layers.push_back(std::move(kept));
    for (const Layer layer : {Layer::Global, Layer::Project})
        if (auto loaded =
                TRY(policy::loadSettings(policy::settingsPath(layer, configFolder, project), layer)))
            layers.push_back(std::move(*loaded));
    if (const auto chosen = TRY(database::readPassedVariables(database, project)); !chosen.empty())
        layers.push_back(TRY(chosenVariables(chosen)));
    return layers;
}

Result<policy::Settings> chosenVariables(const std::map<std::string, std::vector<std::string>>& namesByFile)
{
    // Going through the file's parser gives these the same checks. JSON's strings and lists are TOML too.
    std::string toml = "[env.from_file]\n";
    for (const auto& [file, names] : namesByFile)
        toml += text::encodeJson(file) + " = " + text::encodeJson(names) + '\n';
    auto chosen = TRY(policy::parseSettings(toml, Layer::Project, "your choice"));
    for (auto& entry : chosen.entries)
        entry.origin.line = 0;
    return chosen;
}

} // namespace paddock::layers
