#pragma once

#include "core/api/types/pulls.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPlainTextEdit;

namespace paddock::ui {

class Paragraph;
class ReviewState;

/// What a new pull request says, and where it goes.
class PullFields : public QWidget {
    Q_OBJECT
public:
    explicit PullFields(ReviewState& review, QWidget* parent = nullptr);

    /// Without its sandbox, context and branch.
    api::PullOpen request() const;

private:
    void plan(const api::PullRoute& route);
    void take(const api::PullPlan::Reply& plan);

    ReviewState& m_review;
    QLineEdit* m_title;
    QPlainTextEdit* m_description;
    QWidget* m_texts;
    QComboBox* m_remote;
    QComboBox* m_into;
    QLineEdit* m_base;
    QCheckBox* m_draft;
    Paragraph* m_note;
    int m_plans = 0;
    bool m_isIntoChosen = false;
};

} // namespace paddock::ui
