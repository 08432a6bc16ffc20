#include "ui/client/status.h"

#include "core/base/text/words.h"
#include "ui/kit/wording.h"

#include <QLocale>

namespace paddock::ui {
namespace {

Status stateOf(const api::Sandbox& sandbox)
{
    using api::Activity;
    using theme::Color;
    if (sandbox.state == api::SandboxState::Suspended)
        return {.symbol = Symbol::Dash, .word = Status::tr("paused"), .urgency = 5};
    if (sandbox.activity == Activity::Asks)
        return {Symbol::Diamond, Color::Waiting, Status::tr("asks you")};
    if (sandbox.state == api::SandboxState::Starting)
        return {.symbol = Symbol::Right, .ink = Color::Good, .word = Status::tr("starting"), .urgency = 1};
    if (sandbox.activity == Activity::Working)
        return {.symbol = Symbol::Dot, .ink = Color::Good, .word = Status::tr("working"), .urgency = 1};
    if (sandbox.activity == Activity::Interrupted)
        return {
            .symbol = Symbol::Square, .ink = Color::Text, .word = Status::tr("interrupted"), .urgency = 2};

    // Past 128 a signal ended it, which is what Stop does.
    constexpr int bySignal = 128;
    if (const int code = sandbox.exitCode.value_or(0);
        !sandbox.isLive() && code > 0 && code <= bySignal && sandbox.endReason != api::EndReason::Stopped)
        return {Symbol::Cross, Color::Bad, Status::tr("failed"), Status::tr("exit %1").arg(code), {}, 2};
    if (sandbox.activity == Activity::Done)
        return {.symbol = Symbol::Tick, .ink = Color::Good, .word = Status::tr("done"), .urgency = 3};
    // Nothing says whether a command without turns is busy.
    if (sandbox.isLive() && sandbox.agent.empty() && sandbox.turns == 0 && !sandbox.command.empty() &&
        !sandbox.waitingForInput)
        return {.symbol = Symbol::Ring, .ink = Color::Good, .word = Status::tr("running"), .urgency = 4};
    return {.symbol = Symbol::Ring,
            .word = Status::tr("idle"),
            .detail = sandbox.isLive() ? QString() : Status::tr("stopped"),
            .urgency = 4};
}

QString ageOf(api::Time since)
{
    constexpr qint64 minutesPerDay = 24LL * 60;
    const qint64 minutes = (text::nowMs() - since.ms) / 60'000;
    if (minutes < 1)
        return {};
    if (minutes < 60)
        return Status::tr("%1 min").arg(minutes);
    return minutes < minutesPerDay ? Status::tr("%1 h").arg(minutes / 60)
                                   : Status::tr("%1 d").arg(minutes / minutesPerDay);
}

} // namespace

Status Status::of(const api::Sandbox& sandbox, bool calling)
{
    using enum api::SandboxState;
    Status status = stateOf(sandbox);
    if (calling && status.detail.isEmpty())
        status.detail = tr("rang the bell");
    // `since` is not the time of a request, a pause or a start.
    if (sandbox.since && sandbox.waiting == 0 && sandbox.state != Suspended && sandbox.state != Starting)
        status.age = ageOf(sandbox.since);
    status.unread = sandbox.unread || calling;
    return status;
}

QString Status::titleOf(const api::Sandbox& sandbox)
{
    return shown(sandbox.title.empty() || sandbox.title == sandbox.program ? sandbox.name : sandbox.title);
}

QString Status::desktopTitleOf(const api::Sandbox& sandbox)
{
    constexpr qsizetype longest = 64;
    auto title = titleOf(sandbox).replace('<', u'‹').replace('>', u'›').replace('&', u'＆');
    if (title.size() > longest)
        title = title.left(title[longest - 1].isHighSurrogate() ? longest - 1 : longest) + u'…';
    return title;
}

QList<Span> Status::linesOf(const api::Sandbox& sandbox, theme::Font font)
{
    const auto [added, removed] = sandbox.lines;
    QList<Span> spans;
    if (added > 0)
        spans << Span{'+' + QLocale().toString(qint64{added}), font, theme::Color::Good};
    if (added > 0 && removed > 0)
        spans << Span{" ", font};
    if (removed > 0)
        spans << Span{u'−' + QLocale().toString(qint64{removed}), font, theme::Color::Bad};
    return spans;
}

QString Status::tokensOf(const api::Sandbox& sandbox)
{
    const qint64 tokens = sandbox.tokens;
    if (tokens <= 0)
        return {};
    const auto amount =
        tokens < 1000 ? counted(tokens, tr("1 token"), tr("%1 tokens"))
        : tokens < 999'500
            ? tr("%1k tokens").arg((tokens + 500) / 1000)
            : tr("%1M tokens").arg(QLocale().toString(static_cast<double>(tokens) / 1e6, 'f', 1));
    return sandbox.tokensReported ? tr("%1 (agent’s count)").arg(amount) : amount;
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
