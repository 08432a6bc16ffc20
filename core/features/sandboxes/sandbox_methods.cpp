#include "core/features/common/starting.h"
#include "core/features/common/values.h"
#include "core/features/sandboxes/methods.h"

#include "core/base/sys/files.h"
#include "core/features/blueprints/blueprint_methods.h"
#include "core/features/doctor/demo.h"
#include "core/features/sandboxes/captured_exec.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/supervisor/lifecycle/suspension.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/preparation.h"

namespace paddock::features {

namespace {

/// Shows the owner how a long copy goes. If the owner leaves, as with Ctrl-C, the copy ends too.
void accompanyStart(Context& context, rpc::Peer& peer, const supervisor::SandboxPtr& sandbox)
{
    auto* companion = new QObject(&peer);
    QObject::connect(companion, &QObject::destroyed, [weak = std::weak_ptr(sandbox)] {
        if (const auto starting = weak.lock(); starting && starting->record.started == 0)
            *starting->cancelled = true;
    });
    QObject::connect(&context.registry, &supervisor::Registry::changed, companion,
                     [&peer, companion, id = sandbox->record.id](const supervisor::Sandbox& changed) {
                         if (changed.record.id == id && changed.progress && !peer.isCongested())
                             peer.notify(
                                 api::SandboxProgress{changed.name(),
                                                      {static_cast<std::int64_t>(changed.progress->files),
                                                       static_cast<std::int64_t>(changed.progress->bytes)}});
                         else if (changed.record.id == id && changed.record.started != 0)
                             companion->deleteLater();
                     });
}

Result<> createSandbox(Context& context, const rpc::CallOf<api::SandboxCreate>& call)
{
    const auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    const auto done = onStarted(call, call->session, call->task.has_value());
    auto spec = specOf(call->options);
    spec.name = call->name;
    spec.task = TRY(taskOf(call->task));
    spec.command = call->command;
    spec.volumes = call->volumes;
    spec.dryRun = call->dryRun;
    spec.keep = keepOf(call->keep);
    spec.freshHome = call->freshHome;
    if (call->idle && !spec.command.empty())
        return fail(Error::Code::Invalid, "an idle sandbox has no command; give one or the other");
    spec = TRY(completeSpec(context.services, std::move(spec), caller, call->idle));
    withBlueprint(context, call, std::move(spec), caller, [=, &context](supervisor::Spec ready) {
        const auto sandbox = context.lifecycle.create(std::move(ready), caller, options, done);
        // A client that only leaves still gets its sandbox, unless it had asked to attach.
        call.onCancel([&context, call, sandbox] {
            if (sandbox && call.peer())
                context.lifecycle.stop(sandbox, [] {});
        });
        if (sandbox && call->session.attach && call.peer())
            accompanyStart(context, *call.peer(), sandbox);
    });
    return {};
}

Result<> createDemo(Context& context, const rpc::CallOf<api::DemoCreate>& call)
{
    auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    const auto done = onStarted(call, call->session);
    if (!sys::findProgram("curl", caller.searchPath()))
        return fail(Error::Code::NotFound, "the demo's script needs curl; install it and try again");
    const auto temporary = rootfs::expandPath(caller, "$TMPDIR");
    const auto sample = TRY(demo::makeSample(temporary.empty() ? "/tmp" : temporary));
    const auto tidy = [done, folder = sample.folder](const Result<supervisor::Started>& started) {
        if (!started)
            ignore(sys::removeTree(folder));
        done(started);
    };
    caller.folder = sample.project;
    supervisor::Spec spec{.name = "demo",
                          .title = "Demo script",
                          .command = sample.command,
                          .hold = std::chrono::minutes(10),
                          .demo = true};
    for (int number = 2; context.registry.find(spec.name); ++number)
        spec.name = "demo-" + std::to_string(number);
    // The sample is its own project, even if the temporary folder lies in a repository.
    spec.project = sample.project;
    context.lifecycle.create(std::move(spec), caller, options, tidy);
    return {};
}

Result<> startSandbox(Context& context, const rpc::CallOf<api::SandboxStart>& call)
{
    const auto sandbox = TRY(context.registry.find(call->sandbox));
    const auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    if (call->newConversation && !sandbox->run)
        sandbox->record.conversation.clear();
    context.lifecycle.start(sandbox, caller, options, onStarted(call, call->session));
    return {};
}

Result<> execCommand(Context& context, const rpc::CallOf<api::SandboxExec>& call)
{
    const auto sandbox = TRY(context.sandboxToStartFrom(call->sandbox));
    const auto caller = TRY(callerOf(call->context));
    const auto options = TRY(sessionOptionsOf(call, call->session));
    auto command = call->command;
    if (const auto task = TRY(taskOf(call->task)); !task.empty())
        command = TRY(commandForTask(context.services, sandbox->record, task, command, caller));
    if (command.empty())
        command = {caller.shell()};
    if (call->capture)
        return execCaptured(context, call, sandbox, command);
    if (call->input || call->outputLimit)
        return fail(Error::Code::Invalid, "input and output_limit go with capture");
    context.lifecycle.exec(sandbox, caller, command, options,
                           onStarted(call, call->session, call->task.has_value()));
    return {};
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
    setSuspended(context.registry, sandbox, suspended, [call, sandbox](const Result<>& outcome) {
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
