#pragma once

#include "ui/review/review_state.h"

#include <QDialog>

class QLineEdit;
class QPushButton;

namespace paddock::ui {

class Outcome;
class TerminalView;

/// Runs the project's tests on a selection, in a sandbox of their own, and shows their terminal. It is not
/// modal, so that requests from that sandbox can be answered. Closing it stops the tests.
class CheckDialog : public QDialog {
    Q_OBJECT
public:
    /// The review has to outlive the dialog.
    CheckDialog(ReviewState& review, QWidget* parent);
    ~CheckDialog() override;

signals:
    /// Not for a run that was stopped.
    void checked(const QString& command, const std::vector<paddock::api::FileChoice>& files, bool passed);

private:
    void run();
    void stop();
    void followSession();
    void conclude(const api::Outcome& outcome);
    void setRunning(bool running);

    ReviewState& m_review;
    QPointer<Api> m_api;
    QLineEdit* m_command;
    QPushButton* m_run;
    TerminalView* m_terminal;
    Outcome* m_outcome;
    std::vector<api::FileChoice> m_files;
    std::string m_session;
    std::string m_sandbox;
};

} // namespace paddock::ui
