#include "core/features/automation/methods.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/features/automation/attempts.h"
#include "core/features/automation/test_files.h"
#include "core/features/blueprints/blueprint_methods.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/per_peer.h"
#include "core/features/common/starting.h"
#include "core/features/common/values.h"
#include "core/supervisor/sandboxes/preparation.h"

namespace paddock::features {
namespace {

using evaluation::Attempts;
using supervisor::SandboxRequest;

struct AttemptsPlan {
    SandboxRequest first;               ///< As it was asked for.
    std::vector<SandboxRequest> others; ///< Complete.
    std::string test;
    std::string testFolder;
};

/// For a worker. What any of the agents could not get past is refused here, before one of them has begun.
Result<AttemptsPlan> planAttempts(const supervisor::Services& services, const api::AttemptStart& asked,
                                  const sys::Caller& caller)
{
    const auto agents = asked.agents.empty() ? std::vector{asked.options.agent} : asked.agents;
    if (std::ssize(agents) * asked.each > api::mostAttempts)
        return fail(Error::Code::Invalid, "a task has at most " + std::to_string(api::mostAttempts) +
                                              " attempts; for more, write a scenario for `paddock eval`");
    SandboxRequest request = requestOf(asked.options);
    request.task = TRY(taskOf(asked.task));
    request.spec.attemptOf = sys::randomHex(4);
    request.spec.dryRun = asked.dryRun;

    AttemptsPlan plan;
    for (int round = 0; round < asked.each; ++round) {
        for (const auto& agent : agents) {
            request.spec.agent = agent;
            plan.others.push_back(TRY(completeRequest(services, request, caller)));
        }
    }
    const supervisor::Spec& spec = plan.others.front().spec;
    plan.test =
        asked.test ? std::string(text::trim(*asked.test)) : evaluation::usualTestCommand(spec.project);
    plan.testFolder = asked.test ? spec.folder : "";
    request.spec.agent = spec.agent;
    plan.first = std::move(request);
    plan.others.erase(plan.others.begin());
    return plan;
}

void answerWithAttempts(Context& context, Attempts& attempts, const std::string& attemptOf,
                        const rpc::Awaiting<std::vector<api::Attempt>>& call)
{
    // What has been told must not be lost with the daemon.
    attempts.list(attemptOf, [&context, call](const std::vector<api::Attempt>& all) {
        context.services.flushStore([call, all] { call.reply(all); });
    });
}

/// Starts all of a task's attempts, or none.
class AttemptsStart : public std::enable_shared_from_this<AttemptsStart> {
public:
    AttemptsStart(Context& context, Attempts& attempts, rpc::CallOf<api::AttemptStart> call,
                  sys::Caller caller, session::Options options, AttemptsPlan plan)
        : m_context(context), m_attempts(attempts), m_call(std::move(call)), m_caller(std::move(caller)),
          m_options(std::move(options)), m_plan(std::move(plan))
    {}

    /// The first freezes the project, and the others start from its copy.
    void begin(SandboxRequest first)
    {
        if (!m_call.isAwaited())
            return;
        m_call.onCancel([weak = weak_from_this()] {
            if (const auto self = weak.lock())
                self->giveUp({Error::Code::Cancelled, "the attempts were cancelled"});
        });
        launch(std::move(first),
               loop::whenReleased(m_attempts, [self = shared_from_this()] { self->launchOthers(); }));
    }

private:
    void launch(SandboxRequest request, const loop::Token& starting)
    {
        const auto onStarted = [self = shared_from_this(),
                                starting](const Result<supervisor::Started>& started) {
            if (!started)
                return self->giveUp(started.error());
            started->session->close(session::Stream::Stdin);
            self->m_attempts.noteTask(started->sandbox, self->m_call->task);
        };
        if (const auto sandbox =
                m_context.lifecycle.create(std::move(request), m_caller, m_options, onStarted)) {
            m_made.push_back(sandbox);
            m_attempts.add(sandbox, m_caller, m_plan.test, m_plan.testFolder);
        }
    }

    void launchOthers()
    {
        const auto starting =
            loop::whenReleased(m_attempts, [self = shared_from_this()] { self->conclude(); });
        for (auto& request : m_plan.others) {
            if (m_failure)
                return;
            request.spec.built = m_made.front()->spec().built;
            request.source.sameBaseAs = m_made.front()->id();
            launch(std::move(request), starting);
        }
    }

    void giveUp(const Error& error)
    {
        if (m_failure)
            return;
        m_failure = error;
        for (const auto& sandbox : m_made)
            if (!sandbox->isRemoved())
                m_context.lifecycle.stop(sandbox, [] {});
    }

    void conclude()
    {
        if (!m_failure)
            return answerWithAttempts(m_context, m_attempts, m_plan.first.spec.attemptOf, m_call);
        const auto removing =
            loop::whenReleased(m_attempts, [call = m_call, error = *m_failure] { call.fail(error); });
        for (const auto& sandbox : m_made)
            if (!sandbox->isRemoved())
                m_context.lifecycle.remove(sandbox, {.force = true, .purge = true},
                                           [removing](const Result<>&) {});
    }

    Context& m_context;
    Attempts& m_attempts;
    rpc::CallOf<api::AttemptStart> m_call;
    sys::Caller m_caller;
    session::Options m_options;
    AttemptsPlan m_plan;
    std::vector<supervisor::SandboxPtr> m_made;
    std::optional<Error> m_failure;
};

Result<> startAttempts(Context& context, Attempts& attempts, const rpc::CallOf<api::AttemptStart>& call)
{
    const auto caller = TRY(callerOf(call->context));
    // A terminal, so that each can be watched and replayed; and no input, so that nothing waits for any.
    const auto options =
        TRY(sessionOptionsOf(call, {.terminal = call->terminal.value_or(api::TerminalOptions{40, 120}),
                                    .pipes = {api::Pipe::Stdin}}));
    call.onCancel([] {});
    return readOffLoop(
        context, call, std::bind_front(planAttempts, std::cref(context.services), *call, caller),
        [=, &context, &attempts](const AttemptsPlan& plan) {
            const auto start =
                std::make_shared<AttemptsStart>(context, attempts, call, caller, options, plan);
            return withReadyRequest(context, call, plan.first, caller,
                                    [start](SandboxRequest first) { start->begin(std::move(first)); });
        });
}

Result<> keepAttempt(Context& context, Attempts& attempts, const rpc::CallOf<api::AttemptKeep>& call)
{
    attempts.keep(TRY(context.registry.find(call->sandbox)),
                  [call](const Result<std::vector<std::string>>& removed) {
                      if (removed)
                          call.reply({*removed});
                      else
                          call.fail(removed.error());
                  });
    return {};
}

Result<> subscribeToAttempts(Attempts& attempts, PerPeer<QObject>& subscriptions,
                             const rpc::CallOf<api::AttemptSubscribe>& call)
{
    rpc::Peer* const peer = call.peer();
    QObject::connect(&attempts, &Attempts::changed, subscriptions.replace(*peer, new QObject(peer)),
                     [peer](const std::string& attemptOf) { peer->notify(api::AttemptChanged{attemptOf}); });
    call.reply({});
    return {};
}

Result<> tellTestCommand(Context& context, const rpc::CallOf<api::ProjectTestCommand>& call)
{
    return answerOffLoop(context, call, [caller = call->context]() -> Result<api::ProjectTestCommand::Reply> {
        return api::ProjectTestCommand::Reply{evaluation::usualTestCommand(TRY(findProjectOf(caller)))};
    });
}

} // namespace

void addAttemptMethods(rpc::Router& router, Context& context, Attempts& attempts)
{
    router.add<api::AttemptStart>(std::bind_front(startAttempts, std::ref(context), std::ref(attempts)));
    router.add<api::AttemptList>([&](const rpc::CallOf<api::AttemptList>& call) -> Result<> {
        answerWithAttempts(context, attempts, call->attemptOf, call);
        return {};
    });
    router.add<api::AttemptSubscribe>(
        [&attempts, subscriptions = std::make_shared<PerPeer<QObject>>()](const auto& call) {
            return subscribeToAttempts(attempts, *subscriptions, call);
        });
    router.add<api::AttemptTest>([&](const rpc::CallOf<api::AttemptTest>& call) -> Result<> {
        const auto sandbox = TRY(context.registry.find(call->sandbox));
        call.finish(attempts.testAgain(sandbox, TRY(callerOf(call->context))));
        return {};
    });
    router.add<api::AttemptKeep>(std::bind_front(keepAttempt, std::ref(context), std::ref(attempts)));
    router.add(tellTestCommand, context);
}

} // namespace paddock::features
