#pragma once

#include <map>
#include <string>

/// The library that hides two of the overlay's oddities from a sandbox's programs. The files in library/ say
/// which, and how.
namespace paddock::preload {

/// In /etc, so that a program's own sandbox which shows the list of preloaded libraries shows it too.
constexpr std::string_view libraryPath = "/etc/paddock-rename.so";

/// The files that have glibc load it, whatever a program's environment, by their names in /etc. `listed` is
/// the system's own ld.so.preload. None if `folder`, which is to hold them, is mounted so that nothing runs.
std::map<std::string, std::string> etcFiles(const std::string& listed, const std::string& folder);

/// Whether the sandbox with this root has musl, which reads no such list.
bool isNeededForMusl(int root);
/// Has musl load it.
void addForMusl(std::map<std::string, std::string>& environment);

} // namespace paddock::preload
