#include "core/supervisor/turns/sightings.h"

#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/api/types/request_events.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/record/audit/command_kinds.h"
#include "core/supervisor/turns/texts.h"

#include <algorithm>
#include <fnmatch.h>

namespace paddock::turns {
namespace {

constexpr std::size_t mostSightings = 100; ///< Of each kind.
constexpr std::size_t longestCommand = 500;

api::TurnCommand commandOf(audit::Argv argv, api::Time time)
{
    if (!argv.empty() && argv[0].starts_with('/'))
        argv[0] = sys::baseName(argv[0]);
    return {.line = startOf(text::showCommand(argv), longestCommand),
            .time = time,
            .isTest = audit::runsTests(argv)};
}

} // namespace

Sightings::Sightings(api::Turn& turn, std::vector<std::string> housekeeping)
    : m_turn(turn), m_housekeeping(std::move(housekeeping))
{
    turn.programs = 0;
    turn.hosts.clear();
    turn.requests.clear();
}

bool Sightings::take(const api::Event& event)
{
    const api::Time time = event.time();
    // The end of the last command may be noticed a moment after the turn's.
    if (const auto exit = event.as<api::ExitEvent>())
        note(*exit);
    if (m_turn.ended && time > m_turn.ended)
        return false;
    if (time < m_turn.began)
        return true;
    if (const auto exec = event.as<api::ExecEvent>())
        note(*exec, time);
    else if (const auto ruled = event.as<api::CommandEvent>())
        note(*ruled, time);
    else if (const auto connect = event.as<api::ConnectEvent>())
        note(*connect);
    else if (const auto asked = event.as<api::RequestEvent>())
        noteRequest({asked->requestKind, asked->target});
    else if (const auto decided = event.as<api::DecisionEvent>())
        noteRequest({decided->requestKind, decided->target, decided->verdict == api::Verdict::Allow});
    return true;
}

bool Sightings::isHousekeeping(const audit::Argv& argv) const
{
    const auto line = text::join(argv, " ");
    return std::ranges::any_of(m_housekeeping, [&](const std::string& pattern) {
        return ::fnmatch(pattern.c_str(), line.c_str(), 0) == 0;
    });
}

void Sightings::note(const api::ExecEvent& exec, api::Time time)
{
    using enum Process::Role;
    ++m_turn.programs;
    const bool isNew = !m_processes.contains(exec.pid);
    const auto known = m_processes.find(isNew ? exec.ppid : exec.pid);
    Process process = known == m_processes.end() ? Process() : known->second;
    if (process.role == Command || process.role == Part) {
        m_commands[process.command].shown.isTest |= audit::runsTests(exec.argv);
        process.role = isNew ? Part : process.role;
    } else if (process.role == Wrapper && (isHousekeeping(exec.argv) || audit::isLookingAround(exec.argv))) {
        process.role = Folded;
    } else if (process.role == Wrapper && !audit::isWrapper(exec.argv)) {
        process = {Command, m_commands.size()};
        m_commands.push_back({commandOf(exec.argv, time), 0, audit::changesPackages(exec.argv)});
    }
    m_processes[exec.pid] = process;
}

void Sightings::note(const api::ExitEvent& exit)
{
    constexpr int afterSignal = 128;
    const auto ended = m_processes.extract(exit.pid);
    if (!ended || ended.mapped().role != Process::Role::Command)
        return;
    auto& command = m_commands[ended.mapped().command];
    command.shown.exitCode = exit.signal ? afterSignal + *exit.signal : exit.exitCode;
    command.durationMs = exit.durationMs;
}

void Sightings::note(const api::CommandEvent& ruled, api::Time time)
{
    if (ruled.verdict != api::RuleVerdict::Deny)
        return;
    auto denied = commandOf(ruled.argv, time);
    denied.denied = true;
    denied.isTest = false;
    // A shell tries each folder of its PATH.
    if (m_commands.empty() || !m_commands.back().shown.denied || m_commands.back().shown.line != denied.line)
        m_commands.push_back({denied});
}

void Sightings::note(const api::ConnectEvent& connect)
{
    if (m_turn.hosts.size() < mostSightings && std::ranges::count(m_turn.hosts, connect.host) == 0)
        m_turn.hosts.push_back(connect.host);
    const auto target = connect.host + ':' + std::to_string(connect.port);
    if (connect.verdict == api::RuleVerdict::Deny &&
        std::ranges::count(m_turn.requests, target, &api::TurnRequest::target) == 0)
        noteRequest({api::RequestKind::Host, target, false, false});
}

void Sightings::noteRequest(api::TurnRequest request)
{
    request.target = startOf(request.target, longestCommand);
    const auto same = std::ranges::find_if(m_turn.requests, [&](const api::TurnRequest& known) {
        return known.kind == request.kind && known.target == request.target;
    });
    if (same != m_turn.requests.end())
        *same = std::move(request);
    else if (m_turn.requests.size() < mostSightings)
        m_turn.requests.push_back(std::move(request));
}

void Sightings::noteLockWritten(std::int64_t time)
{
    constexpr std::int64_t lagMs = 10;
    const auto leftOut = m_commands.size() - m_turn.commands.size();
    for (auto at = leftOut; at < m_commands.size(); ++at) {
        const auto& [shown, durationMs, managesPackages] = m_commands[at];
        if (managesPackages && shown.time.ms <= time + lagMs && time <= shown.time.ms + durationMs + lagMs)
            m_turn.commands[at - leftOut].wroteLock = true;
    }
}

std::optional<std::int64_t> Sightings::finish()
{
    // What tests write is no edit. But a file's time lags by a tick, so one that follows them can seem
    // theirs.
    constexpr std::int64_t tickMs = 10;
    std::optional<std::int64_t> tested;
    m_turn.commands.clear();
    for (std::size_t at = 0; at < m_commands.size(); ++at) {
        const auto& [shown, durationMs, managesPackages] = m_commands[at];
        if (shown.isTest)
            tested = shown.time.ms + std::max<std::int64_t>(durationMs - tickMs, 0);
        if (at + mostSightings >= m_commands.size())
            m_turn.commands.push_back(shown);
    }
    return tested;
}

} // namespace paddock::turns
