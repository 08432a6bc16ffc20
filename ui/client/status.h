#pragma once

#include "core/api/types/sandbox.h"
#include "ui/kit/painting.h"

#include <QCoreApplication>

namespace paddock::ui {

/// How a sandbox's state is put to the user, wherever it is shown.
struct Status {
    Symbol symbol = Symbol::None;
    theme::Color ink = theme::Color::Muted;
    QString word;   ///< "waiting for you", "finished".
    QString detail; ///< What matters most now: "running 4 min", "6 files to review".

    /// `calling` is State::isCalling().
    static Status of(const api::Sandbox& sandbox, bool calling);
    /// "Copying the project: 1,200 files, 31 MB", or "Starting…".
    static QString progressOf(const api::Sandbox& sandbox);

    Q_DECLARE_TR_FUNCTIONS(Status)
};

} // namespace paddock::ui
