#pragma once

#include "core/api/types/sandbox.h"

#include <QCoreApplication>

namespace paddock::ui {

/// What has happened since the user last looked at each sandbox.
struct AwayNews {
    QString sentence;
    /// Those whose run was cut off, but for those that the user is known to have stopped and seen.
    std::vector<api::Sandbox> toResume;

    static AwayNews of(const std::vector<api::Sandbox>& sandboxes);

    Q_DECLARE_TR_FUNCTIONS(AwayNews)
};

} // namespace paddock::ui
