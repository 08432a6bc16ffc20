#include "core/features/mounts/machine_path.h"

#include "core/base/text/bytes.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/isolation/rootfs/credentials.h"
#include "core/isolation/rootfs/machine_paths.h"

#include <array>

namespace paddock::mounts {
namespace {

std::string resolved(const std::string& path)
{
    return rootfs::MachinePaths().resolve(path).path;
}

/// This daemon's folders, and those of the user's usual one, whose token would be a way out too.
std::vector<std::string> paddockFolders(const Vicinity& vicinity)
{
    ignore(sys::makeFolders(vicinity.places.config));
    std::vector<std::string> folders{resolved(vicinity.places.state), resolved(vicinity.places.config)};
    auto environment = vicinity.caller.environment;
    environment.erase("PADDOCK_HOME");
    if (const auto usual = sys::Places::from(environment))
        folders.insert(folders.end(), {resolved(usual->state), resolved(usual->config)});
    return folders;
}

std::string warningFor(const std::string& path, const Vicinity& vicinity)
{
    const sys::Caller& caller = vicinity.caller;
    if (sys::isWithin(resolved(caller.home()), path))
        return "This shows your whole home, with every key, login and document in it.";
    auto sensitive = rootfs::listedPaths(caller, "tools.private");
    std::ranges::copy(rootfs::listedPaths(caller, "tools.sensitive"), std::back_inserter(sensitive));
    for (const auto& named : sensitive)
        if (const std::string real = resolved(named);
            sys::isWithin(path, real) || (sys::isWithin(real, path) && sys::exists(real)))
            return "This shows " + (sys::isWithin(path, real) ? "what is in " : std::string()) + named +
                   ", where keys or logins are kept. Whoever has those can act as you.";
    if (sys::isWithin(path, vicinity.project) || rootfs::liesInAny(path, vicinity.siblings))
        return "This shows the project's own files as they are now, with any that are hidden from the "
               "sandbox.";
    if (rootfs::Credentials::isName(sys::baseName(path)))
        return "A file of this name usually holds keys or logins. Whoever has those can act as you.";
    return {};
}

} // namespace

Result<MachinePath> examinePath(const std::string& named, const Vicinity& vicinity)
{
    const auto refuse = [&](const std::string& cause) {
        return fail(Error::Code::Invalid,
                    text::visible(named.substr(0, 200)) + " cannot be granted: " + cause);
    };
    const std::string expanded = named.starts_with('$') ? "" : rootfs::expandPath(vicinity.caller, named);
    if (expanded.empty() || named.contains('\0') || named.size() > 3000)
        return refuse("write an absolute path of at most 3,000 bytes, or one from ~/");
    const auto real = sys::realPath(expanded);
    const auto own = paddockFolders(vicinity);
    if (rootfs::liesInAny(real.value_or(resolved(expanded)), own))
        return refuse("it is among Paddock's own files, which no sandbox may see");
    const auto status = real ? sys::statAt(AT_FDCWD, *real) : fail(real.error());
    if (!status)
        return refuse("it does not exist, or the user cannot reach it");
    if (*real == "/" || rootfs::liesInAny(*real, std::array<std::string, 3>{"/proc", "/sys", "/dev"}))
        return refuse("it would show the host's processes or devices; name a narrower folder");
    if (!S_ISDIR(status->st_mode) && !S_ISREG(status->st_mode))
        return refuse("it is a socket, FIFO or device, which would be a way out");
    if (*real == vicinity.project)
        return refuse("it is the project, which the sandbox has already");
    if (std::ranges::count(vicinity.siblings, *real) > 0)
        return refuse("the sandbox has that repository already");

    MachinePath found{*real, S_ISDIR(status->st_mode)};
    auto hidden = own;
    hidden.push_back(vicinity.project);
    hidden.insert(hidden.end(), vicinity.siblings.begin(), vicinity.siblings.end());
    std::ranges::sort(hidden);
    for (const auto& folder : hidden)
        if (sys::isWithin(folder, *real) && sys::exists(folder) && !rootfs::liesInAny(folder, found.masked))
            found.masked.push_back(folder);
    const std::vector<std::string> needed{
        resolved(vicinity.caller.home()), vicinity.project, "/tmp", "/var/tmp", "/usr/bin", "/usr/lib"};
    found.displaced = rootfs::holdsAny(*real, needed) || rootfs::holdsAny(*real, vicinity.siblings) ||
                      rootfs::liesInAny(*real, vicinity.siblings) ||
                      rootfs::liesInAny(*real, std::array<std::string, 3>{vicinity.project, "/etc", "/run"});
    found.warning = warningFor(*real, vicinity);
    return found;
}

Result<MachinePath> examineShownPath(const std::string& shown, const Vicinity& vicinity)
{
    if (const auto real = sys::realPath(shown); real && *real != shown)
        return fail(Error::Code::Conflict,
                    text::visible(shown) + " is not the real path of anything now; ask for it again");
    auto found = TRY(examinePath(shown, vicinity));
    if (found.path != shown)
        return fail(Error::Code::Conflict, text::visible(shown) + " has just changed; ask for it again");
    return found;
}

} // namespace paddock::mounts
