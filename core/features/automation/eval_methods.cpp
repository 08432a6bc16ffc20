#include "core/features/common/automation_methods.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/features/automation/evaluations.h"
#include "core/files/workspace/project.h"
#include "core/supervisor/sandboxes/rerun.h"

#include <nlohmann/json.hpp>

namespace paddock::features {
namespace {

using evaluation::Evaluations;

/// Calls `use` with the stored results, once all that has happened so far is among them.
void withResults(Context& context, const rpc::Call& call, evaluation::ResultFilter filter,
                 std::function<void(Json)> use)
{
    context.services.flushStore([&context, call, filter = std::move(filter), use = std::move(use)] {
        auto results = readResults(context.services.store.reader, filter);
        if (!results)
            call.fail(results.error());
        else if (results->empty() && !filter.evaluation.empty())
            call.fail({Error::Code::NotFound, "there is no evaluation \"" + text::visible(filter.evaluation) +
                                                  "\"; `paddock evals ls` lists them"});
        else
            use(std::move(*results));
    });
}

Result<std::string> evaluationOf(const rpc::Call& call)
{
    auto id = TRY(call.params().text("eval"));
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

Result<> startEvaluation(Context& context, Evaluations& evaluations, const rpc::Call& call)
{
    const auto params = call.params();
    const auto caller = TRY(callerOf(call));
    const auto project = TRY(workspace::findProject(caller.folder, caller.home()));
    const auto named = TRY(params.text("file"));
    const auto file = named.starts_with('/') ? named : sys::joinPath(caller.folder, named);
    auto scenario = TRY(evaluation::loadScenario(file, project));
    if (!scenario.files.empty())
        TRY(requireFolderOfItsOwn(file, caller.home()));
    if (auto agents = TRY(params.texts("agents")); !agents.empty())
        scenario.agents = std::move(agents);
    scenario.runs = static_cast<int>(TRY(params.integer("runs", 1, evaluation::mostRuns, scenario.runs)));
    scenario.parallel =
        static_cast<int>(TRY(params.integer("parallel", 1, evaluation::mostParallel, scenario.parallel)));

    const auto id = TRY(evaluations.start(std::move(scenario), caller));
    withResults(context, call, {.evaluation = id},
                [call, id](Json runs) { call.reply({{"eval", id}, {"runs", std::move(runs)}}); });
    return {};
}

Result<> listEvaluated(Context& context, const rpc::Call& call)
{
    evaluation::ResultFilter filter;
    filter.evaluation = TRY(call.params().text("eval", ""));
    filter.project = TRY(call.params().text("project", ""));
    filter.scenario = TRY(call.params().text("scenario", ""));
    filter.limit = TRY(call.params().integer("limit", 1, 10000, filter.limit));
    withResults(context, call, filter, [call](Json runs) { call.reply(std::move(runs)); });
    return {};
}

Result<> removeEvaluation(Context& context, Evaluations& evaluations, const rpc::Call& call)
{
    const auto id = TRY(evaluationOf(call));
    if (evaluations.isUnderWay(id))
        return fail(Error::Code::State, "that evaluation is under way; cancel it first");
    withResults(context, call, {.evaluation = id}, [&context, call, id](const Json& runs) {
        const auto left = std::make_shared<std::size_t>(1);
        const auto oneGone = [&context, call, id, left](const Result<>&) {
            if (--*left == 0)
                context.services.commitSynced(evaluation::eraseResults(id),
                                              [call](const Result<>& erased) { call.finish(erased); });
        };
        for (const Json& run : runs) {
            if (const auto sandbox =
                    context.registry.find(run["sandbox"].is_string() ? run["sandbox"] : "")) {
                ++*left;
                context.lifecycle.remove(*sandbox, {.force = true}, oneGone);
            }
        }
        oneGone({});
    });
    return {};
}

Result<> subscribeToEvaluations(Evaluations& evaluations, const rpc::Call& call)
{
    rpc::Peer* const peer = call.peer();
    const QString name = "evaluations";
    if (!peer->findChild<QObject*>(name, Qt::FindDirectChildrenOnly)) {
        auto* const subscription = new QObject(peer);
        subscription->setObjectName(name);
        QObject::connect(&evaluations, &Evaluations::changed, subscription,
                         [peer](const evaluation::RunResult& run) {
                             peer->notify("eval.changed", {{"run", run.json()}});
                         });
    }
    call.finish({});
    return {};
}

Result<> rerunSandbox(Context& context, const rpc::Call& call)
{
    const auto source = TRY(context.sandboxToStartFrom(call));
    auto caller = TRY(callerOf(call));
    const auto options = TRY(sessionOptionsOf(call));
    const auto done = TRY(onStarted(call));
    auto spec = TRY(specForRerun(*source, caller));
    spec.name = TRY(call.params().text("name", ""));
    spec.settingsAreFixed = !TRY(call.params().flag("current_policy"));
    if (spec.settingsAreFixed && spec.settings.empty())
        return fail(Error::Code::State,
                    "the policy that \"" + source->name() +
                        "\" began with is not on record; pass --current-policy to use today's");
    caller.folder = sys::joinPath(spec.project, spec.folder);
    context.lifecycle.create(std::move(spec), caller, options, done);
    return {};
}

} // namespace

void addEvalMethods(rpc::Router& router, Context& context, Evaluations& evaluations)
{
    router.add("eval.start", "context file agents runs parallel",
               std::bind_front(startEvaluation, std::ref(context), std::ref(evaluations)));
    router.add("eval.list", "eval project scenario limit", std::bind_front(listEvaluated, std::ref(context)));
    router.add("eval.subscribe", "", std::bind_front(subscribeToEvaluations, std::ref(evaluations)));
    router.add("eval.remove", "eval",
               std::bind_front(removeEvaluation, std::ref(context), std::ref(evaluations)));
    router.add("eval.cancel", "eval", [&](const rpc::Call& call) -> Result<> {
        const auto id = TRY(evaluationOf(call));
        evaluations.cancel(id);
        withResults(context, call, {.evaluation = id}, [call](Json runs) { call.reply(std::move(runs)); });
        return {};
    });
    router.add("sandbox.rerun", std::string("sandbox context name current_policy").append(sessionParameters),
               std::bind_front(rerunSandbox, std::ref(context)));
}

} // namespace paddock::features
