#pragma once

#include "core/base/sys/result.h"

#include <functional>
#include <string>

/// A container leaves files that belong to the user's subordinate ids, which the user cannot change or remove
/// without help.
namespace paddock::sys {

/// Makes an open file the user's. It may be called from any thread.
using Reclaimer = std::function<Result<>(int file)>;
/// For the whole process, before anything is reclaimed.
void setReclaimer(Reclaimer reclaimer);

/// Makes one entry the user's, or with an empty name `dir` itself. It follows no link, and is only for what
/// a sandbox wrote. True if the owner has changed. It leaves errno as it is.
bool reclaim(int dir, const std::string& name = {});

} // namespace paddock::sys
