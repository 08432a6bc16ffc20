#include "core/workspace/ignoring.h"

#include "core/git/config.h"
#include "core/sys/files.h"
#include "core/text/words.h"

#include <filesystem>
#include <ranges>

namespace paddock::workspace {

Ignoring::Ignoring(std::string project, std::string_view globalRules, ReadFile read)
    : m_project(std::move(project)), m_read(std::move(read))
{
    m_global.addFile(globalRules);
}

std::string Ignoring::gitFolderOf(const std::string& folder) const
{
    auto dotGit = sys::joinPath(folder, ".git");
    if (!m_read(dotGit + "/HEAD").empty())
        return dotGit;
    const auto link = m_read(dotGit);
    if (!link.starts_with("gitdir: "))
        return {};
    const auto target =
        (std::filesystem::path(m_project) / folder / text::trim(link.substr(8))).lexically_normal().string();
    return target.starts_with(m_project + '/') ? target.substr(m_project.size() + 1) : std::string();
}

Ignoring::Folder Ignoring::load(const std::string& path, const Folder* parent)
{
    Folder folder{.prefix = path.empty() ? 0 : path.size() + 1};
    if (parent) {
        folder.repository = parent->repository;
        folder.outer = parent->rules.empty() ? parent->outer : parent;
        folder.excluded = matches(*parent, path, true);
        if (folder.excluded)
            return folder;
    }
    if (const auto gitFolder = gitFolderOf(path); !parent || !gitFolder.empty()) {
        folder.outer = nullptr;
        folder.repository = std::make_shared<Repository>(Repository{path, gitFolder});
        if (!gitFolder.empty())
            folder.repository->excludes.addFile(m_read(sys::joinPath(gitFolder, "info/exclude")));
    }
    folder.rules.addFile(m_read(sys::joinPath(path, ".gitignore")));
    return folder;
}

const Ignoring::Folder& Ignoring::folderAt(const std::string& path)
{
    std::vector<std::string> missing;
    const Folder* folder = nullptr;
    for (auto next = path;; next = sys::parentPath(next)) {
        if (const auto known = m_folders.find(next); known != m_folders.end()) {
            folder = &known->second;
            break;
        }
        if (missing.emplace_back(next).empty())
            break;
    }
    for (const auto& next : std::views::reverse(missing))
        folder = &m_folders.emplace(next, load(next, folder)).first->second;
    return m_folders.at(path);
}

bool Ignoring::matches(const Folder& parent, const std::string& path, bool isFolder) const
{
    if (parent.excluded)
        return true;
    for (const auto* folder = &parent; folder; folder = folder->outer)
        if (const auto word = folder->rules.match(std::string_view(path).substr(folder->prefix), isFolder))
            return *word;
    const auto& top = parent.repository->top;
    const auto inside = std::string_view(path).substr(top.empty() ? 0 : top.size() + 1);
    if (const auto word = parent.repository->excludes.match(inside, isFolder))
        return *word;
    return m_global.match(inside, isFolder).value_or(false);
}

bool Ignoring::isIgnored(const std::string& path, bool isFolder)
{
    return matches(folderAt(sys::parentPath(path)), path, isFolder) && !isTracked(path);
}

bool Ignoring::isTracked(const std::string& path)
{
    auto& repository = *folderAt(sys::parentPath(path)).repository;
    if (repository.gitFolder.empty())
        return false;
    if (!repository.index)
        repository.index =
            git::Index::parse(m_read(sys::joinPath(repository.gitFolder, "index"))).value_or(git::Index());
    return repository.index->tracks(path.substr(repository.top.empty() ? 0 : repository.top.size() + 1));
}

std::string globalIgnoreRules(const std::string& home)
{
    if (home.empty())
        return {};
    auto path = home + "/.config/git/ignore";
    for (const auto& config : {home + "/.config/git/config", home + "/.gitconfig"}) {
        if (!sys::exists(config))
            continue;
        for (const auto& setting : git::readConfig(config).value_or(std::vector<git::Setting>()))
            if (setting.name == "core.excludesfile")
                path = setting.value.starts_with("~/") ? home + setting.value.substr(1) : setting.value;
    }
    return sys::readFile(path).value_or("");
}

} // namespace paddock::workspace
