#pragma once

#include "core/files/review/rows.h"

namespace paddock::review {

/// For `git apply`. Code::Limit if the files come to more than 256 MB.
Result<std::string> patchOfRows(Trees& trees, const std::vector<Row>& rows);

} // namespace paddock::review
