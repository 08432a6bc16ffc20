#include "core/network/http/decision.h"

#include "core/base/text/bytes.h"
#include "core/base/text/json.h"
#include "core/base/text/words.h"
#include "core/network/http/credentials.h"
#include "core/network/http/path.h"
#include "core/network/http/token_meter.h"

#include <algorithm>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace paddock::http {
namespace {

using RuleAction = policy::HttpRule::Action;

bool includes(const policy::HostRule& rule, const policy::Host& host, std::uint16_t port)
{
    return rule.matchesHost(host) && rule.matchesPort(port);
}

bool binds(const Rule& rule, const policy::Host& host, std::uint16_t port)
{
    return rule.host.matchesHost(host) && (!rule.host.namesPort() || rule.host.matchesPort(port));
}

bool namesDestination(const Head& request, const Destination& destination)
{
    std::string_view written = request.value("host");
    if (const auto port = ":" + std::to_string(destination.port); written.ends_with(port))
        written.remove_suffix(port.size());
    if (written.starts_with('[') && written.ends_with(']'))
        written = written.substr(1, written.size() - 2);
    const auto host = policy::Host::parse(written);
    return request.count("host") == 1 && host && *host == destination.host;
}

/// Some frameworks act on these in place of the method or path that the rules saw.
bool overridesRequestLine(const Head& request)
{
    return std::ranges::any_of(request.fields, [](const Field& field) {
        std::string name = text::lowerAscii(field.name);
        std::ranges::replace(name, '_', '-');
        return name == "x-http-method-override" || name == "x-http-method" || name == "x-method-override" ||
               name == "x-original-url" || name == "x-rewrite-url";
    });
}

bool hasControlCharacter(std::string_view value)
{
    return std::ranges::any_of(value, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; });
}

/// Works one decision out, step by step. Each step returns false once it has refused.
class DecisionMaker {
public:
    DecisionMaker(const Plan& plan, const Destination& destination, const Head& request)
        : m_plan(plan), m_destination(destination), m_request(request),
          m_hasRules(plan.firstRuleFor(destination.host, destination.port) != nullptr),
          m_secrets(plan.secretsFor(destination.host, destination.port))
    {}

    Decision run(std::int64_t now)
    {
        m_decision.path = m_request.target.substr(0, m_request.target.find('?'));
        m_query = m_request.target.substr(m_decision.path.size());
        m_decision.webSocket = m_request.method == "GET" && m_request.lists("upgrade", "websocket") &&
                               m_request.lists("connection", "upgrade");
        if (!checkForm() || !choose() || !dryRun())
            return std::move(m_decision);
        prepare();
        if (m_decision.action != Decision::Action::Mock)
            addSecrets(now);
        return std::move(m_decision);
    }

private:
    bool refuse(std::string rule, Refusal refusal)
    {
        m_decision.action = Decision::Action::Refuse;
        m_decision.rule = std::move(rule);
        m_decision.refusal = std::move(refusal);
        return false;
    }

    bool refuseAsAmbiguous(const std::string& cause)
    {
        return refuse(cause, {400, "ambiguous", cause, "Send the request in a plain form."});
    }

    bool checkForm()
    {
        if (!namesDestination(m_request, m_destination))
            return refuse(
                "Host differs from the destination",
                {403, "wrong-host",
                 "the connection is to " + m_destination.host.text() + ", and Host must say so, once",
                 "Connect to the host that you mean. If it is not allowed, run: paddock-ask host HOST "
                 "--reason WHY"});
        if (!m_request.target.starts_with('/') || m_request.method == "CONNECT")
            return refuseAsAmbiguous("the request is meant for a proxy");
        if (m_request.target.contains('#'))
            return refuseAsAmbiguous("the address has a #");
        if (std::ranges::any_of(m_request.method, [](char letter) { return letter >= 'a' && letter <= 'z'; }))
            return refuseAsAmbiguous("the method is not in capitals");
        if (m_hasRules && overridesRequestLine(m_request))
            return refuseAsAmbiguous("a header overrides the method or the path");
        return true;
    }

    const Rule* firstMatch(const Path& path, Path::Reading reading) const
    {
        for (const Rule& rule : m_plan.rules)
            if (binds(rule, m_destination.host, m_destination.port) &&
                (rule.methods.empty() || std::ranges::count(rule.methods, m_request.method) > 0) &&
                path.matches(rule.path, reading))
                return &rule;
        return nullptr;
    }

    bool choose()
    {
        if (!m_hasRules) {
            m_decision.action = Decision::Action::Send;
            m_decision.rule = "the host is allowed, and has no HTTP rules";
            return true;
        }
        const auto path = Path::parse(m_decision.path);
        if (!path)
            return refuseAsAmbiguous(path.error().message());
        m_decision.path = path->text();
        m_decision.request = m_request.method + " " + m_destination.origin() + path->text();
        m_decision.matched = firstMatch(*path, Path::Reading::Strict);
        if (m_decision.matched != firstMatch(*path, Path::Reading::Loose))
            return refuseAsAmbiguous("which rule applies depends on how the server reads %2F, %5C, %25 or ;");
        return follow(m_decision.matched);
    }

    bool follow(const Rule* rule)
    {
        m_decision.rule = rule ? rule->words() : "default: " + std::string(nameOf(m_plan.byDefault));
        if (rule && rule->action == RuleAction::Deny)
            return refuse(m_decision.rule,
                          {403, "denied", "a rule denies " + m_decision.request,
                           "paddock-ask cannot override a deny rule. Tell the user what you need "
                           "and why; they can change it at " +
                               rule->source + "."});
        const bool allows =
            rule ? rule->action == RuleAction::Allow : m_plan.byDefault == policy::NetworkDefault::Log;
        m_decision.action = allows                                     ? Decision::Action::Send
                            : rule && rule->action == RuleAction::Mock ? Decision::Action::Mock
                                                                       : Decision::Action::Ask;
        for (const auto& permit : m_plan.permits) {
            if (permit.request != m_decision.request)
                continue;
            m_decision.beyondRate = m_decision.beyondRate || permit.beyondRate;
            if (m_decision.action == Decision::Action::Ask) {
                m_decision.action = Decision::Action::Send;
                m_decision.rule = permit.words;
            }
        }
        if (!rule && m_decision.action == Decision::Action::Ask &&
            m_plan.byDefault == policy::NetworkDefault::Deny)
            return refuse(m_decision.rule, {403, "denied", "no rule allows " + m_decision.request,
                                            howToAsk(m_decision.request)});
        return true;
    }

    bool dryRun()
    {
        if (!m_plan.dryRun || !m_hasRules || m_decision.action == Decision::Action::Mock)
            return true;
        if (m_decision.webSocket)
            return refuse("--dry-run", {403, "dry-run", "this is a dry run, and a WebSocket could write",
                                        "Use plain requests, or ask the user for a real run."});
        if (m_request.method != "GET" && m_request.method != "HEAD" && m_request.method != "OPTIONS") {
            m_decision.action = Decision::Action::DryRun;
            m_decision.rule = "--dry-run, in place of " + m_decision.rule;
        }
        return true;
    }

    // Any upgrade but a WebSocket's is dropped, since h2c would carry requests that no rule sees.
    void prepare()
    {
        Head& head = m_decision.shown = m_request;
        head.target = m_decision.path + m_query;
        for (const char* name : {"connection", "keep-alive", "proxy-connection", "te", "trailer", "upgrade",
                                 "http2-settings", "expect"})
            head.remove(name);
        if (m_decision.webSocket)
            head.fields.insert(head.fields.end(), {{"Connection", "Upgrade"}, {"Upgrade", "websocket"}});
        m_decision.asksModel = m_decision.action != Decision::Action::Mock &&
                               asksModel(m_request, percentDecode(m_decision.path), m_decision.webSocket);
        if (!m_secrets.empty() || m_decision.asksModel) {
            // Neither an echo nor a count of tokens could be found in what is compressed.
            head.remove("sec-websocket-extensions");
            head.remove("accept-encoding");
            head.fields.push_back({"Accept-Encoding", "identity"});
        }
        m_decision.outgoing = head;
    }

    bool addSecrets(std::int64_t now)
    {
        if (m_secrets.empty())
            return true;
        const bool standsForLogin =
            std::ranges::any_of(m_secrets, [](const Secret* secret) { return !secret->besideLogin; });
        if (const auto place = standsForLogin ? findForeignKey(m_request, m_secrets) : std::nullopt)
            return refuse(
                "a key that is not this sandbox's",
                {403, "foreign-key",
                 fmt::format("{} holds a key that was not given to this sandbox for {}", *place,
                             m_destination.host.text()),
                 fmt::format("Send ${} as it is. For another key, run: paddock-ask secret NAME --reason WHY",
                             m_secrets.front()->name)});
        m_decision.secrets = putSecretsIn(m_decision.outgoing, m_secrets);
        return std::ranges::all_of(m_decision.secrets,
                                   [&](const Secret* secret) { return checkUse(*secret, now); });
    }

    bool checkUse(const Secret& secret, std::int64_t now)
    {
        if (!m_destination.tls && std::ranges::count(secret.gateways, m_destination.origin()) == 0)
            return refuse("a secret needs TLS",
                          {403, "needs-tls", secret.name + " is never sent without verified TLS",
                           "Use an https:// address."});
        if (secret.expires != 0 && secret.expires <= now)
            return refuse(secret.name + " has expired",
                          {403, "expired", "the secret " + secret.name + " has expired",
                           "To ask the user, run: paddock-ask secret " + secret.name + " --reason WHY"});
        if (hasControlCharacter(secret.value))
            return refuse(secret.name + " is not one line",
                          {403, "bad-secret",
                           "the value of " + secret.name + " has a line break or control character",
                           "Tell the user to check where it comes from."});
        return true;
    }

    const Plan& m_plan;
    const Destination& m_destination;
    const Head& m_request;
    bool m_hasRules;
    std::vector<const Secret*> m_secrets;
    std::string m_query;
    Decision m_decision;
};

} // namespace

const Rule* Plan::firstRuleFor(const policy::Host& host, std::uint16_t port) const
{
    const auto found = std::ranges::find_if(rules, [&](const Rule& rule) { return binds(rule, host, port); });
    return found == rules.end() ? nullptr : &*found;
}

const Rule* Plan::firstOpening(const policy::Host& host, std::uint16_t port) const
{
    const auto found =
        std::ranges::find_if(rules, [&](const Rule& rule) { return includes(rule.host, host, port); });
    return found == rules.end() ? nullptr : &*found;
}

std::vector<const Secret*> Plan::secretsFor(const policy::Host& host, std::uint16_t port) const
{
    std::vector<const Secret*> found;
    for (const Secret& secret : secrets)
        if (std::ranges::any_of(secret.hosts, [&](const auto& rule) { return includes(rule, host, port); }))
            found.push_back(&secret);
    return found;
}

// Client libraries show `message` or `error.message`, and the agent may see no more than that.
std::string Refusal::json(const std::string& rule) const
{
    const std::string whole = fmt::format("Paddock: {}. {}", message, advice);
    return text::encodeJson({{"message", whole},
                             {"error", {{"type", type}, {"message", whole}}},
                             {"rule", rule},
                             {"how_to_ask", advice}}) +
           '\n';
}

Decision judge(const Plan& plan, const Destination& destination, const Head& request, std::int64_t now)
{
    return DecisionMaker(plan, destination, request).run(now);
}

std::string howToAsk(const std::string& request)
{
    const auto space = request.find(' ');
    return "To ask the user, run: " +
           text::showCommand({"paddock-ask", "http", request.substr(0, space), request.substr(space + 1)}) +
           " --reason WHY";
}

} // namespace paddock::http
