#include "core/features/ask/kinds.h"

namespace paddock::ask {
namespace {

Result<supervisor::Described> describeHost(const policy::NetworkRules& rules, const std::string& word)
{
    supervisor::Described described;
    approvals::Question& question = described.question;
    question.target = TRY(policy::parseHostRule(word)).text();
    const auto destination = approvals::destinationOf(question.target);
    if (!destination) {
        question.risk =
            "This is a pattern: anything that the sandbox can read could be sent to every host or "
            "port that it matches.";
        return described;
    }
    const auto& address = destination->host.address();
    question.isPrivate = address && address->isPrivate();
    question.address = question.isPrivate ? address->text() : "";
    question.risk = approvals::riskOfHost(question.isPrivate);

    bool allowed = true;
    for (const std::uint16_t port : {destination->port.value_or(443), destination->port.value_or(80)}) {
        const auto decision = rules.decide(destination->host, port);
        if (decision.verdict == policy::Verdict::Deny && !decision.byDefault)
            return fail(Error::Code::State, "denied: " + question.target + ": the rule is " + decision.rule);
        allowed = allowed && decision.verdict == policy::Verdict::Allow;
    }
    if (allowed)
        described.alreadyAllowed = question.target + " is allowed already.";
    return described;
}

} // namespace

supervisor::RequestKind hostKind(supervisor::Approvals& approvals)
{
    return {.name = "host",
            .describe = [&approvals](const supervisor::SandboxPtr& sandbox, const supervisor::Asked& asked,
                                     const loop::Done<supervisor::Described>& done) {
                done(describeHost(approvals.rulesFor(*sandbox), asked.words.front()));
            }};
}

} // namespace paddock::ask
