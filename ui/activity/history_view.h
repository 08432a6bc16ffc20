#pragma once

#include <QJsonObject>
#include <QWidget>
#include <memory>

class QPushButton;
class QStackedWidget;

namespace paddock::ui {

class Api;
class Notice;
class ReplayPane;
class Timeline;

/// The History tab: a sandbox's whole record, to search, check, replay and export.
class HistoryView : public QWidget {
    Q_OBJECT
public:
    explicit HistoryView(Api& api, QWidget* parent = nullptr);

    /// It may be one that has been removed. Nothing is read until the view is shown.
    void setSandbox(const QString& name);
    /// `format` is one that `audit.export` takes.
    void exportTo(const QString& format, const QString& path);

private:
    void layOut();
    QPushButton* makeExportButton();
    void showReplay(bool shown, const QJsonObject& event = {});
    void verify();

    Api& m_api;
    QString m_name;
    std::unique_ptr<QObject> m_calls;
    Timeline* m_timeline;
    QPushButton* m_replayButton;
    QPushButton* m_verify;
    Notice* m_notice;
    QStackedWidget* m_pages;
    ReplayPane* m_replay;
};

/// The same in a window of its own, for a sandbox that has been removed.
void openHistoryWindow(Api& api, const QString& sandbox, QWidget* parent);

} // namespace paddock::ui
