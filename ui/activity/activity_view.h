#pragma once

#include <QJsonObject>
#include <QWidget>

class QLineEdit;
class QSortFilterProxyModel;

namespace paddock::ui {

class Api;
class ConnectionsPanel;
class EventFeed;
class Label;
class Notice;
class ProcessModel;
class Table;
class UsageRow;

/// The Activity tab: what a sandbox uses, runs and contacts. It follows events only while visible.
class ActivityView : public QWidget {
    Q_OBJECT
public:
    explicit ActivityView(Api& api, QWidget* parent = nullptr);

    void setSandbox(const QJsonObject& sandbox);
    /// Selects the program of an exec event, once it is listed.
    void showProgram(qint64 seq);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void layOut();
    void take(const QList<QJsonObject>& events);
    void expandNew(const QModelIndex& parent, int first, int last);
    void selectWanted();
    void applyFilter();
    void summarise();

    EventFeed* m_feed;
    ProcessModel* m_processes;
    QSortFilterProxyModel* m_shownProcesses;
    Table* m_tree;
    ConnectionsPanel* m_connections;
    Label* m_processSummary;
    QLineEdit* m_filter;
    Notice* m_failure;
    UsageRow* m_usage;
    QString m_identity;
    qint64 m_wantedSeq = 0;
    bool m_loading = true;
    bool m_following = true; ///< The tree is scrolled to its end, and stays there as it grows.
};

} // namespace paddock::ui
