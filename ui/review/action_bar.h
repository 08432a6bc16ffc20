#pragma once

#include "ui/review/review_state.h"

#include <QWidget>

class QMenu;
class QPushButton;

namespace paddock::ui {

class CheckDialog;
class Exporter;
class Label;
class Operation;
class Outcome;
class SandboxEditor;

/// The foot of the Changes view: what can be done with the review as a whole, and what came of it.
class ActionBar : public QWidget {
    Q_OBJECT
public:
    /// The review has to outlive the bar.
    explicit ActionBar(ReviewState& review, QWidget* parent = nullptr);

    Outcome& outcome() const { return *m_outcome; }
    SandboxEditor& editor() const { return *m_editor; }
    void exportTicked();

signals:
    void openRequested(const QString& path);
    /// The user wants to see what the agent does about their comments.
    void answerRequested();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QMenu* makeExportMenu();
    QMenu* makeSandboxMenu();
    void refresh();
    void test();
    void sendComments();

    ReviewState& m_review;
    Outcome* m_outcome;
    Operation* m_operation;
    Exporter* m_exporter;
    SandboxEditor* m_editor;
    QPushButton* m_sandbox;
    Label* m_verdict;
    QPushButton* m_send;
    QPushButton* m_test;
    QPushButton* m_export;
    QPushButton* m_otherWays;
    QPushButton* m_pull;
    QPointer<CheckDialog> m_check;
    struct {
        QString command;
        std::vector<api::FileChoice> files;
        bool passed = false;
    } m_tested;
};

} // namespace paddock::ui
