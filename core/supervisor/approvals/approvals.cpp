#include "core/supervisor/approvals/approvals.h"

#include "core/api/types/request_events.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::supervisor {

using approvals::Answer;
using approvals::Grant;
using approvals::GrantUse;
using approvals::Request;
using approvals::Scope;

namespace {

void announceRequest(const Sandbox& sandbox, const Request& request)
{
    constexpr std::size_t longestTarget = 300;
    const std::string target = sandbox.recorder()->mask(request.target);
    sandbox.run()->tell(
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
    m_remembering.setSingleShot(true);
    connect(&m_remembering, &QTimer::timeout, this, &Approvals::rememberRequests);
    connect(this, &Approvals::grantsChanged, this, &Approvals::rememberGrants);

    connect(&registry, &Registry::removed, this, [this](const Sandbox& sandbox) {
        dropGrants([&](const Grant& grant) {
            return grant.sandbox == sandbox.id() && grant.scope != Scope::Project;
        });
    });
}

Result<> Approvals::load()
{
    for (const auto& row : TRY(database::readGrants(m_services.store.reader)))
        if (auto grant = Grant::fromRow(row))
            m_grants.add(std::move(*grant));
    dropGrants([this](const Grant& grant) {
        const SandboxPtr sandbox = m_registry.findById(grant.sandbox);
        return grant.scope == Scope::Once ||
               (grant.scope == Scope::Run && !(sandbox && sandbox->hasSurvivor()));
    });
    expire();
    return {};
}

std::size_t Approvals::overflowOf(const std::string& sandbox) const
{
    const auto found = m_runs.find(sandbox);
    return found == m_runs.end() ? 0 : found->second.overflow;
}

void Approvals::attend(const Sandbox& sandbox)
{
    m_runs[sandbox.id()] = {.isResuming = sandbox.run()->isAdopted()};
}

void Approvals::leave(const Sandbox& ended)
{
    const std::string& sandbox = ended.id();
    m_runs.erase(sandbox);
    m_queue.take([&](const Request& request) { return request.sandbox == sandbox; });
    queueChanged();
    dropGrants([&](const Grant& grant) {
        return grant.sandbox == sandbox && (grant.scope == Scope::Run || grant.scope == Scope::Once);
    });
    Request left;
    for (const auto& [ticket, asker] : m_askers)
        if (asker.sandbox == sandbox)
            left.holds.emplace(ticket, 0);
    tell(left, refusal(Answer::By::Ended, "the sandbox has stopped"));
}

approvals::Ticket Approvals::ask(const SandboxPtr& sandbox, approvals::Question question, OnAnswer onAnswer,
                                 AskerTraits traits)
{
    const approvals::Ticket ticket = ++m_lastTicket;
    if (!m_runs.contains(sandbox->id()) || !sandbox->liveRun()) {
        onAnswer(refusal(Answer::By::Ended, "the sandbox has stopped"));
        return ticket;
    }
    if (!traits.use)
        traits.use = [use = kindOf(question.kind).asksAhead ? GrantUse::Leaves
                                                            : GrantUse::Spends](const Grant&) { return use; };
    m_askers.emplace(ticket, Asker{sandbox->id(), std::move(onAnswer), std::move(traits)});
    enqueue(sandbox, Request{std::move(question)}, ticket);
    return ticket;
}

std::shared_ptr<void> Approvals::askForRunner(const SandboxPtr& sandbox, approvals::Question question,
                                              const std::vector<std::vector<std::string>>& ancestry,
                                              OnAnswer onAnswer, AskerTraits traits)
{
    question.ancestry = sandbox->recorder()->showCommands(ancestry);
    const auto ticket = ask(sandbox, std::move(question), std::move(onAnswer), std::move(traits));
    return {nullptr, [self = QPointer(this), ticket](void*) {
                if (self)
                    ignore(sys::catching([&] { self->withdraw(ticket); }));
            }};
}

void Approvals::withdraw(approvals::Ticket ticket)
{
    const auto asker = m_askers.extract(ticket);
    if (!asker)
        return;
    m_queue.release(asker.mapped().sandbox, ticket);
    queueChanged();
}

void Approvals::enqueue(const SandboxPtr& sandbox, Request candidate, approvals::Ticket ticket)
{
    candidate.sandbox = sandbox->id();
    candidate.created = text::nowMs();
    Request alone = candidate;
    alone.holds.emplace(ticket, 0);
    const Grant* found = findGrant(candidate);
    if (const auto use = found ? m_askers.at(ticket).traits.use(*found) : GrantUse::Ignores;
        use != GrantUse::Ignores) {
        const Grant grant = *found;
        if (grant.scope == Scope::Once && use == GrantUse::Spends)
            dropGrant(grant.id);
        return settle(alone, grant, Answer::By::Grant);
    }
    if (!sandbox->spec().ask)
        return tell(alone, refusal(Answer::By::NoAsk, "--no-ask"));

    const auto deadline = candidate.created + sandbox->spec().hold.count();
    const auto [request, wasIdle] = m_queue.hold(std::move(candidate), ticket, deadline);
    if (!request) {
        if (m_runs[alone.sandbox].overflow++ == 0)
            sandbox->run()->tell(
                "too many requests are waiting, so further ones are denied; answer them, or run "
                "`paddock deny --all`");
        tell(alone, refusal(Answer::By::Flood, "too many requests are waiting"));
    } else if (wasIdle) {
        recordRequest(*sandbox, *request);
        announceRequest(*sandbox, *request);
    }
    queueChanged();
}

void Approvals::recordRequest(const Sandbox& sandbox, const Request& request, std::int64_t time)
{
    sandbox.recorder()->record(api::RequestEvent{.request = request.id,
                                                 .requestKind = request.kind,
                                                 .target = request.target,
                                                 .process = request.process,
                                                 .reason = request.reason},
                               {.time = time});
}

void Approvals::tell(const Request& request, const Answer& answer)
{
    const SandboxPtr sandbox =
        m_runs.contains(request.sandbox) ? m_registry.findById(request.sandbox) : nullptr;
    bool reported = false;
    std::vector<OnAnswer> askers;
    for (const auto& [ticket, deadline] : request.holds) {
        if (auto asker = m_askers.extract(ticket)) {
            reported = reported || asker.mapped().traits.reportsDenial;
            askers.push_back(std::move(asker.mapped().onAnswer));
        }
    }
    if (sandbox && !answer.allow && !reported)
        sandbox->run()->noteDenial({request.kind, request.target, answer.rule});
    Run* const run = sandbox ? sandbox->run() : nullptr;
    for (const auto& onAnswer : askers)
        loop::runFor(run, [&] { onAnswer(answer); });
}

void Approvals::expire()
{
    const auto now = text::nowMs();
    for (const auto& request : m_queue.expire(now)) {
        m_registry.findById(request.sandbox)
            ->recorder()
            ->record(api::DecisionEvent{.request = request.id,
                                        .requestKind = request.kind,
                                        .target = request.target,
                                        .verdict = api::Verdict::Deny,
                                        .scope = api::Scope::Once,
                                        .by = api::DecidedBy::Timeout});
        m_services.flushStore([self = QPointer(this), request] {
            if (self)
                self->tell(request, refusal(Answer::By::Timeout, "no answer in time", request.id));
        });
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
        const auto waiting = m_queue.waitingIn(sandbox->id());
        if (const auto run = m_runs.find(sandbox->id()); run != m_runs.end() && waiting == 0)
            run->second.overflow = 0;
        sandbox->noteWaiting(waiting);
    }
    if (!m_remembering.isActive())
        m_remembering.start(0);
    emit requestsChanged();
}

} // namespace paddock::supervisor
