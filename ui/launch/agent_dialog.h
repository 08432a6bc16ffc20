#pragma once

#include "ui/kit/dialog.h"

#include <QJsonObject>

class QCheckBox;

namespace paddock::ui {

class Launcher;
class Paragraph;
class ScrollColumn;

/// Says what an agent gets in this project's sandboxes and what it does not, and lets the user share the
/// home.
class AgentDialog : public Dialog {
    Q_OBJECT
public:
    /// `agent` is an entry of agent.list.
    AgentDialog(Launcher& launcher, const QString& project, const QJsonObject& agent, QWidget* parent);

private:
    void describe(const QJsonObject& agent);
    void describeHome(const QJsonObject& home);
    void addHeading(const QString& title);
    void addLine(const QString& code, const QString& remark = {});

    ScrollColumn* m_column;
    QCheckBox* m_shared;
    Paragraph* m_shares;
};

} // namespace paddock::ui
