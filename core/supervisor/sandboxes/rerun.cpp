#include "core/supervisor/sandboxes/rerun.h"

#include "core/setup/agents/invocation.h"

#include <nlohmann/json.hpp>

namespace paddock::supervisor {

namespace {

bool namesProxy(const policy::Entry& entry)
{
    return entry.key == "network.proxy";
}

/// A proxy's password is never stored. The text stays valid, since only its URL gets shorter.
std::string withoutProxyLogin(const policy::Settings& layer)
{
    std::string text = layer.text;
    const auto proxy = std::ranges::find_if(layer.entries, namesProxy);
    if (proxy == layer.entries.end())
        return text;
    std::size_t line = 0;
    for (int number = 1; number < proxy->origin.line; ++number)
        line = text.find('\n', line) + 1;
    const auto start =
        text.find_first_not_of("\"'\n", text.find_first_of("\"'", text.find('=', text.find("proxy", line))));
    if (start == std::string::npos)
        return text;
    if (const auto at = text.rfind('@', text.find_first_of("\"'", start));
        at != std::string::npos && at > start)
        text.erase(start, at + 1 - start);
    return text;
}

} // namespace

std::string keepSettings(const std::vector<policy::Settings>& layers)
{
    Json files = Json::array();
    for (const auto& layer : layers) {
        // What is left of a deleted paddock.toml has no text.
        if (layer.digest.empty())
            return {};
        files.push_back({{"layer", layer.layer},
                         {"file", layer.entries.empty() ? "its settings" : layer.entries.front().origin.file},
                         {"text", withoutProxyLogin(layer)}});
    }
    return text::encodeJson(std::move(files));
}

Result<std::vector<policy::Settings>> restoreSettings(const std::string& kept,
                                                      const std::vector<policy::Settings>& today)
{
    std::vector<policy::Settings> layers;
    try {
        for (const Json& file : TRY(text::decodeJson(kept)))
            layers.push_back(TRY(policy::parseSettings(
                file.at("text").get<std::string>(), file.at("layer").get<policy::Layer>(), file.at("file"))));
    } catch (const Json::exception& error) {
        return fail(Error::Code::Protocol,
                    std::string("the sandbox's stored settings are damaged: ") + error.what());
    }
    for (auto& layer : layers)
        std::erase_if(layer.entries, namesProxy);
    for (const auto& layer : today)
        if (const auto proxy = std::ranges::find_if(layer.entries, namesProxy); proxy != layer.entries.end())
            layers.push_back({.layer = layer.layer, .entries = {*proxy}});
    return layers;
}

SandboxRequest requestLike(const Sandbox& source)
{
    SandboxRequest request{source.spec(), source.switches()};
    request.spec.name.clear();
    request.spec.attemptOf.clear();
    request.switches.pool.clear();
    request.switches.endsWithDaemon = false;
    return request;
}

Result<SandboxRequest> requestForRerun(const Sandbox& source, const sys::Caller& caller)
{
    SandboxRequest request = requestLike(source);
    Spec& spec = request.spec;
    if (spec.command.empty())
        return fail(Error::Code::State,
                    "\"" + source.name() + "\" was started idle, so it has no command to repeat");
    agents::Invocation invocation{.resume = spec.resumeCommand};
    invocation.command = TRY(Recorder::unmask(spec.command, caller.environment));
    renewId(invocation);
    spec.command = std::move(invocation.command);
    spec.resumeCommand = std::move(invocation.resume);
    request.prompt = TRY(Recorder::unmask({spec.prompt}, caller.environment)).front();

    spec.keep = Keep::Always;
    request.source.sameBaseAs = source.id();
    spec.settingsAreFixed = true;
    return request;
}

std::function<Result<>(const workspace::Workspace&)>
fromReviewOf(loop::Workers& workers, const SandboxPtr& source,
             std::function<Result<>(review::Review&, const workspace::Workspace&)> work)
{
    return
        [&workers, weak = std::weak_ptr(source), work = std::move(work)](const workspace::Workspace& fresh) {
            std::promise<Result<>> promise;
            auto outcome = promise.get_future();
            workers.toMain([weak, work, fresh, promise = std::move(promise)]() mutable {
                const SandboxPtr sandbox = weak.lock();
                if (!sandbox)
                    return promise.set_value(
                        fail(Error::Code::State, "the sandbox to start from has been removed"));
                sandbox->withReview([work, fresh](review::Review& review) { return work(review, fresh); },
                                    [promise = std::move(promise)](const Result<>& written) mutable {
                                        promise.set_value(written);
                                    });
            });
            return outcome.get();
        };
}

} // namespace paddock::supervisor
