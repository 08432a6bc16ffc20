#pragma once

#include "core/base/sys/caller.h"

#include <optional>

namespace paddock::rootfs {

/// Keeps credential files out of the folders of tools, with a layer of whiteouts on top of each.
/// Unlike a mount over each file, a layer is in place from the first moment, and also hides a file that
/// the machine writes later.
class Credentials {
public:
    /// The layers are kept in `folder`, named by what they hide, and shared by all sandboxes.
    Credentials(const sys::Caller& caller, std::string folder);

    static bool isName(const std::string& name);
    /// The layer that goes on top of the real folder `source`.
    Result<std::string> coverFor(const std::string& source);

private:
    Result<std::string> layerHiding(const std::vector<std::string>& paths) const;

    std::string m_folder;
    std::vector<std::string> m_fullPaths;
    std::optional<std::string> m_usual;
};

} // namespace paddock::rootfs
