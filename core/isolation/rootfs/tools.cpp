#include "core/isolation/rootfs/tools.h"

#include "core/base/text/words.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/isolation/rootfs/credentials.h"

#include <dirent.h>
#include <fnmatch.h>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

/// A folder on PATH that is not named as one for programs is not searched if it has more entries.
constexpr std::size_t mostLooseEntries = 300;

std::vector<sys::FolderEntry> entriesOf(const std::string& path)
{
    const auto folder = sys::openFolder(path);
    return folder ? sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{})
                  : std::vector<sys::FolderEntry>{};
}

bool isProgram(const std::string& real)
{
    struct stat status{};
    return ::stat(real.c_str(), &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & 0111) != 0;
}

std::string interpreterOf(const std::string& program)
{
    const auto file = sys::openAt(AT_FDCWD, program, O_RDONLY | O_NONBLOCK);
    std::string head(256, '\0');
    if (!file || ::read(file->get(), head.data(), head.size()) < 3 || !head.starts_with("#!"))
        return {};
    const auto line = text::trim(std::string_view(head).substr(2));
    return std::string(line.substr(0, line.find_first_of(std::string_view(" \t\r\n\0", 5))));
}

/// Such as "zig-linux-0.14.0" or "versions/2.1": something unpacked, and not a folder that the user works in.
bool isUnpackedRelease(const std::string& folder)
{
    return ::fnmatch("*[0-9].[0-9]*", sys::baseName(folder).c_str(), 0) == 0 &&
           !sys::exists(folder + "/.git");
}

class ToolFinder {
public:
    ToolFinder(const ExistingMounts& around, const Privacy& privacy, MachinePaths& paths)
        : m_around(around), m_privacy(privacy), m_paths(paths)
    {}

    /// Brings in what `path` leads to, with the links on the way.
    bool add(const std::string& path)
    {
        auto found = follow(path);
        if (!found.exists || !take(found.path))
            return false;
        m_tools.links.merge(found.passed);
        return true;
    }

    /// A version manager's or an installer's own folder, whose programs need nothing from elsewhere.
    void addToolchain(const std::string& path)
    {
        if (add(path))
            m_complete.push_back(follow(path).path);
    }

    void addLinksTo(const std::string& path) { m_tools.links.merge(follow(path).passed); }

    void addSearchFolder(const std::string& path)
    {
        auto found = follow(path);
        if (!found.exists)
            return;
        const std::string& real = found.path;
        m_tools.links.merge(found.passed);
        // The system's programs stay among its folders, except for links that the user made.
        if ((m_around.shows(real) && real != "/usr/local/bin") || !m_searched.insert(real).second)
            return;
        if (matchesListed("tools.program_folders", sys::baseName(real)))
            addPackageOf(real);
        else if (matchesListed("tools.program_folders", sys::baseName(path)) || isUnpackedRelease(real))
            take(real);
        // mise's shims are links to mise itself, which need not be on PATH.
        const bool complete = liesInAny(real, m_complete);
        if (complete && sys::baseName(real) != "shims")
            return;

        const auto entries = entriesOf(real);
        const bool loose = !reachable(real);
        if (loose && entries.size() > mostLooseEntries)
            return;
        for (const auto& entry : entries)
            if (entry.type == DT_LNK || (entry.type == DT_REG && !complete && !m_around.shows(real)))
                addProgram(sys::joinPath(real, entry.name));
    }

    /// Brings in a program with the package that it is part of, and its interpreter.
    void addProgram(const std::string& path)
    {
        auto found = follow(path);
        const std::string& real = found.path;
        if (!found.exists || (!m_around.shows(real) && !isProgram(real)))
            return;
        if (!m_around.shows(real) && m_searched.insert(real).second) {
            addPackageOf(sys::parentPath(real));
            addProgram(interpreterOf(real));
        }
        if (take(real))
            m_tools.links.merge(found.passed);
    }

    Tools finish() { return std::move(m_tools); }

private:
    MachinePaths::Resolved follow(const std::string& path)
    {
        auto found = m_paths.resolve(path);
        const auto inProject = [&](const auto& link) {
            return sys::isWithin(link.first, m_around.project) || liesInAny(link.first, m_around.siblings);
        };
        return std::ranges::any_of(found.passed, inProject) ? MachinePaths::Resolved{} : found;
    }

    bool reachable(const std::string& real) const
    {
        return m_around.shows(real) || liesInAny(real, m_tools.paths);
    }

    /// Returns whether the real path is now reachable.
    bool take(const std::string& real)
    {
        if (reachable(real))
            return true;
        const auto status = sys::statAt(AT_FDCWD, real);
        if (!status || !(S_ISDIR(status->st_mode) || S_ISREG(status->st_mode)) || !m_privacy.allows(real) ||
            Credentials::isName(sys::baseName(real)))
            return false;
        std::erase_if(m_tools.paths, [&](const std::string& path) { return sys::isWithin(path, real); });
        m_tools.paths.insert(real);
        return true;
    }

    /// What programs in the real folder need beside themselves.
    void addPackageOf(const std::string& folder)
    {
        if (!m_packages.insert(folder).second)
            return;
        const std::string name = sys::baseName(folder);
        if (const auto modules = (folder + '/').find("/node_modules/"); modules != std::string::npos) {
            take(folder.substr(0, modules + 13));
        } else if (matchesListed("tools.program_folders", name)) {
            take(folder);
            if (name.ends_with("bin"))
                addPrefix(sys::parentPath(folder));
        } else if (isUnpackedRelease(folder)) {
            take(folder);
        }
    }

    /// Without a mark, only its usual parts: its top may be any folder of the user's, such as another
    /// project.
    void addPrefix(const std::string& prefix)
    {
        if (prefix == m_around.home || prefix == follow(m_around.home + "/.local").path)
            return;
        // A virtual environment runs on an interpreter that is installed elsewhere.
        if (sys::exists(prefix + "/pyvenv.cfg"))
            addProgram(prefix + "/bin/python");
        if (reachable(prefix))
            return;
        const auto has = [&](const std::string& mark) { return sys::exists(sys::joinPath(prefix, mark)); };
        if (std::ranges::any_of(listed("tools.prefix_marks"), has) && take(prefix))
            m_complete.push_back(prefix);
        else if (!(isUnpackedRelease(prefix) && take(prefix)))
            for (const auto& part : listed("tools.prefix_parts"))
                add(sys::joinPath(prefix, part));
    }

    const ExistingMounts& m_around;
    const Privacy& m_privacy;
    MachinePaths& m_paths;
    std::vector<std::string> m_complete;
    std::set<std::string> m_searched; ///< Folders of PATH, and programs.
    std::set<std::string> m_packages;
    Tools m_tools;
};

} // namespace

bool ExistingMounts::shows(const std::string& real) const
{
    return sys::isWithin(real, project) || liesInAny(real, siblings) ||
           (liesInAny(real, system) && !liesInAny(real, replaced));
}

Privacy::Privacy(const sys::Caller& caller, const ExistingMounts& around, MachinePaths& paths)
    : m_closed(around.paddock), m_wide(around.system)
{
    m_closed.insert(m_closed.end(), {"/proc", "/sys", "/dev", "/etc"});
    for (const auto& path : listedPaths(caller, "tools.private"))
        if (auto real = paths.resolve(path).path; !real.empty())
            m_closed.push_back(std::move(real));
    m_wide.insert(m_wide.end(),
                  {around.home, around.project, "/home", "/tmp", "/var/tmp", "/run/user", "/run/paddock"});
    for (const char* shared : {"~/.cache", "~/.config", "~/.local/share", "~/.local/state"})
        m_wide.push_back(paths.resolve(expandPath(caller, shared)).path);
}

bool Privacy::allows(const std::string& real) const
{
    return !liesInAny(real, m_closed) && !holdsAny(real, m_closed) && !holdsAny(real, m_wide);
}

Tools findTools(const sys::Caller& caller, const std::string& program, const ExistingMounts& around,
                const Privacy& privacy, MachinePaths& paths)
{
    ToolFinder finder(around, privacy, paths);
    for (const auto& folder : listedPaths(caller, "tools.folders"))
        finder.addToolchain(folder);
    for (const auto& folder : text::split(caller.searchPath(), ':'))
        finder.addSearchFolder(folder);
    finder.addProgram(caller.shell());
    const bool relative = program.contains('/') && !program.starts_with('/');
    finder.addProgram(relative ? sys::joinPath(caller.folder, program)
                               : sys::findProgram(program, caller.searchPath()).value_or(""));
    // What was built outside the sandbox may name the project as the user's shell does.
    if (const auto named = caller.variable("PWD"); sys::isWithin(paths.resolve(named).path, around.project))
        finder.addLinksTo(named);
    return finder.finish();
}

} // namespace paddock::rootfs
