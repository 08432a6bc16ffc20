#include "core/supervisor/desk.h"

#include "core/supervisor/run.h"
#include "core/text/bytes.h"
#include "core/text/words.h"

#include <nlohmann/json.hpp>

namespace paddock::supervisor {

using approvals::Grant;

Desk::Desk(Services& services, Registry& registry) : m_services(services), m_registry(registry)
{
    m_clock.setInterval(250);
    connect(&m_clock, &QTimer::timeout, this, &Desk::expire);
    connect(&registry, &Registry::removed, this, [this](const Sandbox& sandbox) {
        dropGrants([&](const Grant& grant) {
            return grant.sandbox == sandbox.record.id && grant.scope != "project";
        });
    });
}

Result<> Desk::load()
{
    for (auto& grant : TRY(store::readGrants(m_services.store.reader)))
        m_grants.add(std::move(grant));
    dropGrants([](const Grant& grant) { return grant.scope == "run" || grant.scope == "once"; });
    expire();
    return {};
}

policy::NetworkRules Desk::rulesFor(const Sandbox& sandbox) const
{
    return m_grants.applyTo(sandbox.run->ownRules(), sandbox.record.id, sandbox.record.spec.project);
}

void Desk::attend(const SandboxPtr& sandbox)
{
    const Run* run = sandbox->run.get();
    Sandbox* owner = sandbox.get();
    connect(run, &Run::held, this,
            [this, owner](const auto& event, const auto& ancestry) { onHeld(*owner, event, ancestry); });
    connect(run, &Run::released, this, [this, owner](gate::Hold hold) {
        m_queue.release(owner->record.id, hold);
        queueChanged();
    });
    connect(run, &Run::ended, this, [this, id = sandbox->record.id] {
        m_queue.removeAllOf(id);
        queueChanged();
        dropGrants([&](const Grant& grant) {
            return grant.sandbox == id && (grant.scope == "run" || grant.scope == "once");
        });
    });
}

void Desk::onHeld(Sandbox& sandbox, const gate::ConnectEvent& event, const std::vector<std::string>& ancestry)
{
    const auto now = text::nowMs();
    approvals::Request candidate{.sandbox = sandbox.record.id,
                                 .target = event.target,
                                 .isPrivate = event.isPrivate,
                                 .address = event.address,
                                 .process = event.process,
                                 .pid = event.pid,
                                 .ancestry = ancestry,
                                 .created = now};
    if (const Grant* once = m_grants.findOnce(candidate)) {
        sandbox.run->gate().decide(event.hold(), true, approvals::describe(*once));
        // A yes to a private address also gets its connection past the question about the name.
        if (once->isPrivate == event.isPrivate)
            dropGrants([id = once->id](const Grant& grant) { return grant.id == id; });
        return;
    }
    if (!sandbox.record.spec.ask)
        return sandbox.run->gate().decide(event.hold(), false, "--no-ask");
    const auto [request, fresh] =
        m_queue.hold(std::move(candidate), event.hold(), now + sandbox.record.spec.hold.count());
    if (fresh) {
        sandbox.recorder->record("request", {{"request", request.id}, {"target", request.target}});
        sandbox.run->tell((event.process.empty() ? "a program" : text::visible(event.process)) +
                          " wants to connect to " + request.target +
                          (request.isPrivate ? " at the private address " + request.address : "") +
                          "; answer in the window, or with `paddock approve " + request.id +
                          "` or `paddock deny " + request.id + "`");
    }
    queueChanged();
}

void Desk::answer(const std::string& id, bool allow, const std::string& scope,
                  const loop::Done<approvals::Request>& done)
{
    if (const auto valid = approvals::checkScope(scope); !valid)
        return done(fail(valid.error()));
    approvals::Request* request = m_queue.find(id);
    if (!request || request->beingAnswered)
        return done(
            fail(Error::Code::NotFound, "there is no request \"" + text::visible(id) +
                                            "\", or it has been answered; `paddock pending` lists them"));
    request->beingAnswered = true;
    const auto now = text::nowMs();
    const Grant decision = approvals::makeDecision(
        *request, m_registry.findById(request->sandbox)->record.spec.project, allow, scope, now);
    const auto onDisk = [this, decision, done, answered = *request](const Result<>& saved) {
        approvals::Request* waiting = m_queue.find(decision.id);
        if (!saved && waiting)
            waiting->beingAnswered = false;
        if (!saved)
            return done(fail(saved.error()));
        // A yes for once that finds nothing waiting is kept for the next connection.
        apply(decision, decision.scope != "once" || (decision.allow && waiting && waiting->holds.empty()));
        done(answered);
    };
    m_services.commitSynced(store::saveDecision(decision, now, scope != "once"), onDisk);
}

void Desk::apply(const Grant& decision, bool asGrant)
{
    const SandboxPtr sandbox = m_registry.findById(decision.sandbox);
    if (sandbox)
        sandbox->recorder->record("decision", {{"request", decision.id},
                                               {"target", decision.target},
                                               {"verdict", decision.allow ? "allow" : "deny"},
                                               {"scope", decision.scope},
                                               {"by", "user"}});
    const approvals::Request* request = m_queue.find(decision.id);
    if (asGrant) {
        m_grants.add(decision);
        // The run may have ended while the decision was being written.
        dropGrants([&](const Grant& grant) {
            return grant.id == decision.id &&
                   ((grant.scope == "run" && !request) || (grant.scope != "project" && !sandbox));
        });
        applyGrants();
    }
    // New rules decide the held connections themselves, and can take them back when revoked.
    if (request && decision.scope == "once")
        decide(*request, decision.allow, approvals::describe(decision));
    m_queue.remove(decision.id);
    queueChanged();
}

void Desk::decide(const approvals::Request& request, bool allow, const std::string& rule)
{
    const SandboxPtr sandbox = m_registry.findById(request.sandbox);
    for (const auto& [hold, deadline] : request.holds)
        sandbox->run->gate().decide(hold, allow, rule);
}

void Desk::revoke(const std::string& id, const loop::Done<>& done)
{
    const auto revoked = m_grants.take([&](const Grant& grant) { return grant.id == id; });
    if (revoked.empty())
        return done(fail(Error::Code::NotFound,
                         "there is no grant \"" + text::visible(id) + "\"; `paddock grants` lists them"));
    // Taking something away need not wait for the disk.
    applyGrants();
    const Grant& grant = revoked.front();
    for (const auto& sandbox : m_registry.sandboxes())
        if (sandbox->record.id == grant.sandbox ||
            (grant.scope == "project" && sandbox->run && sandbox->record.spec.project == grant.project))
            sandbox->recorder->record("revoke", {{"target", grant.target}});
    m_services.store.writer->queue(store::removeGrant(id));
    m_services.commitSynced({}, done);
}

void Desk::dropGrants(const std::function<bool(const Grant&)>& matches)
{
    const auto dropped = m_grants.take(matches);
    for (const auto& grant : dropped)
        m_services.store.writer->queue(store::removeGrant(grant.id));
    if (!dropped.empty())
        applyGrants();
}

void Desk::applyGrants()
{
    for (const auto& sandbox : m_registry.sandboxes())
        if (sandbox->run && !sandbox->run->isEnding())
            sandbox->run->gate().setRules(std::make_shared<policy::NetworkRules>(rulesFor(*sandbox)));
    emit grantsChanged();
}

void Desk::expire()
{
    const auto now = text::nowMs();
    for (const auto& request : m_queue.expire(now)) {
        m_registry.findById(request.sandbox)
            ->recorder->record("decision", {{"request", request.id},
                                            {"target", request.target},
                                            {"verdict", "deny"},
                                            {"scope", "once"},
                                            {"by", "timeout"}});
        decide(request, false, "no answer in time");
        queueChanged();
    }
    dropGrants([&](const Grant& grant) { return grant.expires != 0 && grant.expires <= now; });
    if (std::ranges::any_of(grants(), &Grant::expires) ||
        std::ranges::any_of(requests(), &approvals::Request::expires))
        m_clock.start();
    else
        m_clock.stop();
}

void Desk::queueChanged()
{
    if (!m_clock.isActive())
        m_clock.start();
    for (const auto& sandbox : m_registry.sandboxes()) {
        const auto waiting = static_cast<std::size_t>(
            std::ranges::count_if(requests(), [&](const approvals::Request& request) {
                return request.sandbox == sandbox->record.id && !request.holds.empty();
            }));
        if (std::exchange(sandbox->waiting, waiting) != waiting)
            emit m_registry.changed(*sandbox);
    }
    emit requestsChanged();
}

} // namespace paddock::supervisor
