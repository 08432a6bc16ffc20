#include "core/approvals/grants.h"

#include "core/text/bytes.h"

#include <algorithm>

namespace paddock::approvals {
namespace {

const std::map<std::string, std::string>& scopeWords()
{
    static const std::map<std::string, std::string> words{
        {"once", "once"}, {"run", "for this run"}, {"1h", "for 1 hour"}, {"project", "for this project"}};
    return words;
}

} // namespace

Result<> checkScope(const std::string& scope)
{
    if (!scopeWords().contains(scope))
        return fail(Error::Code::Invalid,
                    "\"" + text::visible(scope) + "\" is not a scope; use once, run, 1h or project");
    return {};
}

Grant makeDecision(const Request& request, const std::string& project, bool allow, const std::string& scope,
                   std::int64_t now)
{
    return {request.id,   request.sandbox, project,
            request.kind, request.target,  request.isPrivate,
            allow,        scope,           scope == "1h" ? now + 3'600'000 : 0};
}

std::string describe(const Grant& grant)
{
    const auto words = scopeWords().find(grant.scope);
    return words == scopeWords().end() ? "you" : "you, " + words->second;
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
        if (grant.scope == "once" ||
            (grant.scope == "project" ? grant.project != project : grant.sandbox != sandbox))
            continue;
        if (auto rule = policy::parseHostRule(grant.target, describe(grant)))
            (!grant.allow      ? rules.deny
             : grant.isPrivate ? rules.allowPrivate
                               : rules.allow)
                .push_back(std::move(*rule));
    }
    return rules;
}

const Grant* Grants::findOnce(const Request& request) const
{
    const auto found = std::ranges::find_if(m_grants, [&](const Grant& grant) {
        return grant.scope == "once" && grant.sandbox == request.sandbox && grant.target == request.target &&
               (grant.isPrivate || !request.isPrivate);
    });
    return found == m_grants.end() ? nullptr : &*found;
}

} // namespace paddock::approvals
