#include "core/rootfs/git_settings.h"

#include "core/rootfs/catalogue.h"
#include "core/sys/files.h"
#include "core/text/words.h"

namespace paddock::rootfs {
namespace {

std::string quotedForGit(std::string_view value)
{
    std::string out = "\"";
    for (const char letter : value) {
        if (letter == '"' || letter == '\\' || letter == '\n')
            out += '\\';
        out += letter == '\n' ? 'n' : letter;
    }
    return out + '"';
}

std::string gitSetting(const std::string& key, std::string_view value)
{
    const auto first = key.find('.');
    const auto last = key.rfind('.');
    const std::string subsection = first == last ? "" : ' ' + quotedForGit(key.substr(first + 1, last - first - 1));
    return '[' + key.substr(0, first) + subsection + "]\n\t" + key.substr(last + 1) + " = " + quotedForGit(value) + '\n';
}

/// Git itself reads the files, since it alone knows every form of include.
GitSettings::Files askGit(const Caller& caller, const sys::Environment& environment, const std::string& project,
                          std::string ignoreFile)
{
    GitSettings::Files files{gitSetting("core.excludesfile", "/run/paddock/gitignore"), {}};
    const auto git = sys::findProgram("git", caller.searchPath());
    const auto listing = sys::capture(
        {.argv = {git.value_or("/usr/bin/git"), "config", "--list", "--show-scope", "-z"}, .environment = environment, .folder = project},
        5000);
    const auto parts = text::split(listing ? listing->output : "", '\0');
    for (std::size_t at = 0; at + 1 < parts.size(); at += 2) {
        const auto newline = parts[at + 1].find('\n');
        const std::string key = parts[at + 1].substr(0, newline);
        const std::string value = newline == std::string::npos ? "true" : parts[at + 1].substr(newline + 1);
        if (parts[at] != "system" && parts[at] != "global")
            continue;
        if (key == "core.excludesfile")
            ignoreFile = caller.expand(value);
        else if (matchesListed("git.keep", key))
            files.config += gitSetting(key, value);
    }
    files.ignore = sys::readFile(ignoreFile, 1 << 20).value_or("");
    return files;
}

} // namespace

GitSettings::Files GitSettings::of(const Caller& caller, const std::string& project)
{
    const auto configHome = caller.expand("$XDG_CONFIG_HOME");
    const sys::Environment environment{{"HOME", caller.home()},
                                       {"XDG_CONFIG_HOME", configHome.empty() ? caller.expand("~/.config") : configHome}};
    const std::string folder = environment.at("XDG_CONFIG_HOME") + "/git";

    // Starting git takes as long as the rest of a start, so a burst of starts asks once. The short life
    // covers included files, which are not part of the key.
    const std::string key = text::join({project, folder, sys::readFile(caller.expand("~/.gitconfig")).value_or(""),
                                        sys::readFile(folder + "/config").value_or("")}, "\n");
    const auto now = std::chrono::steady_clock::now();
    const std::scoped_lock lock(m_mutex);
    if (key != m_key || now - m_read > std::chrono::seconds(5)) {
        m_files = askGit(caller, environment, project, folder + "/ignore");
        m_key = key;
        m_read = now;
    }
    return m_files;
}

} // namespace paddock::rootfs
