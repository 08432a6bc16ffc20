#pragma once

#include <QAbstractTableModel>
#include <QJsonArray>
#include <QJsonObject>
#include <deque>
#include <memory>
#include <optional>

namespace paddock::ui {

class Api;

/// What a search of a sandbox's record finds, newest first. Older events are fetched as they are scrolled to.
class HistoryModel : public QAbstractTableModel {
    Q_OBJECT
public:
    explicit HistoryModel(Api& api, QObject* parent = nullptr);

    /// Starts again. With no sandbox it stays empty.
    void search(const QString& sandbox, const QString& text, const QStringList& kinds);
    /// Adds what has happened since.
    void fetchNewer();
    bool isLoading() const { return m_loading; }
    QJsonObject eventAt(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    bool canFetchMore(const QModelIndex& parent) const override;
    void fetchMore(const QModelIndex& parent) override;

signals:
    /// Loading has ended, with an empty `error` if it went well.
    void settled(const QString& error);

private:
    void fetchOlder();

    Api& m_api;
    QJsonObject m_query;
    std::unique_ptr<QObject> m_calls; ///< Replaced to drop the replies of an earlier search.
    std::deque<QJsonObject> m_rows;
    std::optional<qint64> m_older; ///< The cursor for more rows below.
    std::optional<qint64> m_newest;
    bool m_loading = false;
    bool m_fetchingNewer = false;
    bool m_newerWanted = false;
};

} // namespace paddock::ui
