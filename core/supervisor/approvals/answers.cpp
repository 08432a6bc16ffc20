#include "core/api/types/request_events.h"
#include "core/base/sys/fd.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/supervisor/approvals/approvals.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::supervisor {

using approvals::Answer;
using approvals::Grant;
using approvals::Request;
using approvals::Scope;

namespace {

bool standsIn(const Grant& grant, const Sandbox& sandbox)
{
    return approvals::appliesIn(grant, sandbox.id(), sandbox.project());
}

database::Event eventOfDecision(const Sandbox& sandbox, const Grant& decision)
{
    return sandbox.recorder()->prepare(
        api::DecisionEvent{.request = decision.id,
                           .requestKind = decision.kind,
                           .target = decision.target,
                           .verdict = decision.allow ? api::Verdict::Allow : api::Verdict::Deny,
                           .scope = decision.scope,
                           .by = api::DecidedBy::User,
                           .choice = decision.choice,
                           .note = decision.note});
}

} // namespace

void Approvals::addKind(RequestKind kind)
{
    const auto name = kind.name;
    m_kinds.insert_or_assign(name, std::move(kind));
}

void Approvals::applyGrants(const SandboxPtr& sandbox, const loop::Token& pending)
{
    for (const auto& grant : grantsFor(*sandbox))
        if (grant.allow)
            applyUnasked(sandbox, grant, pending);
    rememberGrants();
}

// A yes for once is kept if what it allows has yet to be tried.
bool Approvals::isKept(const Grant& decision, const Request& request) const
{
    if (decision.scope != Scope::Once)
        return true;
    return decision.allow && std::ranges::none_of(request.holds, [&](const auto& hold) {
               return m_askers.at(hold.first).traits.use(decision) == approvals::GrantUse::Spends;
           });
}

const RequestKind& Approvals::kindOf(api::RequestKind name) const
{
    static const RequestKind plain;
    const auto found = m_kinds.find(name);
    return found == m_kinds.end() ? plain : found->second;
}

std::vector<Grant> Approvals::grantsFor(const Sandbox& sandbox) const
{
    std::vector<Grant> standing;
    std::ranges::copy_if(grants(), std::back_inserter(standing),
                         [&](const Grant& grant) { return standsIn(grant, sandbox); });
    return standing;
}

bool Approvals::covers(const Grant& grant, const Request& request) const
{
    if (grant.kind != request.kind || !standsIn(grant, *m_registry.findById(request.sandbox)))
        return false;
    const RequestKind& kind = kindOf(grant.kind);
    return kind.covers ? kind.covers(grant, request)
                       : grant.target == request.target && grant.data == request.data;
}

const Grant* Approvals::findGrant(const Request& request) const
{
    const Grant* found = nullptr;
    for (const auto& grant : grants())
        if (covers(grant, request) && (!found || !grant.allow))
            found = &grant;
    return found;
}

void Approvals::answer(const std::string& id, const approvals::Reply& reply, const loop::Done<Answered>& done)
{
    Request* request = m_queue.find(id);
    if (!request || request->beingAnswered)
        return done(
            fail(Error::Code::NotFound, "there is no request \"" + text::visible(id) +
                                            "\", or it has been answered; `paddock pending` lists them"));
    const auto now = text::nowMs();
    const auto decision =
        approvals::makeDecision(*request, m_registry.findById(request->sandbox)->project(), reply, now);
    if (!decision)
        return done(fail(decision.error()));
    request->beingAnswered = true;
    const auto onDisk = [this, done, answered = Answered{*request, *decision}](const Result<>& saved) {
        if (saved)
            return carryOut(answered.decision, [done, answered](const Result<>& applied) {
                done(applied ? Result<Answered>(answered) : fail(applied.error()));
            });
        if (Request* waiting = m_queue.find(answered.request.id))
            waiting->beingAnswered = false;
        done(fail(saved.error()));
    };
    m_services.commitSynced(database::saveDecision(decision->toRow(), now, decision->scope != Scope::Once),
                            onDisk, eventOfDecision(*m_registry.findById(request->sandbox), *decision));
}

void Approvals::grant(const SandboxPtr& sandbox, approvals::Question subject, const approvals::Reply& reply,
                      const loop::Done<Grant>& done)
{
    const Request request{std::move(subject), sys::randomHex(4), sandbox->id()};
    const auto now = text::nowMs();
    const auto made = approvals::makeDecision(request, sandbox->project(), reply, now);
    if (!made)
        return done(fail(made.error()));
    if (made->scope == Scope::Once)
        return done(
            fail(Error::Code::Invalid, "with no request to answer, the scope must be run, 1h or project"));
    const auto requireUse = [this, sandbox, scope = made->scope]() -> Result<> {
        if (scope != Scope::Project &&
            (sandbox->isRemoved() || (scope == Scope::Run && !m_runs.contains(sandbox->id()))))
            return fail(Error::Code::State,
                        "the sandbox is not running; start it, or decide for the project");
        return {};
    };
    if (const auto useful = requireUse(); !useful)
        return done(fail(useful.error()));
    const auto onDisk = [this, requireUse, request, decision = *made, done](const Result<>& saved) {
        if (!saved)
            return done(fail(saved.error()));
        if (const auto useful = requireUse(); !useful) {
            m_services.store.writer->queue(database::removeGrant(decision.id));
            return done(fail(useful.error()));
        }
        const bool running = m_runs.contains(request.sandbox);
        m_grants.add(decision);
        emit grantsChanged();
        if (running && decision.allow)
            settle(request, decision, Answer::By::User, [done, decision](const Result<>& applied) {
                done(applied ? Result<Grant>(decision) : fail(applied.error()));
            });
        else
            done(decision);
        spread(decision);
        queueChanged();
    };
    m_services.commitSynced(database::saveDecision(made->toRow(), now, true), onDisk,
                            eventOfDecision(*sandbox, *made));
}

void Approvals::carryOut(const Grant& decision, const loop::Done<>& done)
{
    const SandboxPtr sandbox = m_registry.findById(decision.sandbox);
    // The run may have ended while the decision was being written.
    const auto taken = m_queue.take([&](const Request& request) { return request.id == decision.id; });
    const bool kept = taken.empty()
                          ? decision.scope == Scope::Project || (decision.scope == Scope::Hour && sandbox)
                          : isKept(decision, taken.front());
    if (kept) {
        m_grants.add(decision);
        emit grantsChanged();
    } else if (decision.scope != Scope::Once) {
        m_services.store.writer->queue(database::removeGrant(decision.id));
    }
    if (taken.empty() || (kept && decision.scope == Scope::Once && taken.front().holds.empty()))
        done({});
    else
        settle(taken.front(), decision, Answer::By::User, done);
    if (kept && decision.scope != Scope::Once)
        spread(decision);
    queueChanged();
}

void Approvals::settle(const Request& request, const Grant& grant, Answer::By by, const loop::Done<>& done)
{
    const RequestKind& kind = kindOf(grant.kind);
    const bool applies = grant.allow && kind.apply;
    const bool waits = applies && !kind.appliesSlowly;
    if (!applies)
        tell(request, approvals::answerOf(grant, by));
    else
        applyIn(m_registry.findById(request.sandbox), grant,
                [this, request, grant, by, done = waits ? done : nullptr](const Result<std::string>& text) {
                    Answer answer = approvals::answerOf(grant, by);
                    if (text)
                        answer.text = *text;
                    else
                        answer = {
                            .by = Answer::By::Failure, .rule = text.error().message(), .request = grant.id};
                    if (!text && by == Answer::By::User)
                        dropGrant(grant.id);
                    tell(request, answer);
                    if (done)
                        done(text ? Result<>() : fail(text.error()));
                });
    if (done && !waits)
        done({});
}

// A standing answer also settles what else it covers, here and in the project's other sandboxes.
void Approvals::spread(const Grant& grant)
{
    if (std::ranges::find(grants(), grant.id, &Grant::id) == grants().end())
        return;
    const auto covered = [&](const Request& request) {
        return !request.beingAnswered && covers(grant, request) && findGrant(request)->allow == grant.allow;
    };
    for (const auto& request : m_queue.take(covered))
        settle(request, grant, Answer::By::Grant);
    for (const auto& sandbox : m_registry.sandboxes())
        if (grant.allow && sandbox->id() != grant.sandbox && standsIn(grant, *sandbox))
            applyUnasked(sandbox, grant);
}

void Approvals::applyUnasked(const SandboxPtr& sandbox, const Grant& grant, const loop::Token& pending)
{
    if (!kindOf(grant.kind).apply || !m_runs.contains(sandbox->id()))
        return;
    applyIn(sandbox, grant, [this, sandbox, grant, pending](const Result<std::string>& text) {
        if (text || !m_runs.contains(sandbox->id()))
            return;
        const std::string notice =
            "your grant of " + text::visible(grant.target) + " is not in effect: " + text.error().message();
        sandbox->addNotice(notice);
        sandbox->run()->tell(notice);
    });
}

void Approvals::applyIn(const SandboxPtr& sandbox, const Grant& grant, loop::Done<std::string> done)
{
    const RequestKind& kind = kindOf(grant.kind);
    if (!m_runs.contains(sandbox->id()) || sandbox->run()->isEnding())
        return done(fail(Error::Code::State, "the sandbox has stopped"));
    if (grant.scope == Scope::Once)
        return kind.apply(sandbox, grant, std::move(done));

    auto& slot = m_runs.at(sandbox->id()).applications[grant.id];
    if (slot && slot->text)
        return done(*slot->text);
    if (slot)
        return slot->waiting.push_back(std::move(done));
    slot = std::make_shared<Application>(Application{{}, {std::move(done)}, grant});
    rememberGrants();
    kind.apply(sandbox, grant, [this, sandbox, grant, application = slot](Result<std::string> text) {
        const auto run = m_runs.find(sandbox->id());
        const bool sameRun = run != m_runs.end() && run->second.applications.contains(grant.id) &&
                             run->second.applications.at(grant.id) == application;
        if (text && sameRun && std::ranges::find(grants(), grant.id, &Grant::id) == grants().end()) {
            run->second.takenBack.push_back(grant);
            if (const auto& revoke = kindOf(grant.kind).revoke)
                revoke(sandbox, grant, {});
            text = fail(Error::Code::Cancelled, "the grant was taken back");
        }
        if (text)
            application->text = *text;
        else if (sameRun)
            run->second.applications.erase(grant.id);
        rememberGrants();
        for (const auto& waiting : std::exchange(application->waiting, {}))
            waiting(text);
    });
}

void Approvals::revoke(const std::string& id, const loop::Done<>& done)
{
    const auto grant = std::ranges::find(grants(), id, &Grant::id);
    if (grant == grants().end())
        return done(fail(Error::Code::NotFound,
                         "there is no grant \"" + text::visible(id) + "\"; `paddock grants` lists them"));
    for (const auto& sandbox : m_registry.sandboxes())
        if (sandbox->id() == grant->sandbox || (sandbox->run() && standsIn(*grant, *sandbox)))
            sandbox->recorder()->record(
                api::RevokeEvent{.requestKind = grant->kind, .target = grant->target});
    const auto outcome = std::make_shared<Result<>>();
    const auto answer = loop::whenReleased(*this, [outcome, done] { done(*outcome); });
    // Only a transaction that changes something is synced, so this goes before the removal that is queued.
    m_services.commitSynced(database::removeGrant(id),
                            [outcome, answer](const Result<>& saved) { *outcome = saved; });
    // Taking something away need not wait for the disk.
    dropGrant(id, loop::whenReleased(*this, [answer] {}, grantPatience));
}

void Approvals::dropGrant(const std::string& id, const loop::Token& pending)
{
    dropGrants([id](const Grant& grant) { return grant.id == id; }, pending);
}

void Approvals::dropGrants(const std::function<bool(const Grant&)>& matches, const loop::Token& pending)
{
    const auto dropped = m_grants.take(matches);
    if (dropped.empty())
        return;
    ++m_revoking;
    const auto revoking = loop::whenReleased(*this, [this, pending] {
        --m_revoking;
        rememberGrants();
    });
    for (const auto& grant : dropped) {
        m_services.store.writer->queue(database::removeGrant(grant.id));
        for (auto& [id, run] : m_runs) {
            // One that is still being applied is taken back when that is done.
            const auto applied = run.applications.find(grant.id);
            if (applied == run.applications.end() || !applied->second->text)
                continue;
            run.applications.erase(applied);
            // Until it is taken back, which may take a while, the next daemon would have to do that.
            run.takenBack.push_back(grant);
            if (const auto& revoke = kindOf(grant.kind).revoke)
                revoke(m_registry.findById(id), grant, revoking);
        }
    }
    emit grantsChanged();
}

} // namespace paddock::supervisor
