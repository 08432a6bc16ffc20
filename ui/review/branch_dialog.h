#pragma once

#include "core/api/types/export.h"
#include "ui/kit/dialog.h"
#include "ui/review/review_state.h"

class QCheckBox;
class QLineEdit;

namespace paddock::ui {

class Paragraph;

/// Asks for a branch and a message, and exports a selection there.
class BranchDialog : public Dialog {
    Q_OBJECT
public:
    /// The review has to outlive the dialog.
    BranchDialog(ReviewState& review, const std::vector<api::FileChoice>& files, QWidget* parent);

    /// Where each repository with one of the files goes, in sentences. Empty if that is the same for all.
    static QStringList differentDestinations(const ReviewState& review,
                                             const std::vector<api::FileChoice>& files);
    /// Offers those in place of the one branch, and begins with them.
    void followDestinations(const QStringList& destinations);

signals:
    void exported(const paddock::api::ReviewExport::Reply& result);

protected:
    BranchDialog(const QString& title, int messageLines, ReviewState& review,
                 const std::vector<api::FileChoice>& files, QWidget* parent);

    QLineEdit& branchField() const { return *m_branch; }
    /// Leaves only the branch's name, which can no longer be changed.
    void hideCommitFields();
    virtual void commit(ReviewState& review, const api::ReviewExport& params);
    /// After exported().
    virtual void finish(const api::ReviewExport::Reply& /*result*/) { accept(); }

private:
    QLineEdit* m_branch = nullptr;
    Paragraph* m_intro = nullptr;
    QCheckBox* m_ownDestinations = nullptr;
    QList<QWidget*> m_commitFields;
};

} // namespace paddock::ui
