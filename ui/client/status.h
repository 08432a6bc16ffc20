#pragma once

#include "ui/kit/painting.h"

#include <QCoreApplication>
#include <QJsonObject>

namespace paddock::ui {

/// How a sandbox's state is put to the user, wherever it is shown.
struct Status {
    Symbol symbol = Symbol::None;
    theme::Color ink = theme::Color::Muted;
    QString word;   ///< "waiting for you", "finished".
    QString detail; ///< What matters most now: "running 4 min", "6 files to review".

    static Status of(const QJsonObject& sandbox);
    /// "Copying the project: 1,200 files, 31 MB", or "Starting…".
    static QString progressOf(const QJsonObject& sandbox);

    Q_DECLARE_TR_FUNCTIONS(Status)
};

/// Whether it has processes, or is about to.
bool isLive(const QJsonObject& sandbox);

} // namespace paddock::ui
