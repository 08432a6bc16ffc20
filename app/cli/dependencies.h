#pragma once

#include "core/api/types/change.h"

/// Changes to lock files, in words.
namespace paddock::cli {

/// On standard error, so that a patch that follows stays one.
void sayDependencies(const std::vector<api::Change>& changes);
/// Such as "2 new packages, 1 removed". Empty if there is nothing to say.
std::string packagesInShort(const api::PackageCounts& counts);
std::string packagesInShort(const api::Change& change);
/// The sentences, and how many there are no room for.
std::vector<std::string> packagesInFull(const std::vector<api::DependencyChange>& listed,
                                        const api::PackageCounts& counts);

} // namespace paddock::cli
