#pragma once

#include "core/api/types/agents.h"
#include "core/base/sys/result.h"
#include "ui/kit/painted_widgets.h"

#include <functional>
#include <map>

class QComboBox;
class QLineEdit;
class QVBoxLayout;

namespace paddock::ui {

class Launcher;

/// Says which of the chosen agents have no key, and takes one for each. It is hidden while none lacks one.
class KeyFields : public Box {
    Q_OBJECT
public:
    explicit KeyFields(Launcher& launcher, QWidget* parent = nullptr);

    void setAgents(const std::vector<api::AgentProfile>& chosen);
    /// Hands the daemon what was pasted.
    void store(const std::function<void(const Result<>&)>& done);

private:
    struct Row {
        QWidget* widget;
        QComboBox* variable;
        QLineEdit* value;
    };
    Row makeRow(const api::AgentProfile& agent);

    Launcher& m_launcher;
    QVBoxLayout* m_list;
    std::map<std::string, Row> m_rows; ///< By the agent's id. One is hidden while its agent is not chosen.
};

} // namespace paddock::ui
