#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/painting.h"
#include "ui/kit/spans.h"

#include <QCoreApplication>

namespace paddock::ui {

/// How a sandbox is put to the user, wherever it is shown. All its text is plain, and safe to show.
struct Status {
    Symbol symbol = Symbol::None;
    theme::Color ink = theme::Color::Muted;
    QString word;    ///< "working", "asks you", "done".
    QString detail;  ///< What the word leaves out, if anything: "exit 3", "rang the bell".
    QString age;     ///< For how long it has been so: "12 min".
    int urgency = 0; ///< The lower, the more it needs the user.
    bool unread = false;

    /// `calling` is State::isCalling().
    static Status of(const api::Sandbox& sandbox, bool calling = false);
    /// Its task, or its name while it has none.
    static QString titleOf(const api::Sandbox& sandbox);
    /// The same for the desktop: short, and without the characters that some desktops read as markup.
    static QString desktopTitleOf(const api::Sandbox& sandbox);
    /// "+58 −9", or nothing if no line differs.
    static QList<Span> linesOf(const api::Sandbox& sandbox, theme::Font font);
    /// "184k tokens", marked if the agent counted them. Empty for none.
    static QString tokensOf(const api::Sandbox& sandbox);
    /// "Copying the project: 1,200 files, 31 MB", or "Starting…".
    static QString progressOf(const api::Sandbox& sandbox);

    bool asks() const { return ink == theme::Color::Waiting; }

    Q_DECLARE_TR_FUNCTIONS(Status)
};

} // namespace paddock::ui
