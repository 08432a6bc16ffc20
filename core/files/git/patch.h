#pragma once

#include "core/base/confined/worker.h"

#include <cstdint>

namespace paddock::diff {

struct PatchSide {
    std::string_view path;
    std::uint32_t mode = 0; ///< A file's or a link's; 0 if there is none on this side.
    std::string content;
};

/// One file's part of a patch for `git apply`. Empty if git could not tell the sides apart.
Result<std::string> patchOf(confined::Worker& worker, const PatchSide& before, const PatchSide& after);

} // namespace paddock::diff
