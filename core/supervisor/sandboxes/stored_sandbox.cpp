#include "core/supervisor/sandboxes/stored_sandbox.h"

#include "core/api/types/codec.h"
#include "core/base/text/json.h"
#include "core/setup/blueprint/built.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::supervisor {
namespace {

/// The fields that are stored as they are. One that a row lacks keeps its default.
void forEachField(auto& stored, auto visit)
{
    visit("folder", stored.spec.folder);
    visit("with", stored.spec.with);
    visit("agent", stored.spec.agent);
    visit("title", stored.spec.title);
    visit("blueprint", stored.spec.blueprint);
    visit("command", stored.spec.command);
    visit("resume_command", stored.spec.resumeCommand);
    visit("prompt", stored.spec.prompt);
    visit("conversation", stored.conversation);
    visit("attempt_of", stored.spec.attemptOf);
    visit("own_title", stored.task.title);
    visit("first_prompt", stored.task.firstPrompt);
    visit("since", stored.task.since);
    visit("last_words", stored.task.lastWords);
    visit("turns", stored.task.turns);
    visit("in_turn", stored.task.inTurn);
    visit("tokens_before_turn", stored.task.tokensBeforeTurn);
    visit("seen", stored.task.seen);
    visit("tokens_used", stored.task.tokens);
    visit("tokens_reported", stored.task.tokensReported);
    visit("lines_added", stored.task.lines.added);
    visit("lines_removed", stored.task.lines.removed);
    visit("metered_run", stored.task.meteredRun);
    visit("metered_tokens", stored.task.meteredTokens);
    visit("allow", stored.spec.allow);
    visit("allow_private", stored.spec.allowPrivate);
    visit("ask", stored.spec.ask);
    visit("containers", stored.spec.containers);
    visit("dry_run", stored.spec.dryRun);
    visit("demo", stored.spec.demo);
    visit("settings", stored.spec.settings);
    visit("settings_fixed", stored.spec.settingsAreFixed);
    visit("fresh_home", stored.spec.freshHome);
    visit("started", stored.started);
    visit("ended", stored.ended);
    visit("session", stored.session);
    visit("changes", stored.changes);
    visit("exports", stored.exports);
    visit("destinations", stored.destinations);
    visit("notices", stored.notices);
    visit("limit_options", stored.spec.limits);
    visit("hosts", stored.reach.hosts);
    visit("mounts", stored.reach.mounts);
    visit("volumes", stored.reach.volumes);
    visit("volume_options", stored.spec.volumes);
    visit("fork_of", stored.forkOf);
    visit("fork_point", stored.forkPoint);
    visit("devices", stored.reach.devices);
    visit("nested_namespaces", stored.reach.nestedNamespaces);
    visit("may_run_containers", stored.reach.containers);
    visit("memory", stored.limits.memory);
    visit("cpus", stored.limits.cpus);
    visit("processes", stored.limits.processes);
    visit("disk", stored.limits.disk);
    visit("search_path", stored.searchPath);
    visit("set_aside", stored.setAside);
    visit("set_aside_with_work", stored.setAsideWithWork);
}

} // namespace

api::Limits StoredSandbox::shownLimits() const
{
    return {.memory = static_cast<std::int64_t>(limits.memory),
            .cpus = limits.cpus,
            .processes = static_cast<std::int64_t>(limits.processes),
            .disk = static_cast<std::int64_t>(limits.disk),
            .timeMs = limits.time ? std::optional(limits.time->count()) : std::nullopt,
            .tokens = limits.tokens ? std::optional(static_cast<std::int64_t>(*limits.tokens)) : std::nullopt,
            .approximate = approximate};
}

std::string StoredSandbox::destination(const std::string& repository) const
{
    const auto found = destinations.find(repository);
    return found == destinations.end() ? std::string() : found->second;
}

database::SandboxRow StoredSandbox::toRow() const
{
    Json details{{"state", nameOf(state)},
                 {"activity", nameOf(task.activity)},
                 {"keep", nameOf(spec.keep)},
                 {"workspace", nameOf(reach.workspace)},
                 {"other_hosts", nameOf(reach.otherHosts)},
                 {"approximate", Json::array()},
                 {"hold_ms", spec.hold.count()}};
    for (const auto kind : approximate)
        details["approximate"].push_back(nameOf(kind));
    if (exitCode)
        details["exit_code"] = *exitCode;
    if (pullRequest)
        details["pull_request"] = api::encode(*pullRequest);
    if (spec.built)
        details["built"] = toJson(*spec.built);
    if (limits.time)
        details["time_ms"] = limits.time->count();
    if (limits.tokens)
        details["token_limit"] = *limits.tokens;
    for (const auto& file : hidden)
        details["hidden"].push_back({{"path", file.path}, {"tracked", file.tracked}});
    forEachField(*this, [&](const char* key, const auto& field) { details[key] = field; });
    return {id, spec.name, spec.project, created, text::encodeJson(std::move(details))};
}

Result<StoredSandbox> StoredSandbox::fromRow(const database::SandboxRow& row)
{
    const Json details = TRY(text::decodeJson(row.details));
    StoredSandbox stored{
        .id = row.id, .spec = {.name = row.name, .project = row.project}, .created = row.created};
    try {
        stored.state = api::named<State>(details.at("state").get<std::string>()).value_or(State::Interrupted);
        stored.spec.keep = api::named<Keep>(details.at("keep").get<std::string>()).value_or(Keep::Always);
        stored.task.activity =
            api::named<api::Activity>(details.value("activity", "")).value_or(api::Activity::Idle);
        Reach& reach = stored.reach;
        reach.workspace =
            api::named<api::WorkspaceMode>(details.value("workspace", "")).value_or(reach.workspace);
        reach.otherHosts =
            api::named<api::NetworkDefault>(details.value("other_hosts", "")).value_or(reach.otherHosts);
        for (const Json& name : details.value("approximate", Json::array()))
            if (const auto kind = api::named<api::LimitKind>(name.get<std::string>()))
                stored.approximate.push_back(*kind);
        stored.spec.hold = std::chrono::milliseconds(details.at("hold_ms").get<std::int64_t>());
        if (details.contains("exit_code"))
            stored.exitCode = details["exit_code"].get<int>();
        if (const auto pull = api::decode<api::PullRequestStatus>(details.value("pull_request", Json()));
            pull && pull->number > 0)
            stored.pullRequest = *pull;
        if (details.contains("built"))
            stored.spec.built = blueprint::builtFromJson(details["built"]);
        if (details.contains("time_ms"))
            stored.limits.time = std::chrono::milliseconds(details["time_ms"].get<std::int64_t>());
        if (details.contains("token_limit"))
            stored.limits.tokens = details["token_limit"].get<std::uint64_t>();
        for (const Json& file : details.value("hidden", Json::array()))
            stored.hidden.push_back({file.at("path"), file.at("tracked")});
        forEachField(stored, [&](const char* key, auto& field) { field = details.value(key, field); });
    } catch (const Json::exception& error) {
        return fail(Error::Code::Protocol, error.what());
    }
    return stored;
}

} // namespace paddock::supervisor
