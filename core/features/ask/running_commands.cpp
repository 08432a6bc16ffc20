#include "core/features/ask/running_commands.h"

#include "core/api/types/request_events.h"
#include "core/base/text/words.h"
#include "core/supervisor/sandboxes/run.h"

#include <algorithm>
#include <csignal>

namespace paddock::ask {
namespace {

constexpr const char* hostCommandsNote = "host commands";

} // namespace

RunningCommands::RunningCommands(const supervisor::Sandbox& sandbox)
    : m_notes(sandbox.run()->backend().notes())
{
    const auto left = m_notes->recall<decltype(m_running)>(hostCommandsNote);
    if (!left)
        return;
    for (const auto& [request, running] : *left) {
        sandbox.recorder()->record(api::HostExitEvent{
            .request = request, .exitCode = 128 + SIGKILL, .durationMs = text::nowMs() - running.began});
        m_cutShort.push_back(running.command);
    }
    m_notes->forget(hostCommandsNote);
}

void RunningCommands::add(const std::string& request, const std::string& command)
{
    m_running[request] = {command, text::nowMs()};
    m_notes->keep(hostCommandsNote, m_running);
}

void RunningCommands::remove(const std::string& request)
{
    m_running.erase(request);
    m_notes->keep(hostCommandsNote, m_running);
}

bool RunningCommands::takeCutShort(const std::string& command)
{
    const auto found = std::ranges::find(m_cutShort, command);
    if (found == m_cutShort.end())
        return false;
    m_cutShort.erase(found);
    return true;
}

} // namespace paddock::ask
