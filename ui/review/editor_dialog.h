#pragma once

#include "core/api/types/inbound.h"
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
    void opened(const paddock::api::ReviewOpen::Reply& copy);

private:
    void start();

    ReviewState& m_review;
    QLineEdit* m_command;
    std::map<std::string, std::string> m_environment;
};

} // namespace paddock::ui
