#include "core/supervisor/lifecycle/access.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/supervisor/sandboxes/preparation.h"

namespace paddock::supervisor {
namespace {

constexpr std::size_t mostCommandOutput = 512 << 20;
constexpr auto longestCommand = std::chrono::minutes(5);
constexpr auto longestKill = std::chrono::seconds(3);

using RunCommand = decltype(review::Access::run);

void runWithAccess(const SandboxPtr& sandbox, const RunCommand& runCommand, const AccessWork& work,
                   const loop::Done<>& done)
{
    if (sandbox->isRemoved())
        return done(fail(Error::Code::State, "the sandbox \"" + sandbox->name() + "\" has been removed"));
    sandbox->withFiles(
        [=, openMount = sandbox->mountOpener()](Files& files) mutable -> Result<> {
            const auto held = TRY(openMount());
            return work(*TRY(files.review()), {held.get(), held ? runCommand : nullptr});
        },
        done);
}

struct Capture {
    std::promise<Result<std::string>> promise;
    std::string output;
    std::string complaints;
    std::weak_ptr<session::Session> session;
    bool abandoned = false;
};

void follow(const SessionPtr& session, const std::shared_ptr<Capture>& capture)
{
    auto* self = session.get();
    capture->session = session;
    self->close(session::Stream::Stdin);
    if (capture->abandoned)
        self->signal(wire::Signal::killTree);
    QObject::connect(self, &session::Session::output, self,
                     [self, capture](session::Stream stream, const std::string& bytes) {
                         if (stream != session::Stream::Stdout)
                             capture->complaints.append(
                                 capture->complaints.size() < 400 ? bytes.substr(0, 400) : "");
                         else if (capture->output.size() <= mostCommandOutput)
                             capture->output += bytes;
                         else
                             self->signal(wire::Signal::killTree);
                     });
    QObject::connect(
        self, &session::Session::finished, self,
        [self, capture] {
            const auto& exit = *self->exit();
            const auto said = exit.errorMessage.empty() ? text::visible(text::trim(capture->complaints))
                                                        : exit.errorMessage;
            if (capture->output.size() > mostCommandOutput)
                capture->promise.set_value(
                    fail(Error::Code::Limit, "it came to more than " + text::showSize(mostCommandOutput)));
            else if (exit.code != 0)
                capture->promise.set_value(
                    fail(Error::Code::State, said.empty() ? "a command failed in the sandbox" : said));
            else
                capture->promise.set_value(std::move(capture->output));
        },
        Qt::SingleShotConnection);
}

void abandon(Capture& capture)
{
    capture.abandoned = true;
    if (const auto session = capture.session.lock())
        session->signal(wire::Signal::killTree);
}

/// The caller is on the strand, which the end of a run waits for. So this never waits for the sandbox to
/// settle: it uses the run that there is, or fails.
Result<std::string> runAndWait(Services& services, const std::weak_ptr<Sandbox>& weak,
                               const sys::Caller& caller, const std::vector<std::string>& argv)
{
    const auto capture = std::make_shared<Capture>();
    auto outcome = capture->promise.get_future();
    services.workers.toMain([=, &services] {
        const auto sandbox = weak.lock();
        if (!sandbox || !sandbox->liveRun())
            return capture->promise.set_value(fail(Error::Code::State, "the sandbox has stopped"));
        startCommand(services, sandbox, {caller, argv, {{.timeout = longestCommand}}},
                     [capture](const Result<SessionPtr>& session) {
                         if (session)
                             follow(*session, capture);
                         else
                             capture->promise.set_value(fail(session.error()));
                     });
    });
    const auto deadline = std::chrono::steady_clock::now() + longestCommand + std::chrono::seconds(30);
    while (outcome.wait_for(std::chrono::milliseconds(sys::cancellationPollMs)) !=
           std::future_status::ready) {
        if (const auto wanted = sys::checkCancelled(); !wanted) {
            services.workers.toMain([capture] { abandon(*capture); });
            // Until it has ended, the command looks like the user's, and would keep the sandbox running.
            outcome.wait_for(longestKill);
            return fail(wanted.error());
        }
        if (std::chrono::steady_clock::now() > deadline)
            return fail(Error::Code::State, "a command in the sandbox did not end");
    }
    return outcome.get();
}

} // namespace

void withAccess(const SandboxPtr& sandbox, AccessWork work, loop::Done<> done)
{
    sandbox->whenSettled([sandbox, work = std::move(work), done = std::move(done)] {
        runWithAccess(sandbox, nullptr, work, done);
    });
}

void withCommands(Services& services, Lifecycle& lifecycle, const SandboxPtr& sandbox, sys::Caller caller,
                  AccessWork work, loop::Done<> done)
{
    caller.folder = sandbox->project();
    const RunCommand runCommand =
        std::bind_front(runAndWait, std::ref(services), std::weak_ptr(sandbox), caller);
    const auto stopAgain = [&lifecycle, sandbox, done = std::move(done)](bool started,
                                                                         const Result<>& outcome) {
        // Unless the user has meanwhile begun something in it.
        const bool inUse = sandbox->run() && sandbox->run()->hasCommands();
        if (started && !inUse)
            lifecycle.stop(sandbox, [done, outcome] { done(outcome); });
        else
            done(outcome);
    };
    sandbox->whenSettled([=, &lifecycle, work = std::move(work)] {
        if (sandbox->run() || sandbox->isRemoved())
            return runWithAccess(sandbox, runCommand, work, std::bind_front(stopAgain, false));
        lifecycle.wake(
            sandbox, caller,
            [=](const Result<Started>& started) {
                if (started)
                    runWithAccess(sandbox, runCommand, work, std::bind_front(stopAgain, true));
                else
                    stopAgain(false, fail(started.error()));
            },
            Lifecycle::Waking::Briefly);
    });
}

} // namespace paddock::supervisor
