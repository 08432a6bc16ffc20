#include "core/supervisor/sandboxes/stored_sandbox.h"

#include "core/base/text/json.h"
#include "core/setup/blueprint/built.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::supervisor {
namespace {

constexpr std::array<std::string_view, 5> stateNames{"starting", "running", "stopped", "interrupted",
                                                     "suspended"};
constexpr std::array<std::string_view, 3> keepNames{"always", "if-changed", "never"};

/// The fields that are stored as they are. One that a stored record lacks keeps its default.
void forEachField(auto& record, auto visit)
{
    visit("folder", record.spec.folder);
    visit("agent", record.spec.agent);
    visit("title", record.spec.title);
    visit("blueprint", record.spec.blueprint);
    visit("command", record.spec.command);
    visit("resume_command", record.spec.resumeCommand);
    visit("conversation", record.conversation);
    visit("allow", record.spec.allow);
    visit("allow_private", record.spec.allowPrivate);
    visit("ask", record.spec.ask);
    visit("dry_run", record.spec.dryRun);
    visit("demo", record.spec.demo);
    visit("settings", record.spec.settings);
    visit("settings_fixed", record.spec.settingsAreFixed);
    visit("fresh_home", record.spec.freshHome);
    visit("started", record.started);
    visit("ended", record.ended);
    visit("session", record.session);
    visit("changes", record.changes);
    visit("exports", record.exports);
    visit("notices", record.notices);
    visit("limit_options", record.spec.limits);
    visit("workspace", record.reach.workspace);
    visit("hosts", record.reach.hosts);
    visit("other_hosts", record.reach.otherHosts);
    visit("mounts", record.reach.mounts);
    visit("volumes", record.reach.volumes);
    visit("volume_options", record.spec.volumes);
    visit("fork_of", record.forkOf);
    visit("fork_point", record.forkPoint);
    visit("devices", record.reach.devices);
    visit("nested_namespaces", record.reach.nestedNamespaces);
    visit("memory", record.limits.memory);
    visit("cpus", record.limits.cpus);
    visit("processes", record.limits.processes);
    visit("disk", record.limits.disk);
    visit("approximate", record.approximate);
    visit("search_path", record.searchPath);
    visit("set_aside", record.setAside);
    visit("set_aside_with_work", record.setAsideWithWork);
}

} // namespace

std::string_view nameOf(State state)
{
    return stateNames.at(static_cast<std::size_t>(state));
}

Result<Keep> keepFromName(std::string_view name)
{
    const auto* const found = std::ranges::find(keepNames, name);
    if (found == keepNames.end())
        return fail(Error::Code::Invalid, "keep must be always, if-changed or never");
    return static_cast<Keep>(found - keepNames.begin());
}

database::SandboxRow StoredSandbox::toRow() const
{
    Json details{{"state", nameOf(state)},
                 {"keep", keepNames.at(static_cast<std::size_t>(spec.keep))},
                 {"hold_ms", spec.hold.count()}};
    if (exitCode)
        details["exit_code"] = *exitCode;
    if (spec.built)
        details["built"] = toJson(*spec.built);
    if (limits.time)
        details["time_ms"] = limits.time->count();
    for (const auto& file : hidden)
        details["hidden"].push_back({{"path", file.path}, {"tracked", file.tracked}});
    forEachField(*this, [&](const char* key, const auto& field) { details[key] = field; });
    return {id, spec.name, spec.project, created, text::encodeJson(std::move(details))};
}

Result<StoredSandbox> StoredSandbox::fromRow(const database::SandboxRow& row)
{
    const Json details = TRY(text::decodeJson(row.details));
    StoredSandbox record{
        .id = row.id, .spec = {.name = row.name, .project = row.project}, .created = row.created};
    try {
        const auto* const state = std::ranges::find(stateNames, details.at("state").get<std::string>());
        record.state =
            state == stateNames.end() ? State::Interrupted : static_cast<State>(state - stateNames.begin());
        record.spec.keep = keepFromName(details.at("keep").get<std::string>()).value_or(Keep::Always);
        record.spec.hold = std::chrono::milliseconds(details.at("hold_ms").get<std::int64_t>());
        if (details.contains("exit_code"))
            record.exitCode = details["exit_code"].get<int>();
        if (details.contains("built"))
            record.spec.built = blueprint::builtFromJson(details["built"]);
        if (details.contains("time_ms"))
            record.limits.time = std::chrono::milliseconds(details["time_ms"].get<std::int64_t>());
        for (const Json& file : details.value("hidden", Json::array()))
            record.hidden.push_back({file.at("path"), file.at("tracked")});
        forEachField(record, [&](const char* key, auto& field) { field = details.value(key, field); });
    } catch (const Json::exception& error) {
        return fail(Error::Code::Protocol, error.what());
    }
    return record;
}

} // namespace paddock::supervisor
