#pragma once

#include "core/api/types/export.h"
#include "ui/kit/dialog.h"
#include "ui/review/review_state.h"

namespace paddock::ui {

/// Asks for a branch and a message, and exports a selection there.
class BranchDialog : public Dialog {
    Q_OBJECT
public:
    /// The review has to outlive the dialog.
    BranchDialog(ReviewState& review, const std::vector<api::FileChoice>& files, QWidget* parent);

signals:
    void exported(const paddock::api::ReviewExport::Reply& result);

private:
    void commit(ReviewState& review, const api::ReviewExport& params);
};

} // namespace paddock::ui
