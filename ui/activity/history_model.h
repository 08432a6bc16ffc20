#pragma once

#include "core/api/types/record.h"

#include <QAbstractTableModel>
#include <deque>
#include <memory>
#include <optional>

namespace paddock::ui {

class Api;

/// What a search of a sandbox's record finds, newest first. Older events are fetched as they are scrolled to,
/// and newer ones as they happen. However fast they come, only a page of the newest is read at a time.
class HistoryModel : public QAbstractTableModel {
    Q_OBJECT
public:
    /// New events push the oldest rows out. Scrolling fetches those again.
    static constexpr int followedRows = 1000;
    /// Scrolling ends here.
    static constexpr int mostRows = 20000;

    explicit HistoryModel(Api& api, QObject* parent = nullptr);

    /// Starts again. Without a sandbox it stays empty. With a `cursor` it ends there, and follows nothing.
    void search(const api::AuditSearch& query);
    /// An inactive model asks for no new events.
    void setActive(bool active);
    /// While paused it only counts new events, and a search leaves them out.
    void setPaused(bool paused);
    /// How many events, matching or not, have come since the pause.
    qint64 unseen() const { return m_paused && m_newest ? std::max<qint64>(m_last - *m_newest, 0) : 0; }
    bool isCutOff() const { return m_older && rowCount() >= mostRows; }
    api::Event eventAt(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    bool canFetchMore(const QModelIndex& parent) const override;
    void fetchMore(const QModelIndex& parent) override;

signals:
    /// Loading has ended, with an empty `error` if it went well.
    void settled(const QString& error);
    void unseenChanged();

private:
    void fetchOlder();
    void restartFollowing();
    void awaitNewer();
    void fetchNewer();
    void takeNewer(const api::AuditSearch::Reply& page);
    void keepRows(int count);

    Api& m_api;
    api::AuditSearch m_query;
    /// These own the calls under way, and are replaced to drop their replies.
    std::unique_ptr<QObject> m_loading;
    std::unique_ptr<QObject> m_following;
    std::deque<api::FoundEvent> m_rows;
    std::optional<qint64> m_older;  ///< The cursor for more rows below.
    std::optional<qint64> m_newest; ///< The last event that has been searched.
    qint64 m_last = 0;              ///< The last event that is known of.
    bool m_active = false;
    bool m_paused = false;
};

} // namespace paddock::ui
