#include "core/supervisor/lifecycle/suspension.h"

#include "core/supervisor/sandboxes/run.h"

#include <QPointer>

namespace paddock::supervisor {
namespace {

void change(const SandboxPtr& sandbox, bool suspended, const loop::Done<>& done)
{
    Run& run = *sandbox->run();
    if (run.isSuspended() != suspended) {
        sandbox->noteSuspended(suspended);
        run.tell(suspended
                     ? "the sandbox is suspended; `paddock resume " + sandbox->name() + "` lets it go on"
                     : "the sandbox goes on");
    }
    run.setSuspended(suspended, done);
}

} // namespace

void setSuspended(const SandboxPtr& sandbox, bool suspended, const loop::Done<>& done)
{
    // A removal that only looks for work may wait for a command that is frozen, so it is not waited for.
    const auto move = [=] {
        if (!sandbox->liveRun())
            return done(fail(Error::Code::State, "the sandbox \"" + sandbox->name() +
                                                     "\" is not running; `paddock start " + sandbox->name() +
                                                     "` starts it again"));
        change(sandbox, suspended, [=, run = QPointer(sandbox->run())](const Result<>& outcome) {
            if (!outcome && run && !run->isEnding() && !run->isReleased())
                change(sandbox, false, [](const Result<>&) {});
            done(outcome);
        });
    };
    if (sandbox->isMoving())
        sandbox->whenSettled(move);
    else
        move();
}

} // namespace paddock::supervisor
