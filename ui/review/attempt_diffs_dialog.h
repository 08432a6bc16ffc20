#pragma once

#include <QDialog>
#include <array>

class QCheckBox;
class QComboBox;

namespace paddock::ui {

class Api;
class ComparisonPane;
class Label;
class State;

/// The diffs of two attempts at a task side by side, or the one diff between them. It deletes itself when
/// closed.
class AttemptDiffsDialog : public QDialog {
    Q_OBJECT
public:
    AttemptDiffsDialog(Api& api, const State& state, const std::string& attemptOf, QWidget* parent);

private:
    void compare();

    std::array<QComboBox*, 2> m_choices;
    std::array<ComparisonPane*, 2> m_panes;
    Label* m_leftHeading;
    QCheckBox* m_between;
};

} // namespace paddock::ui
