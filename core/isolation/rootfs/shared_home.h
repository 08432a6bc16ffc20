#pragma once

#include "core/base/sys/result.h"

#include <vector>

namespace paddock::rootfs {

/// The one KeptHome that projects can use in place of their own, with its logins, and the list of those that
/// do. A project's own stays as it is meanwhile. Projects are named by their homes::projectKey().
class SharedHome {
public:
    explicit SharedHome(const std::string& stateFolder) : m_folder(stateFolder + "/projects/shared") {}

    /// Laid out like a project's folder.
    const std::string& folder() const { return m_folder; }

    bool isSharedWith(const std::string& project) const;
    Result<> setSharedWith(const std::string& project, bool shared) const;
    std::vector<std::string> projects() const;

private:
    std::string markOf(const std::string& project) const;

    std::string m_folder;
};

} // namespace paddock::rootfs
