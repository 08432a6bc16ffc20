#pragma once

#include "core/api/types/record.h"

#include <QWidget>
#include <memory>

class QPushButton;
class QStackedWidget;

namespace paddock::ui {

class Api;
class Notice;
class ReplayPane;
class Timeline;

/// A sandbox's whole record, to search, check, replay and export.
class HistoryView : public QWidget {
    Q_OBJECT
public:
    explicit HistoryView(Api& api, QWidget* parent = nullptr);

    /// The search and the filters, which the owner has to put into a layout.
    QWidget* tools() const;
    /// It may be one that has been removed. This starts afresh even with the same name. Nothing is read until
    /// the view is shown.
    void setSandbox(const QString& name);
    /// See Timeline::showCommands().
    void showCommands(api::Time from, api::Time to, const QString& title);
    bool isReplaying() const;
    void exportTo(api::RecordFormat format, const QString& path);

signals:
    void replayToggled();

private:
    void layOut();
    QPushButton* makeExportButton();
    void showReplay(bool shown, const std::optional<api::Event>& event = {});
    void verify();

    Api& m_api;
    std::string m_name;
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
