#include "core/files/git/folders.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <filesystem>

namespace paddock::git {
namespace {

/// `resolve` gives the place of a path that is written in a folder, or "".
Folders findGitFolders(const std::string& top, const auto& hasHead, const auto& read, const auto& resolve)
{
    constexpr std::string_view prefix = "gitdir: ";
    const auto dotGit = sys::joinPath(top, ".git");
    Folders found;
    if (hasHead(dotGit))
        found.own = resolve(top, ".git");
    else if (const std::string link = read(dotGit); link.starts_with(prefix))
        found.own = resolve(top, text::trim(std::string_view(link).substr(prefix.size())));
    if (found.own.empty())
        return found;
    const std::string common = read(found.own + "/commondir");
    found.common = text::trim(common).empty() ? found.own : resolve(found.own, text::trim(common));
    return found;
}

} // namespace

std::optional<Folders> foldersOnDisk(const std::string& top)
{
    const auto hasHead = [](const std::string& folder) { return sys::exists(folder + "/HEAD"); };
    const auto read = [](const std::string& path) {
        // Opening a FIFO would wait for ever.
        struct stat status{};
        const bool isFile = ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
        return isFile ? sys::readFile(path, 8192).value_or("") : std::string();
    };
    const auto resolve = [](const std::string& folder, std::string_view path) {
        return sys::realPath((std::filesystem::path(folder) / path).string()).value_or("");
    };
    auto found = findGitFolders(top, hasHead, read, resolve);
    if (found.own.empty() || !hasHead(found.own))
        return std::nullopt;
    if (found.common.empty())
        found.common = found.own;
    return found;
}

Folders foldersInProject(const std::string& project, const std::string& top,
                         const std::function<std::string(const std::string&)>& read)
{
    const auto hasHead = [&](const std::string& folder) { return !read(folder + "/HEAD").empty(); };
    const auto resolve = [&](const std::string& folder, std::string_view path) {
        const std::string whole =
            (std::filesystem::path(project) / folder / path / "").lexically_normal().parent_path().string();
        return whole.starts_with(project + '/') ? whole.substr(project.size() + 1) : std::string();
    };
    return findGitFolders(top, hasHead, read, resolve);
}

} // namespace paddock::git
