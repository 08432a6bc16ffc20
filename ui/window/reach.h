#pragma once

#include "core/api/types/sandbox.h"

#include <QCoreApplication>

namespace paddock::ui {

/// What a sandbox can reach, in plain words.
struct Reach {
    QString summary; ///< With %1 for the project's path.
    QString details; ///< Each host, folder and device, one a line.

    static Reach of(const api::Sandbox& sandbox, const std::vector<api::Grant>& grants);

    Q_DECLARE_TR_FUNCTIONS(Reach)
};

} // namespace paddock::ui
