#pragma once

#include "core/api/types/network.h"
#include "ui/kit/dialog.h"

namespace paddock::ui {

class Api;
class CellRows;
class Table;

/// The hosts that a sandbox reached beyond its policy, to allow for the project or to copy as rules.
class ProposalDialog : public Dialog {
    Q_OBJECT
public:
    ProposalDialog(Api& api, std::string sandbox, QWidget* parent);

private:
    void present();
    void copy() const;
    void allowFrom(std::size_t index);

    Api& m_api;
    std::string m_sandbox;
    std::vector<api::NetworkPropose::Host> m_hosts;
    CellRows* m_rows;
    Table* m_table;
    QPushButton* m_leaveOut = nullptr;
    QPushButton* m_copy = nullptr;
};

} // namespace paddock::ui
