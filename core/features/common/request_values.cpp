#include "core/features/common/request_values.h"

namespace paddock::features {

api::Request requestOf(const Context& context, const approvals::Request& request)
{
    const auto sandbox = context.registry.findById(request.sandbox);
    const auto masked = [&](const std::string& text) {
        return sandbox ? sandbox->recorder()->mask(text) : text;
    };
    api::Request shown{.id = request.id,
                       .sandbox = sandbox ? sandbox->name() : "",
                       .kind = request.kind,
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
    shown.scopes = request.scopes;
    shown.choices = request.choices;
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

        const auto sandbox =
            grant.scope == api::Scope::Project ? nullptr : context.registry.findById(grant.sandbox);
        list.push_back({.id = grant.id,
                        .sandbox = sandbox ? sandbox->name() : "",
                        .project = grant.project,
                        .kind = grant.kind,
                        .target = grant.target,
                        .isPrivate = grant.isPrivate,
                        .verdict = grant.allow ? api::Verdict::Allow : api::Verdict::Deny,
                        .scope = grant.scope,
                        .choice = grant.choice,
                        .note = grant.note,
                        .expires = {grant.expires}});
    }
    return list;
}

} // namespace paddock::features
