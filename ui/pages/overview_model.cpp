#include "ui/pages/overview_model.h"

#include "core/base/sys/files.h"
#include "ui/client/pull_status.h"
#include "ui/kit/table.h"
#include "ui/kit/wording.h"

#include <algorithm>

namespace paddock::ui {

void OverviewModel::update()
{
    const auto& sandboxes = m_state.allSandboxes();
    QHash<QString, api::Sandbox> fresh;
    for (const auto& sandbox : sandboxes)
        if (sandbox.pool.empty() && !m_state.hasRivals(sandbox))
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
    if (!m_sandboxes.isEmpty())
        emit dataChanged(index(0, 0), index(rowCount() - 1, SectionCount - 1));
    if (fresh.isEmpty())
        return;
    beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(fresh.size()) - 1);
    for (const auto& sandbox : sandboxes)
        if (fresh.contains(wireOf(sandbox.name)))
            m_sandboxes << sandbox;
    endInsertRows();
}

int OverviewModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_sandboxes.size());
}

int OverviewModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : SectionCount;
}

Status OverviewModel::statusOf(const api::Sandbox& sandbox) const
{
    return Status::of(sandbox, m_state.isCalling(sandbox.name));
}

/// What holds it up, or else what its agent said last.
QString OverviewModel::lastWordsOf(const api::Sandbox& sandbox) const
{
    for (const auto& request : m_state.allRequests())
        if (request.sandbox == sandbox.name && request.waiting > 0)
            return tr("wants to %1 %2").arg(shown(request.verb), shown(request.target).left(200));
    if (sandbox.activity == api::Activity::Interrupted && sandbox.turns > 0)
        return tr("cut off in turn %1").arg(sandbox.turns);
    if (sandbox.lastWords.empty())
        return {};
    auto words = sandbox.lastWords;
    std::ranges::replace(words, '\n', ' ');
    return tr("“%1”").arg(shown(words).simplified());
}

OverviewModel::Look OverviewModel::lookOf(const api::Sandbox& sandbox, int column) const
{
    using theme::Color;
    using theme::Font;
    const auto status = statusOf(sandbox);
    if (column == Task) {
        const auto words = lastWordsOf(sandbox);
        return {{{Status::titleOf(sandbox), status.unread ? Font::Strong : Font::Body, Color::Text}},
                {{shown(sandbox.program) + (words.isEmpty() ? QString() : " · " + words)}}};
    }
    if (column == Condition)
        return {{{status.age}}, {{status.detail}}, status};
    if (column == Destination) {
        const auto& pull = sandbox.pullRequest;
        const Span branch{shown(sandbox.destination), Font::Mono, Color::Text};
        if (pull && pull->branch == sandbox.destination)
            return {{{PullStatus::numberOf(*pull) + ' ', Font::Body, Color::Text},
                     PullStatus::headlineOf(*pull, Font::Body)},
                    {{branch.text}}};
        return {{sandbox.destination.empty() ? Span{tr("your checkout"), Font::Body, Color::Text} : branch}};
    }
    if (column == Project)
        return {{{shown(std::string(sys::baseName(sandbox.project))), Font::Body, Color::Text}},
                {{Status::titleOf(sandbox) == shown(sandbox.name) ? QString() : shown(sandbox.name)}}};
    if (sandbox.changes == 0)
        return {{{sandbox.exports > 0 ? tr("all exported") : tr("none"), Font::Body}}};
    return {
        QList<Span>{{counted(sandbox.changes, tr("1 file"), tr("%1 files")) + ' ', Font::Body, Color::Text}} +
        Status::linesOf(sandbox, Font::Body)};
}

QString OverviewModel::textOf(const api::Sandbox& sandbox, int column) const
{
    const auto look = lookOf(sandbox, column);
    QStringList parts{look.status ? look.status->word : QString(), joined(look.first).trimmed(),
                      joined(look.second)};
    if (column == Task && statusOf(sandbox).unread)
        parts << tr("unread");
    parts.removeAll(QString());
    return parts.join(" · ");
}

QVariant OverviewModel::sortKeyOf(const api::Sandbox& sandbox, int column) const
{
    if (column == Changes)
        return qint64{sandbox.changes};
    if (column != Condition)
        return textOf(sandbox, column);
    // Questions come first, then other news, and among equals the latest.
    const auto status = statusOf(sandbox);
    const qint64 rank = status.asks() ? 0 : status.urgency + (status.unread ? 0 : 10);
    return qint64{(rank << 48) - sandbox.since.ms};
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
    case filterRole:
        return QStringList{textOf(sandbox, Task), statusOf(sandbox).word, textOf(sandbox, Destination),
                           textOf(sandbox, Project)}
            .join('\n');
    case lookRole:
        return QVariant::fromValue(lookOf(sandbox, index.column()));
    case Qt::ToolTipRole:
        return plainToolTip(index.column() == Project
                                ? shownPath(sandbox.project) + '\n' + shown(sandbox.name)
                                : textOf(sandbox, index.column()));
    case Qt::DisplayRole:
        return textOf(sandbox, index.column());
    default:
        return {};
    }
}

QVariant OverviewModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const QList<Column> columns{
        {tr("Task")}, {tr("State"), 17}, {tr("Changes"), 17}, {tr("Goes to"), 20}, {tr("Project"), 16}};
    if (role == Qt::InitialSortOrderRole)
        return section == Changes ? Qt::DescendingOrder : Qt::AscendingOrder;
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

} // namespace paddock::ui
