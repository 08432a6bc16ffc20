#include "core/features/interception/run_interception.h"

#include "core/api/types/events.h"
#include "core/base/text/bytes.h"
#include "core/features/interception/questions.h"
#include "core/network/http/decision.h"
#include "core/supervisor/sandboxes/inner_sockets.h"
#include "core/supervisor/sandboxes/run.h"

#include <QPointer>

namespace paddock::interception {
namespace {

using supervisor::SandboxPtr;
using HttpVerdict = http::RequestEvent::Verdict;

/// Times the recorder's own wait. The gate cannot be stopped meanwhile.
constexpr int longestPause = 20;

api::HttpEvent eventOf(const http::RequestEvent& event)
{
    constexpr std::array verdicts{api::HttpVerdict::Allow, api::HttpVerdict::Deny, api::HttpVerdict::Mock};
    return {.connection = event.connection,
            .host = event.host,
            .port = event.port,
            .pid = event.pid,
            .process = event.process,
            .tls = event.tls,
            .method = event.method,
            .path = event.path,
            .status = static_cast<int>(event.status),
            .verdict = verdicts.at(static_cast<std::size_t>(event.verdict)),
            .rule = event.rule,
            .sent = event.sent,
            .received = event.received,
            .durationMs = event.duration.count(),
            .secrets = event.secrets,
            .mocked = event.verdict == HttpVerdict::Mock,
            .dryRun = event.dryRun,
            .body = event.body,
            .error = event.error.value_or("")};
}

std::string targetOf(const http::RequestEvent& event)
{
    const http::Destination destination{policy::Host::parse(event.host).value(), event.port, event.tls};
    return (event.method.empty() ? "" : event.method + " ") + destination.origin() + event.path;
}

} // namespace

RunInterception::RunInterception(Interception& interception, const SandboxPtr& sandbox)
    : QObject(sandbox->run()), m_interception(interception), m_sandbox(sandbox), m_run(*sandbox->run()),
      m_interceptor(std::make_shared<http::Interceptor>(interception.m_services.places.state,
                                                        m_run.gateOptions().extraRoots,
                                                        observer(sandbox->recorder())))
{
    m_plan.byDefault = sandbox->policy()->network.byDefault.value;
    m_plan.dryRun = sandbox->spec().dryRun;
    m_plan.permits = permitsOf(interception.m_approvals.grantsFor(*sandbox));
    m_run.gate().setInterceptor(m_interceptor);
}

void RunInterception::followPolicy()
{
    const SandboxPtr sandbox = m_sandbox.lock();
    m_plan.byDefault = sandbox->policy()->network.byDefault.value;
    m_plan.rules.clear();
    for (const auto& setting : sandbox->policy()->network.http)
        m_plan.rules.push_back({setting.value, setting.origin.words()});
    publish();
}

void RunInterception::followGrants()
{
    auto permits = permitsOf(m_interception.m_approvals.grantsFor(*m_sandbox.lock()));
    if (std::exchange(m_plan.permits, permits) != permits)
        publish();
}

void RunInterception::setSecrets(std::vector<http::Secret> secrets)
{
    m_plan.secrets = std::move(secrets);
    publish();
}

void RunInterception::publish()
{
    onGate([interceptor = m_interceptor, plan = std::make_shared<const http::Plan>(m_plan)] {
        interceptor->setPlan(plan);
    });
}

// The gate's thread has ended before the run destroys this.
http::Observer RunInterception::observer(const std::shared_ptr<supervisor::Recorder>& recorder)
{
    http::Observer observer;
    observer.pace = [recorder] {
        for (int waits = 0; waits < longestPause && !recorder->waitForRoom(); ++waits) {
        }
    };
    observer.request = [this, recorder](const http::RequestEvent& event) {
        recorder->record(eventOf(event));
        if (event.verdict == HttpVerdict::Deny && !event.asked && !event.error)
            onMain([target = targetOf(event), rule = event.rule](const SandboxPtr& sandbox) {
                sandbox->run()->noteDenial({api::RequestKind::Http, target, rule});
            });
    };
    observer.secretUsed = [this](const std::string& name, const std::string& host) {
        onMain([this, name, host](const SandboxPtr& sandbox) {
            emit m_interception.secretUsed(*sandbox, name, host);
        });
    };
    observer.ask = [this](const http::Question& question, const http::Observer::Answer& answer) {
        onMain([this, question, answer](const SandboxPtr& sandbox) { ask(sandbox, question, answer); });
    };
    observer.withdraw = [this](std::uint64_t connection) {
        onMain([this, connection](const SandboxPtr&) {
            if (const auto ticket = m_tickets.extract(connection))
                m_interception.m_approvals.withdraw(ticket.mapped());
        });
    };
    observer.reach = [this](const std::string& name, std::uint16_t port,
                            const gate::Handover::OnServer& done) {
        onMain([this, name, port, done](const SandboxPtr&) { reach(name, port, done); });
    };
    return observer;
}

void RunInterception::onMain(OnMain task)
{
    m_run.post([this, task = std::move(task)] { task(m_sandbox.lock()); });
}

void RunInterception::onGate(std::function<void()> task)
{
    if (!m_run.isEnding())
        m_run.gate().tellInterceptor(std::move(task));
}

void RunInterception::ask(const SandboxPtr& sandbox, const http::Question& question,
                          const http::Observer::Answer& answer)
{
    const auto onAnswer = [self = QPointer(this), answer](const approvals::Answer& given) {
        if (!self)
            return;
        // Identical requests share a card, and one yes must not make ten payments.
        const bool isSpent = given.allow && given.scope == api::Scope::Once &&
                             std::exchange(self->m_spentAnswer, given.request) == given.request;
        self->onGate([answer, given, isSpent] {
            answer(given.allow && !isSpent,
                   isSpent ? "a yes for once went to an identical request" : given.rule);
        });
    };
    m_tickets[question.connection] = m_interception.m_approvals.ask(sandbox, cardOf(question), onAnswer);
}

void RunInterception::reach(const std::string& name, std::uint16_t port, const gate::Handover::OnServer& done)
{
    const auto hand = [self = QPointer(this), done](Result<sys::UniqueFd> socket) {
        if (self)
            self->onGate([done, held = std::make_shared<Result<sys::UniqueFd>>(std::move(socket))] {
                done(std::move(*held));
            });
    };
    const auto service = m_interception.m_registry.find(name);
    if (!service || !(*service)->liveRun())
        return hand(fail(Error::Code::State, "that sandbox is not running"));
    // connectInside() never answers if that run goes first. Only the first answer counts.
    const auto watch = connect((*service)->run(), &supervisor::Run::ended, this,
                               [hand] { hand(fail(Error::Code::State, "that sandbox has stopped")); });
    supervisor::connectInside(*(*service)->run(), port, [hand, watch](Result<sys::UniqueFd> socket) {
        if (disconnect(watch))
            hand(std::move(socket));
    });
}

} // namespace paddock::interception
