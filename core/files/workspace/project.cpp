#include "core/files/workspace/project.h"

#include "core/base/sys/files.h"

namespace paddock::workspace {
namespace {

bool isTopLevel(const std::string& folder)
{
    const auto dotGit = sys::joinPath(folder, ".git");
    if (sys::isFolder(dotGit))
        return sys::statAt(AT_FDCWD, dotGit + "/HEAD").has_value();
    const auto link = sys::readFile(dotGit, 8192);
    return link && link->starts_with("gitdir: ");
}

} // namespace

Result<std::string> findProject(const std::string& cwd, const std::string& home)
{
    if (!cwd.starts_with('/') || cwd.contains('\0'))
        return fail(Error::Code::Invalid, "the project's folder must be given as an absolute path");
    const auto start = sys::realPath(cwd);
    if (!start && (start.error().errnum() == ENOENT || start.error().errnum() == ENOTDIR))
        return fail(Error::Code::NotFound, "the folder " + cwd + " does not exist");
    if (!start)
        return fail(start.error());
    if (!sys::isFolder(*start))
        return fail(Error::Code::Invalid, cwd + " is not a folder; choose the project's folder");

    const auto realHome = home.empty() ? "/" : sys::realPath(home).value_or(home);
    if (*start == "/")
        return fail(Error::Code::Invalid, "/ cannot be a project; change to a project's folder first");
    if (sys::isWithin(realHome, *start))
        return fail(
            Error::Code::Invalid,
            *start + (*start == realHome ? " is" : " holds") +
                " your home folder, which a sandbox must not see; change to a project's folder first");

    for (auto folder = *start; !sys::isWithin(realHome, folder); folder = sys::parentPath(folder))
        if (isTopLevel(folder))
            return folder;
    return *start;
}

} // namespace paddock::workspace
