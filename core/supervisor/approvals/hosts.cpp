#include "core/supervisor/approvals/hosts.h"

#include "core/network/secrets/run_secrets.h"
#include "core/setup/blueprint/built.h"
#include "core/supervisor/sandboxes/run.h"

#include <charconv>

namespace paddock::supervisor {
namespace {

using approvals::Grant;
using approvals::GrantUse;
using approvals::Question;
using approvals::Scope;

bool coversHost(const Grant& grant, const Question& question)
{
    if (grant.allow && question.isPrivate && !grant.isPrivate)
        return false;
    if (grant.target == question.target)
        return true;
    const auto destination = destinationOf(question.target);
    const auto rule = policy::parseHostRule(grant.target);
    return rule && destination && destination->port && rule->matchesHost(destination->host) &&
           rule->matchesPort(*destination->port);
}

Result<Described> describeHost(const policy::NetworkRules& rules, const std::string& word)
{
    const std::string target = TRY(policy::parseHostRule(word)).text();
    const auto destination = destinationOf(target);
    const auto address = destination ? destination->host.address() : std::nullopt;
    Described described{hostQuestion(target, address && address->isPrivate())};
    if (!destination) {
        described.question.risk =
            "This is a pattern: anything that the sandbox can read could be sent to every host or "
            "port that it matches.";
        return described;
    }
    if (address && address->isPrivate())
        described.question.address = address->text();
    bool allowed = true;
    for (const std::uint16_t port : {destination->port.value_or(443), destination->port.value_or(80)}) {
        const auto decision = rules.decide(destination->host, port);
        if (decision.verdict == policy::Verdict::Deny && !decision.byDefault)
            return fail(Error::Code::State, "denied: " + target + ": the rule is " + decision.rule);
        allowed = allowed && decision.verdict == policy::Verdict::Allow;
    }
    if (allowed)
        described.alreadyAllowed = target + " is allowed already.";
    return described;
}

RunQuestions::Pending askAboutConnection(Approvals& approvals, const SandboxPtr& sandbox,
                                         const gate::ConnectEvent& event,
                                         const RunQuestions::Asking<runner::HeldConnection>& asking)
{
    Question question = hostQuestion(event.target, event.isPrivate);
    question.address = event.address;
    question.process = event.process;
    question.pid = event.pid;
    // A longer answer is in the gate's rules, which decide held connections and can take them back.
    const auto onAnswer = [asking](const approvals::Answer& answer) {
        if (answer.by != approvals::Answer::By::Ended && answer.scope.value_or(Scope::Once) == Scope::Once)
            asking.answer({answer.allow, answer.rule});
    };
    // A yes for a private address also gets its connection past the question about the name.
    const auto use = [isPrivate = event.isPrivate](const Grant& grant) {
        if (grant.scope != Scope::Once)
            return GrantUse::Ignores;
        return grant.isPrivate == isPrivate ? GrantUse::Spends : GrantUse::Leaves;
    };
    return approvals.askForRunner(sandbox, std::move(question), asking.ancestry, onAnswer,
                                  {.use = use, .reportsDenial = true});
}

void askAboutConnections(Approvals& approvals, const SandboxPtr& sandbox)
{
    sandbox->run()->questions().serve<runner::HeldConnection>(
        [&approvals, weak = std::weak_ptr(sandbox)](const runner::HeldConnection& held, const auto& asking) {
            return askAboutConnection(approvals, weak.lock(), held.event, asking);
        });
}

} // namespace

std::optional<Destination> destinationOf(std::string_view target)
{
    std::optional<std::uint16_t> port;
    if (const auto colon = target.rfind(':'); colon != std::string_view::npos && !target.ends_with(']')) {
        const char* end = target.data() + target.size();
        if (std::from_chars(target.data() + colon + 1, end, port.emplace()).ptr != end)
            return {};
        target = target.substr(0, colon);
    }
    if (target.starts_with('[') && target.ends_with(']'))
        target = target.substr(1, target.size() - 2);
    auto host = policy::Host::parse(target);
    return host ? std::optional(Destination{std::move(*host), port}) : std::nullopt;
}

Question hostQuestion(std::string target, bool isPrivate)
{
    return {.kind = api::RequestKind::Host,
            .target = std::move(target),
            .verb = "connect to",
            .risk = isPrivate
                        ? "This reaches your own machine or network, where services often ask for no login."
                        : "Anything that the sandbox can read could be sent to this host.",
            .isPrivate = isPrivate};
}

policy::NetworkRules withGrants(policy::NetworkRules rules, const std::vector<Grant>& grants)
{
    for (const auto& grant : grants) {
        if (grant.kind != api::RequestKind::Host || grant.scope == Scope::Once)
            continue;
        if (auto rule = policy::parseHostRule(grant.target, describe(grant)))
            (!grant.allow      ? rules.deny
             : grant.isPrivate ? rules.allowPrivate
                               : rules.allow)
                .push_back(std::move(*rule));
    }
    return rules;
}

policy::NetworkRules rulesFor(const Approvals& approvals, const Sandbox& sandbox)
{
    auto grants = approvals.grantsFor(sandbox);
    if (const auto& built = sandbox.spec().built; built && built->ownNetworkOnly && built->draft.empty())
        std::erase_if(grants,
                      [](const Grant& grant) { return grant.allow && grant.scope == Scope::Project; });
    return withGrants(sandbox.run()->secrets().allowHosts(sandbox.run()->ownRules()), grants);
}

void updateGateRules(const Approvals& approvals, const Sandbox& sandbox)
{
    if (const Run* run = sandbox.liveRun())
        run->runner().send(runner::SetRules{rulesFor(approvals, sandbox)});
}

void serveHostRequests(Registry& registry, Approvals& approvals)
{
    approvals.addKind(
        {.name = api::RequestKind::Host,
         .describe =
             [&approvals](const SandboxPtr& sandbox, const Asked& asked, const loop::Done<Described>& done) {
                 done(describeHost(rulesFor(approvals, *sandbox), asked.words.front()));
             },
         .asksAhead = true,
         .covers = coversHost});
    QObject::connect(&registry, &Registry::runBegan, &approvals,
                     [&approvals](const SandboxPtr& sandbox) { askAboutConnections(approvals, sandbox); });
    QObject::connect(&approvals, &Approvals::grantsChanged, &registry, [&registry, &approvals] {
        for (const auto& sandbox : registry.sandboxes())
            updateGateRules(approvals, *sandbox);
    });
}

} // namespace paddock::supervisor
