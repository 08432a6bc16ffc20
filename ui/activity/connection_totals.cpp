#include "ui/activity/connection_totals.h"

#include "core/api/types/network_events.h"
#include "ui/kit/wording.h"

namespace paddock::ui {
namespace {

constexpr qsizetype longestRequest = 200;

/// A rule reads "allow docs.rs (you, for 1 hour)". Other columns already have the verdict and the host.
QString originOf(const QString& rule)
{
    const auto open = rule.indexOf(" (");
    return open >= 0 && rule.endsWith(')') ? rule.sliced(open + 2).chopped(1) : rule;
}

} // namespace

ConnectionTotals ConnectionTotals::ofRequest(const api::HttpEvent& event)
{
    ConnectionTotals request;
    request.kind = Kind::Request;
    request.subject = shown(event.method) + ' ' + shown(event.path);
    if (request.subject.size() > longestRequest)
        request.subject = request.subject.left(longestRequest) + u'…';
    request.program = shown(event.process);
    request.rule = shown(event.rule);
    request.error = shown(event.error).left(longestRequest);
    request.keyAdded = !event.secrets.empty();
    const auto status = QString::number(event.status);
    if (event.verdict == api::HttpVerdict::Deny)
        request.outcome = tr("denied");
    else if (event.dryRun)
        request.outcome = tr("not sent");
    else if (event.verdict == api::HttpVerdict::Mock)
        request.outcome = tr("mock %1").arg(status);
    else
        request.outcome = event.status != 0 ? status : tr("no reply");
    return request;
}

bool ConnectionTotals::isSameRequest(const ConnectionTotals& other) const
{
    return subject == other.subject && program == other.program && outcome == other.outcome &&
           rule == other.rule && keyAdded == other.keyAdded;
}

Cell ConnectionTotals::subjectCell() const
{
    if (kind != Kind::Program)
        return {subject, theme::Font::Mono};
    return {.text = program.isEmpty() ? tr("by other programs") : tr("by %1").arg(program),
            .ink = theme::Color::Muted};
}

Cell ConnectionTotals::verdictCell() const
{
    using theme::Color;
    if (held > 0)
        return {.text = tr("held"),
                .ink = Color::Waiting,
                .symbol = Symbol::Diamond,
                .symbolInk = Color::Waiting};
    if (allowed > 0 && denied > 0)
        return {.text = tr("%1 denied").arg(denied), .symbol = Symbol::Warning, .symbolInk = Color::Bad};
    if (denied > 0)
        return {.text = tr("denied"), .ink = Color::Bad, .symbol = Symbol::Cross, .symbolInk = Color::Bad};
    if (allowed > 0)
        return {.text = kind == Kind::Request ? outcome : tr("allowed"),
                .symbol = Symbol::Tick,
                .symbolInk = Color::Good};
    return {
        .text = kind == Kind::Request ? outcome : tr("gave up"), .ink = Color::Muted, .symbol = Symbol::Dash};
}

Cell ConnectionTotals::ruleCell() const
{
    return {.text = keyAdded ? tr("%1, key added").arg(originOf(rule)) : originOf(rule),
            .ink = theme::Color::Muted};
}

QString ConnectionTotals::verdictDetails() const
{
    const auto counts = kind == Kind::Request
                            ? outcome
                            : tr("%1 allowed, %2 denied, %3 held").arg(allowed).arg(denied).arg(held);
    return error.isEmpty() ? counts : counts + '\n' + tr("The last one failed: %1").arg(error);
}

} // namespace paddock::ui
