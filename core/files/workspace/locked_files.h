#pragma once

#include "core/files/tree/locked_files.h"

namespace paddock::workspace {

using LockedFiles = tree::LockedFiles;

} // namespace paddock::workspace
