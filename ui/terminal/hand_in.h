#pragma once

#include "ui/common/pieces.h"
#include "ui/terminal/gifts.h"

#include <deque>
#include <memory>

namespace paddock::ui {

class Api;
class Label;

/// Copies dropped or pasted files into a sandbox, one at a time. If that takes more than a moment it shows
/// itself, with Cancel. It never takes the keyboard.
class HandIn : public Box {
    Q_OBJECT
public:
    HandIn(Api& api, QWidget* parent);

    /// They go after any that are under way.
    void add(const QString& session, const Gifts& gifts);
    /// Nothing more is sent, and nothing more is said of what was.
    void cancel();

signals:
    void arrived(const QString& path);
    /// The rest are not sent.
    void failed(const paddock::Error& error);
    void appeared();

private:
    void next();
    void end();
    void giveUp(const Error& error);

    Api& m_api;
    Label* m_progress;
    QTimer* m_showSoon;
    QString m_session;
    std::deque<Gifts> m_unread;
    std::deque<Gifts::File> m_unsent;
    /// The context of each step, so that a cancel drops its result.
    std::unique_ptr<QObject> m_work = std::make_unique<QObject>();
    bool m_isBusy = false;
};

} // namespace paddock::ui
