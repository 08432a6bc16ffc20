#pragma once

#include <QJsonObject>
#include <QTimer>
#include <QWidget>
#include <memory>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QStackedWidget;

namespace paddock::ui {

class Api;
class HistoryModel;
class Notice;
class ReplayPane;
class Table;

/// The History tab: a sandbox's whole record, to search, check, replay and export.
class HistoryView : public QWidget {
    Q_OBJECT
public:
    explicit HistoryView(Api& api, QWidget* parent = nullptr);

    /// It may be one that has been removed. Nothing is read until the view is shown.
    void setSandbox(const QString& name);
    /// `format` is one that `audit.export` takes.
    void exportTo(const QString& format, const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void layOut();
    void addFilters();
    QPushButton* makeExportButton();
    void reload();
    void showDetails(int row);
    void showReplay(bool shown, const QJsonObject& event = {});
    void verify();

    Api& m_api;
    QString m_name;
    std::unique_ptr<QObject> m_calls;
    HistoryModel* m_model;
    QLineEdit* m_search;
    QComboBox* m_kinds;
    QPushButton* m_replayButton;
    QPushButton* m_verify;
    Notice* m_notice;
    QStackedWidget* m_pages;
    Table* m_table;
    QPlainTextEdit* m_details;
    ReplayPane* m_replay;
    QTimer m_typing;
    QTimer m_newEvents;
};

/// The same in a window of its own, for a sandbox that has been removed.
void openHistoryWindow(Api& api, const QString& sandbox, QWidget* parent);

} // namespace paddock::ui
