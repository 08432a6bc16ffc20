#include "core/isolation/rootfs/git_settings.h"

#include "core/base/text/git_quote.h"
#include "core/files/git/users_settings.h"
#include "core/isolation/rootfs/catalogue.h"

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

} // namespace

GitSettings::Files GitSettings::of(const sys::Caller& caller, const std::string& project)
{
    // The second is there if the project has remotes.
    Files files{gitSetting("core.excludesfile", "/etc/gitignore") +
                    gitSetting("include.path", "/run/paddock/git/config"),
                {}};
    auto environment = caller.environment;
    environment["HOME"] = caller.home();
    const auto settings = git::UsersSettings::in(project, git::settingsVariables(environment, project));
    if (!settings)
        return files;
    files.ignore = (*settings)->globalIgnores;
    // The repository's own file is inside, but what it includes is not.
    for (const auto& [name, value, file] : (*settings)->entries)
        if (file != project + "/.git/config" && matchesListed("git.keep", name))
            files.config += gitSetting(name, value);
    for (const auto& [variable, name] : {std::pair{"GIT_AUTHOR_NAME", "author.name"},
                                         {"GIT_AUTHOR_EMAIL", "author.email"},
                                         {"GIT_COMMITTER_NAME", "committer.name"},
                                         {"GIT_COMMITTER_EMAIL", "committer.email"}})
        if (const auto value = caller.variable(variable); !value.empty())
            files.config += gitSetting(name, value);
    if (const auto address = caller.variable("EMAIL"); !address.empty() && !(*settings)->find("user.email"))
        files.config += gitSetting("user.email", address);
    return files;
}

} // namespace paddock::rootfs
