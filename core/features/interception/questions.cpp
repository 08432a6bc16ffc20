#include "core/features/interception/questions.h"

#include "core/base/digest/sha256.h"
#include "core/base/text/words.h"
#include "core/network/http/decision.h"
#include "core/supervisor/approvals/hosts.h"

#include <algorithm>
#include <fmt/format.h>

namespace paddock::interception {
namespace {

/// Question::data when the agent asked ahead, and so for any body.
constexpr std::string_view askedAhead = "ahead";

std::string withoutQuery(const std::string& target)
{
    return target.substr(0, target.find('?'));
}

/// The usual ones would only push the body out of sight.
std::string notableHeaders(const std::vector<http::Field>& headers)
{
    constexpr std::string_view usual[] = {"host",   "content-length",  "transfer-encoding", "user-agent",
                                          "accept", "accept-encoding", "accept-language",   "connection"};
    std::vector<std::string> shown;
    for (const auto& [name, value] : headers)
        if (std::ranges::count(usual, text::lowerAscii(name)) == 0 || value.size() > 200)
            shown.push_back(fmt::format("{}: {}", name, value));
    return text::join(shown, "; ");
}

/// The request that `paddock-ask http METHOD URL` means.
Result<std::pair<http::Destination, http::Head>> readAsked(const std::vector<std::string>& words)
{
    const auto usage =
        fail(Error::Code::Invalid,
             "give a method and an address, as in: paddock-ask http POST https://api.example.com/send");
    const auto parts = text::split(text::join(words, " "), ' ');
    if (parts.size() != 2 || !(parts[1].starts_with("https://") || parts[1].starts_with("http://")))
        return usage;
    const bool tls = parts[1].starts_with("https://");
    const std::string rest = withoutQuery(parts[1].substr(tls ? 8 : 7));
    const auto slash = std::min(rest.find('/'), rest.size());
    std::string bytes = fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\n\r\n", parts[0],
                                    slash == rest.size() ? "/" : rest.substr(slash), rest.substr(0, slash));
    const auto head = http::Reader(http::Reader::Kind::Request).readHead(bytes);
    const auto where = supervisor::destinationOf(rest.substr(0, slash));
    if (!head || !*head || !where)
        return usage;
    return std::pair(http::Destination{where->host, where->port.value_or(tls ? 443 : 80), tls}, **head);
}

Result<supervisor::Described> describeAhead(http::Plan plan, const supervisor::Asked& asked)
{
    const auto [destination, head] = TRY(readAsked(asked.words));
    if (!plan.firstRuleFor(destination.host, destination.port))
        return fail(Error::Code::Invalid, fmt::format("{0} has no HTTP rules; ask with: paddock-ask host {0}",
                                                      destination.host.text()));
    // The user can outweigh the default, so only a rule's refusal is final.
    if (plan.byDefault == policy::NetworkDefault::Deny)
        plan.byDefault = policy::NetworkDefault::Ask;
    plan.dryRun = false;
    const auto ruling = http::judge(plan, destination, head, text::nowMs());
    if (ruling.action == http::Decision::Action::Refuse)
        return fail(Error::Code::Invalid, ruling.refusal.message + ". " + ruling.refusal.advice);
    const bool isLimited = ruling.matched && ruling.matched->rate && !ruling.beyondRate;
    if (ruling.action != http::Decision::Action::Ask && !isLimited)
        return supervisor::Described{.alreadyAllowed = ruling.request + " needs no asking: " + ruling.rule};

    approvals::Question question{.kind = api::RequestKind::Http,
                                 .target = ruling.request,
                                 .data = std::string(askedAhead),
                                 .verb = "send"};
    question.risk =
        "It could send any number of these, with any body and query, and you would not see them first.";
    question.details = {{"Rule", ruling.rule}};
    if (isLimited)
        question.details.push_back({"Lifts the limit of", ruling.matched->rate->text});
    question.scopes = {api::Scope::Run, api::Scope::Hour, api::Scope::Project};
    return supervisor::Described{std::move(question)};
}

} // namespace

approvals::Question cardOf(const http::Question& question)
{
    approvals::Question card{
        .kind = api::RequestKind::Http, .target = question.method + " " + question.address, .verb = "send"};
    card.data = digest::sha256(http::Head{.fields = question.headers}.bytes() + question.body);
    card.risk =
        question.webSocket
            ? "This opens a WebSocket, and you will not see the messages that are sent on it."
            : "It is really sent, and cannot be taken back. A yes for longer than once covers any body and "
              "query at this address.";
    card.details = {{"Rule", question.rule}};
    if (!question.secrets.empty())
        card.details.push_back({"With the secret", text::join(question.secrets, ", ")});
    if (auto headers = notableHeaders(question.headers); !headers.empty())
        card.details.push_back({"Headers", std::move(headers)});
    if (question.body.empty())
        card.details.push_back({"Body", "none"});
    card.textLabel = "Body, " + text::count(question.body.size(), "byte");
    card.text = question.body;
    card.process = question.process;
    card.pid = question.pid;
    return card;
}

std::vector<http::Permit> permitsOf(const std::vector<approvals::Grant>& grants)
{
    std::vector<http::Permit> permits;
    for (const auto& grant : grants)
        if (grant.kind == api::RequestKind::Http && grant.allow && grant.scope != api::Scope::Once)
            permits.push_back(
                {withoutQuery(grant.target), grant.data == askedAhead, approvals::describe(grant)});
    return permits;
}

supervisor::RequestKind httpRequestKind(const std::function<http::Plan(const supervisor::Sandbox&)>& planOf)
{
    supervisor::RequestKind kind{.name = api::RequestKind::Http};
    kind.describe = [planOf](const supervisor::SandboxPtr& sandbox, const supervisor::Asked& asked,
                             const loop::Done<supervisor::Described>& done) {
        done(describeAhead(planOf(*sandbox), asked));
    };
    kind.covers = [](const approvals::Grant& grant, const approvals::Question& question) {
        if (grant.scope == api::Scope::Once || (grant.allow && question.data == askedAhead))
            return grant.target == question.target && grant.data == question.data;
        return withoutQuery(grant.target) == withoutQuery(question.target);
    };
    kind.abilities = [](const supervisor::Sandbox& sandbox) {
        std::vector<std::string> sentences;
        for (const auto& [rule, origin] : sandbox.policy()->network.http)
            sentences.push_back("HTTP rule, of which the first that matches wins: " + rule.text() +
                                (rule.rate ? ", up to " + rule.rate->text : ""));
        if (sandbox.spec().dryRun)
            sentences.emplace_back(
                "This is a dry run: writes to hosts with HTTP rules are recorded and not sent.");
        return sentences;
    };
    return kind;
}

} // namespace paddock::interception
