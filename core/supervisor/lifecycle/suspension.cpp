#include "core/supervisor/lifecycle/suspension.h"

#include "core/api/types/events.h"
#include "core/isolation/limits/freezer.h"
#include "core/supervisor/lifecycle/lifecycle.h"
#include "core/supervisor/sandboxes/limit_enforcer.h"

#include <QPointer>

namespace paddock::supervisor {
namespace {

/// A child of the Run, from its first suspension on.
struct Suspension : QObject {
    static constexpr const char* name = "suspension";

    explicit Suspension(Run& run) : QObject(&run), line(run.workers()) { setObjectName(name); }

    static Suspension& of(Run& run)
    {
        auto* found = run.findChild<QObject*>(name, Qt::FindDirectChildrenOnly);
        return found ? *static_cast<Suspension*>(found) : *new Suspension(run);
    }

    /// Not the sandbox's strand, where a long export would keep a suspension waiting.
    loop::Strand line;
    std::shared_ptr<limits::Freezer::Hold> hold = std::make_shared<limits::Freezer::Hold>();
};

void announceSuspension(Registry& registry, Sandbox& sandbox, bool suspended)
{
    if (sandbox.run->isSuspended() == suspended)
        return;
    sandbox.run->setSuspended(suspended);
    LimitEnforcer::of(sandbox)->holdClock(suspended);
    sandbox.record.state = suspended ? State::Suspended : State::Running;
    if (suspended)
        sandbox.recorder->record(api::SuspendEvent{});
    else
        sandbox.recorder->record(api::ResumeEvent{});
    sandbox.run->tell(suspended
                          ? "the sandbox is suspended; `paddock resume " + sandbox.name() + "` lets it go on"
                          : "the sandbox goes on");
    registry.save(sandbox);
}

} // namespace

void setSuspended(Registry& registry, const SandboxPtr& sandbox, bool suspended, const loop::Done<>& done)
{
    // A removal that only looks for work may wait for a command that is frozen, so it is not waited for.
    const auto move = [=, &registry] {
        if (!sandbox->run || sandbox->run->isEnding())
            return done(fail(Error::Code::State, "the sandbox \"" + sandbox->name() +
                                                     "\" is not running; `paddock start " + sandbox->name() +
                                                     "` starts it again"));
        announceSuspension(registry, *sandbox, suspended);
        auto& suspension = Suspension::of(*sandbox->run);
        suspension.line.run(
            [suspended, hold = suspension.hold, freezer = sandbox->run->freezer()]() -> Result<> {
                *hold = suspended ? TRY(freezer->hold()) : nullptr;
                return {};
            },
            [=, &registry, run = QPointer(sandbox->run.get())](const Result<>& outcome) {
                if (!outcome && run && !run->isEnding())
                    announceSuspension(registry, *sandbox, false);
                done(outcome);
            });
    };
    if (sandbox->busy)
        Lifecycle::whenSettled(sandbox, move);
    else
        move();
}

} // namespace paddock::supervisor
