#pragma once

#include "core/files/tree/tree.h"

/// Single files of a tree, for the rest of this library.
namespace paddock::blueprint {

/// Differs if a file's content or execute bit does, or a link's target.
Result<std::string> signatureOf(tree::Tree& tree, const std::string& path, const tree::Node& node);

/// Copies a file or link, with its mode and time, to a name in `folder` that is not in use.
Result<> copyEntry(tree::Tree& tree, const std::string& path, const tree::Node& node, int folder,
                   const std::string& name);

} // namespace paddock::blueprint
