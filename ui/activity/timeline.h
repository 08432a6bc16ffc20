#pragma once

#include "core/api/types/record.h"

#include <QTimer>
#include <QWidget>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace paddock::ui {

class Api;
class HistoryModel;
class Notice;
class Table;

/// Every kind of event in one list, newest first, with a search, filters and a pause. It follows the sandbox
/// only while it is shown.
class Timeline : public QWidget {
    Q_OBJECT
public:
    explicit Timeline(Api& api, QWidget* parent = nullptr);

    /// The search, the filter and the pause, which the owner has to put into a layout.
    QWidget* tools() const { return m_tools; }
    /// It may be one that has been removed. This starts afresh even with the same name.
    void setSandbox(const std::string& name);

signals:
    void activated(const paddock::api::Event& event);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// Reading a row or scrolling pauses it too, but only until the next search.
    enum class Pause { None, Reading, Asked };

    void addFilters();
    void layOut();
    void reload();
    void setPause(Pause pause);
    void showStatus();
    void showDetails();

    std::string m_name;
    std::vector<api::AuditSearch> m_filters; ///< One for each item of m_kinds.
    HistoryModel* m_model;
    QWidget* m_tools;
    QLineEdit* m_search;
    QComboBox* m_kinds;
    QPushButton* m_pauseButton;
    Table* m_table;
    Notice* m_status;
    QPlainTextEdit* m_details;
    QTimer m_typing;
    QString m_error;
    Pause m_pause = Pause::None;
    bool m_stale = true;
};

} // namespace paddock::ui
