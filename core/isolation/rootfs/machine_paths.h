#pragma once

#include "core/base/sys/files.h"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>

namespace paddock::rootfs {

/// The targets of symbolic links, by the link's real path.
using Links = std::map<std::string, std::string>;

/// Resolves the machine's paths for one plan. It remembers each answer of the kernel, because the paths of a
/// plan share most of their components.
class MachinePaths {
public:
    struct Resolved {
        std::string path;
        bool exists = false;
        Links passed;
    };
    /// realpath() of an absolute path that need not exist. A link that `follow` declines counts as a folder.
    Resolved resolve(const std::string& path, const std::function<bool(const std::string&)>& follow = {});

private:
    struct Entry {
        bool exists = false;
        std::string link;
    };
    const Entry& lookUp(const std::string& path);

    std::unordered_map<std::string, Entry> m_known;
};

bool liesInAny(const std::string& path, const auto& folders)
{
    return std::ranges::any_of(folders,
                               [&](const std::string& folder) { return sys::isWithin(path, folder); });
}

bool holdsAny(const std::string& folder, const auto& paths)
{
    return std::ranges::any_of(paths, [&](const std::string& path) { return sys::isWithin(path, folder); });
}

} // namespace paddock::rootfs
