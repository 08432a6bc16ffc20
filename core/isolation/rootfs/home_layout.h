#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace paddock::rootfs {

/// A place inside whose writes are the sandbox's own: its home, a tool's home outside that, or a cache.
struct HomePart {
    std::string target;
    /// Its folder, from the sandbox's own and from each of the folders that lie beneath that.
    std::string name;
    std::string machine; ///< The machine's folder that it shows copy-on-write, or empty.
};

/// Where the files of a sandbox's home are. Paths inside are real ones.
struct HomeLayout {
    std::string home;
    std::string namedHome; ///< As HOME has it, which may lead through a link.
    std::string own;
    std::string kept;               ///< The folder of a KeptHome, or empty.
    std::vector<std::string> setUp; ///< What a blueprint's set-up left, topmost first.
    std::vector<HomePart> parts;
    std::set<std::string> caches; ///< Whether or not the machine has them.
    /// What building the root leaves in the parts: the targets of links, and "" for the places of mounts.
    std::map<std::string, std::string> standIns;

    /// The folders between the sandbox's own and the machine's, topmost first. Hold the KeptHome's lease.
    std::vector<std::string> beneath(const HomePart& part) const;
    /// Its overlay's work folder, which is there once the part has been an overlay.
    std::string workOf(const HomePart& part) const { return own + "/home-work/" + part.name; }
};

/// Marks an open file as one that Paddock put into a home. Any later write ends that.
void markAsPlaced(int file);
bool isPlaced(int file);

} // namespace paddock::rootfs
