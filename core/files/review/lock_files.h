#pragma once

#include "core/files/review/rows.h"

namespace paddock::review {

/// What the row does to packages. Null unless it is a lock file. One that cannot be read has a `problem`.
std::shared_ptr<const locks::Summary> lockSummaryOf(Trees& trees, const Row& row);

} // namespace paddock::review
