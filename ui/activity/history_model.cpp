#include "ui/activity/history_model.h"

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

Cell historyCell(const QJsonObject& found, int column)
{
    using theme::Color;
    using theme::Font;
    const auto event = found["event"].toObject();
    if (column == 0) {
        const auto time = QDateTime::fromMSecsSinceEpoch(timeOf(event["time"]));
        const QString format = time.date() == QDate::currentDate() ? "HH:mm:ss" : "d MMM HH:mm";
        return {QLocale().toString(time, format), Font::Body, Color::Muted};
    }
    if (column == 1)
        return {shown(event["kind"]), Font::Body, Color::Muted};
    const bool denied = event["verdict"] == "deny";
    return {found["summary"].toString(), event.contains("argv") ? Font::Mono : Font::Body,
            denied ? Color::Bad : Color::Text};
}

} // namespace

HistoryModel::HistoryModel(Api& api, QObject* parent) : QAbstractTableModel(parent), m_api(api) {}

void HistoryModel::search(const QJsonObject& query)
{
    if (!m_paused || query["sandbox"] != m_query.value("sandbox"))
        m_newest.reset();
    m_query = query;
    m_following.reset();
    m_loading.reset();
    beginResetModel();
    m_rows.clear();
    m_older.reset();
    endResetModel();
    if (query.isEmpty())
        return;
    m_query["limit"] = historyPageRows;
    m_query["newest_first"] = true;
    if (m_newest)
        m_older = *m_newest + 1;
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
    QJsonObject params = m_query;
    if (m_older)
        params["cursor"] = *m_older;
    if (!m_loading)
        m_loading = std::make_unique<QObject>();
    m_api.call("audit.search", params, m_loading.get(), [this](const Api::Reply& reply) {
        const auto page = reply.value_or(QJsonValue()).toObject();
        const auto found = page["found"].toArray();
        m_older = page["next"].isDouble() ? std::optional(page["next"].toInteger()) : std::nullopt;
        if (reply && !m_newest)
            m_newest = page["last"].toInteger();
        if (!found.isEmpty()) {
            beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(found.size()) - 1);
            for (const auto row : found)
                m_rows.push_back(row.toObject());
            endInsertRows();
        }
        if (reply && !m_following)
            restartFollowing();
        // A long search comes in parts, which may have found little.
        if (m_older && found.size() < historyPageRows / 4 && rowCount() < historyPageRows)
            return fetchOlder();
        m_loading.release()->deleteLater();
        emit settled(reply ? QString() : sentence(reply.error()));
    });
}

void HistoryModel::restartFollowing()
{
    m_following.reset();
    if (!m_active || !m_newest)
        return;
    m_following = std::make_unique<QObject>();
    m_last = *m_newest;
    awaitNewer();
}

void HistoryModel::awaitNewer()
{
    // A subscription would send every event of a busy sandbox, whatever the search is.
    m_api.call("events.wait", {{"sandbox", m_query.value("sandbox")}, {"after", m_last}}, m_following.get(),
               [this](const Api::Reply& reply) {
                   if (!reply) {
                       emit settled(sentence(reply.error()));
                       return;
                   }
                   m_last = (*reply)["last"].toInteger();
                   if (!m_paused)
                       return fetchNewer();
                   QTimer::singleShot(pausedCountMs, m_following.get(), [this] { awaitNewer(); });
                   emit unseenChanged();
               });
}

void HistoryModel::fetchNewer()
{
    QJsonObject params = m_query;
    params["after"] = m_newest.value_or(0);
    m_api.call("audit.search", params, m_following.get(), [this](const Api::Reply& reply) {
        if (!reply) {
            emit settled(sentence(reply.error()));
            return;
        }
        // The more there is, the longer the rest: nobody reads a flood as it passes.
        QTimer::singleShot(static_cast<int>((*reply)["found"].toArray().size()), m_following.get(),
                           [this] { awaitNewer(); });
        takeNewer(reply->toObject());
    });
}

void HistoryModel::takeNewer(const QJsonObject& page)
{
    const auto found = page["found"].toArray();
    m_newest = m_last = page["last"].toInteger();
    const bool leavesGap = page["next"].isDouble();
    if (leavesGap) {
        m_older.reset();
        keepRows(0);
    }
    if (!found.isEmpty()) {
        beginInsertRows({}, 0, static_cast<int>(found.size()) - 1);
        for (auto row = found.size(); row-- > 0;)
            m_rows.push_front(found[row].toObject());
        endInsertRows();
    }
    if (leavesGap) {
        m_older = page["next"].toInteger();
        if (found.size() < historyPageRows / 4)
            fetchMore({});
    } else if (rowCount() > followedRows) {
        m_older = eventAt(followedRows - 1).value("seq").toInteger();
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

QJsonObject HistoryModel::eventAt(int row) const
{
    return row >= 0 && row < rowCount() ? m_rows[row]["event"].toObject() : QJsonObject();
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
