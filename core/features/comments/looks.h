#pragma once

#include "core/features/comments/comment_book.h"
#include "core/files/snapshots/operations.h"
#include "core/supervisor/sandboxes/files.h"

/// Where the user last looked. For the sandbox's strand.
namespace paddock::comments {

/// Takes a checkpoint, which the agent's answer is then compared with.
Result<Look> lookBeforeSending(supervisor::Files& files, const snapshots::Pause& pause);

/// `sandbox` is its id. With `looked`, it first notes that the user has seen the last turn, if that has
/// ended.
Result<api::ReviewPoints::Reply> pointsOf(supervisor::Files& files, const std::string& sandbox, bool looked);

} // namespace paddock::comments
