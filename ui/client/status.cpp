#include "ui/client/status.h"

#include "core/base/text/words.h"
#include "ui/kit/wording.h"

namespace paddock::ui {

Status Status::of(const api::Sandbox& sandbox, bool calling)
{
    using theme::Color;
    using enum api::SandboxState;
    const auto state = sandbox.state;
    const auto changes = sandbox.changes;

    if (state == Suspended)
        return {Symbol::Dash, Color::Muted, tr("paused"), tr("paused")};
    if (sandbox.waiting > 0)
        return {Symbol::Diamond, Color::Waiting, tr("waiting for you"), tr("waiting")};
    if (state == Starting)
        return {Symbol::Ring, Color::Good, tr("starting"), tr("starting")};
    if (state == Running && sandbox.waitingForInput)
        return {Symbol::Ring, Color::Waiting, tr("waiting for input"), tr("waiting for input")};
    if (state == Running && calling)
        return {Symbol::Ring, Color::Waiting, tr("wants your attention"), tr("wants you")};
    if (state == Running) {
        const auto age = text::nowMs() - sandbox.started.ms;
        return {Symbol::Dot, Color::Good, tr("running"),
                age < 60000 ? tr("running") : tr("running %1").arg(shownDuration(age))};
    }

    Status status{Symbol::Square, Color::Muted, nameOf(state)};
    const int exitCode = sandbox.exitCode.value_or(-1);
    // Past 128 a signal ended it, which is what Stop does.
    constexpr int bySignal = 128;
    if (state == Interrupted)
        status = {Symbol::Warning, Color::Bad, tr("interrupted")};
    else if (state == Stopped && exitCode > 0 && exitCode <= bySignal)
        status = {Symbol::Cross, Color::Bad, tr("ended with exit %1").arg(exitCode)};
    else if (state == Stopped)
        status.word = exitCode == 0 ? tr("finished") : tr("stopped");

    if (changes > 0)
        status.detail = counted(changes, tr("1 file to review"), tr("%1 files to review"));
    else
        status.detail = sandbox.exports > 0 && status.ink != Color::Bad ? tr("all exported") : status.word;
    return status;
}

QString Status::progressOf(const api::Sandbox& sandbox)
{
    const auto& progress = sandbox.progress;
    if (!progress)
        return tr("Starting…");
    return tr("Copying the project: %1, %2")
        .arg(counted(progress->files, tr("1 file"), tr("%1 files")), shownSize(progress->bytes));
}

} // namespace paddock::ui
