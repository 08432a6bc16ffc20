#include "ui/client/status.h"

#include "core/base/text/words.h"
#include "ui/kit/wording.h"

namespace paddock::ui {

Status Status::of(const QJsonObject& sandbox)
{
    using theme::Color;
    const auto state = sandbox["state"].toString();
    const auto changes = sandbox["changes"].toInteger();

    if (state == "suspended")
        return {Symbol::Dash, Color::Muted, tr("paused"), tr("paused")};
    if (sandbox["waiting"].toInt() > 0)
        return {Symbol::Diamond, Color::Waiting, tr("waiting for you"), tr("waiting")};
    if (state == "starting")
        return {Symbol::Ring, Color::Good, tr("starting"), tr("starting")};
    if (state == "running" && sandbox["waiting_for_input"].toBool())
        return {Symbol::Ring, Color::Waiting, tr("waiting for input"), tr("waiting for input")};
    if (state == "running" && sandbox["calling"].toBool())
        return {Symbol::Ring, Color::Waiting, tr("wants your attention"), tr("wants you")};
    if (state == "running") {
        const auto age = text::nowMs() - timeOf(sandbox["started"]);
        return {Symbol::Dot, Color::Good, tr("running"),
                age < 60000 ? tr("running") : tr("running %1").arg(shownDuration(age))};
    }

    Status status{Symbol::Square, Color::Muted, shown(state)};
    const int exitCode = sandbox["exit_code"].toInt(-1);
    // Past 128 a signal ended it, which is what Stop does.
    constexpr int bySignal = 128;
    if (state == "interrupted")
        status = {Symbol::Warning, Color::Bad, tr("interrupted")};
    else if (state == "stopped" && exitCode > 0 && exitCode <= bySignal)
        status = {Symbol::Cross, Color::Bad, tr("ended with exit %1").arg(exitCode)};
    else if (state == "stopped")
        status.word = exitCode == 0 ? tr("finished") : tr("stopped");

    if (changes > 0)
        status.detail = counted(changes, tr("1 file to review"), tr("%1 files to review"));
    else
        status.detail =
            sandbox["exports"].toInt() > 0 && status.ink != Color::Bad ? tr("all exported") : status.word;
    return status;
}

QString Status::progressOf(const QJsonObject& sandbox)
{
    const auto progress = sandbox["progress"];
    if (!progress.isObject())
        return tr("Starting…");
    return tr("Copying the project: %1, %2")
        .arg(counted(progress["files"].toInteger(), tr("1 file"), tr("%1 files")),
             shownSize(progress["bytes"].toInteger()));
}

bool isLive(const QJsonObject& sandbox)
{
    return !sandbox.isEmpty() && sandbox["state"] != "stopped" && sandbox["state"] != "interrupted";
}

} // namespace paddock::ui
