#pragma once

#include "ui/kit/dialog.h"

#include <QJsonObject>

class QComboBox;
class QLineEdit;

namespace paddock::ui {

class Api;
class CellRows;
class Paragraph;
class Table;

/// A sandbox's servers, forwards and host ports, with the means to open and close them.
class PortsDialog : public Dialog {
    Q_OBJECT
public:
    PortsDialog(Api& api, QJsonValue sandbox, QWidget* parent);

    /// Takes an answer of `port.list`.
    void setPorts(const QJsonObject& ports);

signals:
    void changed();

private:
    void addForm();
    bool bringsIn() const;
    QJsonObject current() const;
    void refreshControls();
    void submit();
    void closeCurrent();
    void send(const QString& method, const QJsonObject& params);

    Api& m_api;
    QJsonValue m_sandbox;
    QList<QJsonObject> m_entries; ///< One for each row.
    CellRows* m_rows;
    Table* m_table;
    QPushButton* m_visit = nullptr;
    QPushButton* m_close = nullptr;
    QComboBox* m_direction;
    QLineEdit* m_port;
    QLineEdit* m_hostPort;
    QComboBox* m_scope;
    Paragraph* m_warning;
    Notice* m_problem;
};

} // namespace paddock::ui
