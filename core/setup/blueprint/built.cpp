#include "core/setup/blueprint/built.h"

#include <nlohmann/json.hpp>

namespace paddock::blueprint {

Json toJson(const Built& built)
{
    Json repositories = Json::array();
    for (const auto& [id, target] : built.repositories)
        repositories.push_back({{"id", id}, {"target", target}});
    return {{"image", built.image},
            {"image_digest", built.imageDigest},
            {"layers", built.layers},
            {"repositories", repositories},
            {"environment", built.environment},
            {"notices", built.notices},
            {"own_network_only", built.ownNetworkOnly},
            {"draft", built.draft}};
}

std::shared_ptr<const Built> builtFromJson(const Json& stored)
{
    auto built = std::make_shared<Built>();
    stored.at("image").get_to(built->image);
    stored.at("image_digest").get_to(built->imageDigest);
    stored.at("layers").get_to(built->layers);
    stored.at("environment").get_to(built->environment);
    stored.at("notices").get_to(built->notices);
    stored.at("own_network_only").get_to(built->ownNetworkOnly);
    stored.at("draft").get_to(built->draft);
    for (const Json& repository : stored.at("repositories"))
        built->repositories.push_back({repository.at("id"), repository.at("target")});
    return built;
}

void adaptEnvironment(const Built& built, sys::Environment& environment)
{
    const std::string home = environment["HOME"];
    if (!built.image.empty()) {
        // The machine's tools are not there, and neither are its locales.
        std::erase_if(environment, [](const auto& variable) {
            const auto& [name, value] = variable;
            return name.starts_with("LC_") || (value.starts_with('/') && name != "HOME" && name != "PWD" &&
                                               !value.starts_with("/run/paddock/"));
        });
        environment["LANG"] = "C.UTF-8";
        environment["SHELL"] = "/bin/sh";
        for (const auto& [name, value] : built.environment)
            if (name != "HOME" && name != "PWD")
                environment[name] = value;
    }
    std::string& path = environment["PATH"];
    if (!built.layers.empty() || !built.draft.empty())
        path = home + '/' + agentPrefix + "/bin:" + path + ':' + home + "/.local/bin";
    environment["PADDOCK_PATH"] = path;
}

} // namespace paddock::blueprint
