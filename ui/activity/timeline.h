#pragma once

#include "core/api/types/record.h"

#include <QTimer>
#include <QWidget>
#include <memory>
#include <optional>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace paddock::ui {

class Api;
class HistoryModel;
class Notice;
class Table;

/// A sandbox's events in one list, newest first, with a search, filters and a pause. It follows the sandbox
/// only while it is shown.
class Timeline : public QWidget {
    Q_OBJECT
public:
    explicit Timeline(Api& api, QWidget* parent = nullptr);

    /// The search, the filter and the pause, which the owner has to put into a layout.
    QWidget* tools() const { return m_tools; }
    /// It may be one that has been removed. This starts afresh even with the same name.
    void setSandbox(const std::string& name);
    /// Shows only the commands of a stretch of time, which has no end if `to` is null. `title` says which.
    void showCommands(api::Time from, api::Time to, const QString& title);

signals:
    void activated(const paddock::api::Event& event);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// Reading a row or scrolling pauses it too, but only until the next search.
    enum class Pause { None, Reading, Asked };

    /// The first items of m_kinds.
    enum Filter { Highlights, Everything, Denied, Commands };

    void addFilters();
    void widenForSearch();
    void dropSpan();
    void layOut();
    void reload();
    void setPause(Pause pause);
    void showStatus();
    void showDetails();

    Api& m_api;
    std::string m_name;
    qint64 m_after = 0;
    std::optional<qint64> m_before;
    std::unique_ptr<QObject> m_findingSpan;
    std::vector<api::AuditSearch> m_filters; ///< One for each item of m_kinds.
    HistoryModel* m_model;
    QWidget* m_tools;
    QLineEdit* m_search;
    QComboBox* m_kinds;
    QPushButton* m_pauseButton;
    Table* m_table;
    Notice* m_span;
    Notice* m_status;
    QPlainTextEdit* m_details;
    QTimer m_typing;
    QString m_error;
    Pause m_pause = Pause::None;
    bool m_stale = true;
    bool m_widened = false;
};

} // namespace paddock::ui
