#include "core/features/common/request_values.h"

namespace paddock::features {
namespace {

/// A later release may have stored a name that this one does not know.
template <api::NamedEnum T>
T storedAs(const std::string& name)
{
    return api::named<T>(name).value_or(static_cast<T>(namesOf(T{}).size()));
}

} // namespace

api::Scope scopeOf(const approvals::Grant& grant)
{
    return storedAs<api::Scope>(grant.scope);
}

api::Request requestOf(const Context& context, const approvals::Request& request)
{
    const auto sandbox = context.registry.findById(request.sandbox);
    const auto masked = [&](const std::string& text) {
        return sandbox ? sandbox->recorder->mask(text) : text;
    };
    api::Request shown{.id = request.id,
                       .sandbox = sandbox ? sandbox->name() : "",
                       .kind = storedAs<api::RequestKind>(request.kind),
                       .created = {request.created},
                       .verb = request.verb,
                       .target = masked(request.target),
                       .process = request.process,
                       .pid = request.pid,
                       .ancestry = request.ancestry,
                       .reason = masked(request.reason),
                       .risk = request.risk,
                       .textLabel = request.textLabel,
                       .text = masked(request.text),
                       .confirmation = request.confirmation,
                       .isPrivate = request.isPrivate,
                       .address = request.address,
                       .waiting = request.holds.size(),
                       .expires = {request.expires()},
                       .times = request.times,
                       .overflow = context.approvals.overflowOf(request.sandbox)};
    for (const auto& [label, value] : request.details)
        shown.details.push_back({label, masked(value)});
    for (const auto& scope : request.scopes)
        shown.scopes.push_back(storedAs<api::Scope>(scope));
    for (const auto& [id, label] : request.choices)
        shown.choices.push_back({id, label});
    return shown;
}

std::vector<api::Request> requestsOf(const Context& context)
{
    std::vector<api::Request> list;
    for (const auto& request : context.approvals.requests())
        list.push_back(requestOf(context, request));
    return list;
}

std::vector<api::Grant> grantsOf(const Context& context)
{
    std::vector<api::Grant> list;
    for (const auto& grant : context.approvals.grants()) {
        const auto scope = scopeOf(grant);
        const auto sandbox =
            scope == api::Scope::Project ? nullptr : context.registry.findById(grant.sandbox);
        list.push_back({.id = grant.id,
                        .sandbox = sandbox ? sandbox->name() : "",
                        .project = grant.project,
                        .kind = storedAs<api::RequestKind>(grant.kind),
                        .target = grant.target,
                        .isPrivate = grant.isPrivate,
                        .verdict = grant.allow ? api::Verdict::Allow : api::Verdict::Deny,
                        .scope = scope,
                        .choice = grant.choice,
                        .note = grant.note,
                        .expires = {grant.expires}});
    }
    return list;
}

} // namespace paddock::features
