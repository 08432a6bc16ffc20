#include "core/network/http/exchange.h"

#include <fmt/format.h>

namespace paddock::http {

bool Exchange::mayUseTokens()
{
    const Shared& shared = *m_connection.shared;
    return std::exchange(m_tokensGranted, false) || !shared.plan->tokens ||
           shared.tokens < *shared.plan->tokens;
}

void Exchange::askForTokens()
{
    if (m_connection.shared->asking >= mostAsking)
        return refuseTokens(fmt::format("{} requests are already waiting for an answer", mostAsking));
    enter(Stage::AwaitingTokens);
    m_connection.shared->observer.ask(
        {.connection = m_event.connection, .pid = m_event.pid, .process = m_event.process, .forTokens = true},
        [weak = weak_from_this()](bool allow, const std::string& rule) {
            if (const auto self = weak.lock(); self && self->m_stage == Stage::AwaitingTokens)
                self->onTokens(allow, rule);
        });
}

void Exchange::onTokens(bool allow, const std::string& rule)
{
    m_connection.wake();
    const bool isTunnel = m_event.status == 101;
    enter(isTunnel ? Stage::Tunnelling : Stage::Deciding);
    if (!allow)
        return refuseTokens(rule);
    m_tokensGranted = true;
    if (isTunnel)
        return;
    judgeAfresh();
    act();
}

void Exchange::refuseTokens(const std::string& rule)
{
    m_event.asked = true;
    const std::string cause = "the sandbox has used up its limit on tokens, and got no more: " + rule;
    if (m_event.status != 0)
        return abandon(cause);
    // Not 429, after which clients would try again, and ask again.
    refuse("limits.tokens: " + rule,
           {403, "token-limit", cause, "The user can raise it with: paddock limits --tokens N"});
}

/// Before the bytes go on, so that the count is ahead of whatever the agent does next.
void Exchange::countTokens(std::string_view piece)
{
    Shared& shared = *m_connection.shared;
    if (const auto more = m_tokenMeter ? m_tokenMeter->feed(piece) : 0; more > 0)
        shared.observer.tokensUsed(shared.tokens += more, false);
}

void Exchange::countTokensInFrames(std::string_view frames)
{
    const auto beginAfresh = [this] {
        m_tokenMeter.emplace();
        return true;
    };
    m_serverFrames.feed(frames, beginAfresh, [this](std::string_view payload) { countTokens(payload); });
}

} // namespace paddock::http
