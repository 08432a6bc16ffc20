#include "core/features/common/starting.h"
#include "core/features/common/values.h"
#include "core/features/sandboxes/methods.h"

#include "core/api/types/siblings.h"
#include "core/base/sys/files.h"
#include "core/features/blueprints/blueprint_methods.h"
#include "core/features/common/off_loop.h"
#include "core/features/doctor/demo.h"
#include "core/features/sandboxes/captured_exec.h"
#include "core/files/workspace/outside_references.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/supervisor/lifecycle/suspension.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/preparation.h"
#include "core/supervisor/sandboxes/siblings.h"

namespace paddock::features {

namespace {

/// Shows the owner how a long copy goes. If the owner leaves, as with Ctrl-C, the copy ends too.
void accompanyStart(Context& context, rpc::Peer& peer, const supervisor::SandboxPtr& sandbox)
{
    auto* companion = new QObject(&peer);
    QObject::connect(companion, &QObject::destroyed, [weak = std::weak_ptr(sandbox)] {
        if (const auto starting = weak.lock(); starting && starting->stored().started == 0)
            starting->cancelStart();
    });
    QObject::connect(&context.registry, &supervisor::Registry::changed, companion,
                     [&peer, companion, id = sandbox->id()](const supervisor::Sandbox& changed) {
                         if (changed.id() == id && changed.status().progress && !peer.isCongested())
                             peer.notify(api::SandboxProgress{
                                 changed.name(),
                                 {static_cast<std::int64_t>(changed.status().progress->files),
                                  static_cast<std::int64_t>(changed.status().progress->bytes)}});
                         else if (changed.id() == id && changed.stored().started != 0)
                             companion->deleteLater();
                     });
}

Result<> createSandbox(Context& context, const rpc::CallOf<api::SandboxCreate>& call)
{
    const auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    const auto done = onStarted(context, call, call->session, call->task.has_value());
    auto request = requestOf(call->options);
    request.idle = call->idle;
    supervisor::Spec& spec = request.spec;
    spec.name = call->name;
    request.task = TRY(taskOf(call->task));
    request.prompt = TRY(promptOf(call->prompt));
    spec.command = call->command;
    spec.volumes = call->volumes;
    spec.dryRun = call->dryRun;
    spec.keep = call->keep;
    spec.freshHome = call->freshHome;
    if (call->idle && !spec.command.empty())
        return fail(Error::Code::Invalid, "an idle sandbox has no command; give one or the other");
    // Its name is known to the registry only after a worker has read the project.
    const auto hold = std::make_shared<std::shared_ptr<void>>(call.peer()->holdCallsFor(call->name));
    return withReadyRequest(
        context, call, std::move(request), caller, [=, &context](supervisor::SandboxRequest ready) {
            hold->reset();
            if (call->session.attach && !call.peer())
                return;
            const auto sandbox = context.lifecycle.create(std::move(ready), caller, options, done);
            // A client that only leaves still gets its sandbox, unless it had asked to attach.
            call.onCancel([&context, peer = QPointer(call.peer()), sandbox] {
                if (sandbox && peer)
                    context.lifecycle.stop(sandbox, [] {});
            });
            if (sandbox && call->session.attach && call.peer())
                accompanyStart(context, *call.peer(), sandbox);
        });
}

Result<> listSiblings(Context& context, const rpc::CallOf<api::ProjectSiblings>& call)
{
    const auto caller = TRY(callerOf(call->context));
    const auto list = [&services = context.services, caller,
                       asked = call->context]() -> Result<api::ProjectSiblings::Reply> {
        const auto project = TRY(findProjectOf(asked));
        api::ProjectSiblings::Reply offers;
        for (const auto& found : findOutsideReferences(surroundingsOf(services, project, caller)))
            offers.push_back({workspace::siblingPath(project, found.folder), found.folder, found.namedBy});
        return offers;
    };
    return answerOffLoop(context, call, list);
}

Result<demo::Sample> makeDemoSample(const sys::Caller& caller)
{
    if (!sys::findProgram("curl", caller.searchPath()))
        return fail(Error::Code::NotFound, "the demo's script needs curl; install it and try again");
    const auto temporary = rootfs::expandPath(caller, "$TMPDIR");
    return demo::makeSample(temporary.empty() ? "/tmp" : temporary);
}

Result<> createDemo(Context& context, const rpc::CallOf<api::DemoCreate>& call)
{
    const auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    const auto done = onStarted(context, call, call->session);
    return readOffLoop(
        context, call, std::bind_front(makeDemoSample, caller),
        [=, &context](const demo::Sample& sample) -> Result<> {
            const auto tidy = [&context, done,
                               folder = sample.folder](const Result<supervisor::Started>& started) {
                if (started)
                    return done(started);
                context.services.workers.run([folder] { return sys::removeTree(folder); },
                                             [done, started](const Result<>&) { done(started); });
            };
            sys::Caller inSample = caller;
            inSample.folder = sample.project;
            // The sample is its own project, even if the temporary folder lies in a repository.
            supervisor::Spec spec{.name = "demo",
                                  .project = sample.project,
                                  .title = "Demo script",
                                  .command = sample.command,
                                  .hold = std::chrono::minutes(10),
                                  .demo = true};
            for (int number = 2; context.registry.find(spec.name); ++number)
                spec.name = "demo-" + std::to_string(number);
            context.lifecycle.create({std::move(spec)}, inSample, options, tidy);
            return {};
        });
}

Result<> startSandbox(Context& context, const rpc::CallOf<api::SandboxStart>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    if (call->newConversation && !sandbox->run())
        sandbox->setConversation({});
    context.lifecycle.start(sandbox, caller, options, onStarted(context, call, call->session));
    return {};
}

Result<> execCommand(Context& context, const rpc::CallOf<api::SandboxExec>& call)
{
    const auto sandbox = TRY(context.sandboxToStartFrom(call->sandbox));
    const auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    const auto task = TRY(taskOf(call->task));
    if (!call->capture && (call->input || call->outputLimit))
        return fail(Error::Code::Invalid, "input and output_limit go with capture");
    const auto exec = [=, &context](const std::vector<std::string>& command) -> Result<> {
        if (call->capture)
            return execCaptured(context, call, sandbox, command);
        context.lifecycle.exec(sandbox, caller, command, options,
                               onStarted(context, call, call->session, call->task.has_value()));
        return {};
    };
    if (task.empty())
        return exec(call->command.empty() ? std::vector{caller.shell()} : call->command);
    if (call->capture)
        call.onCancel([] {});
    return readOffLoop(context, call,
                       std::bind_front(supervisor::commandForTask, std::cref(context.services),
                                       sandbox->policyInputs(), sandbox->stored(), task, call->command,
                                       caller),
                       exec);
}

Result<> stopSandbox(Context& context, const rpc::CallOf<api::SandboxStop>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    context.lifecycle.stop(sandbox, [call, sandbox] { call.reply(sandboxOf(*sandbox)); });
    return {};
}

Result<> suspendSandbox(Context& context, const std::string& name, bool suspended,
                        const rpc::Awaiting<api::Sandbox>& call)
{
    const auto sandbox = TRY(context.registry.find(name));
    setSuspended(sandbox, suspended, [call, sandbox](const Result<>& outcome) {
        if (outcome)
            call.reply(sandboxOf(*sandbox));
        else
            call.fail(outcome.error());
    });
    return {};
}

} // namespace

void addSandboxMethods(rpc::Router& router, Context& context)
{
    router.add(createSandbox, context);
    router.add(listSiblings, context);
    router.add(createDemo, context);
    router.add(startSandbox, context);
    router.add(execCommand, context);
    router.add(stopSandbox, context);
    router.add<api::SandboxList>([&](const auto& call) -> Result<> {
        call.reply(sandboxesOf(context));
        return {};
    });
    router.add<api::SandboxGet>([&](const rpc::CallOf<api::SandboxGet>& call) -> Result<> {
        call.reply(sandboxOf(*TRY(context.registry.find(call->sandbox))));
        return {};
    });
    router.add<api::SandboxSuspend>(
        [&](const auto& call) { return suspendSandbox(context, call->sandbox, true, call); });
    router.add<api::SandboxResume>(
        [&](const auto& call) { return suspendSandbox(context, call->sandbox, false, call); });
}

} // namespace paddock::features
