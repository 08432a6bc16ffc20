#include "core/features/blueprints/builder.h"

#include "core/base/loop/unfinished.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/features/blueprints/assembly.h"
#include "core/features/blueprints/setup_job.h"

#include <QCoreApplication>
#include <QPointer>

namespace paddock::blueprints {
namespace {

/// Each holds a worker while it waits, and set-up needs workers too.
constexpr std::size_t mostRunningBuilds = 64;
constexpr std::size_t longestLog = 1 << 20;

/// The sandbox that runs a stage gets the hosts and limits of the one that waits for it, and nothing else.
supervisor::SandboxRequest setupRequest(const supervisor::SandboxRequest& request,
                                        const blueprint::Stage& stage, const blueprint::Built& below)
{
    const supervisor::Spec& wanted = request.spec;
    supervisor::Spec spec;
    spec.name = "setup-" + stage.blueprint + '-' + sys::randomHex(2);
    spec.project = wanted.project;
    spec.title = "Set-up of " + stage.blueprint;
    spec.blueprint = wanted.blueprint;
    spec.built = std::make_shared<blueprint::Built>(below);
    spec.allow = wanted.allow;
    spec.allowPrivate = wanted.allowPrivate;
    spec.ask = wanted.ask;
    spec.hold = wanted.hold;

    spec.freshHome = true;
    return {.spec = std::move(spec), .source = {.commit = request.source.commit}, .idle = true};
}

} // namespace

struct Builder::Build {
    Order order;
    Progress progress;
    std::string log;
    bool madeSomething = false;
    std::shared_ptr<std::atomic<bool>> cancelled = std::make_shared<std::atomic<bool>>();
    QPointer<SetupJob> run;
    std::shared_ptr<void> unfinished = loop::markUnfinished("a set-up");

    void tell(const std::string& output) const
    {
        if (order.onProgress)
            order.onProgress(progress, output);
    }

    void keep(const std::string& lines)
    {
        log += lines;
        if (log.size() > longestLog)
            log.erase(0, log.find('\n', log.size() - longestLog / 2) + 1);
    }
};

Builder::Builder(supervisor::Services& services, supervisor::Registry& registry,
                 supervisor::Lifecycle& lifecycle)
    : m_services(services), m_registry(registry), m_lifecycle(lifecycle), m_cache(services.places.state),
      m_inWork(std::make_shared<KeysInWork>())
{
    for (const auto& sandbox : std::vector(registry.sandboxes()))
        if (const auto& built = sandbox->spec().built; built && !built->draft.empty())
            registry.remove(sandbox, supervisor::Registry::History::Erase);
    m_cache.removeDrafts();
    // The daemon then waits for its workers, and answers them no more.
    connect(qApp, &QCoreApplication::aboutToQuit, this, [this] {
        m_closing = true;
        for (const auto& build : m_running)
            *build->cancelled = true;
    });
}

std::string Builder::prepare(Order order)
{
    if (order.request.spec.blueprint.empty()) {
        order.done(std::move(order.request));
        return {};
    }

    const Progress progress{sys::randomHex(6), order.request.spec.project, order.request.spec.blueprint};
    m_waiting.push_back(std::make_shared<Build>(Build{std::move(order), progress}));
    m_waiting.back()->tell({});
    startWaiting();
    return progress.build;
}

void Builder::startWaiting()
{
    for (; !m_waiting.empty() && m_running.size() < mostRunningBuilds; m_waiting.pop_front()) {
        const BuildPtr build = m_running.emplace_back(m_waiting.front());
        const Order& order = build->order;
        Assembly::Job job{{},
                          {order.caller, order.request.spec.project, build->cancelled},
                          order.request.source.commit,
                          order.rebuild};
        // The worker does not own the build, whose callbacks must be destroyed on the main loop.
        job.announce = [this, weak = std::weak_ptr(build)](const std::string& title) {
            m_services.workers.toMain([this, weak, title] {
                if (const auto waiting = weak.lock()) {
                    waiting->progress.step = waiting->progress.steps = 0;
                    announce(*waiting, title);
                }
            });
        };
        job.runStage = [this, weak = std::weak_ptr(build)](const auto& stage, const auto& below) {
            return runStageFromWorker(weak, stage, below);
        };
        m_services.workers.run(
            [&services = m_services,
             inputs = supervisor::PolicyInputs{order.request.spec, order.request.switches}, cache = m_cache,
             inWork = m_inWork, job = std::move(job)]() mutable -> Result<blueprint::Built> {
                job.recipe = TRY(recipeFor(services, inputs, job.fetch.caller));
                return Assembly(cache, inWork, std::move(job)).run();
            },
            [this, build](const Result<blueprint::Built>& built) { finish(build, built); });
    }
}

void Builder::announce(Build& build, const std::string& title)
{
    Progress& progress = build.progress;
    progress.title = title;
    const std::string count = std::to_string(progress.step) + '/' + std::to_string(progress.steps) + ' ';
    const std::string line = "==> " + (progress.step > 0 ? count : "") + title + '\n';
    build.keep(line);
    build.tell(line);
    emit changed();
}

Result<> Builder::runStageFromWorker(const std::weak_ptr<Build>& build, const blueprint::Stage& stage,
                                     const blueprint::Built& below)
{
    auto promise = std::make_shared<std::promise<Result<>>>();
    auto outcome = promise->get_future();
    m_services.workers.toMain([=, this, promise = std::move(promise)] {
        runStage(build.lock(), stage, below, [promise](const Result<>& ran) { promise->set_value(ran); });
    });
    while (outcome.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
        if (m_closing)
            return fail(Error::Code::Cancelled, "the daemon is stopping");
    return outcome.get();
}

void Builder::runStage(const BuildPtr& build, const blueprint::Stage& stage, const blueprint::Built& below,
                       loop::Done<> done)
{
    if (*build->cancelled)
        return done(fail(Error::Code::Cancelled, "set-up was cancelled"));
    build->madeSomething = true;
    SetupJob::Job job{setupRequest(build->order.request, stage, below), build->order.caller, stage};
    job.caller.folder = job.request.spec.project;
    job.onStep = [this, build, steps = stage.steps](std::size_t index, const std::string& sandbox) {
        build->progress.step = index + 1;
        build->progress.steps = steps.size();
        build->progress.sandbox = sandbox;
        announce(*build, text::visible(steps[index].title));
    };
    job.onOutput = [build](const std::string& lines) {
        build->keep(lines);
        build->tell(lines);
    };
    job.done = std::move(done);
    build->run = new SetupJob(m_services, m_registry, m_lifecycle, std::move(job));
    build->run->setParent(this);
    build->run->start();
}

void Builder::finish(const BuildPtr& build, const Result<blueprint::Built>& built)
{
    std::erase(m_running, build);
    Order& order = build->order;
    if (build->madeSomething) {
        const std::string file = m_cache.logFile(order.request.spec.project, order.request.spec.blueprint);
        build->keep(built ? "" : "==> Failed: " + built.error().message() + '\n');
        ignore(sys::makeFolders(sys::parentPath(file)));
        ignore(sys::replaceFile(file, build->log, 0600, sys::Durability::Unsynced));
    }
    if (*build->cancelled) {
        order.done(fail(Error::Code::Cancelled, "set-up was cancelled"));
    } else if (built) {
        order.request.spec.built = std::make_shared<blueprint::Built>(*built);
        order.done(std::move(order.request));
    } else {
        order.done(fail(built.error()));
    }
    if (!build->log.empty())
        emit changed();
    startWaiting();
}

bool Builder::cancel(const std::string& build)
{
    const auto isMeant = [&](const BuildPtr& each) { return each->progress.build == build; };
    if (const auto waiting = std::ranges::find_if(m_waiting, isMeant); waiting != m_waiting.end()) {
        const BuildPtr dropped = std::move(*waiting);
        m_waiting.erase(waiting);
        *dropped->cancelled = true;
        finish(dropped, {});
        return true;
    }
    const auto running = std::ranges::find_if(m_running, isMeant);
    if (running == m_running.end())
        return false;
    *(*running)->cancelled = true;
    if ((*running)->run)
        (*running)->run->cancel();
    return true;
}

std::vector<Progress> Builder::underWay() const
{
    std::vector<Progress> all;
    for (const auto& build : m_running)
        if (!build->progress.title.empty())
            all.push_back(build->progress);
    return all;
}

std::set<std::string> Builder::used() const
{
    std::set<std::string> ids;
    for (const auto& sandbox : m_registry.withFiles()) {
        const auto& built = sandbox->spec().built;
        if (!built)
            continue;
        ids.insert(built->image);
        ids.insert(built->layers.begin(), built->layers.end());
        for (const auto& repository : built->repositories)
            ids.insert(repository.id);
    }
    return ids;
}

void Builder::prune(bool all, const loop::Done<std::vector<blueprint::Cache::Item>>& done)
{
    if (!m_running.empty())
        return done(fail(Error::Code::State, "a blueprint is being built; prune when that has ended"));
    // Withdrawn here, so that no start finds what is about to go.
    std::vector<blueprint::Cache::Item> items;
    std::vector<std::string> folders;
    for (auto& item : m_cache.unneeded(used(), all)) {
        if (auto folder = m_cache.withdraw(item.id)) {
            folders.push_back(std::move(*folder));
            items.push_back(std::move(item));
        }
    }
    emit changed();
    m_services.workers.run(
        [folders, items]() -> Result<std::vector<blueprint::Cache::Item>> {
            for (const auto& folder : folders)
                TRY(sys::removeTree(folder));
            return items;
        },
        done);
}

} // namespace paddock::blueprints
