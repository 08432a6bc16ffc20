#pragma once

#include "core/base/sys/fd.h"
#include "core/isolation/rootfs/home_layout.h"
#include "core/isolation/wire/messages.h"

#include <map>
#include <memory>

namespace paddock::agents {

/// The files of a sandbox's home, through its own mounts and by the paths that they have inside. The sandbox
/// may be writing them, so no link is followed and nothing is opened that could block. What another mount
/// covers, such as the project, is left alone. Copies share their descriptors, which hold the mounts.
class HomeFiles {
public:
    /// Make it before any command runs. `root` is the sandbox's, and `mounts` are what that was built from.
    HomeFiles(int root, const std::vector<wire::Mount>& mounts, const rootfs::HomeLayout& layout);

    const rootfs::HomeLayout& layout() const { return m_layout; }

    /// Opened with O_PATH.
    Result<sys::UniqueFd> folder(const std::string& path) const;
    /// Also gives the owner's permissions back to the folders on its way.
    bool hasFile(const std::string& path) const;
    /// Fails if there is no regular file.
    Result<std::string> read(const std::string& path, std::size_t limit) const;
    /// Replaces the file in one step. A link in its way is removed, and anything else is set aside. The new
    /// one counts as Paddock's, unless the old one was the sandbox's.
    Result<> write(const std::string& path, std::string_view content, mode_t mode) const;
    void setAside(const std::string& path) const;
    /// What becomes of the folders that a removal leaves empty.
    enum class Emptied { Go, Stay };
    void remove(const std::string& path, Emptied emptied = Emptied::Go) const;

private:
    enum class Way { AsItIs, Unlock, Make };
    Result<sys::UniqueFd> openFolder(const std::string& path, Way way) const;
    bool isSandboxs(const std::string& path) const;
    std::string real(const std::string& path) const;

    rootfs::HomeLayout m_layout;
    std::map<std::string, std::shared_ptr<sys::UniqueFd>> m_tops; ///< By their real paths inside.
};

} // namespace paddock::agents
