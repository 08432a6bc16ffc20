#include "core/files/remotes/remotes.h"

#include "core/base/sys/files.h"
#include "core/base/text/urls.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/files/git/users_settings.h"
#include "core/files/secret_scan/finder.h"

#include <algorithm>
#include <filesystem>
#include <optional>

namespace paddock::remotes {
namespace {

using git::UsersSettings;

/// "origin" for "remote.origin.url".
std::optional<std::string> subsectionOf(std::string_view name, std::string_view section, std::string_view key)
{
    if (name.size() <= section.size() + key.size() || !name.starts_with(section) || !name.ends_with(key))
        return std::nullopt;
    return std::string(name.substr(section.size(), name.size() - section.size() - key.size()));
}

/// Applies `insteadOf` or `pushInsteadOf`, from all settings or only from one file.
std::string rewritten(const UsersSettings& settings, const std::string& url, std::string_view key,
                      const std::string& onlyFrom = {})
{
    std::string result = url;
    std::size_t longest = 0;
    for (const auto& [name, value, file] : settings.entries) {
        const auto base = subsectionOf(name, "url.", key);
        if (base && value.size() > longest && url.starts_with(value) &&
            (onlyFrom.empty() || file == onlyFrom)) {
            longest = value.size();
            result = *base + url.substr(longest);
        }
    }
    return result;
}

bool isPath(std::string_view url)
{
    return !url.substr(0, url.find('/')).contains(':');
}

/// Those for which the helper inside can also go directly.
bool hasKnownTransport(std::string_view url)
{
    if (url.empty() || url.starts_with('-') || url.contains('\n'))
        return false;
    const auto colon = url.find(':');
    if (isPath(url) || url.substr(0, colon).contains('['))
        return true;
    if (!url.substr(colon).starts_with("://"))
        return !url.substr(colon).starts_with("::");
    const auto schemes = {"https", "http", "ssh", "git+ssh", "ssh+git", "file"};
    return std::ranges::count(schemes, url.substr(0, colon)) > 0;
}

std::string normalPath(const std::string& path)
{
    auto normal = std::filesystem::path(path).lexically_normal().string();
    if (normal.size() > 1 && normal.ends_with('/'))
        normal.pop_back();
    return normal;
}

/// As git resolves "../lib.git" in .gitmodules.
std::string relativeTo(std::string base, std::string_view url)
{
    if (!url.starts_with("./") && !url.starts_with("../"))
        return std::string(url);
    while (base.ends_with('/'))
        base.pop_back();
    char separator = '/';
    for (; url.starts_with("./") || url.starts_with("../"); url.remove_prefix(url.find('/') + 1)) {
        if (url.starts_with("./"))
            continue;
        const auto last = base.contains('/') ? base.rfind('/') : base.rfind(':');
        if (last == std::string::npos)
            return {};
        separator = base[last];
        base.resize(last);
    }
    return base + separator + std::string(url);
}

class RemoteFinder {
public:
    RemoteFinder(const std::vector<std::string>& projects, const sys::Environment& environment)
        : m_projects(projects), m_environment(environment)
    {}

    void addRepository(const std::string& project, const std::string& checkout)
    {
        if (!m_visited.insert(checkout).second || !sys::exists(checkout + "/.git"))
            return;
        const auto settings = UsersSettings::in(checkout, git::settingsVariables(m_environment, project));
        if (!settings)
            return;
        std::map<std::string, std::string> urls;
        for (const auto& entry : (*settings)->entries)
            if (const auto name = subsectionOf(entry.name, "remote.", ".url");
                name && urls.emplace(*name, entry.value).second)
                add({.name = *name, .url = entry.value, .project = project, .checkout = checkout}, checkout,
                    **settings);
        const auto base = urls.contains("origin") ? urls.at("origin")
                          : urls.empty()          ? checkout
                                                  : urls.begin()->second;
        addSubmodules(project, checkout, base, **settings);
    }

    std::vector<Remote> take() { return std::move(m_found); }

private:
    void addSubmodules(const std::string& project, const std::string& checkout, const std::string& base,
                       const UsersSettings& settings)
    {
        const std::string file = checkout + "/.gitmodules";
        if (const auto about = sys::statAt(AT_FDCWD, file); !about || !S_ISREG(about->st_mode))
            return;
        std::map<std::string, std::string> paths;
        std::map<std::string, std::string> urls;
        for (const auto& setting : git::readConfig(file).value_or(std::vector<git::Setting>())) {
            if (setting.included)
                continue;
            if (const auto name = subsectionOf(setting.name, "submodule.", ".path"))
                paths[*name] = normalPath(sys::joinPath(checkout, setting.value));
            if (const auto name = subsectionOf(setting.name, "submodule.", ".url"))
                urls[*name] = relativeTo(base, setting.value);
        }
        for (const auto& [name, path] : paths) {
            if (path == checkout || !sys::isWithin(path, checkout) ||
                sys::realPath(path).value_or(path) != path)
                continue;
            const std::string* own = settings.find("submodule." + name + ".url");
            if (sys::exists(path + "/.git"))
                addRepository(project, path);
            else
                add({.name = "origin",
                     .url = own ? *own : urls[name],
                     .project = project,
                     .checkout = checkout,
                     .isCheckedOut = false},
                    path, settings);
        }
    }

    /// Whether a local remote is one of the user's repositories that the sandbox has a copy of.
    bool isCopied(const std::string& path, const UsersSettings& settings) const
    {
        const auto own = sys::realPath(settings.commonFolder).value_or("");
        return std::ranges::any_of(std::vector{path, path + ".git", path + "/.git"}, [&](const auto& tried) {
            const auto real = sys::realPath(tried).value_or(tried);
            return real == own || std::ranges::any_of(m_projects, [&](const std::string& project) {
                       return sys::isWithin(real, project);
                   });
        });
    }

    void add(Remote remote, const std::string& top, const UsersSettings& settings)
    {
        const std::string resolved = rewritten(settings, remote.url, ".insteadof");
        remote.shown = remote.inside = text::withoutUrlCredentials(remote.url);
        // A sandbox's settings lack an address that has a token elsewhere than before the host.
        if (!hasKnownTransport(remote.url) ||
            !secret_scan::findSecrets("remote." + remote.name + ".url = " + remote.inside,
                                      secret_scan::Reading::Text)
                 .empty())
            return;
        if (constexpr std::string_view scheme = "file://"; isPath(resolved) || resolved.starts_with(scheme)) {
            const auto path = isPath(resolved) ? resolved : resolved.substr(scheme.size());
            remote.localPath = normalPath(settings.expand(path, remote.checkout));
            if (isCopied(remote.localPath, settings))
                return;
            if (isPath(remote.url))
                remote.shown = remote.localPath;
        }
        if (top != remote.project)
            remote.submodule = top.substr(remote.project.size() + 1);

        std::vector<std::string> written{remote.url};
        for (const auto& entry : settings.entries)
            if (remote.isCheckedOut && (entry.name == "remote." + remote.name + ".pushurl" ||
                                        entry.name == "remote." + remote.name + ".url"))
                written.push_back(entry.value);
        const std::string ownFile = settings.commonFolder + "/config";
        for (const auto& url : written)
            for (const auto& spelling : {url, rewritten(settings, url, ".insteadof"),
                                         rewritten(settings, url, ".insteadof", ownFile),
                                         rewritten(settings, url, ".pushinsteadof", ownFile)})
                remote.spellings.insert(text::withoutUrlCredentials(spelling));
        m_found.push_back(std::move(remote));
    }

    const std::vector<std::string>& m_projects;
    const sys::Environment& m_environment;
    std::set<std::string> m_visited;
    std::vector<Remote> m_found;
};

} // namespace

std::vector<Remote> remotesOf(const std::vector<std::string>& projects, const sys::Environment& environment)
{
    RemoteFinder finder(projects, environment);
    for (const auto& project : projects)
        finder.addRepository(project, project);
    return finder.take();
}

const Remote* findRemote(const std::vector<Remote>& remotes, const std::string& url,
                         const std::string& folder)
{
    const std::string plain = text::withoutUrlCredentials(url);
    // One remote may push to where another fetches from, and two repositories may have one relative path.
    const auto fit = [&](const Remote& remote) {
        return std::pair(remote.inside == plain,
                         sys::isWithin(folder, remote.checkout) ? remote.checkout.size() : 0);
    };
    const Remote* best = nullptr;
    for (const auto& remote : remotes)
        if (remote.spellings.contains(plain) && (!best || fit(remote) > fit(*best)))
            best = &remote;
    return best;
}

} // namespace paddock::remotes
