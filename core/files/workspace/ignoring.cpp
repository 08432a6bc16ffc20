#include "core/files/workspace/ignoring.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/git/command.h"
#include "core/files/git/jobs.h"
#include "core/files/git/users_settings.h"

#include <algorithm>
#include <ranges>

namespace paddock::workspace {

Ignoring::Ignoring(std::string project, std::optional<sys::Environment> usersGit, ReadFile read,
                   std::optional<Hostile> hostile)
    : m_project(std::move(project)), m_usersGit(std::move(usersGit)), m_read(std::move(read)),
      m_hostile(std::move(hostile))
{}

Result<> Ignoring::answered() const
{
    return m_trouble ? fail(*m_trouble) : Result<>();
}

git::Folders Ignoring::gitFoldersOf(const std::string& folder) const
{
    return git::foldersInProject(m_project, folder, m_read);
}

void Ignoring::addRules(Rules& rules, const std::string& path)
{
    auto content = m_read(path);
    if (!content.empty() && m_hostile && m_hostile->includes(path))
        rules.hostile = std::move(content);
    else
        rules.patterns.addFile(content);
}

std::optional<bool> Ignoring::match(const Rules& rules, std::string_view path, bool isFolder, bool anyCase)
{
    if (rules.hostile.empty())
        return rules.patterns.match(path, isFolder, anyCase);
    const auto word =
        m_hostile->worker->ask(jobs::MatchRules{rules.hostile, std::string(path), isFolder, anyCase});
    if (word)
        return *word;
    m_trouble = word.error();
    return std::nullopt;
}

git::Index Ignoring::parseIndex(const std::string& path, const std::string& bytes)
{
    if (!m_hostile || !m_hostile->includes(path))
        return git::Index::parse(bytes).value_or(git::Index());
    auto paths = m_hostile->worker->ask(jobs::ListIndex{bytes});
    if (!paths)
        m_trouble = paths.error();
    git::Index index;
    for (auto& tracked : std::move(paths).value_or(std::vector<std::string>()))
        index.entries.push_back({.path = std::move(tracked)});
    return index;
}

std::shared_ptr<Ignoring::Repository> Ignoring::loadRepository(const std::string& top,
                                                               const std::string& gitFolder)
{
    auto repository = std::make_shared<Repository>(Repository{top, gitFolder});
    if (m_usersGit) {
        const auto settings = git::UsersSettings::in(sys::joinPath(m_project, top), *m_usersGit);
        if (!settings) {
            m_trouble = settings.error();
            return repository;
        }
        repository->anyCase = (*settings)->isOn("core.ignorecase");
        repository->global.addFile((*settings)->globalIgnores);
        repository->excludes.patterns.addFile((*settings)->localIgnores);
        if (!(*settings)->commonFolder.empty())
            return repository;
    }
    if (!gitFolder.empty())
        addRules(repository->excludes, sys::joinPath(gitFolder, "info/exclude"));
    return repository;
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
    if (const auto gitFolder = gitFoldersOf(path).own; !parent || !gitFolder.empty()) {
        folder.outer = nullptr;
        folder.repository = loadRepository(path, gitFolder);
    }
    addRules(folder.rules, sys::joinPath(path, ".gitignore"));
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

bool Ignoring::matches(const Folder& parent, const std::string& path, bool isFolder)
{
    if (parent.excluded)
        return true;
    const bool anyCase = parent.repository->anyCase;
    for (const auto* folder = &parent; folder; folder = folder->outer)
        if (const auto word =
                match(folder->rules, std::string_view(path).substr(folder->prefix), isFolder, anyCase))
            return *word;
    const auto& top = parent.repository->top;
    const auto inside = std::string_view(path).substr(top.empty() ? 0 : top.size() + 1);
    if (const auto word = match(parent.repository->excludes, inside, isFolder, anyCase))
        return *word;
    return parent.repository->global.match(inside, isFolder, anyCase).value_or(false);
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
    if (!repository.index) {
        using namespace std::string_view_literals;
        const auto file = sys::joinPath(repository.gitFolder, "index");
        const auto bytes = m_read(file);
        repository.index = parseIndex(file, bytes);
        // A split or a sparse index does not list every file. A name that looks like the mark of one only
        // costs a question.
        if (!m_usersGit && !bytes.contains("link\0"sv) && !bytes.contains("sdir\0"sv))
            repository.listed.emplace();
    }
    const auto inside = path.substr(repository.top.empty() ? 0 : repository.top.size() + 1);
    if (repository.index->tracks(inside))
        return true;
    if (!repository.listed)
        repository.listed = listTracked(repository.top);
    return repository.listed->tracks(inside);
}

git::Index Ignoring::listTracked(const std::string& top)
{
    const auto listing = [&]() -> Result<std::string> {
        const auto git =
            TRY(git::Command::in(sys::joinPath(m_project, top), m_usersGit.value_or(sys::Environment())));
        return git.with("GIT_NO_LAZY_FETCH", "1").run({"ls-files", "-z"});
    }();
    // With no git, or no repository any more, the tree's own index is all there is.
    if (!listing && (listing.error().errnum() != 0 || listing.error().code() == Error::Code::Cancelled))
        m_trouble = listing.error();
    git::Index index;
    for (auto& path : text::split(listing.value_or(""), '\0'))
        index.entries.push_back({.path = std::move(path)});
    return index;
}

sys::Environment gitVariablesOf(const std::string& project, const std::string& home, sys::Environment stored)
{
    if (!home.empty())
        stored["HOME"] = home;
    // In the same form as at the start, whose answer then still serves.
    return stored.contains("PATH") ? stored : git::settingsVariables(stored, project);
}

} // namespace paddock::workspace
