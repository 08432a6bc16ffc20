#pragma once

#include "core/base/sys/result.h"

#include <atomic>

namespace paddock::tree {

/// Gives the empty file `to` the content of `from`: shared where the file system can, and with its
/// holes kept. Setting `stop` ends a long copy with Code::Cancelled.
Result<> copyContent(int from, int to, const std::atomic<bool>* stop = nullptr);

/// Whether a copy of `file` in `folder` would share its blocks.
bool canShareBlocks(int file, int folder);

/// Makes the mark by which a layer says that a name is deleted.
Result<> makeWhiteout(int dir, const std::string& name);

} // namespace paddock::tree
