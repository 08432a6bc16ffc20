#pragma once

#include "core/api/types/agents.h"
#include "core/api/types/attempts.h"
#include "core/api/types/sandbox_methods.h"

#include <QWidget>

class QCheckBox;
class QGridLayout;
class QLineEdit;
class QSpinBox;

namespace paddock::ui {

/// What a start needs to know once an agent is chosen: how it runs, and how many attempts it and others make.
class AgentFields : public QWidget {
    Q_OBJECT
public:
    explicit AgentFields(QWidget* parent = nullptr);

    /// Those of `all` that can do a task are offered beside the chosen one.
    void setAgent(const api::AgentProfile& chosen, const std::vector<api::AgentProfile>& all);
    /// Unless the user has typed one.
    void proposeTest(const QString& command);

    /// The chosen one first.
    std::vector<std::string> agents() const;
    int attempts() const;
    void fill(api::SandboxCreate& params, const QString& task) const;
    void fill(api::AttemptStart& params) const;

signals:
    void attemptsChanged();

private:
    void follow();

    api::AgentProfile m_chosen;
    QLineEdit* m_arguments;
    QCheckBox* m_unattended;
    QWidget* m_alone;
    QSpinBox* m_each;
    QGridLayout* m_otherGrid;
    std::vector<std::pair<std::string, QCheckBox*>> m_others; ///< With the agents' ids.
    QWidget* m_several;
    QLineEdit* m_test;
    QWidget* m_tested;
    QString m_proposedTest;
};

} // namespace paddock::ui
