#include "core/supervisor/approvals/grants.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>

namespace paddock::approvals {
namespace {

std::string wordsFor(Scope scope)
{
    constexpr std::array words{"once", "for this run", "for 1 hour", "for this project"};
    return words.at(static_cast<std::size_t>(scope));
}

constexpr std::size_t longestNote = 1000;

Result<Scope> scopeOf(const Request& request, const Reply& reply)
{
    if (!reply.scope)
        return reply.allow ? request.scopes.front() : Scope::Once;
    if (!reply.allow || std::ranges::count(request.scopes, *reply.scope) != 0)
        return *reply.scope;
    if (reply.scope == Scope::Project)
        return request.scopes.back();
    if (request.scopes.front() == Scope::Once)
        return Scope::Once;
    std::vector<std::string> names;
    std::ranges::transform(request.scopes, std::back_inserter(names), api::nameOf<Scope>);
    return fail(Error::Code::Invalid, "this request cannot be allowed " + wordsFor(*reply.scope) + "; use " +
                                          text::join(names, " or "));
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

} // namespace

database::DecisionRow Grant::toRow() const
{
    return {id,    sandbox,       project, nameOf(kind), target, isPrivate,
            allow, nameOf(scope), expires, data,         choice, note};
}

std::optional<Grant> Grant::fromRow(const database::DecisionRow& row)
{
    const auto kind = api::named<api::RequestKind>(row.kind);
    const auto scope = api::named<Scope>(row.scope);
    if (!kind || !scope)
        return std::nullopt;
    return Grant{row.id,    row.sandbox, row.project, *kind,    row.target, row.isPrivate,
                 row.allow, *scope,      row.expires, row.data, row.choice, row.note};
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
    grant.expires = grant.scope == Scope::Hour ? now + 3'600'000 : 0;
    grant.data = request.data;
    grant.note = reply.note;
    return grant;
}

std::string describe(const Grant& grant)
{
    return "you, " + wordsFor(grant.scope) + (grant.note.empty() ? "" : ", with the note: " + grant.note);
}

Answer answerOf(const Grant& grant, Answer::By by)
{
    return {grant.allow, by, describe(grant), grant.note, {}, grant.scope, grant.choice, grant.id};
}

bool appliesIn(const Grant& grant, const std::string& sandbox, const std::string& project)
{
    return grant.scope == Scope::Project ? grant.project == project : grant.sandbox == sandbox;
}

std::vector<Grant> Grants::take(const std::function<bool(const Grant&)>& matches)
{
    std::vector<Grant> taken;
    std::ranges::copy_if(m_grants, std::back_inserter(taken), matches);
    std::erase_if(m_grants, matches);
    return taken;
}

} // namespace paddock::approvals
