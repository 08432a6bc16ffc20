#include "core/features/policy/preview.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/features/interception/questions.h"
#include "core/network/gate/admission.h"
#include "core/network/http/decision.h"
#include "core/network/presets/outside.h"
#include "core/supervisor/approvals/grants.h"
#include "core/supervisor/approvals/hosts.h"

#include <algorithm>

namespace paddock::preview {
namespace {

struct Asked {
    http::Destination destination;
    std::string method = "GET";
    std::string target; ///< Empty if only a host was named.
};

Result<Asked> readAsked(std::string_view written)
{
    const auto words = text::split(text::trim(written), ' ');
    const std::string address = words.empty() ? "" : words.back();
    const auto scheme = address.find("://");
    const auto slash = address.find('/', scheme == std::string::npos ? 0 : scheme + 3);
    const auto named = supervisor::destinationOf(TRY(policy::parseHostRule(address.substr(0, slash))).text());
    if (!named || words.size() > 2)
        return fail(Error::Code::Invalid, "name one host, such as docs.rs, git.example.com:22 or "
                                          "POST https://api.example.com/send");
    const std::uint16_t port = named->port.value_or(address.starts_with("http://") ? 80 : 443);
    Asked asked{{named->host, port, port != 80 && !address.starts_with("http://")}};
    if (words.size() == 2) {
        asked.method = words.front();
        std::ranges::transform(asked.method, asked.method.begin(),
                               [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
    }
    if (slash != std::string::npos || words.size() == 2)
        asked.target = slash == std::string::npos ? "/" : address.substr(slash, address.find('#') - slash);
    return asked;
}

Result<policy::NetworkRules> rulesOf(const Premise& premise)
{
    const auto outside =
        TRY(presets::resolveOutside(premise.policy.network, premise.caller, premise.project));
    auto rules = outside.addTo(premise.policy.network.rules());
    for (const auto& [secret, origin] : premise.policy.secrets) {
        const bool unset = secret.source() == policy::Secret::Source::Environment &&
                           premise.caller.variable(secret.sourceName()).empty();
        const std::int64_t ends = secret.endsAt(text::nowMs());
        if (!secret.ask && !(secret.optional && unset) && (ends == 0 || ends > text::nowMs()))
            for (const auto& host : secret.hosts)
                rules.allow.push_back(host.withSource("secret " + secret.env));
    }
    return supervisor::withGrants(std::move(rules), premise.grants);
}

Answer aboutRequest(const http::Plan& plan, const Asked& asked)
{
    const auto& [host, port, tls] = asked.destination;
    const http::Head head{.method = asked.method,
                          .target = asked.target.empty() ? "/" : asked.target,
                          .fields = {{"Host", host.withPort(port)}}};
    const auto ruling = http::judge(plan, asked.destination, head, text::nowMs());
    constexpr std::array verdicts{Verdict::Deny, Verdict::Allow, Verdict::Ask, Verdict::Mock, Verdict::Mock};
    return {verdicts.at(static_cast<std::size_t>(ruling.action)), ruling.rule,
            asked.target.empty()
                ? "This host has HTTP rules, and that is the answer for GET /. Add a method and a "
                  "path to try another request."
                : ""};
}

Answer aboutLocalhost(const Premise& premise, std::uint16_t port)
{
    for (const auto& [allowed, origin] : premise.policy.network.hostPorts)
        if (allowed == port)
            return {Verdict::Allow, "host_ports " + std::to_string(port) + " (" + origin.words() + ")"};
    for (const auto& grant : premise.grants)
        if (grant.kind == api::RequestKind::Port && grant.allow && grant.target == std::to_string(port))
            return {Verdict::Allow, approvals::describe(grant)};
    return {Verdict::Deny, "a sandbox has a localhost of its own",
            "A port of yours is there only if you bring it in."};
}

} // namespace

Result<Answer> aboutHost(const Premise& premise, std::string_view written)
{
    const Asked asked = TRY(readAsked(written));
    const auto& [host, port, tls] = asked.destination;
    if (host.text() == "localhost" || host.text() == "::1" ||
        (host.address() && host.text().starts_with("127.")))
        return aboutLocalhost(premise, port);

    http::Plan plan{.byDefault = premise.policy.network.byDefault.value,
                    .permits = interception::permitsOf(premise.grants)};
    for (const auto& [rule, origin] : premise.policy.network.http)
        plan.rules.push_back({rule, origin.words()});
    const http::Rule* opening = plan.firstOpening(host, port);
    gate::Admission admission(host, port, {});
    if (opening)
        admission.setOpening(opening->words());
    const auto ruling = admission.judge(TRY(rulesOf(premise)));
    if (ruling.verdict != policy::Verdict::Allow)
        return Answer{ruling.verdict == policy::Verdict::Hold ? Verdict::Ask : Verdict::Deny, ruling.rule};
    if (opening || (!asked.target.empty() && plan.firstRuleFor(host, port)))
        return aboutRequest(plan, asked);
    return Answer{Verdict::Allow, ruling.rule,
                  host.address() || ruling.rule.starts_with("allow_private")
                      ? ""
                      : "If the name leads to a private or denied address, that is decided as well."};
}

} // namespace paddock::preview
