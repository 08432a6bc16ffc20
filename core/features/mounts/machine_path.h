#pragma once

#include "core/base/sys/caller.h"
#include "core/base/sys/places.h"
#include "core/supervisor/backend/backend.h"

namespace paddock::mounts {

/// What a path is judged against.
struct Vicinity {
    sys::Caller caller;
    std::string project;
    sys::Places places;
    std::vector<std::string> siblings;
};

using backend::MachinePath;

/// `named` is absolute or starts with "~". It blocks on the file system.
Result<MachinePath> examinePath(const std::string& named, const Vicinity& vicinity);
/// For a path that the user was shown: Code::Conflict if a link now leads it elsewhere.
Result<MachinePath> examineShownPath(const std::string& shown, const Vicinity& vicinity);

} // namespace paddock::mounts
