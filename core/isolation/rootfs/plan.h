#pragma once

#include "core/base/sys/fd.h"
#include "core/base/sys/places.h"
#include "core/isolation/rootfs/etc_copy.h"
#include "core/isolation/rootfs/git_settings.h"
#include "core/isolation/wire/messages.h"

#include <memory>

/// Decides what a sandbox's root is made of. The helper then builds it.
namespace paddock::rootfs {

/// A folder or file that the user lets in.
struct Granted {
    std::string source;
    std::string target;
    bool writableCopy = false; ///< Writes last until the sandbox stops, and never reach the source.
};

struct HomeLayout;
struct Prepared;

struct Request {
    sys::Caller caller;
    std::string program; ///< The command's first word, or empty.
    std::string project;
    wire::Mount workspace; ///< The overlay that stands at the project's path.
    /// An empty folder that the caller removes after the run. It gets in `shared/` what the sandbox sees
    /// as /run/paddock.
    std::string scratch;
    std::string temporary;   ///< Holds `tmp` and `var-tmp`; empty for the scratch folder.
    bool lastingHome = true; ///< Whether its home begins with what is in `kept`.
    /// Gets its home, its tools' homes and its caches' layers; empty for the scratch folder.
    std::string own;
    std::string kept;                    ///< The folder of a KeptHome, or empty.
    std::uint64_t sharedMemoryBytes = 0; ///< The size of /dev/shm, or 0 for the kernel's default.

    std::vector<std::string> readOnly; ///< Relative to the project; "." for all of it.
    std::vector<Granted> granted;
    std::vector<Granted> volumes;             ///< Folders of Paddock's own, which the sandbox writes to.
    std::vector<std::string> devices;         ///< Paths under /dev.
    std::shared_ptr<const Prepared> prepared; ///< What a blueprint brings, or null.
    std::vector<wire::Mount> covers;          ///< Go over files of the system.
    std::vector<wire::Mount> extra;           ///< Steps that go in just before the workspace's.
};

struct Plan {
    std::vector<wire::Mount> mounts;
    std::vector<std::string> notices; ///< Sentences about what could not be brought in.
    /// The folders that the sandbox writes to, besides its workspace.
    std::vector<std::string> written;
    sys::UniqueFd cacheStamp; ///< For endUseOfCaches(), if they last.
    /// A lock on the layers beneath the home. Keep it until the sandbox's mounts are gone.
    sys::UniqueFd keptLease;
    std::shared_ptr<const HomeLayout> home;
    bool installsIntoImage = false; ///< As in wire::Launch.
};

/// One for the daemon. plan() blocks, and is thread-safe.
class Planner {
public:
    /// `resolver` is the address of the sandboxes' name server.
    Planner(sys::Places places, const std::string& resolver);
    /// Deletes the files that earlier roots were made of. Call it while no sandbox runs.
    void sweep() const;

    Result<Plan> plan(const Request& request);
    /// The folder of what a project keeps, which is there once a sandbox has run. `key` is from
    /// homes::projectKey(), and for the first repository at a path it is that path.
    std::string projectFolder(const std::string& key) const;

private:
    sys::Places m_places;
    EtcCopy m_etc;
};

} // namespace paddock::rootfs
