#include "core/isolation/rootfs/environment.h"

#include "core/isolation/rootfs/catalogue.h"
#include "core/isolation/rootfs/urls.h"

#include <algorithm>

namespace paddock::rootfs {

sys::Environment cleanEnvironment(const sys::Caller& caller, const std::string& sandboxName)
{
    sys::Environment clean;
    for (const auto& [name, value] : caller.environment)
        if (matchesListed("environment.pass", name) && !looksSecret(name))
            clean.emplace(name, value);
    for (const auto& name : listed("environment.mirrors"))
        if (const auto value = withoutCredentials(caller.variable(name)); value && !value->empty())
            clean.emplace(name, *value);
    // The cache and the project are two file systems inside, and uv warns each time that a link fails.
    clean["UV_LINK_MODE"] = "copy";
    // A git that is installed under another prefix would look for it there.
    clean["GIT_CONFIG_SYSTEM"] = "/etc/gitconfig";
    clean["HOME"] = caller.home();
    clean["USER"] = clean["LOGNAME"] = sys::account().name;
    clean["SHELL"] = caller.shell();
    // A login shell's /etc/profile resets PATH; the sandbox's /etc/profile.d puts it back from here.
    clean["PATH"] = clean["PADDOCK_PATH"] = caller.searchPath();
    clean["PADDOCK_SANDBOX"] = sandboxName;
    return clean;
}

bool looksSecret(const std::string& name)
{
    std::string upper = name;
    std::ranges::transform(upper, upper.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return matchesListed("environment.secret", upper);
}

} // namespace paddock::rootfs
