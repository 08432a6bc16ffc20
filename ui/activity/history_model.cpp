#include "ui/activity/history_model.h"

#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/api/types/request_events.h"
#include "ui/client/api.h"
#include "ui/kit/table.h"
#include "ui/kit/wording.h"

#include <QDateTime>
#include <QLocale>
#include <QTimer>

namespace paddock::ui {
namespace {

constexpr int historyPageRows = 200;
constexpr int pausedCountMs = 250;

bool isDenial(const api::Event& event)
{
    const auto denies = [](const auto& typed) {
        return typed && typed->verdict == decltype(typed->verdict)::Deny;
    };
    return denies(event.as<api::ConnectEvent>()) || denies(event.as<api::HttpEvent>()) ||
           denies(event.as<api::CommandEvent>()) || denies(event.as<api::DecisionEvent>()) ||
           denies(event.as<api::PathEvent>());
}

bool isCommandLine(api::EventKind kind)
{
    return kind == api::EventKind::Exec || kind == api::EventKind::Command ||
           kind == api::EventKind::HostCommand;
}

Cell historyCell(const api::FoundEvent& found, int column)
{
    using theme::Color;
    using theme::Font;
    const api::Event& event = found.event;
    if (column == 0) {
        const auto time = QDateTime::fromMSecsSinceEpoch(event.time().ms);
        const QString format = time.date() == QDate::currentDate() ? "HH:mm:ss" : "d MMM HH:mm";
        return {QLocale().toString(time, format), Font::Body, Color::Muted};
    }
    if (column == 1)
        return {shownBytes(event.kindName()), Font::Body, Color::Muted};
    return {QString::fromStdString(found.summary), isCommandLine(event.kind()) ? Font::Mono : Font::Body,
            isDenial(event) ? Color::Bad : Color::Text};
}

} // namespace

HistoryModel::HistoryModel(Api& api, QObject* parent) : QAbstractTableModel(parent), m_api(api) {}

void HistoryModel::search(const api::AuditSearch& query)
{
    if (!m_paused || query.sandbox != m_query.sandbox)
        m_newest.reset();
    m_query = query;
    m_following.reset();
    m_loading.reset();
    beginResetModel();
    m_rows.clear();
    m_older.reset();
    endResetModel();
    if (query.sandbox.empty())
        return;
    m_query.limit = historyPageRows;
    m_query.newestFirst = true;
    if (m_newest || query.cursor)
        m_older = query.cursor ? *query.cursor : *m_newest + 1;
    fetchOlder();
}

void HistoryModel::setActive(bool active)
{
    if (std::exchange(m_active, active) != active)
        restartFollowing();
}

void HistoryModel::setPaused(bool paused)
{
    if (std::exchange(m_paused, paused) != paused)
        restartFollowing();
}

void HistoryModel::fetchOlder()
{
    api::AuditSearch params = m_query;
    params.cursor = m_older;
    if (!m_loading)
        m_loading = std::make_unique<QObject>();
    m_api.call(params, m_loading.get(), [this](const Result<api::AuditSearch::Reply>& reply) {
        const auto count = reply ? static_cast<int>(reply->found.size()) : 0;
        m_older = reply ? reply->next : std::nullopt;
        if (reply && !m_newest)
            m_newest = reply->last;
        if (count > 0) {
            beginInsertRows({}, rowCount(), rowCount() + count - 1);
            m_rows.insert(m_rows.end(), reply->found.begin(), reply->found.end());
            endInsertRows();
        }
        if (reply && !m_following)
            restartFollowing();
        // A long search comes in parts, which may have found little.
        if (m_older && count < historyPageRows / 4 && rowCount() < historyPageRows)
            return fetchOlder();
        m_loading.release()->deleteLater();
        emit settled(reply ? QString() : sentence(reply.error()));
    });
}

void HistoryModel::restartFollowing()
{
    m_following.reset();
    if (!m_active || !m_newest || m_query.cursor)
        return;
    m_following = std::make_unique<QObject>();
    m_last = *m_newest;
    awaitNewer();
}

void HistoryModel::awaitNewer()
{
    // A subscription would send every event of a busy sandbox, whatever the search is.
    m_api.call(api::EventsWait{.sandbox = m_query.sandbox, .after = m_last}, m_following.get(),
               [this](const Result<api::EventsWait::Reply>& reply) {
                   if (!reply) {
                       emit settled(sentence(reply.error()));
                       return;
                   }
                   m_last = reply->last;
                   if (!m_paused)
                       return fetchNewer();
                   QTimer::singleShot(pausedCountMs, m_following.get(), [this] { awaitNewer(); });
                   emit unseenChanged();
               });
}

void HistoryModel::fetchNewer()
{
    api::AuditSearch params = m_query;
    params.after = m_newest.value_or(0);
    m_api.call(params, m_following.get(), [this](const Result<api::AuditSearch::Reply>& reply) {
        if (!reply) {
            emit settled(sentence(reply.error()));
            return;
        }
        // The more there is, the longer the rest: nobody reads a flood as it passes.
        QTimer::singleShot(static_cast<int>(reply->found.size()), m_following.get(),
                           [this] { awaitNewer(); });
        takeNewer(*reply);
    });
}

void HistoryModel::takeNewer(const api::AuditSearch::Reply& page)
{
    const auto& found = page.found;
    m_newest = m_last = page.last;
    const bool leavesGap = page.next.has_value();
    if (leavesGap) {
        m_older.reset();
        keepRows(0);
    }
    if (!found.empty()) {
        beginInsertRows({}, 0, static_cast<int>(found.size()) - 1);
        m_rows.insert(m_rows.begin(), found.begin(), found.end());
        endInsertRows();
    }
    if (leavesGap) {
        m_older = page.next;
        if (std::ssize(found) < historyPageRows / 4)
            fetchMore({});
    } else if (rowCount() > followedRows) {
        m_older = eventAt(followedRows - 1).seq();
        keepRows(followedRows);
    }
}

void HistoryModel::keepRows(int count)
{
    m_loading.reset();
    if (rowCount() <= count)
        return;
    beginRemoveRows({}, count, rowCount() - 1);
    m_rows.resize(count);
    endRemoveRows();
}

api::Event HistoryModel::eventAt(int row) const
{
    return row >= 0 && row < rowCount() ? m_rows[row].event : api::Event();
}

int HistoryModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int HistoryModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : 3;
}

QVariant HistoryModel::data(const QModelIndex& index, int role) const
{
    const bool wanted = role == Cell::role || role == Qt::DisplayRole || role == Qt::ToolTipRole;
    return wanted && index.isValid() ? historyCell(m_rows[index.row()], index.column()).data(role)
                                     : QVariant();
}

QVariant HistoryModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const QList<Column> columns{{tr("Time"), 12}, {tr("Kind"), 10}, {tr("What happened")}};
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

bool HistoryModel::canFetchMore(const QModelIndex& parent) const
{
    return !parent.isValid() && m_older && !m_loading && !isCutOff();
}

void HistoryModel::fetchMore(const QModelIndex& parent)
{
    if (canFetchMore(parent))
        fetchOlder();
}

} // namespace paddock::ui
