#pragma once

#include "core/api/types/error_data.h"
#include "ui/kit/dialog.h"

class QButtonGroup;
class QComboBox;

namespace paddock::ui {

class DiffView;
class Paragraph;

/// Shows both sides of each conflict, and has the user choose for each file. Nothing is chosen in advance.
class ConflictDialog : public Dialog {
    Q_OBJECT
public:
    ConflictDialog(const std::vector<api::Conflict>& conflicts, const QString& action, QWidget* parent);

    /// By path.
    const std::map<std::string, api::Resolution>& choices() const { return m_choices; }

private:
    void showConflict(int index);
    void choose(int id);

    std::vector<api::Conflict> m_conflicts;
    std::map<std::string, api::Resolution> m_choices;
    QComboBox* m_files;
    Paragraph* m_reason;
    QWidget* m_captions;
    DiffView* m_sides;
    QButtonGroup* m_buttons;
};

} // namespace paddock::ui
