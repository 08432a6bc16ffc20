#pragma once

#include "core/review/look.h"

#include <set>

/// Reads refs as plain text, since git itself must never open a repository that a sandbox wrote.
namespace paddock::review {

/// The commit that HEAD names in a git folder of the tree; empty if there is none.
std::string headOf(tree::Tree& tree, const std::string& gitFolder);

/// The commit of the user's that a checkout in the sandbox started from or was last updated to, or "".
std::string startCommit(Look& look, const std::string& checkout);

} // namespace paddock::review
