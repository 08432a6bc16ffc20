#include "core/rootfs/tools.h"

#include "core/rootfs/catalogue.h"
#include "core/sys/files.h"
#include "core/text/words.h"

#include <algorithm>
#include <dirent.h>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

bool liesInAny(const std::string& path, const auto& folders)
{
    return std::ranges::any_of(folders, [&](const std::string& folder) { return sys::isWithin(path, folder); });
}

bool holdsAny(const std::string& folder, const std::vector<std::string>& paths)
{
    return std::ranges::any_of(paths, [&](const std::string& path) { return sys::isWithin(path, folder); });
}

class ToolFinder {
public:
    ToolFinder(const Caller& caller, const std::vector<std::string>& visible, const std::vector<std::string>& forbidden)
        : m_visible(visible), m_forbidden(forbidden), m_private(forbidden),
          m_home(sys::realPath(caller.home()).value_or(caller.home()))
    {
        m_private.push_back(m_home);
        m_private.insert(m_private.end(), visible.begin(), visible.end());
        for (const auto& entry : listed("tools.private")) {
            const auto path = entry.starts_with('~') ? m_home + entry.substr(1) : entry;
            m_private.push_back(sys::realPath(path).value_or(path));
            if (entry.starts_with('~'))
                m_forbidden.push_back(m_private.back());
        }
        m_forbidden.insert(m_forbidden.end(), {"/proc", "/sys", "/dev", "/etc"});
    }

    /// Brings in what `path` leads to, with the links on the way. Returns its real path if that is now
    /// reachable inside.
    std::optional<std::string> add(const std::string& path)
    {
        std::map<std::string, std::string> links;
        auto real = resolve(path, links);
        if (!real || !(reachable(*real) || take(*real)))
            return std::nullopt;
        m_tools.links.merge(links);
        return real;
    }

    void addSearchFolder(const std::string& path)
    {
        const auto real = add(path);
        if (!real || liesInAny(*real, m_visible) || !m_searched.insert(*real).second)
            return;
        addPrefixOf(*real);
        const auto folder = sys::openFolder(*real);
        if (!folder)
            return;
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (entry.type == DT_LNK)
                addProgram(sys::joinPath(*real, entry.name));
    }

    /// Brings in a program with the package that it is part of.
    void addProgram(const std::string& path, int depth = 0)
    {
        std::map<std::string, std::string> links;
        const auto real = resolve(path, links);
        if (!real || !sys::findProgram(*real, {}))
            return;
        if (!reachable(*real)) {
            const std::string folder = sys::parentPath(*real);
            if (const auto modules = real->find("/node_modules/"); modules != std::string::npos)
                take(real->substr(0, modules + 13));
            else if (sys::baseName(folder) == "bin")
                addPrefixOf(folder);
            if (depth < 2)
                addProgram(interpreterOf(*real), depth + 1);
        }
        add(path);
    }

    Tools finish()
    {
        std::erase_if(m_tools.links, [&](const auto& link) { return reachable(link.first); });
        return std::move(m_tools);
    }

private:
    bool reachable(const std::string& real) const { return liesInAny(real, m_visible) || liesInAny(real, m_tools.paths); }

    bool take(const std::string& real)
    {
        const auto status = sys::statAt(AT_FDCWD, real);
        if (!status || !(S_ISDIR(status->st_mode) || S_ISREG(status->st_mode)) || liesInAny(real, m_forbidden) ||
            holdsAny(real, m_private))
            return false;
        std::erase_if(m_tools.paths, [&](const std::string& path) { return sys::isWithin(path, real); });
        m_tools.paths.insert(real);
        return true;
    }

    /// Only the usual parts of a prefix: its top may be any folder of the user's, such as another project.
    void addPrefixOf(const std::string& binFolder)
    {
        const std::string prefix = sys::parentPath(binFolder);
        if (sys::baseName(binFolder) != "bin" || prefix == m_home || prefix == m_home + "/.local")
            return;
        for (const auto& part : listed("tools.prefix_parts"))
            add(sys::joinPath(prefix, part));
        // A virtual environment runs on an interpreter that is installed elsewhere.
        if (sys::exists(prefix + "/pyvenv.cfg") && m_searched.insert(prefix).second)
            addProgram(binFolder + "/python");
    }

    static std::string interpreterOf(const std::string& program)
    {
        const auto file = sys::openAt(AT_FDCWD, program, O_RDONLY | O_NONBLOCK);
        std::string head(256, '\0');
        if (!file || ::read(file->get(), head.data(), head.size()) < 3 || !head.starts_with("#!"))
            return {};
        const auto line = text::trim(std::string_view(head).substr(2));
        return std::string(line.substr(0, line.find_first_of(std::string_view(" \t\r\n\0", 5))));
    }

    /// realpath(), noting each link that it passes.
    static std::optional<std::string> resolve(const std::string& path, std::map<std::string, std::string>& links)
    {
        if (!path.starts_with('/'))
            return std::nullopt;
        auto pending = text::split(path, '/');
        std::string real = "/";
        for (int hops = 0; !pending.empty();) {
            const std::string part = pending.front();
            pending.erase(pending.begin());
            if (part == "." || part == "..") {
                real = part == "." ? real : sys::parentPath(real);
                continue;
            }
            const std::string next = sys::joinPath(real, part);
            const auto target = sys::readLinkAt(AT_FDCWD, next);
            if (target ? ++hops > 40 : target.error().errnum() != EINVAL)
                return std::nullopt;
            if (!target) {
                real = next;
                continue;
            }
            links[next] = *target;
            const auto parts = text::split(*target, '/');
            pending.insert(pending.begin(), parts.begin(), parts.end());
            if (target->starts_with('/'))
                real = "/";
        }
        return real;
    }

    std::vector<std::string> m_visible;
    std::vector<std::string> m_forbidden; ///< Nothing in these is taken.
    std::vector<std::string> m_private;   ///< Nothing that holds these is taken.
    std::string m_home;
    std::set<std::string> m_searched;
    Tools m_tools;
};

} // namespace

Tools findTools(const Caller& caller, const std::string& program, const std::vector<std::string>& visible,
                const std::vector<std::string>& forbidden)
{
    ToolFinder finder(caller, visible, forbidden);
    for (const auto& folder : listed("tools.folders"))
        finder.add(caller.expand(folder));
    for (const auto& folder : text::split(caller.searchPath(), ':'))
        finder.addSearchFolder(folder);
    finder.addProgram(caller.shell());
    finder.addProgram(sys::findProgram(program, caller.searchPath()).value_or(""));
    return finder.finish();
}

} // namespace paddock::rootfs
