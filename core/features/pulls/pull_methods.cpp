#include "core/api/types/file_events.h"
#include "core/base/text/bytes.h"
#include "core/features/common/off_loop.h"
#include "core/features/common/values.h"
#include "core/features/pulls/methods.h"
#include "core/features/pulls/opening.h"
#include "core/features/pulls/prompts.h"

#include <QCoreApplication>
#include <algorithm>

namespace paddock::features {
namespace {

using pulls::Gh;
using pulls::PullAddress;
using supervisor::SandboxPtr;

/// One call about one sandbox. It belongs to the main loop.
struct PullCall {
    Context& context;
    pulls::Tracker& tracker;
    rpc::Call call;
    SandboxPtr sandbox;
    sys::Environment environment;
    /// While it lives, the daemon's end cancels the work instead of waiting for the forge.
    std::shared_ptr<QObject> underWay = std::make_shared<QObject>();

    template <typename M>
    static Result<PullCall> of(Context& context, pulls::Tracker& tracker, const rpc::CallOf<M>& call)
    {
        const auto caller = TRY(callerOf(call->context));
        const auto sandbox = TRY(context.registry.find(call->sandbox));
        sandbox->recorder()->learnSecrets(caller.environment);
        PullCall made{context, tracker, call, sandbox, caller.environment};
        QObject::connect(qApp, &QCoreApplication::aboutToQuit, made.underWay.get(),
                         [cancellation = call.cancellation()] { cancellation.request(); });
        return made;
    }

    /// Runs `work` on a worker, then `Result<> then(value)` here. An error of either is the answer.
    template <typename Work, typename Then>
    Result<> offLoop(Work work, Then then) const
    {
        return readOffLoop(
            context, call,
            [work = std::move(work), cancellation = call.cancellation()] {
                const sys::CancellationScope scope(cancellation);
                return work();
            },
            [then = std::move(then), kept = underWay](auto&&... value) {
                return then(std::forward<decltype(value)>(value)...);
            });
    }

    /// The same on the sandbox's strand, for `Result<> work(review::Review&)`.
    Result<> withReview(std::function<Result<>(review::Review&)> work, std::function<Result<>()> then) const
    {
        sandbox->withReview(
            [work = std::move(work), cancellation = call.cancellation()](review::Review& review) {
                const sys::CancellationScope scope(cancellation);
                return work(review);
            },
            [self = *this, then = std::move(then)](const Result<>& done) {
                if (const auto next = done ? then() : done; !next)
                    self.call.fail(next.error());
            });
        return {};
    }

    using Step = std::function<Result<>(const Gh&, const PullAddress&, const api::PullRequest&)>;
    using WithPull = std::function<Result<>(const api::PullRequest&)>;
    /// Reads the pull request and notes its status. `step` runs on the worker with what was read.
    Result<> read(Step step, WithPull then) const;
};

Result<> PullCall::read(Step step, WithPull then) const
{
    const auto& status = sandbox->stored().pullRequest;
    if (!status)
        return fail(Error::Code::State, '"' + sandbox->name() +
                                            "\" has no pull request; open one with `paddock pr " +
                                            sandbox->name() + '`');
    const auto address = TRY(pulls::addressOf(*status));
    using Read = std::pair<api::PullRequest, Result<>>;
    return offLoop(
        [address, step = std::move(step), project = sandbox->project(), variables = environment,
         branch = status->branch]() -> Result<Read> {
            const auto gh = TRY(Gh::in(project, variables));
            auto pull = TRY(readPullRequest(gh, address, pulls::Detail::Whole));
            pull.status.branch = branch;
            auto stepped = step ? step(gh, address, pull) : Result<>();
            return Read{std::move(pull), std::move(stepped)};
        },
        [self = *this, ticket = tracker.ticket(), then = std::move(then)](Read found) -> Result<> {
            self.tracker.useEnvironment(self.sandbox, self.environment);
            self.tracker.note(self.sandbox, found.first.status, ticket);
            TRY(std::move(found.second));
            return then(found.first);
        });
}

/// A comment or a log may repeat a secret of the user's, which must not reach the agent that way.
api::PullRequest withoutSecrets(api::PullRequest pull, const supervisor::Sandbox& sandbox)
{
    for (auto& comment : pull.comments)
        comment.prompt = sandbox.recorder()->mask(comment.prompt);
    return pull;
}

Result<> planPull(const PullCall& pull, const rpc::CallOf<api::PullPlan>& call)
{
    auto wanted = call->route;
    if (wanted.branch.empty())
        wanted.branch = pull.sandbox->stored().destination();
    return pull.offLoop(
        [wanted, project = pull.sandbox->project(),
         environment = pull.environment]() -> Result<api::PullPlan::Reply> {
            const auto git = TRY(git::Command::in(project, environment));
            const auto route = TRY(pulls::Route::of(git, environment, wanted));
            api::PullPlan::Reply reply{
                .remote = route.from.name, .into = route.into.name, .base = route.base};
            for (const auto& remote : route.remotes) {
                const auto& repository = (remote.name == route.into.name ? route.into : remote).repository;
                reply.remotes.push_back({remote.name, repository ? repository->name() : ""});
            }
            if (const auto gh = route.gh(project, environment); !gh && !route.from.name.empty())
                reply.withoutGh = gh.error().message();
            for (const char* folder : {"HEAD:.github/", "HEAD:", "HEAD:docs/"})
                for (const char* name : {"pull_request_template.md", "PULL_REQUEST_TEMPLATE.md"})
                    if (reply.description.empty())
                        reply.description =
                            git.run({"cat-file", "blob", std::string(folder) + name}).value_or("");
            return reply;
        },
        [call](const api::PullPlan::Reply& reply) -> Result<> {
            call.reply(reply);
            return {};
        });
}

Result<> openPull(const PullCall& pull, const rpc::CallOf<api::PullOpen>& call)
{
    const auto sandbox = pull.sandbox;
    const auto opening =
        std::make_shared<pulls::Opening>(*call, sandbox->project(), sandbox->stored().pullRequest);
    const auto answer = [=]() -> Result<> {
        auto reply = opening->reply();
        if (auto& opened = reply.pullRequest) {
            pull.tracker.useEnvironment(sandbox, pull.environment);
            pull.tracker.note(sandbox, opened->status, pull.tracker.ticket());
            opened = withoutSecrets(*opened, *sandbox);
        }
        if (reply.outcome == api::PullOutcome::Opened)
            sandbox->recorder()->record(api::PullRequestEvent{reply.branch, reply.url});
        call.reply(reply);
        return {};
    };
    const auto open = [=] {
        if (opening->hasPushed()) {
            sandbox->recorder()->record(api::PushEvent{.branch = opening->reply().branch});
            pull.tracker.expectNews(*sandbox);
        }
        if (!opening->reply().notes.empty())
            sandbox->noteFilesChanged();
        return pull.offLoop([opening] { return opening->open(); }, answer);
    };
    const auto push = [=] {
        return pull.withReview([opening](review::Review& review) { return opening->push(review); }, open);
    };
    return pull.withReview(
        [opening, destination = sandbox->stored().destination()](review::Review& review) {
            return opening->chooseBranch(review, destination);
        },
        [=] { return pull.offLoop([opening] { return opening->lookForPullRequest(); }, push); });
}

Result<> answerWithPull(const PullCall& pull, const rpc::Awaiting<api::PullRequest>& call)
{
    return pull.read({}, [call, sandbox = pull.sandbox](const api::PullRequest& found) -> Result<> {
        call.reply(withoutSecrets(found, *sandbox));
        return {};
    });
}

Result<> getPull(const PullCall& pull, const rpc::CallOf<api::PullGet>& call)
{
    return answerWithPull(pull, call);
}

Result<> changePull(const PullCall& pull, const rpc::Awaiting<api::PullRequest>& call,
                    const std::vector<std::string>& command)
{
    return pull.read(
        [command](const Gh& gh, const PullAddress& address, const api::PullRequest& found) -> Result<> {
            if (!pulls::isOpen(found.status))
                return fail(Error::Code::State,
                            "pull request #" + address.number + " is " + api::nameOf(found.status.state));
            auto arguments = command;
            arguments.insert(arguments.end(), {"--repo", address.repository.name(), address.number});
            TRY(gh.run(arguments));
            return {};
        },
        [=](const api::PullRequest&) {
            pull.tracker.expectNews(*pull.sandbox);
            return answerWithPull(pull, call);
        });
}

Result<> markPullReady(const PullCall& pull, const rpc::CallOf<api::PullReady>& call)
{
    return changePull(pull, call, {"pr", "ready"});
}

Result<> mergePull(const PullCall& pull, const rpc::CallOf<api::PullMerge>& call)
{
    std::vector<std::string> command{"pr", "merge", std::string("--") + api::nameOf(call->how)};
    if (!call->head.empty())
        command.push_back("--match-head-commit=" + call->head);
    return changePull(pull, call, command);
}

Result<> readPullLog(const PullCall& pull, const rpc::CallOf<api::PullLog>& call)
{
    const auto prompt = std::make_shared<std::string>();
    return pull.read(
        [prompt, name = call->check, masks = pull.sandbox->recorder()->masks()](
            const Gh& gh, const PullAddress& address, const api::PullRequest& found) -> Result<> {
            const auto check = std::ranges::find(found.checks, name, &api::PullCheck::name);
            if (check == found.checks.end() || check->state != api::ChecksState::Failed)
                return fail(Error::Code::NotFound, "pull request #" + address.number +
                                                       " has no failed check " + text::visible(name));
            // Masked before it is cut, or the start of a secret would stay.
            const auto log = masks.mask(TRY(logOf(gh, address, found.head, *check)));
            *prompt = masks.mask(pulls::promptFor(*check, log, found.status.number));
            return {};
        },
        [call, prompt](const api::PullRequest&) -> Result<> {
            call.reply({*prompt});
            return {};
        });
}

Result<> deleteMergedBranch(const PullCall& pull, const rpc::CallOf<api::PullCleanUp>& call,
                            api::PullCleanUp::Reply reply)
{
    reply.recoverable = pull.sandbox->stored().setAside != 0;
    for (const auto& other : pull.context.registry.sandboxes())
        if (other->project() == pull.sandbox->project() && other->stored().destination() == reply.branch)
            reply.kept = "the changes of \"" + other->name() + "\" go to it too";
    return answerOffLoop(pull.context, call,
                         [reply, project = pull.sandbox->project(),
                          environment = pull.environment]() mutable -> Result<api::PullCleanUp::Reply> {
                             if (reply.commit.empty() || !reply.kept.empty())
                                 return reply;
                             const auto git = TRY(git::Command::in(project, environment));
                             if (!git.checkNotInUse(reply.branch))
                                 reply.kept = "it is checked out";
                             else if (!git.moveBranch(reply.branch, reply.commit, ""))
                                 reply.kept = "it has changed meanwhile";
                             else
                                 ignore(git.run({"config", "--remove-section", "branch." + reply.branch}));
                             return reply;
                         });
}

Result<> cleanUpPull(const PullCall& pull, const rpc::CallOf<api::PullCleanUp>& call)
{
    const auto sandbox = pull.sandbox;
    const auto tip = std::make_shared<std::string>();
    return pull.read(
        [tip, project = sandbox->project(), environment = pull.environment](
            const Gh& gh, const PullAddress& address, const api::PullRequest& found) -> Result<> {
            if (found.status.state != api::PullRequestState::Merged)
                return fail(Error::Code::State, "pull request #" + address.number + " has not been merged");
            const auto git = TRY(git::Command::in(project, environment));
            *tip = TRY(git.tipOf(found.status.branch));
            if (!tip->empty() && !TRY(holds(gh, git, found, *tip)))
                return fail(Error::Code::Conflict, "the branch " + text::visible(found.status.branch) +
                                                       " has commits that were not merged with #" +
                                                       address.number +
                                                       "; open another pull request for them");
            return {};
        },
        [=](const api::PullRequest& found) -> Result<> {
            if (sandbox->liveRun() && sandbox->stored().task.inTurn)
                return fail(Error::Code::Conflict,
                            "its agent is in the middle of a turn; wait for it, or stop it");
            pull.context.lifecycle.remove(
                sandbox, {.cancellation = call.cancellation()},
                [=, branch = found.status.branch](const Result<>& removed) {
                    if (const auto next = removed ? deleteMergedBranch(pull, call, {branch, *tip}) : removed;
                        !next)
                        call.fail(next.error());
                });
            return {};
        });
}

} // namespace

void addPullMethods(rpc::Router& router, Context& context, pulls::Tracker& tracker)
{
    const auto add = [&]<typename M>(Result<> (*handler)(const PullCall&, const rpc::CallOf<M>&)) {
        router.add<M>([&context, &tracker, handler](const rpc::CallOf<M>& call) -> Result<> {
            return handler(TRY(PullCall::of(context, tracker, call)), call);
        });
    };
    add(planPull);
    add(openPull);
    add(getPull);
    add(readPullLog);
    add(markPullReady);
    add(mergePull);
    add(cleanUpPull);
}

} // namespace paddock::features
