#include "core/features/automation/evaluations.h"

#include "core/base/loop/unfinished.h"
#include "core/base/text/words.h"
#include "core/features/blueprints/builder.h"
#include "core/supervisor/sandboxes/preparation.h"

namespace paddock::evaluation {

namespace {

Result<supervisor::SandboxRequest> requestForAgent(const supervisor::Services& services,
                                                   const Scenario& scenario, const sys::Caller& caller,
                                                   const std::string& agent)
{
    return completeRequest(
        services,
        {.spec = {.agent = agent, .blueprint = scenario.blueprint, .ask = false, .freshHome = true},
         .source = {.commit = scenario.from},
         .task = scenario.task},
        caller);
}

} // namespace

struct Evaluations::Evaluation {
    std::shared_ptr<const Scenario> scenario;
    sys::Caller caller;
    std::vector<std::unique_ptr<ScenarioRun>> runs;
    std::string build;
    /// The blueprint's outcome, once it is known.
    std::optional<Result<std::shared_ptr<const blueprint::Built>>> built;
    std::shared_ptr<void> unfinished = loop::markUnfinished("a scenario");

    /// The first sandbox that froze the project, which the others then start from. Null until there is one.
    supervisor::SandboxPtr base() const
    {
        for (const auto& run : runs)
            if (run->sandbox() && !run->sandbox()->isRemoved())
                return run->sandbox();
        return nullptr;
    }
};

Evaluations::Evaluations(supervisor::Services& services, blueprints::Builder& builder,
                         supervisor::Lifecycle& lifecycle)
    : m_services(services), m_builder(builder), m_lifecycle(lifecycle)
{
    services.store.writer->queue(interruptResults());
}

Evaluations::~Evaluations() = default;

void Evaluations::startRun(const Evaluation& evaluation, ScenarioRun& run)
{
    const api::EvalRun& result = run.result();
    const auto base = evaluation.base();
    run.start([&services = m_services, scenario = evaluation.scenario, caller = evaluation.caller,
               built = *evaluation.built, agent = result.agent,
               name = result.scenario + '-' + result.evaluation + '-' + std::to_string(result.number),
               baseId = base ? base->id() : ""]() -> Result<supervisor::SandboxRequest> {
        if (!built)
            return fail(built.error());
        auto request = TRY(requestForAgent(services, *scenario, caller, agent));
        request.spec.name = name;
        request.spec.built = *built;
        request.source.sameBaseAs = baseId;
        return request;
    });
}

Result<Evaluations::Plan> Evaluations::plan(const supervisor::Services& services, Scenario scenario,
                                            sys::Caller caller)
{
    if (scenario.agents.empty())
        scenario.agents.emplace_back();
    if (std::ssize(scenario.agents) * scenario.runs > mostRuns)
        return fail(Error::Code::Limit,
                    "an evaluation has at most " + std::to_string(mostRuns) + " runs in all");
    supervisor::SandboxRequest request;
    for (auto& agent : scenario.agents) {
        request = TRY(requestForAgent(services, scenario, caller, agent));
        agent = request.spec.agent;
    }
    caller.folder = request.spec.project;
    return Plan{std::move(scenario), std::move(caller), std::move(request)};
}

std::string Evaluations::start(const Plan& plan)
{
    const auto& [scenario, caller, request] = plan;

    std::string id = sys::randomHex(3);
    Evaluation& evaluation = *(m_underWay[id] = std::make_unique<Evaluation>());
    evaluation.scenario = std::make_shared<Scenario>(scenario);
    evaluation.caller = caller;
    api::EvalRun queued{.evaluation = id,
                        .project = request.spec.project,
                        .scenario = scenario.name,
                        .started = {text::nowMs()}};
    // The agents take turns, so that a busy machine or a slow provider does not count against one of them.
    for (int turn = 0; turn < scenario.runs; ++turn) {
        for (const auto& agent : scenario.agents) {
            queued.agent = agent;
            ++queued.number;
            const ScenarioRun* const run =
                evaluation.runs
                    .emplace_back(std::make_unique<ScenarioRun>(m_services.workers, m_lifecycle,
                                                                evaluation.scenario, caller, queued))
                    .get();
            const auto announce = [this, run, id] {
                m_services.store.writer->queue(saveResult(run->result()));
                emit changed(run->result());
                QMetaObject::invokeMethod(this, [this, id] { advance(id); }, Qt::QueuedConnection);
            };
            connect(run, &ScenarioRun::changed, this, announce);
            announce();
        }
    }
    const auto onBuilt = [this, id](const Result<supervisor::SandboxRequest>& ready) {
        if (const auto found = m_underWay.find(id); found != m_underWay.end())
            found->second->built =
                ready ? Result<decltype(ready->spec.built)>(ready->spec.built) : fail(ready.error());
        QMetaObject::invokeMethod(this, [this, id] { advance(id); }, Qt::QueuedConnection);
    };
    evaluation.build = m_builder.prepare({.request = request, .caller = caller, .done = onBuilt});
    return id;
}

void Evaluations::advance(const std::string& id)
{
    const auto found = m_underWay.find(id);
    if (found == m_underWay.end())
        return;
    const Evaluation& evaluation = *found->second;
    int room = evaluation.base() ? evaluation.scenario->parallel : 1;
    bool allOver = true;
    for (const auto& run : evaluation.runs) {
        if (run->result().isOver())
            continue;
        allOver = false;
        if (room-- > 0 && evaluation.built && run->result().state == api::EvalState::Queued)
            startRun(evaluation, *run);
    }
    if (allOver)
        m_underWay.erase(found);
}

void Evaluations::cancel(const std::string& id)
{
    const auto found = m_underWay.find(id);
    if (found == m_underWay.end())
        return;
    for (const auto& run : found->second->runs)
        run->cancel();
    m_builder.cancel(found->second->build);
}

} // namespace paddock::evaluation
