#pragma once

#include "core/api/types/pulls.h"
#include "ui/review/branch_dialog.h"

class QCheckBox;

namespace paddock::ui {

class PullFields;

/// Commits, pushes, and opens a pull request unless the branch has one. Without files it only does the last
/// two. After a failure it goes on from the step that failed.
class PublishDialog : public BranchDialog {
    Q_OBJECT
public:
    PublishDialog(ReviewState& review, const std::vector<api::FileChoice>& files, QWidget* parent);

    /// The sandbox's pull request, if it is open and this review's branch is its branch.
    static std::optional<api::PullRequestStatus> openPullOf(const ReviewState& review);

signals:
    void published(const paddock::api::PullOpen::Reply& result);

private:
    void commit(ReviewState& review, const api::ReviewExport& params) override;
    void finish(const api::ReviewExport::Reply& result) override;
    void publish(const std::string& branch);
    bool opensOne() const;
    void refresh();

    ReviewState& m_review;
    std::optional<api::PullRequestStatus> m_open;
    QCheckBox* m_push;
    PullFields* m_fields;
    bool m_hasCommitted;
};

} // namespace paddock::ui
