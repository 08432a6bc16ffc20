#include "core/files/workspace/siblings.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/files/workspace/metadata.h"
#include "core/files/workspace/project.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace paddock::workspace {
namespace {

constexpr std::string_view siblingsFolder = "/with/";
constexpr std::size_t mostSiblings = 16;

/// A sandbox has its own of these. Repositories may lie in the first kind, but not in the second.
constexpr std::array<std::string_view, 7> sharedFolders{"/tmp",  "/var/tmp", "/run",          "/opt",
                                                        "/home", "/usr/src", "/usr/local/src"};
constexpr std::array<std::string_view, 13> systemFolders{
    "/proc",     "/sys",     "/dev",       "/etc",       "/run/paddock",   "/run/user",     "/usr/bin",
    "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/share", "/usr/local/bin", "/usr/local/lib"};

} // namespace

std::string siblingId(const std::string& id, std::size_t number)
{
    return id + std::string(siblingsFolder) + std::to_string(number);
}

std::string placeOfSibling(const Workspace& workspace)
{
    const auto at = workspace.id.find(siblingsFolder);
    return at != std::string::npos && workspace.folder.ends_with(workspace.id.substr(at))
               ? workspace.id.substr(at + 1)
               : "";
}

Result<std::vector<Workspace>> siblingsOf(const Workspace& workspace)
{
    std::vector<Workspace> siblings;
    for (;;) {
        const auto folder = siblingId(workspace.folder, siblings.size());
        if (const auto there = sys::statAt(AT_FDCWD, folder + "/workspace.json"); !there) {
            if (there.error().errnum() == ENOENT)
                return siblings;
            return fail(there.error());
        }
        auto metadata = TRY(loadMetadata(folder));
        metadata.workspace.id = siblingId(workspace.id, siblings.size());
        metadata.workspace.folder = folder;
        locate(metadata.workspace, metadata.layers, sys::parentPath(sys::parentPath(workspace.folder)));
        siblings.push_back(std::move(metadata.workspace));
    }
}

Result<std::vector<Workspace>> withSiblings(const Workspace& workspace)
{
    auto all = TRY(siblingsOf(workspace));
    all.insert(all.begin(), workspace);
    return all;
}

std::string siblingPath(const std::string& project, const std::string& sibling)
{
    return sibling == project ? "" : std::filesystem::path(sibling).lexically_relative(project).string();
}

Result<std::string> Surroundings::findSibling(const std::string& folder) const
{
    const auto refuse = [&](const std::string& cause) {
        return fail(Error::Code::Invalid, text::visible(folder.substr(0, 400)) +
                                              " cannot be brought in beside the project: " + cause);
    };
    if (folder.empty() || folder.contains('\0'))
        return fail(Error::Code::Invalid, "name the folder to bring in beside the project");
    const auto found = sys::realPath(folder.starts_with('/') ? folder : sys::joinPath(project, folder));
    if (!found)
        return refuse(found.error().errnum() == EACCES ? "you may not enter it" : "it does not exist");
    const std::string& real = *found;
    if (!sys::isFolder(real))
        return refuse("it is not a folder");
    if (real == project)
        return refuse("it is the project itself");
    if (sys::isWithin(real, project))
        return refuse("it lies inside the project, so the sandbox has it already");
    if (sys::isWithin(home, real))
        return refuse(std::string(real == home ? "it is" : "it holds") +
                      " your home folder, which a sandbox must not see");
    if (sys::isWithin(project, real))
        return refuse("it holds the project; name each folder beside the project, or start from there");

    const auto problemOf = [&](const std::string& top) -> const char* {
        const auto holds = [&](std::string_view other) { return sys::isWithin(other, top); };
        const auto overlaps = [&](std::string_view other) {
            return holds(other) || sys::isWithin(top, other);
        };
        if (std::ranges::any_of(paddock, overlaps))
            return "it has Paddock's own files, which no sandbox may see";
        if (holds(project) || std::ranges::any_of(sharedFolders, holds) ||
            std::ranges::any_of(systemFolders, overlaps))
            return "it is one of the system's folders";
        return nullptr;
    };
    if (const char* problem = problemOf(real))
        return refuse(problem);
    if ((real + '/').contains("/.git/"))
        return refuse("it is git's own folder; name the repository");
    const auto top = TRY(findProject(real, home));
    return problemOf(top) ? real : top;
}

Result<std::vector<std::string>> Surroundings::findSiblings(const std::vector<std::string>& folders) const
{
    std::vector<std::string> siblings;
    for (const auto& folder : folders) {
        auto sibling = TRY(findSibling(folder));
        if (std::ranges::count(siblings, sibling) > 0)
            continue;
        for (const auto& other : siblings)
            if (sys::isWithin(other, sibling) || sys::isWithin(sibling, other))
                return fail(Error::Code::Invalid, text::visible(std::max(other, sibling)) + " lies inside " +
                                                      text::visible(std::min(other, sibling)) +
                                                      "; bring in only one of the two");
        if (siblings.size() == mostSiblings)
            return fail(Error::Code::Limit, "a sandbox takes at most 16 repositories beside its project");
        siblings.push_back(std::move(sibling));
    }
    return siblings;
}

} // namespace paddock::workspace
