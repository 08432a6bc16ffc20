#include "core/features/agents/conversation.h"

#include "core/api/types/tasks.h"
#include "core/base/text/bytes.h"
#include "core/features/agents/prompt_queue.h"
#include "core/features/agents/turn_watch.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"
#include "core/supervisor/sandboxes/agent_setup.h"
#include "core/supervisor/sandboxes/per_run.h"

namespace paddock::features {
namespace {

using supervisor::SandboxPtr;
using supervisor::SessionPtr;
using Queues = supervisor::PerRun<PromptQueue>;
using SendCall = rpc::CallOf<api::SandboxSend>;

constexpr std::size_t longestStep = 300;

void showProgress(const supervisor::Sandbox& sandbox, session::Session& session)
{
    QObject::connect(sandbox.run(), &supervisor::Run::hookReported, &session,
                     [&session, recorder = sandbox.recorder()](const runner::HookReport& report) {
                         if (!report.beginsTurn() && report.word != runner::HookWord::Tool)
                             return;
                         const std::string step =
                             recorder->mask(report.beginsTurn() ? "> " + report.text
                                                                : "  " + report.tool + ' ' + report.detail);
                         const std::size_t end = std::min(step.find('\n'), longestStep);
                         session.draw("\x1b[2m" + text::visible(step.substr(0, end)) +
                                      (end < step.size() ? "…" : "") + "\x1b[22m\r\n");
                     });
}

void followSession(Context& context, Queues& queues, const SandboxPtr& sandbox, const SessionPtr& session)
{
    supervisor::Run& run = *sandbox->run();
    auto profile = supervisor::profileOfProgram(context.services, sandbox->spec(), session->program());
    if (session->isUnattended()) {
        if (profile && profile->terminal.silentTask && session->terminal())
            showProgress(*sandbox, *session);
        return;
    }
    // Keys in a shell beside the agent say nothing about its turn.
    if (session->terminal() && (session->isMain() || profile || sandbox->spec().command.empty()))
        new TurnWatch(context.turns, context.registry, sandbox, *session,
                      profile ? profile->terminal.ready : agents::Words());
    if (session->isMain())
        queues.add(run,
                   std::make_unique<PromptQueue>(context.registry, *sandbox, session, std::move(profile)));
}

struct Sending {
    Context& context;
    std::shared_ptr<Queues> queues;
    SandboxPtr sandbox;
    sys::Caller caller;
    session::Options options; ///< With the prompt.
    loop::Done<> done;
};

void startWithPrompt(const Sending& sending)
{
    sending.context.lifecycle.start(
        sending.sandbox, sending.caller, sending.options,
        [sending](const Result<supervisor::Started>& started) {
            if (!started)
                sending.done(fail(started.error()));
            else if (PromptQueue* queue = sending.queues->find(sending.sandbox->liveRun()))
                queue->awaitFirst(sending.done);
            else
                sending.done(fail(Error::Code::State, "the agent ended before it took the prompt"));
        });
}

Result<> deliver(const Sending& sending)
{
    const supervisor::Sandbox& sandbox = *sending.sandbox;
    const auto refuse = [&](const std::string& cause) {
        return fail(Error::Code::State, "the sandbox \"" + sandbox.name() + "\" " + cause);
    };
    const supervisor::Spec& spec = sandbox.spec();
    // A shell would run the words, and a command that never took a prompt is not run again for one.
    const bool hasHadTurns = !sandbox.stored().task.firstPrompt.empty();
    const bool isShell = spec.command == std::vector{sending.caller.shell()};
    if (spec.command.empty() ||
        (sandbox.run() ? isShell && !hasHadTurns : isShell || (spec.agent.empty() && !hasHadTurns)))
        return refuse("has no agent to take a prompt; make one with --agent");
    const supervisor::Run* run = sandbox.run();
    if (!run)
        startWithPrompt(sending);
    else if (run->isSuspended())
        return refuse("is suspended; `paddock resume` lets it go on");
    else if (sandbox.stored().task.activity == api::Activity::Asks)
        return refuse("has an agent that is asking a question; answer it in the terminal first");
    else if (PromptQueue* queue = sending.queues->find(run))
        queue->add(sending.options.prompt, sending.done);
    else if (!run->sessions().empty())
        return refuse("is busy with an unattended task or another command; wait for its end, or stop it");
    else // It was started for a command, which has ended.
        sending.context.lifecycle.stop(sending.sandbox, [sending] { startWithPrompt(sending); });
    return {};
}

Result<> send(Context& context, const std::shared_ptr<Queues>& queues, const rpc::Call& call,
              const api::SandboxSend& params, loop::Done<> done)
{
    const auto sandbox = TRY(context.registry.find(params.sandbox));
    Sending sending{
        context,
        queues,
        sandbox,
        TRY(callerOf(params.context)),
        TRY(sessionOptionsOf(call, {.terminal = params.terminal.value_or(api::TerminalOptions())})),
        std::move(done)};
    sending.options.prompt = TRY(promptOf(params.text));
    sandbox->recorder()->learnSecrets(sending.caller.environment);
    emit context.registry.used(sandbox);
    sandbox->whenSettled([sending] {
        if (const auto begun = deliver(sending); !begun)
            sending.done(begun);
    });
    return {};
}

} // namespace

PromptSender addConversationMethods(rpc::Router& router, Context& context)
{
    const auto queues = std::make_shared<Queues>();
    router.add<api::SandboxSend>([&context, queues](const SendCall& call) -> Result<> {
        const std::weak_ptr weak = TRY(context.registry.find(call->sandbox));
        return send(context, queues, call, *call, [call, weak](const Result<>& sent) {
            if (!sent)
                call.fail(sent.error());
            else if (const auto receiver = weak.lock())
                call.reply(sandboxOf(*receiver));
        });
    });
    QObject::connect(&context.registry, &supervisor::Registry::runBegan, &context.registry,
                     [&context, queues](const SandboxPtr& sandbox) {
                         QObject::connect(
                             sandbox->run(), &supervisor::Run::sessionStarted, sandbox->run(),
                             [&context, queues, weak = std::weak_ptr(sandbox)](const SessionPtr& session) {
                                 followSession(context, *queues, weak.lock(), session);
                             });
                     });
    return std::bind_front(send, std::ref(context), queues);
}

} // namespace paddock::features
