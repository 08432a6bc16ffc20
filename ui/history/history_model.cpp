#include "ui/history/history_model.h"

#include "ui/common/api.h"
#include "ui/common/table.h"
#include "ui/common/wording.h"

#include <QDateTime>
#include <QLocale>

namespace paddock::ui {
namespace {

constexpr int historyPageRows = 200;
/// With more, a busy sandbox's new events push the oldest rows out. Scrolling fetches those again.
constexpr std::size_t mostHistoryRows = 20000;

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

void HistoryModel::search(const QString& sandbox, const QString& text, const QStringList& kinds)
{
    beginResetModel();
    m_query = {{"sandbox", sandbox},
               {"text", wireOf(text.toStdString())},
               {"kinds", QJsonArray::fromStringList(kinds)},
               {"limit", historyPageRows}};
    m_calls = std::make_unique<QObject>();
    m_rows.clear();
    m_older.reset();
    m_newest.reset();
    m_loading = m_fetchingNewer = m_newerWanted = false;
    endResetModel();
    if (!sandbox.isEmpty())
        fetchOlder();
}

void HistoryModel::fetchOlder()
{
    QJsonObject params = m_query;
    params["newest_first"] = true;
    if (m_older)
        params["cursor"] = *m_older;
    m_loading = true;
    m_api.call("audit.search", params, m_calls.get(), [this](const Api::Reply& reply) {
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
        // A long search comes in parts, which may have found little.
        if (m_older && found.size() < historyPageRows / 4)
            return fetchOlder();
        m_loading = false;
        emit settled(reply ? QString() : sentence(reply.error()));
        if (m_newerWanted)
            fetchNewer();
    });
}

void HistoryModel::fetchNewer()
{
    m_newerWanted = !m_newest || m_fetchingNewer;
    if (m_newerWanted)
        return;
    QJsonObject params = m_query;
    params["cursor"] = *m_newest;
    params["limit"] = 1000;
    m_fetchingNewer = true;
    m_api.call("audit.search", params, m_calls.get(), [this](const Api::Reply& reply) {
        m_fetchingNewer = false;
        if (!reply)
            return;
        const auto page = reply->toObject();
        const auto found = page["found"].toArray();
        m_newest = page["next"].toInteger(page["last"].toInteger());
        if (!found.isEmpty()) {
            beginInsertRows({}, 0, static_cast<int>(found.size()) - 1);
            for (const auto row : found)
                m_rows.push_front(row.toObject());
            endInsertRows();
        }
        if (m_rows.size() > mostHistoryRows && !m_loading) {
            beginRemoveRows({}, mostHistoryRows, rowCount() - 1);
            m_rows.resize(mostHistoryRows);
            m_older = eventAt(mostHistoryRows - 1).value("seq").toInteger();
            endRemoveRows();
        }
        if (m_newerWanted || page["next"].isDouble())
            fetchNewer();
    });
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
    return index.isValid() ? historyCell(m_rows[index.row()], index.column()).data(role) : QVariant();
}

QVariant HistoryModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    const QList<Column> columns{{tr("Time"), 13}, {tr("Kind"), 12}, {tr("What happened")}};
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

bool HistoryModel::canFetchMore(const QModelIndex& parent) const
{
    return !parent.isValid() && m_older && !m_loading;
}

void HistoryModel::fetchMore(const QModelIndex& parent)
{
    if (canFetchMore(parent))
        fetchOlder();
}

} // namespace paddock::ui
