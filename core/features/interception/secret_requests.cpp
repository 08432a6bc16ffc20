#include "core/features/interception/secret_requests.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/supervisor/sandboxes/run.h"

#include <algorithm>

namespace paddock::interception {
namespace {

const policy::Secret* declaredSecret(const supervisor::Sandbox& sandbox, const std::string& env)
{
    for (const auto& setting : sandbox.policy()->secrets)
        if (setting.value.env == env)
            return &setting.value;
    return nullptr;
}

/// A grant's data: the hosts, a line end, and the source.
std::string termsOf(const policy::Secret& secret)
{
    return text::join(secret.hostNames(), " ") + '\n' + secret.from;
}

Result<policy::Secret> undeclaredSecret(const std::string& env, const std::string& from,
                                        const std::vector<std::string>& hosts)
{
    policy::Secret secret{.env = env, .from = from};
    for (const auto& host : hosts) {
        secret.hosts.push_back(TRY(policy::parseHostRule(host)));
        if (secret.hosts.back().text().starts_with("*."))
            return fail(Error::Code::Invalid,
                        "name each host; only the policy can give a secret to a wildcard");
    }
    TRY(policy::checkSecret(secret));
    return secret;
}

approvals::Question secretQuestion(const policy::Secret& secret, bool declared)
{
    const std::string hosts = text::join(secret.hostNames(), ", ");
    approvals::Question question{
        .kind = api::RequestKind::Secret,
        .target = declared ? secret.env : secret.env + " at " + hosts,
        .data = termsOf(secret),
        .verb = "use the secret",
        .risk = "It will not see the value, but can do at these hosts whatever the secret allows.",
        .details = {{"Goes to", hosts}, {"Comes from", secret.sourceInWords()}},
        .scopes = {api::Scope::Run, api::Scope::Hour, api::Scope::Project}};
    if (!secret.expires.empty())
        question.details.push_back({"Expires", secret.expires});
    if (!declared)
        question.confirmation = "The agent chose where this goes, not your policy. Whoever runs " + hosts +
                                " will get the real value of " + secret.sourceInWords() + ".";
    return question;
}

} // namespace

Result<supervisor::Described> describeSecretRequest(const supervisor::Sandbox& sandbox,
                                                    const sys::Caller& caller,
                                                    const std::vector<std::string>& words)
{
    const std::string& env = words.front();
    const std::vector hosts(words.begin() + 1, words.end());
    const auto* held = sandbox.run()->secrets().find(env);
    const auto* declared = declaredSecret(sandbox, env);
    if (declared && declared->plain)
        return fail(Error::Code::State, env + " is a plain secret, which a run gets only at its start");
    if (const auto* known = held ? &held->secret : declared)
        for (const auto& host : hosts)
            if (std::ranges::count(known->hosts, TRY(policy::parseHostRule(host)).text(),
                                   &policy::HostRule::text) == 0)
                return fail(Error::Code::Invalid,
                            env + " may go only to " + text::join(known->hostNames(), ", "));
    if (held && !held->hasEnded(text::nowMs()))
        return supervisor::Described{.alreadyAllowed = exportLines(sandbox.run()->secrets(), *held)};
    if (held && !held->grant.empty())
        return fail(Error::Code::State, env + " has expired; ask again once the user has revoked its grant");
    if (declared)
        return supervisor::Described{.question = secretQuestion(*declared, true)};
    if (hosts.empty())
        return fail(Error::Code::Invalid,
                    "the policy has no such secret, so name the hosts that need it, as in "
                    "`paddock-ask secret GITHUB_TOKEN api.github.com`");
    // Checked as a variable first, so that the error is the same whether the user has one or not.
    auto secret = TRY(undeclaredSecret(env, "env:" + env, hosts));
    if (caller.variable(env).empty())
        secret.from = "keyring:" + env;
    return supervisor::Described{.question = secretQuestion(secret, false)};
}

Result<policy::Secret> grantedSecret(const supervisor::Sandbox& sandbox, const approvals::Grant& grant)
{
    const std::string env = variableOf(grant.target);
    const auto* declared = declaredSecret(sandbox, env);
    if (declared && !declared->plain && termsOf(*declared) == grant.data)
        return *declared;
    const auto lineEnd = grant.data.find('\n');
    if (declared || env == grant.target || lineEnd == std::string::npos)
        return fail(Error::Code::State,
                    "the policy for " + text::visible(env) + " has changed since it was granted");
    return undeclaredSecret(env, grant.data.substr(lineEnd + 1),
                            text::split(grant.data.substr(0, lineEnd), ' '));
}

std::string variableOf(const std::string& target)
{
    return target.substr(0, target.find(' '));
}

std::string exportLines(const secrets::RunSecrets& runSecrets, const secrets::Held& held)
{
    std::string lines = "export " + held.secret.env + '=' + held.placeholder;
    if (runSecrets.trustCameLate)
        for (const auto& [name, value] : runSecrets.trustVariables)
            lines.append("\nexport ").append(name).append("=").append(value);
    return lines;
}

std::vector<std::string> secretAbilities(const supervisor::Sandbox& sandbox)
{
    std::vector<std::string> sentences;
    for (const auto& held : sandbox.run()->secrets().held())
        if (!held.secret.plain && !held.hasEnded(text::nowMs()))
            sentences.push_back("$" + held.secret.env +
                                " is a placeholder that works as the real key over HTTPS at " +
                                text::join(held.secret.hostNames(), ", ") + ".");
    for (const auto& [secret, origin] : sandbox.policy()->secrets)
        if (secret.ask && !sandbox.run()->secrets().find(secret.env))
            sentences.push_back("You may ask for the secret " + secret.env + ", which works at " +
                                text::join(secret.hostNames(), ", ") + ".");
    return sentences;
}

} // namespace paddock::interception
