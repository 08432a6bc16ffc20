#pragma once

#include "core/api/types/agents.h"
#include "core/api/types/home.h"
#include "ui/kit/dialog.h"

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
    AgentDialog(Launcher& launcher, const std::string& project, const api::AgentProfile& agent,
                QWidget* parent);

private:
    void describe(const api::AgentInspect::Reply& inspected);
    void describeHome(const api::ProjectHome::Reply& home);
    void addHeading(const QString& title);
    void addLine(const QString& code, const QString& remark = {});

    ScrollColumn* m_column;
    QCheckBox* m_shared;
    Paragraph* m_shares;
};

} // namespace paddock::ui
