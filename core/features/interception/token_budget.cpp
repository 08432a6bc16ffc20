#include "core/features/interception/token_budget.h"

#include <QPointer>
#include <algorithm>
#include <limits>
#include <utility>

namespace paddock::interception {
namespace {

/// As in the policy. A runner can claim no more.
constexpr std::int64_t mostTokens = 1'000'000'000'000;
/// The run numbers its own holds from 1.
constexpr std::uint64_t holdForTokens = std::numeric_limits<std::uint64_t>::max();

std::int64_t countedInRun(const supervisor::Sandbox& sandbox)
{
    const auto& task = sandbox.stored().task;
    return task.meteredRun == sandbox.run()->id() ? task.meteredTokens : 0;
}

} // namespace

TokenBudget::TokenBudget(supervisor::Services& services, supervisor::Approvals& approvals,
                         supervisor::Sandbox& sandbox)
    : QObject(sandbox.run()), m_services(services), m_approvals(approvals), m_sandbox(sandbox)
{
    connect(sandbox.run(), &supervisor::Run::tokensUsed, this, &TokenBudget::count);
}

std::optional<std::uint64_t> TokenBudget::allowanceOf(const supervisor::Sandbox& sandbox)
{
    const auto& stored = sandbox.stored();
    if (!stored.limits.tokens)
        return std::nullopt;
    const auto elsewhere = static_cast<std::uint64_t>(stored.task.tokens - countedInRun(sandbox));
    return *stored.limits.tokens - std::min(*stored.limits.tokens, elsewhere);
}

/// A report has the run's total, so one that the next daemon gets again adds nothing.
void TokenBudget::count(const runner::TokensUsed& use, const backend::Receipt& receipt)
{
    if (use.isShort)
        warn("a model's reply did not say how many it used");
    const auto total = static_cast<std::int64_t>(std::min<std::uint64_t>(use.inRun, mostTokens));
    const auto more = total - countedInRun(m_sandbox);
    if (more <= 0)
        return;
    m_sandbox.changeTask([&](supervisor::TaskStatus& task) {
        task.tokens += more;
        task.meteredRun = m_sandbox.run()->id();
        task.meteredTokens = total;
    });
    m_services.flushStore([receipt] {});
}

void TokenBudget::warn(const std::string& cause)
{
    const auto notice = "the limit on tokens does not hold for all of them: " + cause;
    if (m_sandbox.stored().limits.tokens && m_sandbox.addNotice(notice))
        m_sandbox.run()->tell(notice);
}

bool TokenBudget::isUsedUp() const
{
    const auto& stored = m_sandbox.stored();
    return stored.limits.tokens && std::cmp_greater_equal(stored.task.tokens, *stored.limits.tokens);
}

approvals::Question TokenBudget::question() const
{
    const auto limit = m_sandbox.stored().limits.tokens.value_or(1);
    auto wanted = limit * 2;
    while (std::cmp_less_equal(wanted, m_sandbox.stored().task.tokens))
        wanted *= 2;
    const auto amount = std::to_string(std::min<std::uint64_t>(wanted, mostTokens));
    return {.kind = api::RequestKind::Limit,
            .target = "tokens=" + amount,
            .verb = "raise a limit to",
            .risk = "Its tokens are used up, and more of them may cost you money.",
            .details = {{"Now", std::to_string(limit)}, {"Asked for", amount}},
            .scopes = {api::Scope::Run, api::Scope::Project}};
}

supervisor::RunQuestions::Pending
TokenBudget::askForMore(const http::Question& request,
                        const supervisor::RunQuestions::Asking<runner::HeldRequest>& asking)
{
    const auto letGo = std::make_shared<std::function<void()>>([asking] { asking.answer({.allow = true}); });
    if (!isUsedUp()) {
        (*letGo)();
        return nullptr;
    }
    std::erase_if(m_held, [](const auto& held) { return held.expired(); });
    m_held.push_back(letGo);
    auto card = question();
    card.process = request.process;
    card.pid = request.pid;
    // A standing yes may be for a limit that the user has lowered since.
    const auto onAnswer = [self = QPointer(this), asking](const approvals::Answer& given) {
        const bool isLow = given.allow && self && self->isUsedUp();
        asking.answer({given.allow && !isLow, isLow ? "the limit is still too low" : given.rule});
    };
    auto asked =
        m_approvals.askForRunner(m_sandbox.shared_from_this(), std::move(card), asking.ancestry, onAnswer);
    return std::make_shared<std::vector<std::shared_ptr<void>>>(
        std::vector<std::shared_ptr<void>>{letGo, std::move(asked)});
}

/// The gate cannot hold a request that it does not see, so the whole sandbox waits.
void TokenBudget::holdTurn()
{
    m_holdsTurn = true;
    m_sandbox.run()->runner().call(runner::Freeze{holdForTokens}, [](const Result<runner::Done>&) {});
    auto card = question();
    card.process = m_sandbox.spec().agent;
    m_turnsTicket = m_approvals.ask(
        m_sandbox.shared_from_this(), std::move(card),
        [self = QPointer(this)](const approvals::Answer& given) {
            if (!self || given.by == approvals::Answer::By::Ended || !self->isUsedUp() ||
                !self->m_sandbox.liveRun())
                return;
            self->m_sandbox.addNotice("It was stopped, because its limit on tokens is used up.");
            self->m_sandbox.run()->stop(supervisor::EndReason::Stopped,
                                        "the sandbox has used up its limit on tokens, and got no more: " +
                                            given.rule);
        });
}

void TokenBudget::review()
{
    const auto& task = m_sandbox.stored().task;
    const bool works = task.activity == api::Activity::Working || task.activity == api::Activity::Asks;
    const bool countedNothing = task.activity == api::Activity::Done && m_beforeWork == task.tokens;
    m_beforeWork = works ? std::optional(m_beforeWork.value_or(task.tokens)) : std::nullopt;
    if (countedNothing)
        warn("in one turn, neither the gate nor the agent counted any");

    if (isUsedUp()) {
        if (works && !m_holdsTurn && task.tokensReported && countedInRun(m_sandbox) == 0)
            holdTurn();
        return;
    }
    if (std::exchange(m_holdsTurn, false)) {
        m_sandbox.run()->runner().send(runner::Thaw{holdForTokens});
        m_approvals.withdraw(m_turnsTicket);
    }
    for (const auto& held : std::exchange(m_held, {}))
        if (const auto letGo = held.lock())
            (*letGo)();
}

} // namespace paddock::interception
