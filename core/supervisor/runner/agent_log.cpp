#include "core/supervisor/runner/agent_log.h"

#include "core/api/types/codec.h"
#include "core/base/text/words.h"
#include "core/supervisor/protocol/wording.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

namespace paddock::runner {
namespace {

constexpr std::size_t mostLoggedBytes = 256 << 10;
constexpr std::size_t mostDenialsTold = 20;
constexpr std::size_t longestDenialTold = 32 << 10;

} // namespace

void AgentLog::add(const std::string& line)
{
    m_bytes += line.size();
    if (m_bytes > mostLoggedBytes && ::ftruncate(m_file.get(), 0) == 0)
        m_bytes = line.size();
    ignore(sys::writeAll(m_file.get(), line));
}

void AgentLog::noteDenial(const api::Denial& denial)
{
    m_commands.forEach([&](Command& command) { command.noteDenial(denial); });
    add(agentEventLine(
        "denial",
        {{"request_kind", nameOf(denial.kind)}, {"target", denial.target}, {"reason", denial.reason}}));
    remember(std::string(nameOf(denial.kind)) + ' ' + denial.target.substr(0, longestDenialTold) +
             ": denied by " + denial.reason);
}

void AgentLog::noteAlert(const limits::Alert& alert)
{
    add(agentEventLine("limit", api::encode(eventOf(alert))));
    if (alert.hit)
        remember("limit " + std::string(nameOf(alert.kind)) + ": " + alert.message);
}

void AgentLog::remember(std::string what)
{
    std::erase_if(m_denials, [&](const auto& earlier) { return earlier.first == what; });
    m_denials.emplace_back(std::move(what), text::nowMs());
    if (m_denials.size() > mostDenialsTold)
        m_denials.pop_front();
}

std::vector<std::string> AgentLog::latestDenials() const
{
    std::vector<std::string> lines;
    lines.reserve(m_denials.size());
    for (const auto& [what, time] : m_denials)
        lines.push_back(text::timestamp(time) + ' ' + what);
    return lines;
}

} // namespace paddock::runner
