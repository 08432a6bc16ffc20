#include "core/supervisor/runner/command_rules.h"

#include "core/base/text/bytes.h"
#include "core/policy/model/command_rules.h"
#include "core/supervisor/protocol/wording.h"

#include <poll.h>

namespace paddock::runner {
namespace {

using watch::ExecDecision;

constexpr std::size_t longestShownCommand = 32 << 10;
constexpr std::size_t longestNamedCommand = 200;
/// Each keeps its arguments in the daemon too.
constexpr std::size_t mostHeldCommands = 1024;

std::string shortLineOf(const HeldCommand& caught)
{
    const std::string whole = commandLineOf(caught.command);
    return whole.size() > longestNamedCommand ? text::visible(whole.substr(0, longestNamedCommand)) + "…"
                                              : whole;
}

ExecDecision refusalOf(const HeldCommand& caught, const std::string& rule)
{
    return {ExecDecision::Action::Refuse, "paddock: the command `" + shortLineOf(caught) + "` was denied (" +
                                              text::visible(rule) +
                                              "). Only the user can allow it: do not work around this.\n"};
}

} // namespace

void CommandRules::set(const policy::Policy::Commands& rules)
{
    m_parts.watcher.setExecCheck(policy::restrictsCommands(rules)
                                     ? watch::ExecCheck(std::bind_front(&CommandRules::decide, this, rules))
                                     : watch::ExecCheck());
}

void CommandRules::setMasks(text::Masks masks)
{
    const std::scoped_lock lock(m_mutex);
    m_masks = std::move(masks);
}

ExecDecision CommandRules::decide(const policy::Policy::Commands& rules, const watch::Attempt& attempt)
{
    const watch::ExecEvent& event = attempt.event;
    auto decision = policy::decideCommand(rules, {event.argv, event.path, attempt.realPath, event.truncated});
    // An allow-list must not take away the agent's way to ask.
    if (decision.verdict == policy::Verdict::Allow ||
        (decision.byDefault && attempt.realPath == wire::initPath))
        return {};
    HeldCommand caught{event, attempt.realPath, std::move(decision)};
    // Masked before it is cut, or the start of a secret would stay.
    for (const std::scoped_lock lock(m_mutex); auto& word : caught.command.argv)
        word = m_masks.mask(std::move(word));
    watch::cutArguments(caught.command, longestShownCommand);
    if (caught.decision.verdict == policy::Verdict::Deny)
        return deny(caught, caught.decision.rule);
    if (caught.command.truncated)
        return deny(caught, caught.decision.rule + ", and it is too long to be shown");
    auto pidFd = sys::duplicate(attempt.pidFd);
    if (!pidFd)
        return deny(caught, pidFd.error().message());
    m_parts.uplink.report(CommandRuled{caught.command, policy::Verdict::Hold, caught.decision.rule});
    m_parts.loop.post(
        [this, id = attempt.id, caught, gone = std::make_shared<sys::UniqueFd>(std::move(*pidFd))] {
            hold(id, caught, gone);
        });
    return {ExecDecision::Action::Hold};
}

ExecDecision CommandRules::deny(const HeldCommand& caught, const std::string& rule)
{
    m_parts.uplink.report(CommandRuled{caught.command, policy::Verdict::Deny, rule});
    m_parts.loop.post([this, line = shortLineOf(caught), rule] {
        m_parts.agentLog.noteDenial({api::RequestKind::Command, line, rule});
    });
    return refusalOf(caught, rule);
}

void CommandRules::hold(std::uint64_t attempt, HeldCommand caught, std::shared_ptr<sys::UniqueFd> pidFd)
{
    Held& held = m_held[attempt] = {std::move(caught), std::move(pidFd)};
    if (m_held.size() > mostHeldCommands)
        return release(attempt, {.rule = "too many requests are waiting"});
    held.gone = {m_parts.loop, held.pidFd->get(), POLLIN,
                 [this, attempt] { release(attempt, {.rule = "the program ended while it waited"}); }};
    held.gone.setEnabled(true);
    held.question = m_parts.uplink.ask(
        held.caught, m_parts.ancestryOf(held.caught.command.pid),
        [this, attempt](const Verdict& verdict, const Fds&) { release(attempt, verdict); });
}

void CommandRules::release(std::uint64_t attempt, const Verdict& verdict)
{
    const Held held = std::move(m_held.extract(attempt).mapped());
    m_parts.uplink.withdraw(held.question);
    m_parts.uplink.report(CommandRuled{
        held.caught.command, verdict.allow ? policy::Verdict::Allow : policy::Verdict::Deny, verdict.rule});
    m_parts.watcher.answer(attempt, verdict.allow ? ExecDecision{} : refusalOf(held.caught, verdict.rule));
}

} // namespace paddock::runner
