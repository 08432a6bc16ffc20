#pragma once

#include "core/launch/messages.h"
#include "core/sys/fd.h"

#include <map>

namespace paddock::agents {

/// The files of a sandbox's home, by the paths that they have inside. Sandboxes wrote that home and may be
/// writing it now, so no link in it is followed and nothing is opened that could block.
class HomeFiles {
public:
    /// `mounts` are those of the sandbox's root, and `home` is what the sandbox has as HOME.
    HomeFiles(const std::vector<launch::Mount>& mounts, std::string home);

    /// The host's folder behind the home. Empty if there is none.
    std::string backing() const;

    bool hasFile(const std::string& path) const;
    /// Code::NotFound if there is no regular file.
    Result<std::string> read(const std::string& path, std::size_t limit) const;
    /// Replaces the file in one step. A link in its way is removed, and anything else is set aside.
    Result<> write(const std::string& path, std::string_view content, mode_t mode) const;
    void setAside(const std::string& path) const;
    /// Also removes the folders that this leaves empty.
    void remove(const std::string& path) const;

private:
    enum class Missing { Fail, Make };
    Result<sys::UniqueFd> openFolder(const std::string& path, Missing missing) const;
    std::string real(const std::string& path) const;

    std::map<std::string, std::string> m_backings; ///< By their real paths inside.
    std::string m_home;
    std::string m_realHome;
};

} // namespace paddock::agents
