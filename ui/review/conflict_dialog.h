#pragma once

#include "ui/kit/dialog.h"
#include "ui/review/review_state.h"

class QButtonGroup;
class QComboBox;

namespace paddock::ui {

class DiffView;
class Paragraph;

/// Shows both sides of each conflict, and has the user choose for each file. Nothing is chosen in advance.
class ConflictDialog : public Dialog {
    Q_OBJECT
public:
    /// `conflicts` is the API's list.
    ConflictDialog(const QJsonArray& conflicts, const QString& action, QWidget* parent);

    /// The API's `resolve`.
    const QJsonObject& choices() const { return m_choices; }

private:
    void showConflict(int index);
    void choose(int id);

    QJsonArray m_conflicts;
    QJsonObject m_choices;
    QComboBox* m_files;
    Paragraph* m_reason;
    QWidget* m_captions;
    DiffView* m_sides;
    QButtonGroup* m_buttons;
};

} // namespace paddock::ui
