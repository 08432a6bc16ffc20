#pragma once

#include <QKeySequence>
#include <QList>
#include <functional>

class QWidget;

namespace paddock::ui {

/// One line of the command palette. Its text is plain.
struct Command {
    QString title;
    QString detail;
    QString icon;
    QKeySequence keys;
    std::function<void()> run;
    /// Listed only once something is typed.
    bool obscure = false;
};

/// What the user could do in `area` now: its visible, enabled buttons, tabs, actions and menu entries.
/// Dialogs, `leftOut` and guarded buttons are passed over, so no command answers a request. A command does
/// nothing if what it stands for has since gone, been disabled or changed its words.
QList<Command> commandsIn(QWidget& area, const QList<const QWidget*>& leftOut = {});

/// The commands that hold every word of `query`, best first. Scattered letters count if nothing better does.
QList<Command> matching(const QList<Command>& commands, const QString& query);

/// The text of a button or action without its "&" marks and what follows a tab.
QString plainTitle(const QString& text);

} // namespace paddock::ui
