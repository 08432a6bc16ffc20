#pragma once

#include "core/api/types/process_events.h"

#include <QAbstractTableModel>
#include <QWidget>

namespace paddock::ui {

/// The latest `agent` events, newest first.
class AgentReportModel : public QAbstractTableModel {
    Q_OBJECT
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Other kinds of event are passed over.
    void add(const std::vector<api::Event>& events);
    void clear();

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Report {
        api::Time time;
        api::AgentEvent said;
    };
    QList<Report> m_reports;
};

/// What the agent says that it does, kept apart from what Paddock has seen.
class AgentPanel : public QWidget {
    Q_OBJECT
public:
    explicit AgentPanel(QWidget* parent = nullptr);

    void add(const std::vector<api::Event>& events);
    void clear();
    bool isEmpty() const { return m_reports->rowCount() == 0; }
    /// The caution that goes with it, which the owner has to put into a layout.
    QWidget* heading() const { return m_heading; }

private:
    AgentReportModel* m_reports;
    QWidget* m_heading;
};

} // namespace paddock::ui
