#include "core/supervisor/repeating.h"

#include "core/agents/invocation.h"

#include <nlohmann/json.hpp>

namespace paddock::supervisor {

std::string keepSettings(const std::vector<policy::Settings>& layers)
{
    Json files = Json::array();
    for (const auto& layer : layers) {
        // What is left of a deleted paddock.toml has no text.
        if (layer.digest.empty())
            return {};
        files.push_back({{"layer", layer.layer},
                         {"file", layer.entries.empty() ? "its settings" : layer.entries.front().origin.file},
                         {"text", layer.text}});
    }
    return protocol::encode(std::move(files));
}

Result<std::vector<policy::Settings>> restoreSettings(const std::string& kept)
{
    std::vector<policy::Settings> layers;
    try {
        for (const Json& file : TRY(protocol::decode(kept)))
            layers.push_back(TRY(policy::parseSettings(
                file.at("text").get<std::string>(), file.at("layer").get<policy::Layer>(), file.at("file"))));
    } catch (const Json::exception& error) {
        return fail(Error::Code::Protocol,
                    std::string("the sandbox's stored settings are damaged: ") + error.what());
    }
    return layers;
}

Result<Spec> specForRerun(const Sandbox& source, const rootfs::Caller& caller)
{
    Spec spec = source.record.spec;
    if (spec.command.empty())
        return fail(Error::Code::State,
                    "\"" + source.name() + "\" was started idle, so it has no command to repeat");
    agents::Invocation invocation{.resume = spec.resumeCommand};
    invocation.command = TRY(Recorder::unmask(spec.command, caller.environment));
    renewId(invocation);
    spec.command = std::move(invocation.command);
    spec.resumeCommand = std::move(invocation.resume);
    spec.name.clear();
    spec.from.clear();
    spec.keep = Keep::Always;
    spec.sameBaseAs = source.record.id;
    spec.settingsAreFixed = true;
    return spec;
}

std::function<Result<>(const workspace::Workspace&)>
fromReviewOf(const SandboxPtr& source,
             std::function<Result<>(review::Review&, const workspace::Workspace&)> work)
{
    return [strand = source->strand, files = source->files,
            work = std::move(work)](const workspace::Workspace& fresh) mutable {
        std::packaged_task<Result<>()> task([&]() -> Result<> { return work(*TRY(files->review()), fresh); });
        auto outcome = task.get_future();
        strand.start(std::move(task));
        return outcome.get();
    };
}

} // namespace paddock::supervisor
