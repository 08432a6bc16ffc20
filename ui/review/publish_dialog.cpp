#include "ui/review/publish_dialog.h"

#include "ui/client/pull_status.h"
#include "ui/kit/wording.h"
#include "ui/review/pull_fields.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>

namespace paddock::ui {

std::optional<api::PullRequestStatus> PublishDialog::openPullOf(const ReviewState& review)
{
    const auto& pull = review.sandbox().pullRequest;
    const auto& branch =
        review.extras().destination.empty() ? review.extras().branch : review.extras().destination;
    return pull && PullStatus::isOpen(*pull) && pull->branch == branch && review.work().isEmpty()
               ? pull
               : std::nullopt;
}

PublishDialog::PublishDialog(ReviewState& review, const std::vector<api::FileChoice>& files, QWidget* parent)
    : BranchDialog(openPullOf(review) ? tr("Update the pull request") : tr("Open a pull request"), 5, review,
                   files, parent),
      m_review(review), m_open(openPullOf(review)), m_push(new QCheckBox), m_fields(new PullFields(review)),
      m_hasCommitted(files.empty())
{
    if (m_open)
        m_push->setText(tr("Push it to %1").arg(PullStatus::numberOf(*m_open)));
    m_push->setChecked(true);
    body().addWidget(m_push);
    body().addWidget(m_fields);
    connect(m_push, &QCheckBox::toggled, this, &PublishDialog::refresh);
    connect(&branchField(), &QLineEdit::textChanged, this, &PublishDialog::refresh);
    refresh();
}

bool PublishDialog::opensOne() const
{
    return !m_open || m_open->branch != bytesOf(branchField().text().trimmed());
}

void PublishDialog::refresh()
{
    if (m_hasCommitted)
        hideCommitFields();
    m_fields->setVisible(opensOne());
    m_push->setVisible(!opensOne() && !m_hasCommitted);
    if (opensOne())
        actionButton().setText(m_hasCommitted ? tr("Push and open") : tr("Commit, push and open"));
    else if (m_hasCommitted)
        actionButton().setText(tr("Push"));
    else
        actionButton().setText(m_push->isChecked() ? tr("Commit and push") : tr("Commit"));
}

void PublishDialog::commit(ReviewState& review, const api::ReviewExport& params)
{
    if (m_hasCommitted)
        publish(params.branch.value_or(""));
    else
        BranchDialog::commit(review, params);
}

void PublishDialog::finish(const api::ReviewExport::Reply& result)
{
    if (result.commit.empty() || (!opensOne() && !m_push->isChecked()))
        return accept();
    m_hasCommitted = true;
    refresh();
    publish(result.branch);
}

void PublishDialog::publish(const std::string& branch)
{
    auto params = opensOne() ? m_fields->request() : api::PullOpen();
    params.route.branch = branch;
    m_review.callAsUser(params, showCancellable(m_review.api(), tr("Pushing…")),
                        [this](const Result<api::PullOpen::Reply>& reply) {
                            if (!reply)
                                return showError(reply.error());
                            emit published(*reply);
                            accept();
                        });
}

} // namespace paddock::ui
