#pragma once

#include "core/api/types/export.h"
#include "core/files/review/selection.h"

/// Between the API's selections and the review's.
namespace paddock::features {

review::Selection selectionOf(const api::Selection& given);
review::Resolutions resolutionsOf(const api::Merging& given);
std::vector<api::LeftOut> leftOutOf(const std::vector<review::LeftOut>& left);

} // namespace paddock::features
