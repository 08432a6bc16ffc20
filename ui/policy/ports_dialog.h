#pragma once

#include "core/api/types/ports.h"
#include "ui/kit/dialog.h"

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
    PortsDialog(Api& api, std::string sandbox, QWidget* parent);

    /// They are empty while the sandbox is not running.
    void setPorts(const std::optional<api::PortList::Reply>& ports);

signals:
    void changed();

private:
    /// What can be done with a row.
    struct Entry {
        std::optional<std::uint16_t> listening; ///< The port of a server that is not forwarded.
        std::optional<api::Forward> forward;
        std::string grant; ///< That of a host port.
    };

    void addForm();
    bool bringsIn() const;
    Entry current() const;
    void refreshControls();
    void submit();
    void closeCurrent();
    template <typename M>
    void send(const M& params);

    Api& m_api;
    std::string m_sandbox;
    QList<Entry> m_entries; ///< One for each row.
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
