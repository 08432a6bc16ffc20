#pragma once

#include "core/base/sys/fd.h"

#include <vector>

/// What a sandbox writes to its caches. These layers are mounted without syncing, so a stamp beside them
/// tells whether the machine has crashed while they were in use.
namespace paddock::rootfs {

/// Holds the stamp and the layers, in a sandbox's own folder and in each that is laid out like one.
constexpr std::string_view cachesFolder = "caches/0";
/// On a layer's folder that a lower layer had when it was made.
constexpr const char* originAttribute = "user.overlay.origin";

/// The name of the HomePart for the machine's folder `source`.
std::string cachePartFor(const std::string& source);

/// These take the folder that has the stamp.
bool cachesAreWhole(const std::string& folder);
/// Deletes every layer but that of the machine's folder `spared`.
Result<> dropTornCaches(const std::string& folder, const std::string& spared);
/// Stamps them as in use, and returns the stamp.
Result<sys::UniqueFd> beginUseOfCaches(const std::string& folder);
/// Syncs them, once they are unmounted. Does nothing without a stamp.
void endUseOfCaches(const sys::UniqueFd& stamp);

/// If the machine has changed its cache `source` since a layer was last used, drops whatever in that layer
/// would hide or outlive the machine's files. `own` is the sandbox's layer, which is made if need be, and
/// `beneath` are all that lie between the two, of which the first `kept` are treated likewise.
Result<> yieldToMachine(const std::string& source, const std::string& own,
                        const std::vector<std::string>& beneath, std::size_t kept);

} // namespace paddock::rootfs
