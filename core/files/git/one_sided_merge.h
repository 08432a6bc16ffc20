#pragma once

#include "core/base/sys/result.h"

namespace paddock::diff {

enum class Favour { Ours, Theirs };

/// A three-way merge in which one side wins where the two conflict. Both keep their other edits.
Result<std::string> settle(std::string_view base, std::string_view ours, std::string_view theirs,
                           Favour favour);

} // namespace paddock::diff
