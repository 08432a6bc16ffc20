#pragma once

#include "ui/kit/dialog.h"

#include <QJsonArray>
#include <QJsonObject>

namespace paddock::ui {

class Api;
class CellRows;
class Table;

/// The hosts that a sandbox reached beyond its policy, to allow for the project or to copy as rules.
class ProposalDialog : public Dialog {
    Q_OBJECT
public:
    ProposalDialog(Api& api, QJsonValue sandbox, QWidget* parent);

private:
    void present();
    void copy() const;
    void allowFrom(qsizetype index);

    Api& m_api;
    QJsonValue m_sandbox;
    QJsonArray m_hosts;
    CellRows* m_rows;
    Table* m_table;
    QPushButton* m_leaveOut = nullptr;
    QPushButton* m_copy = nullptr;
};

} // namespace paddock::ui
