#include "tests/fuzz/targets/targets.h"

#include "core/base/text/words.h"
#include "core/features/automation/scenario.h"
#include "core/network/presets/tool_settings.h"
#include "core/policy/edit/import.h"
#include "core/policy/model/command_rules.h"
#include "core/policy/model/image_name.h"
#include "core/policy/model/merge.h"
#include "core/setup/agents/profile_file.h"
#include "core/setup/blueprint/dockerfile.h"
#include "core/setup/documents/document.h"
#include "core/supervisor/protocol/wording.h"
#include "core/supervisor/runner/hook_reports.h"

#include <nlohmann/json.hpp>

namespace paddock::fuzz {
namespace {

/// These files come with a repository, so their errors are as hostile as they are.
template <typename T>
bool isAccepted(const Result<T>& result)
{
    require(result.has_value() || isSafeToShow(result.error().message()), "an error can be shown");
    return result.has_value();
}

bool fuzzPolicy(std::string_view bytes)
{
    const auto settings = policy::parseSettings(bytes, policy::Layer::Repository, "paddock.toml");
    if (!isAccepted(settings))
        return false;
    for (const auto& grant : policy::grants(*settings))
        require(isSafeToShow(grant.sentence), "what the user is asked to trust can be shown");
    for (const auto& line : policy::explain({*settings}))
        require(isSafeToShow(line.value), "a value can be shown");
    const auto again = policy::parseSettings(settings->text, policy::Layer::Repository, "paddock.toml");
    require(again && !policy::compareGrants(*settings, *again).widens(),
            "the text that was trusted means the same");
    return true;
}

bool fuzzCommandRule(std::string_view bytes)
{
    const auto rule = takePart(bytes);
    policy::Settings settings;
    if (!isAccepted(settings.add("commands.deny", rule, "--deny")))
        return false;
    const policy::Invocation invocation{text::split(bytes, ' ')};
    if (invocation.argv.empty())
        return false;
    const auto isDenied = [&] {
        return policy::decideCommand(policy::merge({settings}).commands, invocation).verdict ==
               policy::Verdict::Deny;
    };
    const bool denied = isDenied();
    ignore(settings.add("commands.allow", rule, "--allow"));
    require(isDenied() == denied, "a denial wins over an allowance");
    return denied;
}

bool fuzzImporter(std::string_view bytes)
{
    const auto imported = importer::importText(bytes, {"/nowhere/app/.devcontainer/devcontainer.json",
                                                       "/nowhere/app", "/nowhere", bytes.size() % 2 == 0});
    if (!isAccepted(imported))
        return false;
    require(policy::parseSettings(imported->text, policy::Layer::Repository, "paddock.toml").has_value(),
            "an import is a policy that Paddock accepts");
    return true;
}

bool fuzzDockerfile(std::string_view bytes)
{
    const auto file = blueprint::Dockerfile::parse(bytes, "docker/Dockerfile", {});
    blueprint::Stage stage;
    sys::Environment environment{{"PATH", "/bin"}};
    if (!isAccepted(file) || !isAccepted(file->addTo(stage, environment)))
        return false;
    for (const auto& input : stage.inputs)
        require(!input.starts_with('/') && !('/' + input + '/').contains("/../"),
                "COPY reads only the project");
    if (const auto image = policy::parseImageName(file->image()); isAccepted(image))
        require(policy::parseImageName(image->text()).value().text() == image->text(),
                "an image's name has a normal form");
    return !stage.steps.empty();
}

bool fuzzAgentFiles(std::string_view bytes)
{
    const auto report = runner::readHookReport({}, {{"session_id"}, {"tool_name"}, {"command"}}, bytes);
    require(!runner::isConversationId(report.conversation) ||
                (!report.conversation.starts_with('-') && isSafeToShow(report.conversation)),
            "a conversation's id is one argument");
    for (const std::string path : {"settings.json", "config.toml"})
        if (const auto document = agents::parseDocument(bytes, path))
            require(agents::parseDocument(agents::writeDocument(*document, path), path).has_value(),
                    "an agent can read the settings that are written for it");
    return isAccepted(
        agents::parseProfile(bytes, "agent.toml", [](const std::string&) { return agents::Profile(); }));
}

bool fuzzScenario(std::string_view bytes)
{
    const auto scenario = evaluation::parseScenario(bytes, "scenario.toml");
    if (!isAccepted(scenario))
        return false;
    for (const auto& path : scenario->protect)
        require(!path.starts_with('/') && !('/' + path + '/').contains("/../"),
                "only the project is protected");
    require(scenario->runs >= 1 && scenario->runs <= evaluation::mostRuns, "runs are within their limit");
    return true;
}

bool fuzzToolSettings(std::string_view bytes)
{
    const auto found = presets::hostsOfUrls(
        presets::linesWithKeys(std::string(bytes), {"*registry", "index-url", "deb", "url"}));
    for (const auto& host : found)
        require(host.find_first_of("*@/") == std::string::npos,
                "a mirror is one host, without its credentials");
    return !found.empty();
}

} // namespace

Targets settingsTargets()
{
    return {{"policy", fuzzPolicy},
            {"command-rule", fuzzCommandRule},
            {"importer", fuzzImporter},
            {"dockerfile", fuzzDockerfile},
            {"agent-files", fuzzAgentFiles},
            {"scenario", fuzzScenario},
            {"tool-settings", fuzzToolSettings}};
}

} // namespace paddock::fuzz
