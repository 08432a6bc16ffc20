#include "core/features/policy/network_methods.h"

#include "core/features/common/values.h"
#include "core/files/workspace/project.h"
#include "core/network/presets/presets.h"
#include "core/network/presets/proposal.h"
#include "core/supervisor/sandboxes/run.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

using approvals::Grant;

/// Takes back the user's earlier word on the same rule. A denial always wins, so a yes would otherwise do
/// nothing.
Result<> takeBackEarlier(Context& context, const supervisor::Sandbox& sandbox, const std::string& target,
                         const approvals::Reply& reply)
{
    std::vector<Grant> earlier = context.approvals.grantsFor(sandbox);
    std::erase_if(earlier,
                  [&](const Grant& grant) { return grant.kind != "host" || grant.target != target; });
    const auto isWider = [&](const Grant& grant) {
        return grant.scope == "project" && reply.scope != "project";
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
    const auto destination = approvals::destinationOf(rule.text());
    if (!sandbox.run || !destination)
        return {};
    const auto decision = sandbox.run->ownRules().decide(destination->host, destination->port.value_or(443));
    if (decision.verdict == policy::Verdict::Deny && !decision.byDefault)
        return fail(Error::Code::State, "the rule " + decision.rule + " always wins; remove it there first");
    return {};
}

Result<> decideHost(Context& context, bool allow, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    const auto rule = TRY(policy::parseHostRule(TRY(call.params().text("host"))));
    const auto scope = TRY(call.params().text("scope", "run"));
    const bool isPrivate = TRY(call.params().flag("private"));
    if (scope != "run" && scope != "1h" && scope != "project")
        return fail(Error::Code::Invalid, "the scope must be run, 1h or project");
    if (scope == "run" && !sandbox->run)
        return fail(Error::Code::State, "the sandbox is not running; start it, or decide for the project");
    const approvals::Reply reply{.allow = allow, .scope = scope};
    if (allow)
        TRY(refuseIfPolicyDenies(*sandbox, rule));
    TRY(takeBackEarlier(context, *sandbox, rule.text(), reply));

    const auto answer = [call](const Result<Grant>& grant) {
        if (grant)
            call.reply({{"grant", grant->id}, {"target", grant->target}, {"scope", grant->scope}});
        else
            call.fail(grant.error());
    };
    const approvals::Question subject{.target = rule.text(), .isPrivate = allow && isPrivate};
    for (const auto& grant : context.approvals.grantsFor(*sandbox)) {
        if (grant.kind == "host" && grant.target == subject.target && grant.allow == allow &&
            grant.isPrivate == subject.isPrivate && grant.scope == scope && scope != "1h") {
            answer(grant);
            return {};
        }
    }
    context.approvals.grant(sandbox, subject, reply, answer);
    return {};
}

Json presetJson(const presets::Preset& preset)
{
    Json list = Json::array();
    for (const auto& host : preset.hosts)
        list.push_back({{"host", host.rule.text()}, {"from", text::textOrNull(host.from)}});
    return {{"name", preset.name}, {"summary", preset.summary}, {"hosts", list}, {"notices", preset.notices}};
}

Result<> listPresets(Context& context, const rpc::Call& call)
{
    const auto caller = TRY(callerOf(call));
    context.services.workers.run(
        [caller] {
            const auto project = workspace::findProject(caller.folder, caller.home()).value_or("");
            Json list = Json::array();
            for (const auto& name : presets::presetNames())
                list.push_back(presetJson(presets::resolvePreset(name, caller, project)));
            return list;
        },
        [call](Json list) { call.reply(std::move(list)); });
    return {};
}

Result<Json> proposalJson(const std::string& databasePath, const std::string& sandbox)
{
    auto database = TRY(database::Database::open(databasePath));
    const auto proposal = TRY(presets::proposePolicy(database, sandbox));
    Json list = Json::array();
    for (const auto& host : proposal.hosts)
        list.push_back({{"host", host.rule},
                        {"private", host.isPrivate},
                        {"connections", host.connections},
                        {"processes", host.processes}});
    return Json{{"hosts", list}, {"toml", proposal.toml()}, {"truncated", proposal.truncated}};
}

Result<> proposeNetworkPolicy(Context& context, const rpc::Call& call)
{
    const std::string id = TRY(context.sandboxOf(call))->record.id;
    auto& services = context.services;
    services.flushStore([&services, call, id] {
        services.workers.run([path = services.places.database(), id] { return proposalJson(path, id); },
                             [call](Result<Json> proposal) {
                                 if (proposal)
                                     call.reply(std::move(*proposal));
                                 else
                                     call.fail(proposal.error());
                             });
    });
    return {};
}

} // namespace

void addNetworkMethods(rpc::Router& router, Context& context)
{
    router.add("network.allow", "sandbox host scope private",
               std::bind_front(decideHost, std::ref(context), true));
    router.add("network.block", "sandbox host scope private",
               std::bind_front(decideHost, std::ref(context), false));
    router.add("network.presets", "context", std::bind_front(listPresets, std::ref(context)));
    router.add("network.propose", "sandbox", std::bind_front(proposeNetworkPolicy, std::ref(context)));
}

} // namespace paddock::features
