#include "core/setup/agents/named_files.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/setup/agents/setting_places.h"

#include <algorithm>
#include <filesystem>

namespace paddock::agents {
namespace {

std::string normalised(const std::string& path)
{
    return std::filesystem::path(path).lexically_normal().string();
}

/// The parts of a setting that are paths: those in "{file:PATH}", or else all of it.
Words pathsIn(const std::string& value)
{
    constexpr std::string_view opening = "{file:";
    Words paths;
    for (auto at = value.find(opening); at != std::string::npos; at = value.find(opening, at)) {
        at += opening.size();
        paths.push_back(value.substr(at, value.find('}', at) - at));
    }
    return paths.empty() ? Words{value} : paths;
}

/// The program of a shell command or, after an interpreter, its script. Its other arguments are data of the
/// user's, which naming them does not hand over.
Words programIn(const std::string& command)
{
    constexpr std::array runners{"bash",   "bun",     "dash", "deno", "env", "fish", "node", "npx", "perl",
                                 "python", "python3", "ruby", "run",  "sh",  "tsx",  "uv",   "uvx", "zsh"};
    for (auto rest = text::trim(command); !rest.empty();) {
        const bool isQuoted = rest.starts_with('"') || rest.starts_with('\'');
        const auto end = isQuoted ? rest.find(rest.front(), 1) : 0;
        const std::string word(rest.substr(0, rest.find_first_of(" \t\n;&|<>", end)));
        if (word.empty())
            break;
        rest = text::trim(rest.substr(word.size()));
        const bool isAssignment = word.contains('=') && word.find('=') < word.find('/');
        if (!word.starts_with('-') && !isAssignment && std::ranges::count(runners, sys::baseName(word)) == 0)
            return {word};
    }
    return {};
}

class NamedFileFinder {
public:
    NamedFileFinder(const std::string& source, const std::string& target, const Owner& owner)
        : m_from(sys::parentPath(source)), m_to(sys::parentPath(target)), m_owner(owner)
    {}

    void add(std::string& setting, const std::string& written, bool isCommand)
    {
        std::string path = written;
        if (isCommand)
            std::erase_if(path, [](char letter) { return letter == '"' || letter == '\''; });
        if (path.starts_with("${") && path.contains('}'))
            path.erase(path.find('}'), 1).erase(1, 1);
        const bool isRelative = path.find_first_of("~$/") != 0;
        if (path.empty() || (isRelative && isCommand))
            return;
        const std::string source =
            normalised(isRelative ? sys::joinPath(m_from, path) : rootfs::expandPath(m_owner.caller, path));
        const auto status = sys::statAt(AT_FDCWD, sys::realPath(source).value_or(""));
        if (!source.starts_with('/') || !sys::exists(source) || !status || !S_ISREG(status->st_mode) ||
            isShownAnyway(source))
            return;

        std::string target = isRelative ? normalised(sys::joinPath(m_to, path)) : source;
        const bool hasOtherVariable = path.starts_with('$') && !path.starts_with("$HOME/");
        if (hasOtherVariable || !sys::isWithin(target, m_owner.caller.home()) || isShownAnyway(target)) {
            target =
                m_to + "/paddock-files/" + digest::sha256(source).substr(0, 8) + '/' + sys::baseName(source);
            setting.replace(setting.find(written), written.size(),
                            isCommand ? text::showCommand({target}) : target);
        }
        found.push_back({source, target});
    }

    std::vector<NamedFile> found;

private:
    bool isShownAnyway(const std::string& path) const
    {
        Words shown = rootfs::listedPaths(m_owner.caller, "system.folders");
        for (const char* list : {"system.overlays", "tools.folders"})
            std::ranges::copy(rootfs::listedPaths(m_owner.caller, list), std::back_inserter(shown));
        shown.insert(shown.end(), {"/etc", "/proc", "/sys", "/dev"});
        if (!m_owner.project.empty())
            shown.push_back(m_owner.project);
        return std::ranges::any_of(shown, [&](const auto& folder) { return sys::isWithin(path, folder); }) ||
               sys::findProgram(sys::baseName(path), m_owner.caller.searchPath()) == path;
    }

    std::string m_from;
    std::string m_to;
    const Owner& m_owner;
};

} // namespace

std::vector<NamedFile> findNamedFiles(Json& settings, const SettingsFile& file, const std::string& source,
                                      const std::string& target, const Owner& owner)
{
    NamedFileFinder finder(source, target, owner);
    for (const bool isCommand : {false, true})
        for (const auto& pattern : isCommand ? file.commands : file.files)
            for (const auto& place : placesMatching(settings, pattern))
                if (auto* const setting = settings.at(place).get_ptr<std::string*>())
                    for (const auto& written : isCommand ? programIn(*setting) : pathsIn(*setting))
                        finder.add(*setting, written, isCommand);
    return std::move(finder.found);
}

} // namespace paddock::agents
