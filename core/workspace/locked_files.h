#pragma once

#include "core/tree/locked_files.h"

namespace paddock::workspace {

using LockedFiles = tree::LockedFiles;

} // namespace paddock::workspace
