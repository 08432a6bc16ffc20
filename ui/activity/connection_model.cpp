#include "ui/activity/connection_model.h"

#include "ui/common/wording.h"

namespace paddock::ui {
namespace {

constexpr qsizetype programsListed = 5;

/// A rule reads "allow docs.rs (you, for 1 hour)". Other columns already have the verdict and the host.
QString originOf(const QString& rule)
{
    const auto open = rule.indexOf(" (");
    return open >= 0 && rule.endsWith(')') ? rule.sliced(open + 2).chopped(1) : rule;
}

} // namespace

void ConnectionModel::clear()
{
    beginResetModel();
    m_rows.clear();
    m_ordinal.clear();
    m_dropped = 0;
    m_published = 0;
    endResetModel();
}

void ConnectionModel::add(const QList<QJsonObject>& events)
{
    bool changed = false;
    for (const auto& event : events) {
        const auto kind = event[u"kind"].toString();
        if (kind == u"connect")
            connected(event);
        else if (kind == u"disconnect")
            disconnected(event);
        else if (kind == u"start" || kind == u"stop")
            std::ranges::for_each(m_rows, [](Row& row) { row.held.clear(); });
        else
            continue;
        changed = true;
    }
    if (changed && m_published > 0)
        emit dataChanged(index(0, 0), index(m_published - 1, SectionCount - 1));
    if (const int total = static_cast<int>(m_rows.size()); total > m_published) {
        beginInsertRows({}, 0, total - m_published - 1);
        m_published = total;
        endInsertRows();
    }
    if (m_published > keptHosts) {
        beginRemoveRows({}, keptHosts, m_published - 1);
        for (; m_published > keptHosts; --m_published, ++m_dropped) {
            m_ordinal.remove(m_rows.front().target);
            m_rows.pop_front();
        }
        endRemoveRows();
    }
}

ConnectionModel::Row& ConnectionModel::rowFor(const QJsonObject& event)
{
    const auto host = shown(event[u"host"]);
    const auto target =
        (host.contains(':') ? '[' + host + ']' : host) + ':' + QString::number(event[u"port"].toInt());
    if (!m_ordinal.contains(target)) {
        m_ordinal[target] = m_dropped + static_cast<qint64>(m_rows.size());
        m_rows.push_back({.target = target});
    }
    return m_rows[m_ordinal[target] - m_dropped];
}

void ConnectionModel::connected(const QJsonObject& event)
{
    auto& row = rowFor(event);
    const auto connection = event[u"connection"].toInteger();
    const auto verdict = event[u"verdict"].toString();
    if (!row.held.remove(connection))
        ++row.count;
    if (verdict == u"hold")
        row.held << connection;
    else
        ++(verdict == u"allow" ? row.allowed : row.denied);
    row.rule = shown(event[u"rule"]);
    const auto program = shown(event[u"process"]);
    if (!program.isEmpty() && !row.programs.contains(program) && row.programs.size() < programsListed)
        row.programs << program;
}

void ConnectionModel::disconnected(const QJsonObject& event)
{
    auto& row = rowFor(event);
    row.held.remove(event[u"connection"].toInteger());
    row.sent += event[u"sent"].toInteger();
    row.received += event[u"received"].toInteger();
    row.error = shown(event[u"error"]);
}

int ConnectionModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : m_published;
}

int ConnectionModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : SectionCount;
}

Cell ConnectionModel::verdictOf(const Row& row) const
{
    using theme::Color;
    if (!row.held.isEmpty())
        return {.text = tr("held"),
                .ink = Color::Waiting,
                .symbol = Symbol::Diamond,
                .symbolInk = Color::Waiting};
    if (row.allowed > 0 && row.denied > 0)
        return {.text = tr("%1 denied").arg(row.denied), .symbol = Symbol::Warning, .symbolInk = Color::Bad};
    if (row.denied > 0)
        return {.text = tr("denied"), .ink = Color::Bad, .symbol = Symbol::Cross, .symbolInk = Color::Bad};
    if (row.allowed > 0)
        return {.text = tr("allowed"), .symbol = Symbol::Tick, .symbolInk = Color::Good};
    return {.text = tr("gave up"), .ink = Color::Muted, .symbol = Symbol::Dash};
}

Cell ConnectionModel::cellOf(const Row& row, int column) const
{
    switch (column) {
    case Host:
        return {row.target, theme::Font::Mono};
    case Program:
        return {row.programs.join(", "), theme::Font::Mono};
    case Verdict:
        return verdictOf(row);
    case DecidedBy:
        return {.text = originOf(row.rule), .ink = theme::Color::Muted};
    case Count:
        return {QLocale().toString(row.count)};
    default:
        const auto bytes = column == Sent ? row.sent : row.received;
        return {bytes > 0 ? shownSize(bytes) : QString()};
    }
}

QVariant ConnectionModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto& row = m_rows[m_published - 1 - index.row()];
    if (role == Qt::ToolTipRole && index.column() == Verdict) {
        const auto counts =
            tr("%1 allowed, %2 denied, %3 held").arg(row.allowed).arg(row.denied).arg(row.held.size());
        return plainToolTip(
            row.error.isEmpty() ? counts : counts + '\n' + tr("The last one failed: %1").arg(row.error));
    }
    if (role == Qt::ToolTipRole && index.column() == DecidedBy)
        return plainToolTip(row.rule);
    return cellOf(row, index.column()).data(role);
}

QVariant ConnectionModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const QList<Column> columns{{tr("Host")},
                                       {tr("Program"), 8},
                                       {tr("Verdict"), 10},
                                       {tr("Decided by")},
                                       {tr("Count"), 5, Qt::AlignRight},
                                       {tr("Sent"), 7, Qt::AlignRight},
                                       {tr("Received"), 7, Qt::AlignRight}};
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

} // namespace paddock::ui
