#pragma once

#include "core/api/types/event.h"
#include "core/api/types/network.h"
#include "core/api/types/sandbox.h"

#include <QWidget>

class QPushButton;
class QSortFilterProxyModel;

namespace paddock::ui {

class Api;
class ConnectionModel;
class Label;
class Notice;
class Table;

/// The network part of the Activity tab. While it is visible it follows the bytes of open connections, and
/// the user can allow or block the host of a row.
class ConnectionsPanel : public QWidget {
    Q_OBJECT
public:
    explicit ConnectionsPanel(Api& api, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);
    void add(const std::vector<api::Event>& events);
    void clear();
    void setFilter(const QString& text);
    void setEmptyText(const QString& text);

private:
    void layOut();
    void askForTraffic();
    void offerRules(const QPoint& where);
    void setRule(bool allow, const api::HostDecision& decision, const QString& success);

    Api& m_api;
    ConnectionModel* m_model;
    QSortFilterProxyModel* m_shown;
    Table* m_table;
    Label* m_summary;
    QPushButton* m_change;
    Notice* m_outcome;
    std::string m_sandbox;
    bool m_running = false;
    bool m_awaitingTraffic = false;
};

} // namespace paddock::ui
