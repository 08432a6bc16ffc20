#include "core/features/common/automation_methods.h"
#include "core/features/common/review_values.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"

#include "core/base/sys/files.h"
#include "core/features/blueprints/blueprint_methods.h"
#include "core/features/doctor/demo.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/supervisor/lifecycle/suspension.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/preparation.h"

#include <nlohmann/json.hpp>

namespace paddock::features {

Result<supervisor::Spec> specOf(const rpc::Params& params)
{
    supervisor::Spec spec;
    spec.name = TRY(params.text("name", ""));
    spec.agent = TRY(params.text("agent", ""));
    spec.task = TRY(taskOf(params));
    spec.blueprint = TRY(params.text("blueprint", ""));
    spec.from = TRY(params.text("from", ""));
    spec.command = TRY(params.texts("command"));
    spec.allow = TRY(params.texts("allow"));
    spec.allowPrivate = TRY(params.texts("allow_private"));
    spec.volumes = TRY(params.texts("volumes"));
    spec.limits = TRY(params.textMap("limits"));
    spec.ask = TRY(params.flag("ask", true));
    spec.dryRun = TRY(params.flag("dry_run"));
    spec.hold = std::chrono::milliseconds(TRY(params.integer("hold_ms", 1, 86'400'000, spec.hold.count())));
    spec.keep = TRY(supervisor::keepFromName(TRY(params.text("keep", "always"))));
    spec.freshHome = TRY(params.flag("fresh_home"));
    return spec;
}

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
                             peer.notify("sandbox.progress", {{"sandbox", changed.name()},
                                                              {"files", changed.progress->files},
                                                              {"bytes", changed.progress->bytes}});
                         else if (changed.record.id == id && changed.record.started != 0)
                             companion->deleteLater();
                     });
}

Result<> createSandbox(Context& context, const rpc::Call& call)
{
    const auto caller = TRY(callerOf(call));
    const auto options = TRY(sessionOptionsOf(call));
    const auto done = TRY(onStarted(call));
    auto spec = TRY(specOf(call.params()));
    const bool idle = TRY(call.params().flag("idle"));
    if (idle && !spec.command.empty())
        return fail(Error::Code::Invalid, "an idle sandbox has no command; give one or the other");
    spec = TRY(completeSpec(context.services, std::move(spec), caller, idle));
    const bool attach = TRY(call.params().flag("attach"));
    withBlueprint(context, call, std::move(spec), caller, [=, &context](supervisor::Spec ready) {
        const auto sandbox = context.lifecycle.create(std::move(ready), caller, options, done);
        // A client that only leaves still gets its sandbox, unless it had asked to attach.
        call.onCancel([&context, call, sandbox] {
            if (sandbox && call.peer())
                context.lifecycle.stop(sandbox, [] {});
        });
        if (sandbox && attach && call.peer())
            accompanyStart(context, *call.peer(), sandbox);
    });
    return {};
}

Result<> createDemo(Context& context, const rpc::Call& call)
{
    auto caller = TRY(callerOf(call));
    const auto options = TRY(sessionOptionsOf(call));
    const auto done = TRY(onStarted(call));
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

Result<> suspendSandbox(Context& context, bool suspended, const rpc::Call& call)
{
    const auto sandbox = TRY(context.sandboxOf(call));
    setSuspended(context.registry, sandbox, suspended, [call, sandbox](const Result<>& outcome) {
        if (outcome)
            call.reply(sandboxJson(*sandbox));
        else
            call.fail(outcome.error());
    });
    return {};
}

} // namespace

void addSandboxMethods(rpc::Router& router, Context& context)
{
    const auto withSession = [](std::string parameters) { return parameters.append(sessionParameters); };
    router.add("sandbox.create",
               withSession(
                   "context name blueprint from agent task command idle allow allow_private ask hold_ms keep "
                   "limits volumes fresh_home dry_run"),
               std::bind_front(createSandbox, std::ref(context)));
    router.add("demo.create", withSession("context"), std::bind_front(createDemo, std::ref(context)));

    router.add("sandbox.start", withSession("sandbox context new_conversation"),
               [&](const rpc::Call& call) -> Result<> {
                   const auto sandbox = TRY(context.sandboxOf(call));
                   const auto caller = TRY(callerOf(call));
                   const auto options = TRY(sessionOptionsOf(call));
                   if (TRY(call.params().flag("new_conversation")) && !sandbox->run)
                       sandbox->record.conversation.clear();
                   context.lifecycle.start(sandbox, caller, options, TRY(onStarted(call)));
                   return {};
               });
    router.add("sandbox.exec", withSession("sandbox context command task capture input output_limit"),
               [&](const rpc::Call& call) -> Result<> {
                   const auto sandbox = TRY(context.sandboxToStartFrom(call));
                   const auto caller = TRY(callerOf(call));
                   const auto options = TRY(sessionOptionsOf(call));
                   auto command = TRY(call.params().texts("command"));
                   if (const auto task = TRY(taskOf(call.params())); !task.empty())
                       command =
                           TRY(commandForTask(context.services, sandbox->record, task, command, caller));
                   if (command.empty())
                       command = {caller.shell()};
                   if (TRY(call.params().flag("capture")))
                       return execCaptured(context, call, sandbox, command);
                   if (call.params().has("input") || call.params().has("output_limit"))
                       return fail(Error::Code::Invalid, "input and output_limit go with capture");
                   context.lifecycle.exec(sandbox, caller, command, options, TRY(onStarted(call)));
                   return {};
               });
    router.add("sandbox.list", "", [&](const rpc::Call& call) -> Result<> {
        call.reply(sandboxesJson(context));
        return {};
    });
    router.add("sandbox.get", "sandbox", [&](const rpc::Call& call) -> Result<> {
        call.reply(sandboxJson(*TRY(context.sandboxOf(call))));
        return {};
    });
    router.add("sandbox.stop", "sandbox", [&](const rpc::Call& call) -> Result<> {
        const auto sandbox = TRY(context.sandboxOf(call));
        context.lifecycle.stop(sandbox, [call, sandbox] { call.reply(sandboxJson(*sandbox)); });
        return {};
    });
    router.add("sandbox.suspend", "sandbox", std::bind_front(suspendSandbox, std::ref(context), true));
    router.add("sandbox.resume", "sandbox", std::bind_front(suspendSandbox, std::ref(context), false));
}

} // namespace paddock::features
