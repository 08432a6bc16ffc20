#pragma once

#include "core/base/sys/result.h"

#include <string>

/// Ids of objects, in hexadecimal.
namespace paddock::git {

std::string hexOf(std::string_view bytes);
/// The id that a file with this content has. `digits` is 40 for SHA-1 and 64 for SHA-256.
std::string blobId(std::string_view content, std::size_t digits);

/// Whether the pack with this ".idx" file has the object.
///
/// Git does not say where it found an object, and in a partial clone goes looking for one that it lacks.
Result<bool> packHolds(const std::string& indexFile, std::string_view id);

} // namespace paddock::git
