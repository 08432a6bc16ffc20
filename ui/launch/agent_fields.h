#pragma once

#include "core/api/types/agents.h"
#include "core/api/types/sandbox_methods.h"

#include <QWidget>

class QLineEdit;

namespace paddock::ui {

/// What a new sandbox needs to know once an agent is chosen: its arguments, and a task.
class AgentFields : public QWidget {
    Q_OBJECT
public:
    explicit AgentFields(QWidget* parent = nullptr);

    void setAgent(const api::AgentProfile& agent);
    void fill(api::SandboxCreate& params) const;

signals:
    void detailsRequested();

private:
    QLineEdit* m_arguments;
    QLineEdit* m_task;
};

} // namespace paddock::ui
