#include "ui/pages/overview_model.h"

#include "core/base/sys/files.h"
#include "ui/activity/usage_row.h"
#include "ui/client/status.h"
#include "ui/kit/wording.h"

namespace paddock::ui {

int OverviewModel::urgencyOf(const api::Sandbox& sandbox) const
{
    if (waitsForUser(sandbox))
        return sandbox.waiting > 0 ? 0 : 1;
    if (sandbox.isLive())
        return sandbox.state == api::SandboxState::Suspended ? 3 : 2;
    return sandbox.changes > 0 ? 4 : 5;
}

bool OverviewModel::waitsForUser(const api::Sandbox& sandbox) const
{
    return sandbox.state == api::SandboxState::Running &&
           (sandbox.waiting > 0 || sandbox.waitingForInput || m_state.isCalling(sandbox.name));
}

void OverviewModel::update()
{
    const auto& sandboxes = m_state.allSandboxes();
    QHash<QString, api::Sandbox> fresh;
    for (const auto& sandbox : sandboxes)
        if (sandbox.pool.empty())
            fresh[wireOf(sandbox.name)] = sandbox;
    for (int row = rowCount() - 1; row >= 0; --row) {
        if (fresh.contains(wireOf(m_sandboxes[row].name)))
            continue;
        beginRemoveRows({}, row, row);
        m_sandboxes.remove(row);
        endRemoveRows();
    }
    for (auto& sandbox : m_sandboxes)
        sandbox = fresh.take(wireOf(sandbox.name));
    announce();
    if (fresh.isEmpty())
        return;
    beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(fresh.size()) - 1);
    for (const auto& sandbox : sandboxes)
        if (fresh.contains(wireOf(sandbox.name)))
            m_sandboxes << sandbox;
    endInsertRows();
}

OverviewModel::Usage OverviewModel::setUsage(const std::vector<api::Usage>& list, qint64 elapsedMs)
{
    const auto before = std::exchange(m_usage, {});
    Usage sum;
    for (const auto& entry : list) {
        const auto name = wireOf(entry.sandbox);
        Usage usage{entry.cpus, static_cast<qint64>(entry.memory), static_cast<qint64>(entry.sent),
                    static_cast<qint64>(entry.received)};
        if (const auto last = before.find(name); last != before.end() && elapsedMs > 0) {
            const auto moved = std::max<qint64>(usage.sent + usage.received - last->sent - last->received, 0);
            usage.bytesPerSecond = static_cast<double>(moved) * 1000 / static_cast<double>(elapsedMs);
        }
        m_usage[name] = usage;
        sum = {sum.cpus + usage.cpus, sum.memory + usage.memory, sum.sent + usage.sent,
               sum.received + usage.received, sum.bytesPerSecond + usage.bytesPerSecond};
    }
    announce();
    return sum;
}

void OverviewModel::announce()
{
    if (!m_sandboxes.isEmpty())
        emit dataChanged(index(0, 0), index(rowCount() - 1, SectionCount - 1));
}

int OverviewModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_sandboxes.size());
}

int OverviewModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : SectionCount;
}

Cell OverviewModel::cellOf(const api::Sandbox& sandbox, int column) const
{
    using theme::Color;
    if (column == Name)
        return {shown(sandbox.name), theme::Font::Strong};
    if (column == Project)
        return {.text = shown(std::string(sys::baseName(sandbox.project))), .ink = Color::Muted};
    if (column == Condition) {
        const auto status = Status::of(sandbox, m_state.isCalling(sandbox.name));
        return {.text = urgencyOf(sandbox) == 2 ? status.detail : status.word,
                .ink = waitsForUser(sandbox) ? Color::Waiting : Color::Text,
                .symbol = status.symbol,
                .symbolInk = status.ink};
    }
    if (column == Changes) {
        if (const auto changes = sandbox.changes)
            return {counted(changes, tr("1 file"), tr("%1 files"))};
        return {.text = tr("none"), .ink = Color::Muted};
    }
    const auto usage = m_usage.find(wireOf(sandbox.name));
    if (usage == m_usage.end() || !sandbox.isLive())
        return {};
    if (column == Cpu)
        return {tr("%1%").arg(qRound(usage->cpus * 100))};
    if (column == Memory)
        return {shownSize(usage->memory)};
    return {.text = shownRate(usage->bytesPerSecond),
            .ink = usage->bytesPerSecond > 0 ? Color::Text : Color::Muted};
}

QVariant OverviewModel::sortKeyOf(const api::Sandbox& sandbox, int column) const
{
    const auto usage = m_usage.value(wireOf(sandbox.name), {-1, -1, 0, 0, -1});
    switch (column) {
    case Condition:
        return urgencyOf(sandbox);
    case Cpu:
        return usage.cpus;
    case Memory:
        return usage.memory;
    case Traffic:
        return usage.bytesPerSecond;
    case Changes:
        return qint64{sandbox.changes};
    default:
        return cellOf(sandbox, column).text;
    }
}

QString OverviewModel::toolTipOf(const api::Sandbox& sandbox, int column) const
{
    const auto text = cellOf(sandbox, column).text;
    if (text.isEmpty())
        return {};
    const auto usage = m_usage.value(wireOf(sandbox.name));
    QStringList lines{text};
    switch (column) {
    case Name:
        return text + '\n' + shown(sandbox.program);
    case Project:
        return shownPath(sandbox.project);
    case Cpu:
        return tr("%1 of %2 cores").arg(shownCores(usage.cpus), shownCores(sandbox.limits.cpus));
    case Memory:
        return tr("%1 of %2").arg(text, shownSize(sandbox.limits.memory));
    case Traffic:
        return tr("%1 sent and %2 received in this run")
            .arg(shownSize(usage.sent), shownSize(usage.received));
    case Changes:
        return tr("Changed in the sandbox and not yet exported: %1").arg(text);
    default:
        for (const auto& request : m_state.allRequests())
            if (request.sandbox == sandbox.name)
                lines << tr("It wants to %1 %2").arg(shown(request.verb), shown(request.target));
        return lines.join('\n');
    }
}

QVariant OverviewModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto& sandbox = m_sandboxes[index.row()];
    switch (role) {
    case nameRole:
        return wireOf(sandbox.name);
    case sortRole:
        return sortKeyOf(sandbox, index.column());
    case Qt::ToolTipRole:
        return plainToolTip(toolTipOf(sandbox, index.column()));
    case Qt::DisplayRole:
    case Cell::role:
        return cellOf(sandbox, index.column()).data(role);
    default:
        return {};
    }
}

QVariant OverviewModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const QList<Column> columns{{tr("Sandbox")},
                                       {tr("Project")},
                                       {tr("State"), 18},
                                       {tr("CPU"), 5, Qt::AlignRight},
                                       {tr("Memory"), 8, Qt::AlignRight},
                                       {tr("Traffic"), 9, Qt::AlignRight},
                                       {tr("Unexported"), 11, Qt::AlignRight}};
    if (role == Qt::InitialSortOrderRole)
        return section > Condition ? Qt::DescendingOrder : Qt::AscendingOrder;
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

} // namespace paddock::ui
