#include "core/features/interception/interception.h"

#include "core/features/interception/questions.h"
#include "core/network/http/authority.h"
#include "core/network/secrets/run_secrets.h"
#include "core/supervisor/approvals/hosts.h"

#include <QPointer>
#include <algorithm>

namespace paddock::interception {

using supervisor::Sandbox;
using supervisor::SandboxPtr;

Interception::Interception(supervisor::Services& services, supervisor::Registry& registry,
                           supervisor::Approvals& approvals)
    : m_services(services), m_registry(registry), m_approvals(approvals), m_certifying(services.workers)
{
    connect(&registry, &supervisor::Registry::runBegan, this, &Interception::onRunBegan);
    connect(&registry, &supervisor::Registry::changed, this, &Interception::onChanged);
    connect(&registry, &supervisor::Registry::policyChanged, this,
            [this](const SandboxPtr& sandbox) { publish(*sandbox); });
    connect(&approvals, &supervisor::Approvals::grantsChanged, this, [this] {
        for (const auto& sandbox : m_registry.sandboxes())
            publish(*sandbox);
    });
    approvals.addKind(httpRequestKind([this](const Sandbox& sandbox) { return planOf(sandbox); }));
}

template <typename T>
void Interception::serve(const SandboxPtr& sandbox)
{
    sandbox->run()->questions().serve<T>(
        [this, weak = std::weak_ptr(sandbox)](const T& question, const Asking<T>& asking) {
            return answer(weak.lock(), question, asking);
        });
}

void Interception::onRunBegan(const SandboxPtr& sandbox)
{
    m_runs.add(*sandbox->run(), std::make_unique<InRun>()).budget =
        new TokenBudget(m_services, m_approvals, *sandbox);
    serve<runner::HeldRequest>(sandbox);
    serve<runner::NeedLeaf>(sandbox);
    serve<runner::NeedService>(sandbox);
    publish(*sandbox);
    if (sandbox->spec().dryRun && sandbox->policy()->network.http.empty())
        sandbox->addNotice(
            "this dry run holds nothing back, because no host has an HTTP rule; add [[network.http]] "
            "rules for the hosts whose writes you want to rehearse");
    if (sandbox->stored().limits.tokens && sandbox->spec().agent.empty() &&
        planOf(*sandbox).namedHosts().empty())
        sandbox->addNotice("the limit on tokens holds only for hosts that have a secret or an HTTP rule");
}

void Interception::onChanged(const Sandbox& sandbox)
{
    const InRun* state = m_runs.find(sandbox.liveRun());
    if (!state || !state->budget)
        return;
    if (state->tokens != TokenBudget::allowanceOf(sandbox))
        publish(sandbox);
    state->budget->review();
}

http::Plan Interception::planOf(const Sandbox& sandbox) const
{
    const auto& network = sandbox.policy()->network;
    http::Plan plan{.byDefault = network.byDefault.value,
                    .permits = permitsOf(m_approvals.grantsFor(sandbox)),
                    .dryRun = sandbox.spec().dryRun,
                    .tokens = TokenBudget::allowanceOf(sandbox)};
    for (const auto& setting : network.http)
        plan.rules.push_back({setting.value, setting.origin.words()});
    for (const auto& held : sandbox.run()->secrets().held())
        if (!held.secret.plain)
            plan.secrets.push_back({held.secret.env, held.placeholder, held.value, held.secret.hosts,
                                    held.ends, held.secret.gateways, held.secret.besideLogin});
    return plan;
}

void Interception::publish(const Sandbox& sandbox)
{
    supervisor::Run* run = sandbox.liveRun();
    InRun* state = m_runs.find(run);
    if (!state)
        return;
    const http::Plan plan = planOf(sandbox);
    state->tokens = plan.tokens;
    // An adopted runner may have a plan that the last daemon did not live to take back.
    if (state->plan.empty() && plan.rules.empty() && plan.secrets.empty() && !run->isAdopted())
        return;
    if (const auto encoded = codec::encode(plan); std::exchange(state->plan, encoded) == encoded)
        return;
    run->runner().send(runner::SetHttpPlan{plan});
    certifyAhead(*run, *state, plan);
}

// So that new connections go on without a daemon. A host that only a pattern names has to wait for one.
void Interception::certifyAhead(supervisor::Run& run, InRun& state, const http::Plan& plan)
{
    constexpr std::size_t mostAhead = 128;
    for (const auto& host : plan.namedHosts()) {
        if (state.leaves.size() >= mostAhead || !state.leaves.insert(host.text()).second)
            continue;
        m_certifying.run(std::bind_front(http::issueLeaf, m_services.places.state, host),
                         [host, asker = QPointer(&run)](const Result<std::string>& pem) {
                             if (asker && pem)
                                 asker->runner().send(runner::SetLeaf{host.text(), *pem});
                         });
    }
}

Interception::Pending Interception::answer(const SandboxPtr& sandbox, const runner::NeedLeaf& need,
                                           const Asking<runner::NeedLeaf>& asking)
{
    const http::Plan plan = planOf(*sandbox);
    if (!plan.knows(need.host) && std::ranges::count(plan.namedHosts(), need.host) == 0) {
        asking.answer(fail(Error::Code::Untrusted, "TLS is not opened for " + need.host.text()));
        return nullptr;
    }
    const auto wanted = std::make_shared<bool>();
    m_certifying.run(
        [state = m_services.places.state, host = need.host, still = std::weak_ptr(wanted)]()
            -> Result<std::string> { return still.expired() ? std::string() : http::issueLeaf(state, host); },
        [asking](const Result<std::string>& pem) { asking.answer(pem); });
    return wanted;
}

Interception::Pending Interception::answer(const SandboxPtr& sandbox, const runner::HeldRequest& held,
                                           const Asking<runner::HeldRequest>& asking)
{
    if (held.request.forTokens)
        return m_runs.find(sandbox->run())->budget->askForMore(held.request, asking);
    const auto onAnswer = [this, run = QPointer(sandbox->run()), asking](const approvals::Answer& given) {
        InRun* state = m_runs.find(run);
        if (!state)
            return;
        // Identical requests share a card, and one yes must not make ten payments.
        const bool isSpent = given.allow && given.scope == api::Scope::Once &&
                             std::exchange(state->spentAnswer, given.request) == given.request;
        asking.answer(
            {given.allow && !isSpent, isSpent ? "a yes for once went to an identical request" : given.rule});
    };
    return m_approvals.askForRunner(sandbox, cardOf(held.request), asking.ancestry, onAnswer);
}

Interception::Pending Interception::answer(const SandboxPtr& sandbox, const runner::NeedService& need,
                                           const Asking<runner::NeedService>& asking)
{
    const bool isNamed = std::ranges::any_of(sandbox->policy()->network.http, [&](const auto& rule) {
        return rule.value.action == policy::HttpRule::Action::Mock &&
               rule.value.mock.sandbox == need.sandbox && rule.value.mock.port == need.port;
    });
    const auto service = m_registry.find(need.sandbox);
    constexpr long mostDialling = 256;
    const auto dialling = m_runs.find(sandbox->run())->dialling;
    if (!isNamed)
        asking.answer(fail(Error::Code::Untrusted, "no rule names that sandbox"));
    else if (dialling.use_count() > mostDialling)
        asking.answer(fail(Error::Code::Limit, "too many connections to it are being made"));
    else if (!service || !(*service)->liveRun())
        asking.answer(fail(Error::Code::State, "that sandbox is not running"));
    else
        (*service)->run()->runner().connectInside(need.port,
                                                  [asking, dialling](Result<sys::UniqueFd> socket) {
                                                      if (!socket)
                                                          return asking.answer(fail(socket.error()));
                                                      backend::Fds fds;
                                                      fds.push_back(std::move(*socket));
                                                      asking.answer({}, std::move(fds));
                                                  });
    return nullptr;
}

} // namespace paddock::interception
