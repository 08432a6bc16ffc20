#include "core/files/review/git_programs.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/files/git/jobs.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fnmatch.h>

namespace paddock::review {
namespace {

constexpr std::size_t largestScriptRead = 256 << 10;
constexpr std::size_t mostScriptsRead = 500;
constexpr int mostLinksFollowed = 40;

/// Outside the checkout, scripts are followed only so far from a setting or a hook.
constexpr int mostStepsOutside = 2;

/// A shell's patterns.
class NameList {
public:
    explicit NameList(std::string_view words) : m_patterns(text::split(words, ' ')) {}

    bool has(const std::string& name) const
    {
        return std::ranges::any_of(m_patterns, [&](const std::string& pattern) {
            return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
        });
    }
    auto begin() const { return m_patterns.begin(); }
    auto end() const { return m_patterns.end(); }

private:
    std::vector<std::string> m_patterns;
};

struct KnownNames {
    /// Their values are never a program, nor more settings.
    NameList harmlessSettings{
        "user.* author.* committer.* branch.* color.* advice.* safe.* http.* extensions.* "
        "maintenance.* gui.recentrepo remote.*.fetch remote.*.push remote.pushdefault submodule.active "
        "submodule.*.path submodule.*.url submodule.*.branch init.defaultbranch core.worktree "
        "core.excludesfile "
        "commit.template blame.ignorerevsfile mailmap.* diff.orderfile hook.*.event *.allowedsignersfile"};
    /// They run the file that is named after them.
    NameList interpreters{
        ". source exec env sh bash dash ash ksh zsh fish python* perl* ruby node deno bun tsx "
        "ts-node php* lua* *awk pwsh Rscript tclsh* java run -m"};
    NameList importers{"import from require require_relative"};
    /// What an interpreter tries after the name of a module.
    NameList moduleEndings{".py /__init__.py /__main__.py .js .cjs .mjs .ts /index.js .rb"};
    /// Any other command that names one of these only reads it.
    NameList data{
        "*.md *.rst *.txt *.log *.lock *.sum *.json *.toml *.cfg *.ini *.csv *.c *.h *.cc *.cpp *.hpp "
        "*.rs *.go *.java *.css *.html *.png *.svg"};
    /// Such programs do not know the project's files by name.
    NameList installed{
        "/usr/bin/* /bin/* /proc/* /dev/* */node_modules/* */site-packages/* */.venv/* */venv/*"};
    NameList packageRunners{"npm yarn pnpm bun"};
    NameList hooks{
        "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg "
        "commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive "
        "post-receive post-update reference-transaction push-to-checkout pre-auto-gc post-rewrite "
        "sendemail-validate post-index-change"};
    /// Programs that run a file which their command need not name.
    std::map<std::string, NameList> implicitFiles{
        {"make", NameList("Makefile makefile GNUmakefile")},
        {"just", NameList("justfile Justfile .justfile")},
        {"task", NameList("Taskfile.yml Taskfile.yaml")},
        {"rake", NameList("Rakefile")},
        {"nox", NameList("noxfile.py")},
        {"tox", NameList("tox.ini")},
        {"invoke", NameList("tasks.py")},
        {"pre-commit", NameList(".pre-commit-config.yaml")},
        {"lefthook", NameList("lefthook.yml .lefthook.yml lefthook.yaml")}};
};

const KnownNames& knownNames()
{
    static const KnownNames names;
    return names;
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

/// Where the relative names of one script may start.
struct ScriptPlace {
    std::string own; ///< The script's folder.
    std::vector<std::string> folders;
};

class ProgramFinder {
public:
    ProgramFinder(const std::string& top, const git::UsersSettings& settings, const std::string& searchPath,
                  confined::Worker& worker)
        : m_top(top), m_settings(settings), m_worker(worker)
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
        for (const auto& file : m_settings.files)
            hold(file);
        for (const auto& entry : m_settings.entries)
            addSetting(entry);
        for (std::size_t at = 0; at < std::min(m_scripts.size(), mostScriptsRead); ++at) {
            TRY(sys::checkCancelled());
            const auto [script, steps] = m_scripts[at];
            m_steps = steps + 1;
            if (const auto content = contentOf(script); !content.contains('\0'))
                readCommands(content, sys::parentPath(script));
        }
        TRY(sys::checkCancelled());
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

    std::vector<std::string> pathsIn(const std::string& folder)
    {
        std::vector<std::string> paths;
        if (const auto opened = orNothing(sys::openFolder(folder)))
            for (const auto& entry : orNothing(sys::listFolder(opened.get())))
                paths.push_back(sys::joinPath(folder, entry.name));
        return paths;
    }

    void addSetting(const git::UsersSettings::Entry& entry)
    {
        const auto& [name, value, file] = entry;
        if (value.empty() || m_known.harmlessSettings.has(name))
            return;
        if (name == "core.hookspath" || name == "init.templatedir") {
            const auto folder = tidyPath(m_settings.expand(value, m_top));
            addFolder(folder);
            // Husky's hooks only pass on to those of the same names one folder up.
            if (folder.ends_with("/_"))
                addFolder(sys::parentPath(folder));
        } else if (name.starts_with("include") && name.ends_with(".path")) {
            // Git has listed its settings only if its condition holds now.
            if (const auto path = m_settings.expand(value, sys::parentPath(file));
                S_ISREG(modeOf(hold(path))) && name != "include.path" && m_added.insert(path).second)
                for (auto& setting : git::readConfig(path).value_or(std::vector<git::Setting>()))
                    addSetting({std::move(setting.name), std::move(setting.value), path});
        } else {
            addName(value, {m_top}, false);
            readCommands(value, m_top);
        }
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
        if (!m_added.insert(tidyPath(path)).second)
            return;
        const auto real = hold(path);
        const bool inside = sys::isWithin(real, m_top);
        if (!S_ISREG(modeOf(real)) || m_known.installed.has(inside ? real.substr(m_top.size()) : real) ||
            (!inside && m_steps >= mostStepsOutside))
            return;
        // A script finds its neighbours from the name that it was run by, or from its real one.
        for (const auto& name : std::set{tidyPath(path), real})
            m_scripts.emplace_back(name, m_steps);
    }

    void addFolder(const std::string& folder, int depth = 0)
    {
        const auto real = hold(tidyPath(folder));
        if (sys::isWithin(m_top, real)) {
            // Hooks at the top of a checkout do not make every file one.
            for (const auto& hook : m_known.hooks)
                addFile(sys::joinPath(real, hook));
            return;
        }
        m_found.folders.insert({tidyPath(folder), real});
        for (const auto& path : pathsIn(real)) {
            if (!sys::isFolder(path) && !path.ends_with(".sample"))
                addFile(path);
            else if (sys::isFolder(path) && depth < 2)
                addFolder(path, depth + 1);
        }
    }

    /// The paths that a word can stand for. What a variable or a command puts in front of it is taken for
    /// each of the folders in play.
    std::vector<std::string> placesOf(std::string word, const std::vector<std::string>& folders) const
    {
        if (word.starts_with("$HOME/"))
            word.replace(0, 5, "~");
        if (const auto dollar = word.rfind('$'); dollar != word.npos) {
            const auto end = word.find_first_of(")}", dollar);
            word.erase(0, word.find('/', end == word.npos ? dollar : end));
        }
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
        for (const auto& path : placesOf(word, folders))
            if (!sys::isFolder(path) && (isRun || !m_known.data.has(path)))
                addFile(path);
        if (isRun)
            addModule(word, folders);
    }

    void addModule(std::string name, const std::vector<std::string>& folders)
    {
        if (!name.contains('/'))
            std::ranges::replace(name, '.', '/');
        for (const auto& path : placesOf(name, folders))
            for (const auto& ending : m_known.moduleEndings)
                if (sys::exists(path + ending))
                    addFile(path + ending);
    }

    void addMatches(const std::string& word, const std::vector<std::string>& folders)
    {
        for (const auto& place : placesOf(word, folders)) {
            const auto pattern = tidyPath(place);
            if (!sys::isWithin(pattern, m_top) || m_known.data.has(pattern))
                continue;
            m_found.patterns.insert(pattern);
            for (const auto& path : pathsIn(sys::parentPath(pattern)))
                if (::fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME) == 0 && !sys::isFolder(path))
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
        if (const auto implicit = m_known.implicitFiles.find(word); implicit != m_known.implicitFiles.end())
            for (const auto& file : implicit->second)
                for (const auto& folder : folders)
                    addFile(sys::joinPath(folder, file));
    }

    void addPackageScript(const std::string& name, const std::vector<std::string>& folders)
    {
        for (const auto& folder : folders) {
            const auto package = tidyPath(folder + "/package.json");
            if (sys::exists(package) && m_found.packageScripts[package].insert(name).second)
                readCommands(orNothing(m_worker.ask(jobs::PackageScript{contentOf(package), name})), folder);
        }
    }

    /// `own` is the folder of the script that has this text. Git runs everything at the checkout's top.
    void readCommands(std::string_view script, const std::string& own)
    {
        ScriptPlace place{own, {m_top}};
        if (own != m_top)
            place.folders.push_back(own);
        for (const auto& line : text::split(script, '\n'))
            if (const auto code = text::trim(line); !code.starts_with('#') || code.starts_with("#!"))
                readLine(wordsOfLine(code), place);
    }

    void readLine(const std::vector<std::string>& words, ScriptPlace& place)
    {
        std::string previous;
        bool runsPackage = false;
        for (const auto& word : words) {
            if (word.starts_with('-') && word != "-m" && word != "-C")
                continue;
            readWord(word, previous, place);
            addCommand(word, place.folders);
            if (runsPackage)
                addPackageScript(word, place.folders);
            runsPackage = runsPackage || m_known.packageRunners.has(word);
            if (!word.contains(' '))
                previous = word == "." ? word : sys::baseName(word);
        }
    }

    void readWord(const std::string& word, const std::string& previous, ScriptPlace& place)
    {
        auto& folders = place.folders;
        const bool isRun = m_known.interpreters.has(previous);
        if (m_known.importers.has(previous))
            addModule(word, {place.own});
        if (previous == "cd" || previous == "pushd" || previous == "-C") {
            for (const auto& path : placesOf(word, folders))
                if (folders.size() < 8 && sys::isFolder(path) &&
                    std::ranges::find(folders, path) == folders.end())
                    folders.push_back(path);
        } else if (previous == "run-parts") {
            addMatches(word + "/*", folders);
        } else if (word.contains("/*") && (isRun || previous == "in")) {
            addMatches(word, folders);
        } else if (isRun || word.find_first_of("./") != word.npos) {
            addName(word, folders, isRun);
        }
    }

    const KnownNames& m_known = knownNames();
    const std::string& m_top;
    const git::UsersSettings& m_settings;
    confined::Worker& m_worker;
    std::vector<std::string> m_searched; ///< The folders of PATH that are the user's own.
    std::set<std::string> m_added;
    std::vector<std::pair<std::string, int>> m_scripts; ///< With how many scripts led to each.
    int m_steps = 0;                                    ///< The same for what is being found now.
    std::optional<Error> m_trouble;
    GitPrograms m_found;
};

} // namespace

Result<GitPrograms> GitPrograms::in(const std::string& top, const git::UsersSettings& settings,
                                    const std::string& searchPath, confined::Worker& worker)
{
    return ProgramFinder(top, settings, searchPath, worker).run();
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

} // namespace paddock::review
