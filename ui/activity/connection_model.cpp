#include "ui/activity/connection_model.h"

#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/api/types/run_events.h"
#include "ui/kit/wording.h"

#include <algorithm>

namespace paddock::ui {
namespace {

/// Adds a row for a new program, and names it in the host's own row.
qsizetype programIn(QList<ConnectionTotals>& programs, ConnectionTotals& total, QString name)
{
    const auto position = [&] {
        return std::ranges::find(programs, name, &ConnectionTotals::program) - programs.begin();
    };
    if (position() == programs.size() && programs.size() >= ConnectionModel::keptPrograms)
        name.clear();
    const auto at = position();
    if (at < programs.size())
        return at;
    programs.emplace_back().kind = ConnectionTotals::Kind::Program;
    programs.back().program = name;
    if (!name.isEmpty())
        total.program += total.program.isEmpty() ? name : ", " + name;
    return at;
}

Cell cellOf(const ConnectionTotals& tally, int column)
{
    switch (column) {
    case ConnectionModel::Host:
        return tally.subjectCell();
    case ConnectionModel::Program:
        return {tally.program, theme::Font::Mono};
    case ConnectionModel::Verdict:
        return tally.verdictCell();
    case ConnectionModel::DecidedBy:
        return tally.ruleCell();
    case ConnectionModel::Count:
        return {QLocale().toString(tally.count)};
    default:
        const auto bytes = column == ConnectionModel::Sent ? tally.sent : tally.received;
        return {bytes > 0 ? shownSize(bytes) : QString()};
    }
}

} // namespace

void ConnectionModel::clear()
{
    beginResetModel();
    m_rows.clear();
    m_ordinal.clear();
    m_open.clear();
    m_dropped = 0;
    m_published = 0;
    endResetModel();
}

void ConnectionModel::add(const std::vector<api::Event>& events)
{
    for (const auto& event : events) {
        if (const auto opened = event.as<api::ConnectEvent>())
            connected(*opened);
        else if (const auto closed = event.as<api::DisconnectEvent>())
            disconnected(*closed);
        else if (const auto http = event.as<api::HttpEvent>())
            requested(*http);
        else if (event.as<api::StartEvent>() || event.as<api::StopEvent>())
            forgetOpen();
    }
    publish();
}

void ConnectionModel::setTraffic(const std::vector<api::Traffic>& connections)
{
    for (const api::Traffic& traffic : connections)
        if (const auto open = m_open.find(traffic.connection); open != m_open.end())
            countBytes(*open, traffic);
    publish();
}

qint64 ConnectionModel::ordinalFor(const std::string& hostName, int port)
{
    const auto host = shown(hostName);
    const auto target = (host.contains(':') ? '[' + host + ']' : host) + ':' + QString::number(port);
    if (!m_ordinal.contains(target)) {
        m_ordinal[target] = m_dropped + static_cast<qint64>(m_rows.size());
        m_rows.emplace_back().total.subject = target;
    }
    return m_ordinal[target];
}

ConnectionModel::Row& ConnectionModel::touch(qint64 ordinal)
{
    m_touched << ordinal;
    return m_rows[ordinal - m_dropped];
}

void ConnectionModel::update(const Open& open, const std::function<void(ConnectionTotals&)>& change)
{
    if (open.ordinal < m_dropped)
        return;
    Row& row = touch(open.ordinal);
    change(row.total);
    change(row.programs[open.program]);
}

void ConnectionModel::connected(const api::ConnectEvent& event)
{
    const auto connection = event.connection;
    const auto verdict = event.verdict;
    const auto rule = shown(event.rule);
    const auto ordinal = ordinalFor(event.host, event.port);
    Row& row = touch(ordinal);
    row.isPrivate = row.isPrivate || event.isPrivate;
    const bool isNew = !m_open.contains(connection) || m_open[connection].ordinal != ordinal;
    Open& open = m_open[connection];
    if (isNew)
        open = {.ordinal = ordinal, .program = programIn(row.programs, row.total, shown(event.process))};
    const bool wasHeld = std::exchange(open.held, verdict == api::RuleVerdict::Hold);
    update(open, [&](ConnectionTotals& tally) {
        tally.count += isNew ? 1 : 0;
        tally.held -= wasHeld ? 1 : 0;
        ++(open.held ? tally.held : verdict == api::RuleVerdict::Allow ? tally.allowed : tally.denied);
        tally.rule = rule;
    });
    if (verdict == api::RuleVerdict::Deny)
        m_open.remove(connection);
}

void ConnectionModel::disconnected(const api::DisconnectEvent& event)
{
    const auto error = shown(event.error);
    const auto open = m_open.find(event.connection);
    if (open == m_open.end()) {
        // It began among events that were skipped.
        ConnectionTotals& total = touch(ordinalFor(event.host, event.port)).total;
        total.sent += static_cast<qint64>(event.sent);
        total.received += static_cast<qint64>(event.received);
        return;
    }
    countBytes(*open, {event.connection, event.sent, event.received});
    update(*open, [&](ConnectionTotals& tally) {
        tally.held -= open->held ? 1 : 0;
        tally.error = error;
    });
    m_open.erase(open);
}

void ConnectionModel::requested(const api::HttpEvent& event)
{
    Row& row = touch(ordinalFor(event.host, event.port));
    ConnectionTotals request = ConnectionTotals::ofRequest(event);
    const bool denied = event.verdict == api::HttpVerdict::Deny;
    const auto program = programIn(row.programs, row.total, request.program);
    for (ConnectionTotals* above : {&row.total, &row.programs[program]}) {
        above->keyAdded = above->keyAdded || request.keyAdded;
        above->denied += denied ? 1 : 0;
    }

    auto same = std::ranges::find_if(
        row.requests, [&](const ConnectionTotals& earlier) { return earlier.isSameRequest(request); });
    if (same == row.requests.end()) {
        row.requests.prepend(std::move(request));
        row.requests.resize(std::min(row.requests.size(), keptRequests));
        same = row.requests.begin();
    }
    ConnectionTotals& tally = *same;
    ++tally.count;
    tally.denied += denied ? 1 : 0;
    tally.allowed += event.verdict == api::HttpVerdict::Allow && event.status != 0 ? 1 : 0;
    tally.sent += static_cast<qint64>(event.sent);
    tally.received += static_cast<qint64>(event.received);
}

void ConnectionModel::countBytes(Open& open, const api::Traffic& totals)
{
    const auto sent = static_cast<qint64>(totals.sent);
    const auto received = static_cast<qint64>(totals.received);
    if (sent == open.sent && received == open.received)
        return;
    update(open, [&](ConnectionTotals& tally) {
        tally.sent += sent - open.sent;
        tally.received += received - open.received;
    });
    open.sent = sent;
    open.received = received;
}

void ConnectionModel::forgetOpen()
{
    for (const Open& open : std::exchange(m_open, {}))
        update(open, [](ConnectionTotals& tally) { tally.held = 0; });
}

void ConnectionModel::publish()
{
    int firstChanged = m_published;
    int lastChanged = -1;
    for (const qint64 ordinal : std::exchange(m_touched, {})) {
        Row& row = m_rows[ordinal - m_dropped];
        // A host never loses children, so rows are only added at the end, and the others change.
        const int children = static_cast<int>(row.programRows() + row.requests.size());
        if (ordinal - m_dropped >= m_published) {
            row.published = children;
            continue;
        }
        const auto host = hostIndex(ordinal);
        firstChanged = std::min(firstChanged, host.row());
        lastChanged = std::max(lastChanged, host.row());
        if (row.published > 0)
            emit dataChanged(index(0, 0, host), index(row.published - 1, SectionCount - 1, host));
        if (children > row.published) {
            beginInsertRows(host, row.published, children - 1);
            row.published = children;
            endInsertRows();
        }
    }
    if (lastChanged >= 0)
        emit dataChanged(index(firstChanged, 0), index(lastChanged, SectionCount - 1));
    if (const int total = static_cast<int>(m_rows.size()); total > m_published) {
        beginInsertRows({}, 0, total - m_published - 1);
        m_published = total;
        endInsertRows();
    }
    if (m_published > keptHosts) {
        beginRemoveRows({}, keptHosts, m_published - 1);
        for (; m_published > keptHosts; --m_published, ++m_dropped) {
            m_ordinal.remove(m_rows.front().total.subject);
            m_rows.pop_front();
        }
        endRemoveRows();
    }
}

// A child's index holds its host's ordinal plus one, and a host's holds 0.
QModelIndex ConnectionModel::hostIndex(qint64 ordinal) const
{
    return createIndex(static_cast<int>(m_published - 1 - (ordinal - m_dropped)), 0, quintptr{0});
}

qint64 ConnectionModel::ordinalAt(const QModelIndex& index) const
{
    return index.internalId() != 0 ? static_cast<qint64>(index.internalId()) - 1
                                   : m_dropped + m_published - 1 - index.row();
}

QModelIndex ConnectionModel::index(int row, int column, const QModelIndex& parent) const
{
    if (!hasIndex(row, column, parent))
        return {};
    return createIndex(row, column, static_cast<quintptr>(parent.isValid() ? ordinalAt(parent) + 1 : 0));
}

QModelIndex ConnectionModel::parent(const QModelIndex& index) const
{
    return index.isValid() && index.internalId() != 0 ? hostIndex(ordinalAt(index)) : QModelIndex();
}

int ConnectionModel::rowCount(const QModelIndex& parent) const
{
    if (!parent.isValid())
        return m_published;
    return parent.column() > 0 || parent.internalId() != 0 ? 0
                                                           : m_rows[ordinalAt(parent) - m_dropped].published;
}

int ConnectionModel::columnCount(const QModelIndex&) const
{
    return SectionCount;
}

QVariant ConnectionModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Row& row = m_rows[ordinalAt(index) - m_dropped];
    if (role == targetRole)
        return row.total.subject;
    if (role == privateRole)
        return row.isPrivate;
    const ConnectionTotals& tally = index.internalId() == 0 ? row.total
                                    : index.row() < row.programRows()
                                        ? row.programs[index.row()]
                                        : row.requests[index.row() - row.programRows()];
    if (role == Qt::ToolTipRole && index.column() == Verdict)
        return plainToolTip(tally.verdictDetails());
    if (role == Qt::ToolTipRole && index.column() == DecidedBy)
        return plainToolTip(tally.rule);
    return cellOf(tally, index.column()).data(role);
}

QVariant ConnectionModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const QList<Column> columns{{tr("Host")},
                                       {tr("Program"), 8},
                                       {tr("Verdict"), 10},
                                       {tr("Decided by"), 17},
                                       {tr("Count"), 5, Qt::AlignRight},
                                       {tr("Sent"), 7, Qt::AlignRight},
                                       {tr("Received"), 7, Qt::AlignRight}};
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

} // namespace paddock::ui
