#include "core/supervisor/approvals/grants.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <charconv>

namespace paddock::approvals {
namespace {

const std::map<std::string, std::string>& scopeWords()
{
    static const std::map<std::string, std::string> words{
        {"once", "once"}, {"run", "for this run"}, {"1h", "for 1 hour"}, {"project", "for this project"}};
    return words;
}

constexpr std::size_t longestNote = 1000;

Result<std::string> scopeOf(const Request& request, const Reply& reply)
{
    if (reply.scope.empty())
        return reply.allow ? request.scopes.front() : "once";
    if (!scopeWords().contains(reply.scope))
        return fail(Error::Code::Invalid,
                    "\"" + text::visible(reply.scope) + "\" is not a scope; use once, run, 1h or project");
    if (!reply.allow || std::ranges::count(request.scopes, reply.scope) != 0)
        return reply.scope;
    if (reply.scope == "project")
        return request.scopes.back();
    if (request.scopes.front() == "once")
        return request.scopes.front();
    return fail(Error::Code::Invalid, "this request cannot be allowed " + scopeWords().at(reply.scope) +
                                          "; use " + text::join(request.scopes, " or "));
}

Result<std::string> choiceOf(const Request& request, const Reply& reply)
{
    std::vector<std::string> ids;
    std::ranges::transform(request.choices, std::back_inserter(ids), &Choice::id);
    if (reply.choice.empty())
        return ids.empty() || !reply.allow ? std::string() : ids.front();
    if (std::ranges::count(ids, reply.choice) == 0)
        return fail(Error::Code::Invalid,
                    "this request has no choice \"" + text::visible(reply.choice) + "\"; " +
                        (ids.empty() ? "leave it out" : "use " + text::join(ids, " or ")));
    return reply.choice;
}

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

std::string riskOfHost(bool isPrivate)
{
    return isPrivate ? "This reaches your own machine or network, where services often ask for no login."
                     : "Anything that the sandbox can read could be sent to this host.";
}

Result<Grant> makeDecision(const Request& request, const std::string& project, const Reply& reply,
                           std::int64_t now)
{
    if (reply.note.size() > longestNote)
        return fail(Error::Code::Limit, "the note is longer than 1000 bytes; shorten it");
    Grant grant{request.id,     request.sandbox,   project,    request.kind,
                request.target, request.isPrivate, reply.allow};
    grant.scope = TRY(scopeOf(request, reply));
    grant.choice = TRY(choiceOf(request, reply));
    if (reply.allow && !request.confirmation.empty() && !reply.confirmed)
        return fail(Error::Code::State, text::visible(request.confirmation) +
                                            " To allow it all the same, answer again with --confirm");
    grant.expires = grant.scope == "1h" ? now + 3'600'000 : 0;
    grant.data = request.data;
    grant.note = reply.note;
    return grant;
}

std::string describe(const Grant& grant)
{
    const auto words = scopeWords().find(grant.scope);
    return (words == scopeWords().end() ? "you" : "you, " + words->second) +
           (grant.note.empty() ? "" : ", with the note: " + grant.note);
}

Answer answerOf(const Grant& grant, Answer::By by)
{
    return {grant.allow, by, describe(grant), grant.note, {}, grant.scope, grant.choice, grant.id};
}

bool appliesIn(const Grant& grant, const std::string& sandbox, const std::string& project)
{
    return grant.scope == "project" ? grant.project == project : grant.sandbox == sandbox;
}

bool covers(const Grant& grant, const Question& question)
{
    if (grant.kind != question.kind)
        return false;
    return grant.kind == "host" ? coversHost(grant, question)
                                : grant.target == question.target && grant.data == question.data;
}

std::vector<Grant> Grants::take(const std::function<bool(const Grant&)>& matches)
{
    std::vector<Grant> taken;
    std::ranges::copy_if(m_grants, std::back_inserter(taken), matches);
    std::erase_if(m_grants, matches);
    return taken;
}

policy::NetworkRules Grants::applyTo(policy::NetworkRules rules, const std::string& sandbox,
                                     const std::string& project) const
{
    for (const auto& grant : m_grants) {
        if (grant.kind != "host" || grant.scope == "once" || !appliesIn(grant, sandbox, project))
            continue;
        if (auto rule = policy::parseHostRule(grant.target, describe(grant)))
            (!grant.allow      ? rules.deny
             : grant.isPrivate ? rules.allowPrivate
                               : rules.allow)
                .push_back(std::move(*rule));
    }
    return rules;
}

} // namespace paddock::approvals
