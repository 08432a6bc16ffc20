#include "core/api/types/run_events.h"
#include "core/base/text/bytes.h"
#include "core/supervisor/approvals/hosts.h"
#include "core/supervisor/lifecycle/container_files.h"
#include "core/supervisor/lifecycle/lifecycle.h"
#include "core/supervisor/sandboxes/containers.h"
#include "core/supervisor/sandboxes/preparation.h"
#include "core/supervisor/sandboxes/rules.h"
#include "core/supervisor/sandboxes/run_credentials.h"
#include "core/supervisor/sandboxes/token_limit.h"

#include <algorithm>

namespace paddock::supervisor {
namespace {

Result<Booted> bootWithWorktrees(Services& services, const BootJob& job, Files& files)
{
    files.gitWork.setSearchPath(job.caller.searchPath());
    // After a crash, nobody has.
    if (!job.fresh) {
        takeContainersFiles(files);
        files.clearTemporary();
    }
    auto booted = TRY(bootSandbox(services, files, job));
    const auto* workspace = TRY(files.workspace());
    const auto root = TRY(booted.backend->openFiles());
    if (auto returned = files.gitWork.returnWorktrees(*workspace, root.get()))
        booted.backend->keepUntilEnd(std::move(*returned));
    else
        booted.notices.push_back("A worktree could not be put back, but is in the review: " +
                                 text::visible(returned.error().message()));
    return booted;
}

/// A yes for the project has to count before the run begins, unlike any other grant.
PolicyInputs withGrantedContainers(const Approvals& approvals, const Sandbox& sandbox)
{
    PolicyInputs inputs = sandbox.policyInputs();
    Spec& spec = inputs.spec;
    if (couldRunContainers(spec) &&
        std::ranges::any_of(approvals.grants(), [&](const approvals::Grant& grant) {
            return grant.kind == api::RequestKind::Containers && grant.allow &&
                   approvals::appliesIn(grant, sandbox.id(), sandbox.project());
        }))
        spec.containers = true;
    return inputs;
}

bool trustedFileIsGone(const std::vector<policy::Settings>& layers)
{
    return std::ranges::any_of(layers, [](const policy::Settings& layer) {
        return layer.layer == policy::Layer::Repository && layer.digest.empty();
    });
}

Result<runner::OpenGate> gateOptionsFor(const Services& services, const Sandbox& sandbox,
                                        const presets::Outside& outside)
{
    runner::OpenGate options{.forbiddenPorts = services.forbiddenPorts,
                             .proxies = outside.proxies,
                             .extraRoots = outside.extraRoots,
                             .loopbackNames = outside.loopbackNames};
    if (const auto& selfCheck = sandbox.switches().selfCheck)
        options.routes = selfCheck->routes;
    if (sandbox.spec().demo)
        options.routes.push_back(TRY(services.demoRoute()));
    return options;
}

} // namespace

template <typename T>
loop::Done<T> Lifecycle::nextStep(const Job& job, std::function<Result<>(T)> step)
{
    return [this, job, step = std::move(step)](Result<T> outcome) {
        const auto taken = sys::catching([&]() -> Result<> { return step(TRY(std::move(outcome))); });
        if (!taken)
            failStart(job, taken.error());
    };
}

void Lifecycle::launch(Launch wanted)
{
    const auto job = std::make_shared<Launch>(std::move(wanted));
    job->sandbox->whenLocked(SandboxLock::Purpose::Move,
                             std::bind_front(&Lifecycle::readSettings, this, job));
}

void Lifecycle::readSettings(const Job& job, const SandboxLock& lock)
{
    job->lock = lock;
    job->sandbox->beginStart(lock, m_closing);
    m_services.workers.run(
        [&services = m_services, inputs = withGrantedContainers(m_approvals, *job->sandbox),
         caller = job->caller, command = job->command, fresh = job->fresh] {
            return readStartSettings(services, inputs, caller, command, command.empty() && !fresh);
        },
        nextStep<StartSettings>(job, std::bind_front(&Lifecycle::boot, this, job)));
}

Result<> Lifecycle::boot(const Job& job, const StartSettings& settings)
{
    const SandboxPtr& sandbox = job->sandbox;
    job->caller = settings.caller;
    sandbox->takeSettings(job->lock, settings);
    // Nothing starts that could not be recorded. A full disk refuses the start by itself, and may be over.
    if (auto written = m_services.store.writer->lastWrite(); !written && written.error().errnum() != ENOSPC)
        return written;

    const auto onProgress = [&workers = m_services.workers, weak = std::weak_ptr(sandbox),
                             cancelled = sandbox->cancelled()](const workspace::Progress& progress) {
        workers.toMain([weak, progress] {
            if (const auto copying = weak.lock())
                copying->noteProgress(progress);
        });
        return !*cancelled;
    };
    BootJob boot{.spec = sandbox->spec(),
                 .switches = sandbox->switches(),
                 .routing = settings.routing,
                 .source = std::exchange(job->source, {}),
                 .caller = job->caller,
                 .program = job->command.empty() ? "" : job->command.front(),
                 .policy = settings.policy,
                 .limits = settings.limits,
                 .fresh = job->fresh,
                 .onProgress = onProgress,
                 .unmounted = sandbox->unmounted(),
                 .cancelled = sandbox->cancelled()};
    sandbox->withFilesAsTheyAre(std::bind_front(bootWithWorktrees, std::ref(m_services), std::move(boot)),
                                nextStep<Booted>(job, std::bind_front(&Lifecycle::beginRun, this, job)));
    m_registry.label(sandbox);
    return {};
}

Result<> Lifecycle::beginRun(const Job& job, Booted booted)
{
    const SandboxPtr& sandbox = job->sandbox;
    const std::weak_ptr weak(sandbox);
    sandbox->noteProgress({});
    if (trustedFileIsGone(sandbox->layersAtStart()))
        booted.notices.emplace_back("The paddock.toml that you trusted is gone. Its restrictions "
                                    "stay until you accept that with `paddock trust`.");

    Run::Setup setup{.sandbox = sandbox->id(),
                     .recorder = sandbox->recorder(),
                     .caller = job->caller,
                     .secrets = booted.secrets};
    setup.rules = booted.outside.addTo(TRY(networkRules(sandbox->spec(), *sandbox->policy())));
    auto gate = TRY(gateOptionsFor(m_services, *sandbox, booted.outside));
    maskProxyPasswords(*sandbox->recorder(), gate.proxies);
    setup.onEnded = [this, weak](const Ending& ending) { onEnded(weak.lock(), ending); };
    Sandbox::NewRun begun{.backend = std::move(booted.backend),
                          .reach = reachOf(*sandbox->policy(), setup.rules),
                          .notices = std::move(booted.notices),
                          .hidden = std::move(booted.hidden)};
    begun.run = std::make_unique<Run>(m_services, *begun.backend, std::move(setup));
    sandbox->takeRun(job->lock, std::move(begun));
    if (*sandbox->cancelled())
        return fail(Error::Code::Cancelled, "the sandbox was stopped while it was starting");
    TRY(checkTokenLimit(m_services, *sandbox, sandbox->stored().limits));

    gate.rules = rulesFor(m_approvals, *sandbox);
    sandbox->run()->runner().send(std::move(gate));
    job->hasBegun = true;
    sandbox->recorder()->record(
        api::StartEvent{.command = job->idle ? std::vector<std::string>() : sandbox->spec().command});

    // First the features, then the grants that they put into effect, and then the command.
    m_approvals.attend(*sandbox);
    emit m_registry.runBegan(sandbox);
    m_approvals.applyGrants(sandbox,
                            loop::whenReleased(*this, [this, job] { startMain(job); }, grantPatience));
    return {};
}

void Lifecycle::startMain(const Job& job)
{
    if (!job->done)
        return;
    const auto finish = nextStep<SessionPtr>(job, std::bind_front(&Lifecycle::finishStart, this, job));
    if (!job->sandbox->liveRun())
        finish(fail(Error::Code::Cancelled, "the sandbox was stopped while it was starting"));
    else if (job->idle)
        finish(SessionPtr());
    else if (const auto asked = sys::catching([&] {
                 startCommand(m_services, job->sandbox, {job->caller, job->command, job->options, true},
                              finish);
             });
             !asked)
        finish(fail(asked.error()));
}

Result<> Lifecycle::finishStart(const Job& job, const SessionPtr& session)
{
    job->sandbox->finishStart(job->lock, session);
    // From now on the sandbox may hold work, so its row does not wait for a batch.
    m_services.store.writer->flush([](const Result<>&) {});
    if (job->waking == Waking::ToStay)
        job->sandbox->outlastDaemon();
    std::exchange(job->done, {})(Started{job->sandbox, session});
    job->lock.release();
    return {};
}

void Lifecycle::failStart(const Job& job, const Error& error)
{
    const SandboxPtr& sandbox = job->sandbox;
    const auto answer = [done = std::exchange(job->done, {}), error] {
        if (done)
            done(fail(error));
    };
    // The answer waits until the run is over, and a sandbox that never ran is gone.
    if (job->hasBegun) {
        if (Run* run = sandbox->run())
            run->stop();
        return sandbox->unlockThen(job->lock, answer);
    }
    sandbox->abandonStart(job->lock);
    if (job->fresh)
        m_registry.remove(sandbox, Registry::History::Erase);
    sandbox->afterFileWork([job, answer] { job->sandbox->unlockThen(job->lock, answer); });
}

} // namespace paddock::supervisor
