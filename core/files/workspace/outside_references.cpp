#include "core/files/workspace/outside_references.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/workspace/file_kinds.h"

#include <algorithm>
#include <array>
#include <deque>
#include <dirent.h>
#include <fnmatch.h>
#include <set>

namespace paddock::workspace {
namespace {

constexpr std::size_t mostFoldersSearched = 5000;
constexpr std::size_t mostReferences = 8;
constexpr std::size_t largestManifest = 1 << 20;

/// In all of these, a word that is the path of a folder is a dependency, so none needs a parser.
constexpr std::array manifestNames{
    "package.json",   "pnpm-workspace.yaml", "deno.json",     "Cargo.toml",    "go.mod",
    "go.work",        "pyproject.toml",      "uv.toml",       "Pipfile",       "requirements*.txt",
    "Gemfile",        "composer.json",       "pubspec*.yaml", "mix.exs",       "Package.swift",
    "Podfile",        "settings.gradle*",    "pom.xml",       "*.csproj",      "*.fsproj",
    "CMakeLists.txt", "MODULE.bazel",        "build.zig.zon", "cabal.project", "stack.yaml",
    "deps.edn"};
constexpr std::array<std::string_view, 6> pathSchemes{
    "file://", "file:", "link:", "portal:", "path:", "workspace:"};
constexpr std::array<std::string_view, 8> toolFolders{"/usr",  "/opt",     "/nix",       "/gnu",
                                                      "/snap", "/var/lib", "/var/cache", "/var/log"};

bool isManifest(const std::string& name)
{
    return std::ranges::any_of(manifestNames,
                               [&](const char* pattern) { return ::fnmatch(pattern, name.c_str(), 0) == 0; });
}

/// What is between quotes, and each other word, up to a comment.
std::vector<std::string_view> wordsOfLine(std::string_view line)
{
    std::vector<std::string_view> words;
    while (!line.empty() && !line.starts_with('#') && !line.starts_with("//")) {
        const bool isQuoted = line[0] == '"' || line[0] == '\'';
        const auto end = std::min(
            isQuoted ? line.find(line[0], 1) : line.find_first_of(" \t\r\"'=,;()<>[]{}"), line.size());
        if (end > 0)
            words.push_back(line.substr(isQuoted ? 1 : 0, end - (isQuoted ? 1 : 0)));
        line.remove_prefix(std::min(line.size(), isQuoted || end == 0 ? end + 1 : end));
    }
    return words;
}

/// Empty unless the word is a path that may lead out. A pattern stands for the folder before it.
std::string pathInWord(std::string_view word)
{
    for (const auto scheme : pathSchemes) {
        if (const auto at = word.find(scheme);
            at == 0 || (at != std::string_view::npos && word[at - 1] == ' ')) {
            word.remove_prefix(at + scheme.size());
            break;
        }
    }
    std::string path(word.substr(0, word.find_first_of("*#[")));
    std::ranges::replace(path, '\\', '/');
    // A variable at the start is the manifest's own folder.
    if (const auto up = path.find("/../"); up == 0 || (path.contains('$') && up != std::string::npos))
        path.erase(0, up + 1);
    return path.starts_with("../") || path.starts_with("./../") || path.starts_with('/') ? path : "";
}

class ReferenceFinder {
public:
    explicit ReferenceFinder(const Surroundings& around) : m_around(around) {}

    std::vector<OutsideReference> run()
    {
        for (std::size_t searched = 0; !m_waiting.empty() && searched < mostFoldersSearched; ++searched) {
            search(m_waiting.front());
            m_waiting.pop_front();
        }
        return std::move(m_found);
    }

private:
    void search(const std::string& folder)
    {
        const auto opened = sys::openFolder(sys::joinPath(m_around.project, folder));
        auto entries = opened ? sys::listFolder(opened->get()).value_or(std::vector<sys::FolderEntry>())
                              : std::vector<sys::FolderEntry>();
        std::ranges::sort(entries, {}, &sys::FolderEntry::name);
        // What `npm link` makes lies at the top of the packages, or of one of their scopes.
        const bool inPackages = liesInPackages(folder + "/x");
        if (!folder.empty() && std::ranges::any_of(entries, [](const sys::FolderEntry& entry) {
                return std::ranges::count(outputMarks, entry.name) > 0;
            }))
            return;
        for (const auto& [name, type] : entries) {
            const auto path = sys::joinPath(folder, name);
            if (type == DT_LNK && !name.starts_with("bazel-"))
                consider(sys::joinPath(m_around.project, path), path);
            else if (type == DT_REG && !inPackages && isManifest(name))
                readManifest(opened->get(), folder, name);
            else if (type == DT_DIR && (inPackages ? name.starts_with('@') : isSearched(name)))
                m_waiting.push_back(path);
        }
    }

    static bool isSearched(const std::string& name)
    {
        return name == "node_modules" || (name != ".git" && regionNamed(name) == Region::Own);
    }

    void readManifest(int opened, const std::string& folder, const std::string& name)
    {
        const auto here = sys::joinPath(m_around.project, folder);
        for (const auto& line :
             text::split(sys::readFileAt(opened, name, largestManifest).value_or(""), '\n'))
            for (const auto word : wordsOfLine(line))
                if (const auto path = pathInWord(word); !path.empty())
                    consider(path.starts_with('/') ? path : sys::joinPath(here, path),
                             sys::joinPath(folder, name));
    }

    void consider(const std::string& path, const std::string& namedBy)
    {
        if (m_found.size() == mostReferences || !m_considered.insert(path).second)
            return;
        const auto real = sys::realPath(path);
        if (!real || sys::isWithin(*real, m_around.project))
            return;
        const auto sibling = m_around.findSibling(sys::isFolder(*real) ? *real : sys::parentPath(*real));
        if (!sibling || belongsToTools(*sibling))
            return;
        if (std::ranges::none_of(m_found, [&](const OutsideReference& other) {
                return sys::isWithin(other.folder, *sibling) || sys::isWithin(*sibling, other.folder);
            }))
            m_found.push_back({*sibling, namedBy});
    }

    /// What the project itself lies in does not count.
    bool belongsToTools(const std::string& folder) const
    {
        return std::ranges::any_of(
                   text::split(siblingPath(m_around.project, folder), '/'),
                   [](const std::string& name) { return name != ".." && name.starts_with('.'); }) ||
               std::ranges::any_of(toolFolders, [&](std::string_view tools) {
                   return sys::isWithin(folder, tools) && !sys::isWithin(m_around.project, tools);
               });
    }

    const Surroundings& m_around;
    std::deque<std::string> m_waiting{""};
    std::set<std::string> m_considered;
    std::vector<OutsideReference> m_found;
};

} // namespace

std::vector<OutsideReference> findOutsideReferences(const Surroundings& around)
{
    return ReferenceFinder(around).run();
}

} // namespace paddock::workspace
