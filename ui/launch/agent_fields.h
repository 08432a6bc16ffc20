#pragma once

#include <QJsonObject>
#include <QWidget>

class QLineEdit;

namespace paddock::ui {

/// What a new sandbox needs to know once an agent is chosen: its arguments, and a task.
class AgentFields : public QWidget {
    Q_OBJECT
public:
    explicit AgentFields(QWidget* parent = nullptr);

    /// An entry of agent.list.
    void setAgent(const QJsonObject& agent);
    /// Adds to the parameters of sandbox.create.
    void fill(QJsonObject& params) const;

signals:
    void detailsRequested();

private:
    QLineEdit* m_arguments;
    QLineEdit* m_task;
};

} // namespace paddock::ui
