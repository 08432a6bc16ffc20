#include "core/rootfs/git_settings.h"

#include "core/rootfs/catalogue.h"
#include "core/sys/files.h"
#include "core/text/git_quote.h"
#include "core/text/words.h"

namespace paddock::rootfs {
namespace {

std::string gitSetting(const std::string& key, std::string_view value)
{
    const auto first = key.find('.');
    const auto last = key.rfind('.');
    const std::string subsection =
        first == last ? "" : ' ' + text::quotedForGit(key.substr(first + 1, last - first - 1));
    return '[' + key.substr(0, first) + subsection + "]\n\t" + key.substr(last + 1) + " = " +
           text::quotedForGit(value) + '\n';
}

/// Git itself reads the files, since it alone knows every form of include. They are added to `sources`.
GitSettings::Files askGit(const Caller& caller, const sys::Environment& environment,
                          const std::string& project, std::vector<std::string>& sources)
{
    GitSettings::Files files{gitSetting("core.excludesfile", "/etc/gitignore"), {}};
    std::string ignoreFile = caller.expand("$XDG_CONFIG_HOME/git/ignore");
    const auto git = sys::findProgram("git", caller.searchPath()).value_or("/usr/bin/git");
    const auto listing =
        sys::capture({.argv = {git, "config", "--list", "--show-scope", "--show-origin", "-z"},
                      .environment = environment,
                      .folder = project},
                     5000);
    const auto parts = text::split(listing ? listing->output : "", '\0');
    for (std::size_t at = 0; at + 2 < parts.size(); at += 3) {
        const std::string& entry = parts[at + 2];
        const auto newline = entry.find('\n');
        const std::string key = entry.substr(0, newline);
        const std::string value = newline == std::string::npos ? "true" : entry.substr(newline + 1);
        if (parts[at] != "system" && parts[at] != "global")
            continue;
        if (const auto file = parts[at + 1].substr(parts[at + 1].find(':') + 1); file != sources.back())
            sources.push_back(file);
        if (key == "core.excludesfile")
            ignoreFile = caller.expand(value);
        else if (matchesListed("git.keep", key))
            files.config += gitSetting(key, value);
    }
    sources.push_back(ignoreFile);
    files.ignore = sys::readFile(ignoreFile, 1 << 20).value_or("");
    return files;
}

} // namespace

GitSettings::Files GitSettings::of(const Caller& caller, const std::string& project)
{
    sys::Environment environment{{"HOME", caller.home()},
                                 {"PATH", caller.searchPath()},
                                 {"XDG_CONFIG_HOME", caller.expand("$XDG_CONFIG_HOME")}};
    if (const auto global = caller.expand("$GIT_CONFIG_GLOBAL"); !global.empty())
        environment["GIT_CONFIG_GLOBAL"] = global;
    const auto currentKey = [&] {
        auto parts = sys::flatten(environment);
        parts.push_back(project);
        for (const auto& file : m_sources)
            parts.push_back(sys::readFile(file, 1 << 20).value_or(""));
        return text::join(parts, "\n");
    };

    // Starting git takes as long as the rest of the plan, so it is asked again only when a file has
    // changed. The limited life covers an include that has come into force since.
    const auto now = std::chrono::steady_clock::now();
    const std::scoped_lock lock(m_mutex);
    if (currentKey() != m_key || now - m_read > std::chrono::minutes(1)) {
        m_sources = {caller.expand("$XDG_CONFIG_HOME/git/config"), caller.expand("~/.gitconfig")};
        m_files = askGit(caller, environment, project, m_sources);
        m_key = currentKey();
        m_read = now;
    }
    return m_files;
}

} // namespace paddock::rootfs
