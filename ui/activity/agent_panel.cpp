#include "ui/activity/agent_panel.h"

#include "core/api/types/process_events.h"
#include "ui/kit/label.h"
#include "ui/kit/painted_widgets.h"
#include "ui/kit/table.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QDateTime>

namespace paddock::ui {
namespace {

constexpr qsizetype mostReports = 500;
enum ReportColumn { ReportedAction, ReportedDetail, ReportedTime, ReportColumns };

} // namespace

void AgentReportModel::add(const std::vector<api::Event>& events)
{
    for (const auto& event : events) {
        auto said = event.as<api::AgentEvent>();
        if (!said || said->activity == api::AgentActivity::Working)
            continue;
        beginInsertRows({}, 0, 0);
        m_reports.prepend({event.time(), std::move(*said)});
        endInsertRows();
    }
    if (m_reports.size() <= mostReports)
        return;
    beginRemoveRows({}, mostReports, rowCount() - 1);
    m_reports.resize(mostReports);
    endRemoveRows();
}

void AgentReportModel::clear()
{
    beginResetModel();
    m_reports.clear();
    endResetModel();
}

int AgentReportModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_reports.size());
}

int AgentReportModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ReportColumns;
}

QVariant AgentReportModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto& [time, said] = m_reports[index.row()];
    if (index.column() == ReportedTime)
        return Cell{.text = QDateTime::fromMSecsSinceEpoch(time.ms).toString("HH:mm:ss"),
                    .ink = theme::Color::Muted}
            .data(role);
    if (index.column() == ReportedDetail)
        return Cell{shown(said.detail.value_or("")), theme::Font::Mono}.data(role);
    if (said.activity == api::AgentActivity::Waiting)
        return Cell{.text = tr("Waiting for input"), .ink = theme::Color::Muted}.data(role);
    return Cell{shown(said.tool.value_or(""))}.data(role);
}

QVariant AgentReportModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    const QList<Column> columns{{tr("Action"), 24}, {tr("Detail")}, {tr("Time"), 10, Qt::AlignRight}};
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

AgentPanel::AgentPanel(QWidget* parent)
    : QWidget(parent), m_reports(new AgentReportModel(this)), m_heading(new QWidget(this))
{
    auto* mark = new Badge;
    mark->set(tr("self-reported"), theme::Color::Text, theme::Color::Selection);
    auto* caution = new Label(tr("The agent's own words, which Paddock has not checked"), theme::Font::Body,
                              theme::Color::Muted);
    caution->setElide(Qt::ElideRight);
    auto* title = new QHBoxLayout(m_heading);
    title->setContentsMargins({});
    title->addWidget(mark);
    title->addWidget(caution, 1);

    auto* table = new Table(m_reports, tr("Self-reported by the agent"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(table);
    setFocusProxy(table);
    m_heading->setFocusProxy(table);
}

void AgentPanel::add(const std::vector<api::Event>& events)
{
    m_reports->add(events);
}

void AgentPanel::clear()
{
    m_reports->clear();
}

} // namespace paddock::ui
