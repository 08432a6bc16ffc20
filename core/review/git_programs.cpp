#include "core/review/git_programs.h"

#include "core/sys/cancellation.h"
#include "core/sys/files.h"
#include "core/text/words.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fnmatch.h>
#include <nlohmann/json.hpp>

namespace paddock::review {
namespace {

constexpr std::size_t largestScriptRead = 256 << 10;
constexpr std::size_t mostScriptsRead = 500;
constexpr int mostLinksFollowed = 40;

/// Settings whose values are never a program, nor more settings.
constexpr std::array harmlessSettings{"user.*",
                                      "author.*",
                                      "committer.*",
                                      "branch.*",
                                      "color.*",
                                      "advice.*",
                                      "safe.*",
                                      "http.*",
                                      "extensions.*",
                                      "maintenance.*",
                                      "gui.recentrepo",
                                      "remote.*.fetch",
                                      "remote.*.push",
                                      "remote.pushdefault",
                                      "submodule.active",
                                      "submodule.*.path",
                                      "submodule.*.url",
                                      "submodule.*.branch",
                                      "init.defaultbranch",
                                      "core.worktree",
                                      "core.excludesfile",
                                      "commit.template",
                                      "blame.ignorerevsfile",
                                      "mailmap.*",
                                      "diff.orderfile",
                                      "hook.*.event",
                                      "*.allowedsignersfile"};
/// Programs that run the file, or take the settings, named after them.
constexpr std::array interpreterNames{".",       "source", "exec", "env",  "sh",     "?sh",     "??sh",
                                      "python*", "perl*",  "ruby", "node", "deno",   "bun",     "tsx",
                                      "ts-node", "php*",   "lua*", "*awk", "pwsh",   "Rscript", "tclsh*",
                                      "java",    "run",    "-m",   "-f",   "import", "from",    "require*"};
/// A command that names one of these only reads it.
constexpr std::array dataEndings{"*.md",   "*.rst",          "*.txt",
                                 "*.log",  "*.lock",         "*.c",
                                 "*.h",    "*.cc",           "*.cpp",
                                 "*.hpp",  "*.rs",           "*.go",
                                 "*.java", "*.css",          "*.html",
                                 "*.csv",  "*.png",          "*.svg",
                                 "*.sum",  "*/package.json", "*/package-lock.json"};
/// What an interpreter tries after the name of a module.
constexpr std::array moduleEndings{".py",  "/__init__.py", "/__main__.py", ".js", ".cjs",
                                   ".mjs", ".ts",          "/index.js",    ".rb"};
constexpr std::array packageRunners{"npm", "yarn", "pnpm", "bun"};
/// Programs that run a file which their command need not name.
constexpr std::array<std::pair<const char*, const char*>, 13> implicitFiles{{{"make", "Makefile"},
                                                                             {"make", "makefile"},
                                                                             {"make", "GNUmakefile"},
                                                                             {"just", "justfile"},
                                                                             {"just", "Justfile"},
                                                                             {"just", ".justfile"},
                                                                             {"task", "Taskfile.yml"},
                                                                             {"task", "Taskfile.yaml"},
                                                                             {"rake", "Rakefile"},
                                                                             {"nox", "noxfile.py"},
                                                                             {"tox", "tox.ini"},
                                                                             {"invoke", "tasks.py"},
                                                                             {"lefthook", "lefthook.yml"}}};

template <typename List>
bool matchesAnyOf(const List& patterns, const std::string& name)
{
    return std::ranges::any_of(patterns,
                               [&](const char* pattern) { return ::fnmatch(pattern, name.c_str(), 0) == 0; });
}

std::string tidyPath(const std::string& path)
{
    auto normal = std::filesystem::path(path).lexically_normal().string();
    if (normal.size() > 1 && normal.ends_with('/'))
        normal.pop_back();
    return normal;
}

/// The words of one line of any language. What is quoted is a word too, since a name may hold spaces.
std::vector<std::string> wordsOfLine(std::string_view line)
{
    constexpr std::string_view separators = " \t\r\"'`;|&()<>=,:{}[]!";
    std::vector<std::string> words(1);
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        if (letter == '\\' && at + 1 < line.size()) {
            words.back() += line[++at];
        } else if (!separators.contains(letter)) {
            words.back() += letter;
        } else {
            const auto end = letter == '"' || letter == '\'' ? line.find(letter, at + 1) : line.npos;
            if (const auto quoted = line.substr(at + 1, end - at - 1);
                end != line.npos && quoted.find_first_of(separators) != line.npos && !quoted.starts_with(' '))
                words.emplace_back(quoted);
            words.emplace_back();
        }
    }
    std::erase(words, "");
    return words;
}

class ProgramFinder {
public:
    ProgramFinder(const std::string& top, const git::UsersSettings& settings, const std::string& searchPath)
        : m_top(top), m_settings(settings)
    {
        for (const auto& folder : text::split(searchPath, ':'))
            if (auto whole = tidyPath(settings.expand(folder, top));
                sys::isWithin(whole, top) || sys::isWithin(whole, settings.home))
                m_searched.push_back(std::move(whole));
    }

    Result<GitPrograms> run()
    {
        if (!m_settings.commonFolder.empty())
            addFolder(m_settings.commonFolder + "/hooks");
        for (const auto& [name, value, file] : m_settings.entries) {
            if (!file.empty())
                hold(file);
            if (name == "core.hookspath" || name == "init.templatedir") {
                addFolder(m_settings.expand(value, m_top));
            } else if (name.starts_with("include") && name.ends_with(".path")) {
                // Read even if its condition does not hold now.
                addFile(m_settings.expand(value, sys::parentPath(file)));
            } else if (!matchesAnyOf(harmlessSettings, name) && !value.empty()) {
                addName(value, {m_top}, false);
                readCommands(value, m_top);
            }
        }
        for (std::size_t at = 0; at < std::min(m_scripts.size(), mostScriptsRead); ++at) {
            TRY(sys::checkCancelled());
            const auto script = m_scripts[at];
            if (const auto content = contentOf(script); !content.contains('\0'))
                readCommands(content, sys::parentPath(script));
        }
        if (m_trouble)
            return fail(*m_trouble);
        return std::move(m_found);
    }

private:
    /// What is absent or forbidden is so to git too. Any other error would make the answer a guess.
    template <typename T>
    T orNothing(Result<T> result)
    {
        const auto expected = {0, ENOENT, ENOTDIR, EACCES, ELOOP, ENAMETOOLONG, EINVAL};
        if (!result && std::ranges::find(expected, result.error().errnum()) == expected.end())
            m_trouble = result.error();
        return std::move(result).value_or(T());
    }

    mode_t modeOf(const std::string& path) { return orNothing(sys::statAt(AT_FDCWD, path)).st_mode; }

    std::string contentOf(const std::string& path)
    {
        const auto real = orNothing(sys::realPath(path));
        return !real.empty() && S_ISREG(modeOf(real)) ? orNothing(sys::readFile(real, largestScriptRead))
                                                      : "";
    }

    std::vector<std::string> namesIn(const std::string& folder)
    {
        std::vector<std::string> names;
        if (const auto opened = orNothing(sys::openFolder(folder)))
            for (auto& entry : orNothing(sys::listFolder(opened.get())))
                names.push_back(sys::joinPath(folder, entry.name));
        return names;
    }

    /// Notes the path under each name that it has on the way through links, and returns the last.
    std::string hold(std::string path)
    {
        for (int followed = 0; followed < mostLinksFollowed; ++followed) {
            m_found.files.insert(tidyPath(path));
            const auto folder = orNothing(sys::realPath(sys::parentPath(path)));
            path = tidyPath(folder.empty() ? path : sys::joinPath(folder, sys::baseName(path)));
            m_found.files.insert(path);
            if (!S_ISLNK(modeOf(path)))
                break;
            path = std::filesystem::path(folder) / orNothing(sys::readLinkAt(AT_FDCWD, path));
        }
        return path;
    }

    void addFile(const std::string& path)
    {
        if (!m_added.insert(path).second)
            return;
        // A script finds its neighbours from the name that it was run by, or from its real one.
        if (const auto real = hold(path); S_ISREG(modeOf(real)))
            for (const auto& name : {path, real})
                if (std::ranges::find(m_scripts, tidyPath(name)) == m_scripts.end())
                    m_scripts.push_back(tidyPath(name));
    }

    void addFolder(const std::string& folder, int depth = 0)
    {
        const auto real = hold(tidyPath(folder));
        // Hooks at the top of a checkout do not make every file one.
        if (!sys::isWithin(m_top, real))
            m_found.folders.insert({tidyPath(folder), real});
        else if (depth == 0)
            m_found.files.merge(hookNamesIn(real));
        for (const auto& path : namesIn(real)) {
            if (path.ends_with(".sample") || (sys::isWithin(m_top, real) && !m_found.files.contains(path)))
                continue;
            if (!sys::isFolder(path))
                addFile(path);
            else if (depth < 2)
                addFolder(path, depth + 1);
        }
    }

    static std::set<std::string> hookNamesIn(const std::string& folder)
    {
        std::set<std::string> paths;
        for (const auto& name : text::split(
                 "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit "
                 "prepare-commit-msg "
                 "commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive update "
                 "proc-receive post-receive post-update reference-transaction push-to-checkout pre-auto-gc "
                 "post-rewrite sendemail-validate post-index-change",
                 ' '))
            paths.insert(sys::joinPath(folder, name));
        return paths;
    }

    /// The paths that a word can stand for. What a variable or a command puts in front of it is taken for
    /// each of the folders in play.
    std::vector<std::string> placesOf(std::string word, const std::vector<std::string>& folders) const
    {
        if (word.starts_with("$HOME/"))
            word.replace(0, 5, "~");
        if (const auto dollar = word.rfind('$'); dollar != word.npos)
            word.erase(0,
                       word.find('/', word.find(')', dollar) == word.npos ? dollar : word.find(')', dollar)));
        if (word.find_first_not_of("./") == word.npos || word.size() > 1000)
            return {};
        if (word.starts_with('~'))
            return {m_settings.expand(word, m_top)};
        std::vector<std::string> places;
        if (word.starts_with('/'))
            places.push_back(word);
        for (const auto& folder : folders)
            places.push_back(folder + '/' + word);
        return places;
    }

    /// `isRun` says that the word follows an interpreter.
    void addName(const std::string& word, const std::vector<std::string>& folders, bool isRun)
    {
        for (const auto& path : placesOf(word, folders)) {
            // A system's own programs do not know the project's files.
            if (!sys::isWithin(path, m_top) && (path.starts_with("/usr/bin/") || path.starts_with("/bin/") ||
                                                path.starts_with("/proc/") || path.starts_with("/dev/")))
                continue;
            if (!sys::isFolder(path) && (isRun || !matchesAnyOf(dataEndings, path)))
                addFile(path);
        }
        if (!isRun)
            return;
        auto dotted = word;
        if (!word.contains('/'))
            std::ranges::replace(dotted, '.', '/');
        for (const auto& path : placesOf(dotted, folders))
            for (const char* ending : moduleEndings)
                if (sys::exists(path + ending))
                    addFile(path + ending);
    }

    void addPackageScript(const std::string& name, const std::vector<std::string>& folders)
    {
        for (const auto& folder : folders) {
            const auto package = tidyPath(folder + "/package.json");
            if (sys::exists(package) && m_found.packageScripts[package].insert(name).second)
                readCommands(packageScript(contentOf(package), name), folder);
        }
    }

    /// `own` is the folder of the script that has this text. Git runs everything at the checkout's top.
    void readCommands(std::string_view script, const std::string& own)
    {
        std::vector<std::string> folders{m_top};
        if (own != m_top)
            folders.push_back(own);
        for (const auto& line : text::split(script, '\n'))
            if (const auto code = text::trim(line); !code.starts_with('#') || code.starts_with("#!"))
                readLine(wordsOfLine(code), folders);
    }

    void readLine(const std::vector<std::string>& words, std::vector<std::string>& folders)
    {
        std::string previous;
        bool runsPackage = false;
        for (const auto& word : words) {
            if (word.starts_with('-') && word != "-m" && word != "-f" && word != "-C")
                continue;
            const bool isRun = matchesAnyOf(interpreterNames, previous);
            if ((previous == "cd" || previous == "pushd" || previous == "-C") && folders.size() < 8) {
                for (const auto& path : placesOf(word, folders))
                    if (sys::isFolder(path) && std::ranges::find(folders, tidyPath(path)) == folders.end())
                        folders.push_back(tidyPath(path));
            } else if (previous == "run-parts" || (word.ends_with("/*") && (isRun || previous == "in"))) {
                for (const auto& path : placesOf(word.substr(0, word.rfind("/*")), folders))
                    if (sys::isWithin(tidyPath(path), m_top))
                        addFolder(path, 1);
            } else if (word.contains("/*") && (isRun || previous == "in")) {
                addMatches(word, folders);
            } else if (isRun || word.find_first_of("./") != word.npos) {
                addName(word, folders, isRun);
            }
            addCommand(word, folders);
            if (runsPackage)
                addPackageScript(word, folders);
            runsPackage = runsPackage || matchesAnyOf(packageRunners, word);
            if (!word.contains(' '))
                previous = word == "." ? word : sys::baseName(word);
        }
    }

    void addMatches(const std::string& word, const std::vector<std::string>& folders)
    {
        for (const auto& pattern : placesOf(word, folders)) {
            if (!sys::isWithin(tidyPath(pattern), m_top) || matchesAnyOf(dataEndings, pattern))
                continue;
            m_found.patterns.insert(tidyPath(pattern));
            for (const auto& path : namesIn(sys::parentPath(pattern)))
                if (::fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME) == 0)
                    addFile(path);
        }
    }

    /// A word that may be a program's bare name.
    void addCommand(const std::string& word, const std::vector<std::string>& folders)
    {
        if (word.contains('/') || word.starts_with('.') || word.size() > 100)
            return;
        for (const auto& folder : m_searched)
            if (const auto path = sys::joinPath(folder, word);
                sys::isWithin(folder, m_top) ? !sys::isFolder(path) : sys::exists(path))
                addFile(path);
        for (const auto& [program, file] : implicitFiles)
            if (word == program)
                for (const auto& folder : folders)
                    addFile(sys::joinPath(folder, file));
    }

    const std::string& m_top;
    const git::UsersSettings& m_settings;
    std::vector<std::string> m_searched; ///< The folders of PATH that are the user's own.
    std::set<std::string> m_added;
    std::vector<std::string> m_scripts;
    std::optional<Error> m_trouble;
    GitPrograms m_found;
};

} // namespace

Result<GitPrograms> GitPrograms::in(const std::string& top, const git::UsersSettings& settings,
                                    const std::string& searchPath)
{
    return ProgramFinder(top, settings, searchPath).run();
}

bool GitPrograms::includes(const std::string& path) const
{
    const auto holds = [&](const std::string& folder) { return sys::isWithin(path, folder); };
    const auto matches = [&](const std::string& pattern) {
        return ::fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME) == 0;
    };
    return files.contains(path) || std::ranges::any_of(folders, holds) ||
           std::ranges::any_of(patterns, matches);
}

bool GitPrograms::liesBeneath(const std::string& path) const
{
    return std::ranges::any_of(std::array{&files, &patterns}, [folder = path + '/'](const auto* paths) {
        const auto next = paths->lower_bound(folder);
        return next != paths->end() && next->starts_with(folder);
    });
}

std::string packageScript(std::string_view package, const std::string& name)
{
    // What lies deeper is dropped as it is read, since a sandbox may have written it.
    const auto shallow = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) { return depth <= 2; };
    const auto parsed = nlohmann::json::parse(package, shallow, false);
    std::string lines;
    if (const auto scripts = parsed.find("scripts"); scripts != parsed.end())
        for (const auto& key : {"pre" + name, name, "post" + name})
            if (const auto script = scripts->find(key); script != scripts->end() && script->is_string())
                lines += script->get<std::string>() + '\n';
    return lines;
}

} // namespace paddock::review
