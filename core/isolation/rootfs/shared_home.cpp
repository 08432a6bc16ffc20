#include "core/isolation/rootfs/shared_home.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"

#include <algorithm>

namespace paddock::rootfs {

std::string SharedHome::markOf(const std::string& project) const
{
    return m_folder + "/used-by/" + digest::sha256(project);
}

bool SharedHome::isSharedWith(const std::string& project) const
{
    return sys::exists(markOf(project));
}

Result<> SharedHome::setSharedWith(const std::string& project, bool shared) const
{
    if (!shared)
        return sys::removeTree(markOf(project));
    TRY(sys::makeFolders(m_folder + "/used-by"));
    return sys::replaceFile(markOf(project), project);
}

std::vector<std::string> SharedHome::projects() const
{
    std::vector<std::string> found;
    if (const auto marks = sys::openFolder(m_folder + "/used-by"))
        for (const auto& mark : sys::listFolder(marks->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (auto project = sys::readFileAt(marks->get(), mark.name))
                found.push_back(std::move(*project));
    std::ranges::sort(found);
    return found;
}

} // namespace paddock::rootfs
