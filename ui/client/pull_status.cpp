#include "ui/client/pull_status.h"

#include "ui/kit/wording.h"

namespace paddock::ui {

QString PullStatus::numberOf(const api::PullRequestStatus& pull)
{
    return '#' + QString::number(pull.number);
}

QList<Span> PullStatus::factsOf(const api::PullRequestStatus& pull, theme::Font font)
{
    using theme::Color;
    if (pull.state == api::PullRequestState::Merged)
        return {{tr("merged"), font, Color::Good}};
    if (pull.state == api::PullRequestState::Closed)
        return {{tr("closed"), font}};
    QList<Span> facts;
    const auto add = [&](bool holds, const QString& words, Color ink = Color::Muted) {
        if (holds)
            facts << Span{words, font, ink};
    };
    add(pull.checks == api::ChecksState::Failed, tr("checks fail"), Color::Bad);
    add(pull.reviews == api::ReviewsState::ChangesRequested, tr("changes requested"), Color::Bad);
    add(pull.checks == api::ChecksState::Pending, tr("checks running"));
    add(pull.state == api::PullRequestState::Draft, tr("draft"));
    add(pull.reviews == api::ReviewsState::Approved, tr("approved"), Color::Good);
    add(pull.checks == api::ChecksState::Passed, tr("checks pass"), Color::Good);
    add(pull.comments > 0, counted(pull.comments, tr("1 comment"), tr("%1 comments")));
    add(facts.isEmpty(), tr("open"));
    return facts;
}

Span PullStatus::headlineOf(const api::PullRequestStatus& pull, theme::Font font)
{
    return factsOf(pull, font).constFirst();
}

QString PullStatus::summaryOf(const api::PullRequestStatus& pull)
{
    QString summary = tr("Pull request %1").arg(numberOf(pull));
    for (const auto& fact : factsOf(pull, theme::Font::Body))
        summary += " · " + fact.text;
    return summary;
}

bool PullStatus::isOpen(const api::PullRequestStatus& pull)
{
    return pull.state == api::PullRequestState::Open || pull.state == api::PullRequestState::Draft;
}

} // namespace paddock::ui
