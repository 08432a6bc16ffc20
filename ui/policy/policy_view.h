#pragma once

#include "core/api/types/policy.h"
#include "core/api/types/sandbox.h"

#include <QWidget>

class QPushButton;
class QStandardItemModel;

namespace paddock::ui {

class Api;
class HostsButton;
class Notice;
class Paragraph;
class Table;

/// The Policy tab: each rule of a sandbox and where it came from. It reads them whenever it is shown.
class PolicyView : public QWidget {
    Q_OBJECT
public:
    explicit PolicyView(Api& api, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void reload();
    void showPolicy(const api::PolicyExplain::Reply& policy);

    Api& m_api;
    api::Sandbox m_sandbox;
    QStandardItemModel* m_rules;
    Table* m_table;
    Notice* m_error;
    Paragraph* m_files;
    QPushButton* m_variables;
    HostsButton* m_hosts;
    QPushButton* m_mount;
    Notice* m_granted;
    QPushButton* m_trust;
};

} // namespace paddock::ui
