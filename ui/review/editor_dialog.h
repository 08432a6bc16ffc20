#pragma once

#include "ui/kit/dialog.h"
#include "ui/review/review_state.h"

class QLineEdit;

namespace paddock::ui {

/// Warns that editors run a project's code, and then starts the user's editor on a review copy.
class EditorDialog : public Dialog {
    Q_OBJECT
public:
    /// The review has to outlive the dialog.
    EditorDialog(ReviewState& review, QWidget* parent);

signals:
    /// With the result of review.open.
    void opened(const QJsonObject& result);

private:
    void start();

    ReviewState& m_review;
    QLineEdit* m_command;
    QJsonObject m_environment;
};

} // namespace paddock::ui
