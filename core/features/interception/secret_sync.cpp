#include "core/features/interception/secret_sync.h"

#include "core/api/types/request_events.h"
#include "core/base/text/words.h"
#include "core/features/interception/secret_requests.h"
#include "core/record/database/secret_tables.h"
#include "core/supervisor/approvals/hosts.h"
#include "core/supervisor/sandboxes/run.h"
#include "core/supervisor/sandboxes/run_credentials.h"

#include <QPointer>
#include <algorithm>

namespace paddock::interception {

using supervisor::Sandbox;
using supervisor::SandboxPtr;

namespace {

/// The record has every request. The list of secrets needs only the last, to the second.
constexpr std::int64_t useNotedEveryMs = 1000;

void recordSecret(const Sandbox& sandbox, const secrets::Held& held, api::SecretAction action)
{
    sandbox.recorder()->record(api::SecretEvent{.env = held.secret.env,
                                                .action = action,
                                                .from = held.secret.from,
                                                .hosts = held.secret.hostNames(),
                                                .plain = held.secret.plain,
                                                .ends = {held.ends}});
}

/// A secret for a run that has begun, and a trust bundle if the run had none.
struct LateSecret {
    secrets::Held held;
    std::optional<secrets::TrustBundle> bundle;
};

Result<> trustLate(const Sandbox& sandbox, const secrets::TrustBundle& bundle, const sys::Caller& caller)
{
    secrets::RunSecrets& runSecrets = sandbox.run()->secrets();
    if (!runSecrets.trustVariables.empty())
        return {};
    runSecrets.trustVariables =
        TRY(bundle.install(std::bind_front(&backend::Publisher::copy, sandbox.run()->backend().publisher()),
                           caller.environment, false));
    runSecrets.trustCameLate = true;
    sandbox.rememberRun();
    return {};
}

/// For a run that began with no reason to trust the gate's authority.
void trustForFirstRule(supervisor::Services& services, const SandboxPtr& sandbox, const sys::Caller& caller)
{
    auto make = [state = services.places.state] { return supervisor::trustBundle(state, {}); };
    services.workers.run(std::move(make), [sandbox, caller, run = QPointer(sandbox->run())](
                                              const Result<secrets::TrustBundle>& bundle) {
        if (!run || run != sandbox->run() || run->isEnding() ||
            !sandbox->run()->secrets().trustVariables.empty())
            return;
        const Result<> trusted = bundle ? trustLate(*sandbox, *bundle, caller) : fail(bundle.error());
        run->tell(trusted
                      ? std::string("HTTP rules now apply; programs that already run do not trust Paddock's "
                                    "certificates, so restart the sandbox if they need those hosts")
                      : "HTTPS to hosts with HTTP rules will fail: " + trusted.error().message());
    });
}

} // namespace

SecretSync::SecretSync(supervisor::Services& services, supervisor::Registry& registry,
                       supervisor::Approvals& approvals, Interception& interception)
    : m_services(services), m_approvals(approvals), m_interception(interception)
{
    connect(&registry, &supervisor::Registry::runBegan, this, &SecretSync::onRunBegan);
    connect(&registry, &supervisor::Registry::policyChanged, this, &SecretSync::onPolicyChanged);
    approvals.addKind(
        {.name = api::RequestKind::Secret,
         .describe =
             [](const SandboxPtr& sandbox, const supervisor::Asked& asked, const auto& done) {
                 done(describeSecretRequest(*sandbox, sandbox->run()->caller(), asked.words));
             },
         .apply = std::bind_front(&SecretSync::grant, this),
         .revoke =
             [this](const SandboxPtr& sandbox, const approvals::Grant& revoked, const loop::Token&) {
                 if (const auto* held = sandbox->run()->secrets().find(variableOf(revoked.target));
                     held && held->grant == revoked.id)
                     withdraw(*sandbox, variableOf(revoked.target));
             },
         .abilities = secretAbilities});
}

void SecretSync::onRunBegan(const SandboxPtr& sandbox)
{
    connect(sandbox->run(), &supervisor::Run::secretUsed, this,
            [this, owner = sandbox.get()](const runner::SecretUsed& use) {
                noteUse(*owner, use.name, use.host);
            });
    if (sandbox->run()->isAdopted())
        return;
    for (const auto& held : sandbox->run()->secrets().held()) {
        recordSecret(*sandbox, held, api::SecretAction::Given);
        if (held.secret.plain)
            noteUse(*sandbox, held.secret.env, {});
    }
}

void SecretSync::onPolicyChanged(const SandboxPtr& sandbox)
{
    if (!sandbox->policy()->network.http.empty() && sandbox->run()->secrets().trustVariables.empty())
        trustForFirstRule(m_services, sandbox, sandbox->run()->caller());
    const auto declared = policy::valuesOf(sandbox->policy()->secrets);
    const auto& grants = m_approvals.grants();
    for (const auto& held : std::vector(sandbox->run()->secrets().held())) {
        const auto answer = std::ranges::find(grants, held.grant, &approvals::Grant::id);
        const bool stands = answer == grants.end() ? std::ranges::count(declared, held.secret) > 0
                                                   : grantedSecret(*sandbox, *answer).has_value();
        if (stands)
            continue;
        withdraw(*sandbox, held.secret.env);
        sandbox->run()->tell("the policy for the secret " + held.secret.env +
                             " has changed, so this run no longer has it");
    }
}

void SecretSync::runSecretsChanged(const Sandbox& sandbox)
{
    sandbox.rememberRun();
    m_interception.publish(sandbox);
    updateGateRules(m_approvals, sandbox);
    sandbox.announce();
}

void SecretSync::noteUse(const Sandbox& sandbox, const std::string& env, const std::string& host)
{
    const auto* held = sandbox.run() ? sandbox.run()->secrets().find(env) : nullptr;
    const auto now = text::nowMs();
    std::erase_if(m_noted,
                  [now](const auto& noted) { return std::abs(now - noted.second) > useNotedEveryMs; });
    if (!held || !m_noted.try_emplace({sandbox.id(), env}, now).second)
        return;
    m_services.store.writer->queue(
        database::saveSecretUse({sandbox.project(), env, held->secret.from, sandbox.name(), host, now}));
}

void SecretSync::grant(const SandboxPtr& sandbox, const approvals::Grant& grant,
                       const loop::Done<std::string>& done)
{
    const sys::Caller caller = sandbox->run()->caller();
    const auto secret = grantedSecret(*sandbox, grant);
    if (!secret)
        return done(fail(secret.error()));
    auto fetch = [secret = *secret, origin = approvals::describe(grant), state = m_services.places.state,
                  owner = supervisor::ownerOf(caller, sandbox->cancelled()),
                  needsBundle = sandbox->run()->secrets().trustVariables.empty()]() -> Result<LateSecret> {
        LateSecret late;
        late.held = TRY(secrets::take(secret, origin, owner, state));
        if (needsBundle)
            late.bundle = TRY(supervisor::trustBundle(state, {}));
        return late;
    };
    auto hand = [this, sandbox, caller, id = grant.id,
                 run = QPointer(sandbox->run())](Result<LateSecret> fetched) -> Result<std::string> {
        LateSecret late = TRY(std::move(fetched));
        if (!run || run != sandbox->run() || run->isEnding())
            return fail(Error::Code::State, "the sandbox has stopped");
        if (std::ranges::count(m_approvals.grants(), id, &approvals::Grant::id) == 0)
            return fail(Error::Code::State, "the grant has been revoked");
        secrets::RunSecrets& runSecrets = run->secrets();
        if (late.bundle)
            TRY(trustLate(*sandbox, *late.bundle, caller));
        late.held.grant = id;
        supervisor::maskSecret(*sandbox->recorder(), late.held);
        recordSecret(*sandbox, late.held, api::SecretAction::Given);
        runSecrets.put(late.held);
        runSecretsChanged(*sandbox);
        return exportLines(runSecrets, late.held);
    };
    m_services.workers.run(std::move(fetch), [hand = std::move(hand), done](Result<LateSecret> late) {
        done(hand(std::move(late)));
    });
}

void SecretSync::withdraw(const Sandbox& sandbox, const std::string& env)
{
    recordSecret(sandbox, *sandbox.run()->secrets().find(env), api::SecretAction::Withdrawn);
    sandbox.run()->secrets().drop(env);
    if (!sandbox.run()->isEnding())
        runSecretsChanged(sandbox);
}

} // namespace paddock::interception
