#include "core/supervisor/approvals/approvals.h"

#include "core/api/types/events.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::supervisor {

using approvals::Answer;
using approvals::Grant;
using approvals::Request;

namespace {

void announceRequest(const Sandbox& sandbox, const Request& request)
{
    constexpr std::size_t longestTarget = 300;
    sandbox.recorder->record(
        api::RequestEvent{.request = request.id,
                          .requestKind = api::named<api::RequestKind>(request.kind).value(),
                          .target = request.target,
                          .process = request.process,
                          .reason = request.reason});
    const std::string target = sandbox.recorder->mask(request.target);
    sandbox.run->tell(
        (request.process.empty() ? "a program" : text::visible(request.process)) + " wants to " +
        request.verb + " " + text::visible(target.substr(0, longestTarget)) +
        (target.size() > longestTarget ? "… (`paddock pending` shows all of it)" : "") +
        (request.isPrivate && !request.address.empty() ? " at the private address " + request.address : "") +
        "; answer in the window, or with `paddock approve " + request.id + "` or `paddock deny " +
        request.id + "`");
}

Answer refusal(Answer::By by, std::string rule, std::string request = {})
{
    return {.by = by, .rule = std::move(rule), .request = std::move(request)};
}

} // namespace

Approvals::Approvals(Services& services, Registry& registry) : m_services(services), m_registry(registry)
{
    m_clock.setInterval(250);
    connect(&m_clock, &QTimer::timeout, this, &Approvals::expire);
    connect(&registry, &Registry::runBegan, this,
            [this](const SandboxPtr& sandbox, const sys::Caller& caller) {
                m_runs[sandbox->record.id].caller = caller;
            });
    connect(&registry, &Registry::removed, this, [this](const Sandbox& sandbox) {
        dropGrants([&](const Grant& grant) {
            return grant.sandbox == sandbox.record.id && grant.scope != "project";
        });
    });
}

Result<> Approvals::load()
{
    for (auto& grant : TRY(database::readGrants(m_services.store.reader)))
        m_grants.add(std::move(grant));
    dropGrants([](const Grant& grant) { return grant.scope == "run" || grant.scope == "once"; });
    expire();
    return {};
}

const sys::Caller* Approvals::callerOf(const Sandbox& sandbox) const
{
    const auto found = m_runs.find(sandbox.record.id);
    return found == m_runs.end() ? nullptr : &found->second.caller;
}

std::size_t Approvals::overflowOf(const std::string& sandbox) const
{
    const auto found = m_runs.find(sandbox);
    return found == m_runs.end() ? 0 : found->second.overflow;
}

void Approvals::attend(const SandboxPtr& sandbox)
{
    const Run* run = sandbox->run.get();
    const std::string id = sandbox->record.id;
    m_runs[id] = {};
    connect(run, &Run::held, this,
            [this, weak = std::weak_ptr(sandbox)](const auto& event, const auto& ancestry) {
                onHeld(weak.lock(), event, ancestry);
            });
    connect(run, &Run::released, this, [this, id](gate::Hold hold) {
        m_queue.release(id, hold);
        queueChanged();
    });
    connect(run, &Run::ended, this, [this, id] { onEnded(id); });
}

void Approvals::onEnded(const std::string& sandbox)
{
    m_runs.erase(sandbox);
    m_queue.take([&](const Request& request) { return request.sandbox == sandbox; });
    queueChanged();
    dropGrants([&](const Grant& grant) {
        return grant.sandbox == sandbox && (grant.scope == "run" || grant.scope == "once");
    });
    Request left;
    for (const auto& [ticket, asker] : m_askers)
        if (asker.sandbox == sandbox)
            left.holds.emplace(ticket, 0);
    tell(left, refusal(Answer::By::Ended, "the sandbox has stopped"));
}

void Approvals::onHeld(const SandboxPtr& sandbox, const gate::ConnectEvent& event,
                       const std::vector<std::string>& ancestry)
{
    Request candidate;
    candidate.target = event.target;
    candidate.risk = approvals::riskOfHost(event.isPrivate);
    candidate.isPrivate = event.isPrivate;
    candidate.address = event.address;
    candidate.process = event.process;
    candidate.pid = event.pid;
    candidate.ancestry = ancestry;
    enqueue(sandbox, std::move(candidate), event.hold());
}

approvals::Ticket Approvals::ask(const SandboxPtr& sandbox, approvals::Question question, OnAnswer onAnswer)
{
    const approvals::Ticket ticket = ++m_lastTicket;
    if (!m_runs.contains(sandbox->record.id) || !sandbox->run || sandbox->run->isEnding()) {
        onAnswer(refusal(Answer::By::Ended, "the sandbox has stopped"));
        return ticket;
    }
    if (question.ancestry.empty() && question.pid)
        question.ancestry = sandbox->run->ancestryOf(*question.pid);
    m_askers.emplace(ticket, Asker{sandbox->record.id, std::move(onAnswer)});
    enqueue(sandbox, Request{std::move(question)}, ticket);
    return ticket;
}

void Approvals::withdraw(approvals::Ticket ticket)
{
    const auto asker = m_askers.extract(ticket);
    if (!asker)
        return;
    m_queue.release(asker.mapped().sandbox, ticket);
    queueChanged();
}

void Approvals::enqueue(const SandboxPtr& sandbox, Request candidate, approvals::Waiter waiter)
{
    candidate.sandbox = sandbox->record.id;
    candidate.created = text::nowMs();
    Request alone = candidate;
    alone.holds.emplace(waiter, 0);
    const bool isConnection = std::holds_alternative<gate::Hold>(waiter);
    if (const Grant* found = findGrant(candidate); found && (!isConnection || found->scope == "once")) {
        const Grant grant = *found;
        // A yes for one connection is spent by that connection. If it is for a private address, it also gets
        // the connection past the question about the name.
        if (grant.scope == "once" &&
            (grant.kind != "host" || (isConnection && grant.isPrivate == alone.isPrivate)))
            dropGrant(grant.id);
        return settle(alone, grant, Answer::By::Grant);
    }
    if (!sandbox->record.spec.ask)
        return tell(alone, refusal(Answer::By::NoAsk, "--no-ask"));

    const auto deadline = candidate.created + sandbox->record.spec.hold.count();
    const auto [request, wasIdle] = m_queue.hold(std::move(candidate), waiter, deadline);
    if (!request) {
        if (m_runs[alone.sandbox].overflow++ == 0)
            sandbox->run->tell(
                "too many requests are waiting, so further ones are denied; answer them, or run "
                "`paddock deny --all`");
        tell(alone, refusal(Answer::By::Flood, "too many requests are waiting"));
    } else if (wasIdle) {
        announceRequest(*sandbox, *request);
    }
    queueChanged();
}

void Approvals::noteDenial(const Sandbox& sandbox, const std::string& kind, const std::string& target,
                           const std::string& reason)
{
    if (!sandbox.run)
        return;
    const session::Denial denial{kind, target, reason};
    sandbox.run->forEachSession([&](session::Session& session) { session.noteDenial(denial); });
    sandbox.run->tellAgent("denial", {{"request_kind", kind}, {"target", target}, {"reason", reason}});
}

void Approvals::tell(const Request& request, const Answer& answer)
{
    const SandboxPtr sandbox =
        m_runs.contains(request.sandbox) ? m_registry.findById(request.sandbox) : nullptr;
    // New rules decide held connections themselves, and can take them back when revoked.
    const bool byRules = !answer.scope.empty() && answer.scope != "once";
    bool gateReports = false;
    std::vector<OnAnswer> askers;
    for (const auto& [waiter, deadline] : request.holds) {
        if (const auto* hold = std::get_if<gate::Hold>(&waiter)) {
            gateReports = true;
            if (sandbox && !byRules)
                sandbox->run->gate().decide(*hold, answer.allow, answer.rule);
        } else if (auto asker = m_askers.extract(std::get<approvals::Ticket>(waiter))) {
            askers.push_back(std::move(asker.mapped().onAnswer));
        }
    }
    if (sandbox && !answer.allow && !gateReports)
        noteDenial(*sandbox, request.kind, request.target, answer.rule);
    for (const auto& onAnswer : askers)
        onAnswer(answer);
}

void Approvals::expire()
{
    const auto now = text::nowMs();
    for (const auto& request : m_queue.expire(now)) {
        m_registry.findById(request.sandbox)
            ->recorder->record(
                api::DecisionEvent{.request = request.id,
                                   .requestKind = api::named<api::RequestKind>(request.kind).value(),
                                   .target = request.target,
                                   .verdict = api::Verdict::Deny,
                                   .scope = api::Scope::Once,
                                   .by = api::DecidedBy::Timeout});
        tell(request, refusal(Answer::By::Timeout, "no answer in time", request.id));
        queueChanged();
    }
    dropGrants([&](const Grant& grant) { return grant.expires != 0 && grant.expires <= now; });
    if (std::ranges::any_of(grants(), &Grant::expires) || std::ranges::any_of(requests(), &Request::expires))
        m_clock.start();
    else
        m_clock.stop();
}

void Approvals::queueChanged()
{
    if (!m_clock.isActive())
        m_clock.start();
    for (const auto& sandbox : m_registry.sandboxes()) {
        const auto waiting = m_queue.waitingIn(sandbox->record.id);
        if (const auto run = m_runs.find(sandbox->record.id); run != m_runs.end() && waiting == 0)
            run->second.overflow = 0;
        if (std::exchange(sandbox->waiting, waiting) != waiting)
            emit m_registry.changed(*sandbox);
    }
    emit requestsChanged();
}

} // namespace paddock::supervisor
