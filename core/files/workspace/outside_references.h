#pragma once

#include "core/files/workspace/siblings.h"

namespace paddock::workspace {

/// A folder outside the project that the project needs, and that could be its sibling.
struct OutsideReference {
    std::string folder;
    std::string namedBy; ///< The manifest or symbolic link, relative to the project.
};

/// Looks through the user's project, but not into dependencies and builds. It is only ever an offer, and
/// leaves out what tools keep in the home's hidden folders and in the system.
std::vector<OutsideReference> findOutsideReferences(const Surroundings& around);

} // namespace paddock::workspace
