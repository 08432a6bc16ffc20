#pragma once

#include "core/files/tree/tree.h"

/// Telling whether a file has changed, without reading it.
namespace paddock::tree {

/// Differs once the file is written to or replaced, unless that is within one tick of its last change: see
/// isRacy(). Reviews store hashes of stamps, so the form must stay.
std::string stampOf(const Node& node);
/// With the path itself. It follows links, and a missing file has a stamp too.
std::string stampOfPath(const std::string& path);

/// A file that is mapped for writing can change while its stamp stays.
enum class Writers {
    None,
    Some,    ///< A program has it open, or mapped, for writing.
    Unknown, ///< The kernel does not say, as for another user's file or on a file system without leases.
};
/// `file` is open for reading only.
Writers writersOf(int file);

} // namespace paddock::tree
