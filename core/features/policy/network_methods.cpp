#include "core/api/types/network.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/request_values.h"
#include "core/features/common/values.h"
#include "core/features/policy/methods.h"
#include "core/files/workspace/project.h"
#include "core/network/presets/presets.h"
#include "core/network/presets/proposal.h"
#include "core/supervisor/approvals/hosts.h"
#include "core/supervisor/sandboxes/run.h"

namespace paddock::features {
namespace {

using approvals::Grant;

/// Takes back the user's earlier word on the same rule. A denial always wins, so a yes would otherwise do
/// nothing.
Result<> takeBackEarlier(Context& context, const supervisor::Sandbox& sandbox, const std::string& target,
                         const approvals::Reply& reply)
{
    std::vector<Grant> earlier = context.approvals.grantsFor(sandbox);
    std::erase_if(earlier, [&](const Grant& grant) {
        return grant.kind != api::RequestKind::Host || grant.target != target;
    });
    const auto isWider = [&](const Grant& grant) {
        return grant.scope == api::Scope::Project && reply.scope != api::Scope::Project;
    };
    for (const auto& grant : earlier)
        if (reply.allow && !grant.allow && isWider(grant))
            return fail(Error::Code::State, "you blocked " + target +
                                                " for the whole project; allow it for the " +
                                                "project, or revoke grant " + grant.id);
    for (const auto& grant : earlier)
        if (grant.allow != reply.allow && !isWider(grant))
            context.approvals.revoke(grant.id, [](const Result<>&) {});
    return {};
}

Result<> refuseIfPolicyDenies(const supervisor::Sandbox& sandbox, const policy::HostRule& rule)
{
    const auto destination = supervisor::destinationOf(rule.text());
    if (!sandbox.run() || !destination)
        return {};
    const auto decision =
        sandbox.run()->ownRules().decide(destination->host, destination->port.value_or(443));
    if (decision.verdict == policy::Verdict::Deny && !decision.byDefault)
        return fail(Error::Code::State, "the rule " + decision.rule + " always wins; remove it there first");
    return {};
}

Result<> decideHost(Context& context, bool allow, const api::HostDecision& decision,
                    const rpc::Awaiting<api::HostGrant>& call)
{
    const auto sandbox = TRY(context.registry.find(decision.sandbox));
    const auto rule = TRY(policy::parseHostRule(decision.host));
    const api::Scope scope = decision.scope;
    if (scope == api::Scope::Once)
        return fail(Error::Code::Invalid, "the scope must be run, 1h or project");
    if (scope == api::Scope::Run && !sandbox->run())
        return fail(Error::Code::State, "the sandbox is not running; start it, or decide for the project");
    const approvals::Reply reply{.allow = allow, .scope = scope};
    if (allow)
        TRY(refuseIfPolicyDenies(*sandbox, rule));
    TRY(takeBackEarlier(context, *sandbox, rule.text(), reply));

    const auto answer = [call](const Result<Grant>& grant) {
        if (grant)
            call.reply({.grant = grant->id, .target = grant->target, .scope = grant->scope});
        else
            call.fail(grant.error());
    };
    const auto subject = supervisor::hostQuestion(rule.text(), allow && decision.isPrivate);
    for (const auto& grant : context.approvals.grantsFor(*sandbox)) {
        if (grant.kind == api::RequestKind::Host && grant.target == subject.target && grant.allow == allow &&
            grant.isPrivate == subject.isPrivate && grant.scope == scope && scope != api::Scope::Hour) {
            answer(grant);
            return {};
        }
    }
    context.approvals.grant(sandbox, subject, reply, answer);
    return {};
}

api::NetworkPresets::Preset presetOf(const presets::Preset& preset)
{
    api::NetworkPresets::Preset shown{
        .name = preset.name, .summary = preset.summary, .notices = preset.notices};
    for (const auto& host : preset.hosts)
        shown.hosts.push_back({host.rule.text(), host.from});
    return shown;
}

Result<> listPresets(Context& context, const rpc::CallOf<api::NetworkPresets>& call)
{
    const auto caller = TRY(callerOf(call->context));
    return answerOffLoop(context, call, [caller] {
        const auto project = workspace::findProject(caller.folder, caller.home()).value_or("");
        api::NetworkPresets::Reply list;
        for (const auto& name : presets::presetNames())
            list.push_back(presetOf(presets::resolvePreset(name, caller, project)));
        return list;
    });
}

Result<api::NetworkPropose::Reply> proposedRules(const std::string& databasePath, const std::string& sandbox)
{
    auto database = TRY(database::Database::open(databasePath));
    const auto proposal = TRY(presets::proposePolicy(database, sandbox));
    api::NetworkPropose::Reply reply{.toml = proposal.toml(), .truncated = proposal.truncated};
    for (const auto& host : proposal.hosts)
        reply.hosts.push_back({host.rule, host.isPrivate, host.connections,
                               std::vector<std::string>(host.processes.begin(), host.processes.end())});
    return reply;
}

Result<> proposeNetworkPolicy(Context& context, const rpc::CallOf<api::NetworkPropose>& call)
{
    const std::string id = TRY(context.registry.find(call->sandbox))->id();
    auto& services = context.services;
    services.flushStore([&services, call, id] {
        services.workers.run(
            [path = services.places.database(), id] { return proposedRules(path, id); },
            [call](const Result<api::NetworkPropose::Reply>& proposal) { call.answer(proposal); });
    });
    return {};
}

} // namespace

void addNetworkMethods(rpc::Router& router, Context& context)
{
    router.add<api::NetworkAllow>(
        [&context](const auto& call) { return decideHost(context, true, call->decision, call); });
    router.add<api::NetworkBlock>(
        [&context](const auto& call) { return decideHost(context, false, call->decision, call); });
    router.add(listPresets, context);
    router.add(proposeNetworkPolicy, context);
}

} // namespace paddock::features
