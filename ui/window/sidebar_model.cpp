#include "ui/window/sidebar_model.h"

#include "ui/kit/wording.h"

#include <QTimer>

namespace paddock::ui {

SidebarModel::SidebarModel(const State& state, QObject* parent) : QAbstractListModel(parent), m_state(state)
{
    connect(&state, &State::projectsChanged, this, &SidebarModel::update);
    connect(&state, &State::sandboxesChanged, this, &SidebarModel::update);
    auto* ageing = new QTimer(this);
    connect(ageing, &QTimer::timeout, this, &SidebarModel::update);
    ageing->start(std::chrono::seconds(20));
    update();
}

QModelIndex SidebarModel::indexOf(const Place& place) const
{
    const auto found = std::ranges::find(m_rows, place, &Row::place);
    return found == m_rows.end() ? QModelIndex() : index(static_cast<int>(found - m_rows.begin()));
}

int SidebarModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

QVariant SidebarModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto& row = at(index);
    switch (role) {
    case Qt::DisplayRole:
        return row.title;
    case Qt::AccessibleDescriptionRole:
        return row.toolTip;
    case Qt::ToolTipRole:
        return plainToolTip(row.toolTip);
    default:
        return {};
    }
}

QList<SidebarModel::Row> SidebarModel::wantedRows() const
{
    QList<Row> rows;
    for (const auto& project : m_state.allProjects()) {
        const std::string& path = project.path;
        rows << Row{.place = {Place::Kind::Project, wireOf(path)},
                    .title = shown(project.name),
                    .toolTip = shownPath(path)};
        for (const auto& sandbox : m_state.sandboxesIn(path)) {
            if (!sandbox.pool.empty())
                continue;
            Row row{.place = {Place::Kind::Sandbox, wireOf(sandbox.name)},
                    .title = shown(sandbox.name),
                    .status = Status::of(sandbox, m_state.isCalling(sandbox.name)),
                    .waiting = sandbox.waiting,
                    .changes = sandbox.isLive() ? sandbox.changes : 0};
            row.subtitle = shown(sandbox.program);
            row.toolTip = row.title + '\n' + row.subtitle + " · " + row.status.word;
            if (const auto changes = sandbox.changes)
                row.toolTip += '\n' + counted(changes, tr("1 file changed"), tr("%1 files changed"));
            rows << row;
        }
    }
    return rows;
}

void SidebarModel::update()
{
    // Only the stretch between the rows that stayed at both ends is replaced, so the scroll position holds.
    const auto wanted = wantedRows();
    const int before = rowCount();
    const int after = static_cast<int>(wanted.size());
    int head = 0;
    int tail = 0;
    while (head < std::min(before, after) && m_rows[head].place == wanted[head].place)
        ++head;
    while (head + tail < std::min(before, after) &&
           m_rows[before - 1 - tail].place == wanted[after - 1 - tail].place)
        ++tail;

    m_updating = true;
    if (head + tail < before) {
        beginRemoveRows({}, head, before - tail - 1);
        m_rows.remove(head, before - tail - head);
        endRemoveRows();
    }
    const bool grows = head + tail < after;
    if (grows)
        beginInsertRows({}, head, after - tail - 1);
    m_rows = wanted;
    if (grows)
        endInsertRows();
    if (after > 0)
        emit dataChanged(index(0), index(after - 1));
    m_updating = false;
    emit updated();
}

} // namespace paddock::ui
