#include "core/features/automation/methods.h"

#include "core/api/types/sandbox_methods.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/features/automation/evaluations.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/per_peer.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"
#include "core/files/workspace/project.h"
#include "core/supervisor/sandboxes/rerun.h"

namespace paddock::features {
namespace {

using evaluation::Evaluations;
using EvalRuns = std::vector<api::EvalRun>;

/// Calls `use` with the stored results, once all that has happened so far is among them.
void withResults(Context& context, const rpc::Call& call, api::EvalList filter,
                 std::function<void(const EvalRuns&)> use)
{
    context.services.flushStore([&context, call, filter = std::move(filter), use = std::move(use)] {
        const auto results = evaluation::readResults(context.services.store.reader, filter);
        if (!results)
            call.fail(results.error());
        else if (results->empty() && !filter.evaluation.empty())
            call.fail({Error::Code::NotFound, "there is no evaluation \"" + text::visible(filter.evaluation) +
                                                  "\"; `paddock evals ls` lists them"});
        else
            use(*results);
    });
}

Result<std::string> evaluationOf(const std::string& id)
{
    if (id.empty())
        return fail(Error::Code::Invalid, "name an evaluation");
    return id;
}

/// Scoring may be shown any folder beneath the scenario's, and a scenario may come from anybody.
Result<> requireFolderOfItsOwn(const std::string& file, const std::string& home)
{
    if (!sys::isWithin(sys::realPath(home).value_or(home), TRY(sys::realPath(sys::parentPath(file)))))
        return {};
    return fail(Error::Code::Invalid, text::visible(file) +
                                          ": files: from here it could name anything in your home; move the "
                                          "scenario and its files into a folder of their own");
}

Result<Evaluations::Plan> planEvaluation(const supervisor::Services& services, const api::EvalStart& asked)
{
    const auto caller = TRY(callerOf(asked.context));
    const auto project = TRY(findProjectOf(asked.context));
    const std::string& named = asked.file;
    const auto file = named.starts_with('/') ? named : sys::joinPath(caller.folder, named);
    auto scenario = TRY(evaluation::loadScenario(file, project));
    if (!scenario.files.empty())
        TRY(requireFolderOfItsOwn(file, caller.home()));
    if (!asked.agents.empty())
        scenario.agents = asked.agents;
    scenario.runs = asked.runs.value_or(scenario.runs);
    scenario.parallel = asked.parallel.value_or(scenario.parallel);

    return Evaluations::plan(services, std::move(scenario), caller);
}

Result<> startEvaluation(Context& context, Evaluations& evaluations, const rpc::CallOf<api::EvalStart>& call)
{
    return readOffLoop(context, call, std::bind_front(planEvaluation, std::cref(context.services), *call),
                       [&context, &evaluations, call](const Evaluations::Plan& plan) -> Result<> {
                           const auto id = evaluations.start(plan);
                           withResults(context, call, {.evaluation = id}, [call, id](const EvalRuns& runs) {
                               call.reply({.evaluation = id, .runs = runs});
                           });
                           return {};
                       });
}

Result<> listEvaluated(Context& context, const rpc::CallOf<api::EvalList>& call)
{
    withResults(context, call, *call, [call](const EvalRuns& runs) { call.reply(runs); });
    return {};
}

Result<> removeEvaluation(Context& context, Evaluations& evaluations,
                          const rpc::CallOf<api::EvalRemove>& call)
{
    const auto id = TRY(evaluationOf(call->evaluation));
    if (evaluations.isUnderWay(id))
        return fail(Error::Code::State, "that evaluation is under way; cancel it first");
    withResults(context, call, {.evaluation = id}, [&context, call, id](const EvalRuns& runs) {
        const auto left = std::make_shared<std::size_t>(1);
        const auto oneGone = [&context, call, id, left](const Result<>&) {
            if (--*left == 0)
                context.services.commitSynced(evaluation::eraseResults(id),
                                              [call](const Result<>& erased) { call.finish(erased); });
        };
        for (const api::EvalRun& run : runs) {
            if (const auto sandbox = context.registry.find(run.sandbox)) {
                ++*left;
                context.lifecycle.remove(*sandbox, {.force = true}, oneGone);
            }
        }
        oneGone({});
    });
    return {};
}

Result<> subscribeToEvaluations(Evaluations& evaluations, PerPeer<QObject>& subscriptions,
                                const rpc::CallOf<api::EvalSubscribe>& call)
{
    rpc::Peer* const peer = call.peer();
    if (!subscriptions.find(*peer)) {
        auto* const subscription = subscriptions.replace(*peer, new QObject(peer));
        QObject::connect(&evaluations, &Evaluations::changed, subscription,
                         [peer](const api::EvalRun& run) { peer->notify(api::EvalChanged{run}); });
    }
    call.reply({});
    return {};
}

Result<> rerunSandbox(Context& context, const rpc::CallOf<api::SandboxRerun>& call)
{
    const auto source = TRY(context.sandboxToStartFrom(call->sandbox));
    auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    auto request = TRY(requestForRerun(*source, caller));
    supervisor::Spec& spec = request.spec;
    spec.name = call->name;
    spec.settingsAreFixed = !call->currentPolicy;
    if (spec.settingsAreFixed && spec.settings.empty())
        return fail(Error::Code::State,
                    "the policy that \"" + source->name() +
                        "\" began with is not on record; pass --current-policy to use today's");
    caller.folder = sys::joinPath(spec.project, spec.folder);
    context.lifecycle.create(std::move(request), caller, options, onStarted(context, call, call->session));
    return {};
}

} // namespace

void addEvalMethods(rpc::Router& router, Context& context, Evaluations& evaluations)
{
    router.add<api::EvalStart>(std::bind_front(startEvaluation, std::ref(context), std::ref(evaluations)));
    router.add(listEvaluated, context);
    router.add<api::EvalSubscribe>(
        [&evaluations, subscriptions = std::make_shared<PerPeer<QObject>>()](const auto& call) {
            return subscribeToEvaluations(evaluations, *subscriptions, call);
        });
    router.add<api::EvalRemove>(std::bind_front(removeEvaluation, std::ref(context), std::ref(evaluations)));
    router.add<api::EvalCancel>([&](const rpc::CallOf<api::EvalCancel>& call) -> Result<> {
        const auto id = TRY(evaluationOf(call->evaluation));
        evaluations.cancel(id);
        withResults(context, call, {.evaluation = id}, [call](const EvalRuns& runs) { call.reply(runs); });
        return {};
    });
    router.add(rerunSandbox, context);
}

} // namespace paddock::features
