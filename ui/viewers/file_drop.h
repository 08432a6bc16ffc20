#pragma once

#include "ui/kit/painted_widgets.h"
#include "ui/viewers/dropped_files.h"

#include <deque>

namespace paddock::ui {

class Api;
class Label;
class LongCall;

/// Copies dropped or pasted files into a sandbox, one at a time. If that takes more than a moment it shows
/// itself, with Cancel. It never takes the keyboard.
class FileDrop : public Box {
    Q_OBJECT
public:
    FileDrop(Api& api, QWidget* parent);

    /// They go after any that are under way.
    void add(const QString& session, const DroppedFiles& droppedFiles);
    /// Nothing more is sent, and nothing more is said of what was.
    void cancel();

signals:
    void arrived(const QString& session, const QString& path);
    /// The rest are not sent.
    void failed(const paddock::Error& error);
    void appeared();

private:
    void next();
    void send(const DroppedFile& droppedFile);
    void end();
    void giveUp(const Error& error);

    Api& m_api;
    Label* m_progress;
    QTimer* m_showSoon;
    std::deque<std::pair<QString, DroppedFiles>> m_unchecked; ///< With their sessions.
    QString m_session;
    std::deque<DroppedFile> m_unsent;
    /// While there is work: the context of each step, so that a cancel drops its result.
    LongCall* m_work = nullptr;
};

} // namespace paddock::ui
