#pragma once

#include "core/api/types/dependencies.h"

#include <QString>

namespace paddock::ui {

/// Such as "2 new packages, 1 removed". Empty if there is nothing to say.
QString shownPackages(const api::PackageCounts& counts);

} // namespace paddock::ui
