#include "core/setup/agents/user_files.h"

#include "core/isolation/rootfs/catalogue.h"
#include "core/isolation/rootfs/credentials.h"
#include "core/setup/agents/named_files.h"
#include "core/setup/agents/regular_file.h"
#include "core/setup/documents/document.h"

#include <algorithm>
#include <fnmatch.h>
#include <set>
#include <span>

namespace paddock::agents {
namespace {

constexpr std::size_t largestFile = 16 << 20;
/// For each name in a profile's [[carry]].
constexpr std::size_t mostEntries = 20'000;
constexpr std::uint64_t mostBytes = 256 << 20;
constexpr int deepestFolder = 32;
/// Claude Code remembers a key that was approved by this much of its end.
constexpr std::size_t keyEndLength = 20;
constexpr const char* mayHoldKey = "it may hold a key or password";

/// Calls `visit` with the path of each value that the pattern's parts match.
void forEachMatch(const Json& value, std::span<const std::string> parts, const std::string& project,
                  const Json::json_pointer& path, const std::function<void(const Json::json_pointer&)>& visit)
{
    if (parts.empty())
        return visit(path);
    if (!value.is_object())
        return;
    for (const auto& [key, inner] : value.items())
        if (parts[0] == "{project}" ? key == project
                                    : ::fnmatch(parts[0].c_str(), key.c_str(), FNM_CASEFOLD) == 0)
            forEachMatch(inner, parts.subspan(1), project, path / key, visit);
}

class Gatherer {
public:
    Gatherer(const Profile& profile, const Owner& owner) : m_owner(owner), m_keys(owner.caller.environment)
    {
        Words closed = rootfs::listedPaths(owner.caller, "tools.private");
        closed.insert(closed.end(), owner.closed.begin(), owner.closed.end());
        Words logins;
        for (const auto& login : profile.logins) {
            const std::string path = rootfs::expandPath(owner.caller, login);
            if (sys::exists(path) && std::ranges::count(logins, path) == 0)
                m_found.leftOut.push_back({shown(path), "it is your login; sign in inside, once", true});
            logins.push_back(path);
        }
        closed.insert(closed.end(), logins.begin(), logins.end());
        for (const auto& path : closed)
            if (const auto real = sys::realPath(path))
                m_closed.push_back(*real);
    }

    void addSettings(const SettingsFile& file)
    {
        const auto& addresses = m_owner.routing.addresses;
        if ((!file.key.empty() && !m_owner.keys.contains(file.key)) ||
            (!file.provider.empty() && !addresses.contains(file.provider)))
            return;
        if (sys::baseName(file.path).contains('*'))
            return addEachSettings(file);
        const std::string key = sys::valueOf(m_owner.keys, file.key);
        const Placeholders values{{"{project}", m_owner.project},
                                  {"{home}", m_owner.caller.home()},
                                  {"{address}", sys::valueOf(addresses, file.provider)},
                                  {"{key_end}", key.substr(key.size() - std::min(key.size(), keyEndLength))}};
        const auto given = [&](const std::string& content) {
            return filledInDocument(parseDocument(content, file.path).value_or(Json::object()), values);
        };
        auto& settings = m_found.settings[rootfs::expandPath(m_owner.caller, file.path)];
        overlay(settings.offered, usersSettings(file), Lists::Replace);
        overlay(settings.forced, given(file.set), Lists::Extend);
        if (file.unless.empty() || !settings.offered.contains(file.unless)) {
            Json combined = given(file.defaults);
            overlay(combined, settings.offered, Lists::Replace);
            settings.offered = std::move(combined);
        }
    }

    void addCarried(const Carried& carried)
    {
        const std::string from = firstExisting(carried.from);
        for (const auto& name : carried.names) {
            const std::string source = sys::joinPath(from, name);
            if (from.empty() || !sys::exists(source))
                continue;
            const auto before = m_found.files.size();
            m_entries = m_bytes = 0;
            addEntry(source, sys::joinPath(rootfs::expandPath(m_owner.caller, carried.folder), name), {}, 0);
            if (isPastLimits()) {
                m_found.files.resize(before);
                m_found.leftOut.push_back({shown(source), "it has more than 20,000 files or 256 MB"});
            } else if (m_found.files.size() > before) {
                m_found.carried.push_back(shown(source));
            }
        }
    }

    /// A file may be both named by a setting and carried with its folder.
    UserFiles finish()
    {
        std::set<std::string> seen;
        std::erase_if(m_found.files, [&](const auto& file) { return !seen.insert(file.target).second; });
        seen.clear();
        std::erase_if(m_found.carried, [&](const auto& name) { return !seen.insert(name).second; });
        return std::move(m_found);
    }

private:
    std::string shown(const std::string& path) const { return shortPath(path, m_owner.caller); }
    bool isPastLimits() const { return m_entries > mostEntries || m_bytes > mostBytes; }

    std::string firstExisting(const Words& candidates) const
    {
        for (const auto& candidate : candidates)
            if (const std::string path = rootfs::expandPath(m_owner.caller, candidate); sys::exists(path))
                return path;
        return {};
    }

    /// For a path such as "~/.agent/*.toml": each file of the user's by such a name.
    void addEachSettings(SettingsFile file)
    {
        const std::string pattern = sys::baseName(file.path);
        const std::string inside = sys::parentPath(file.path);
        Words folders;
        std::ranges::transform(file.from, std::back_inserter(folders), sys::parentPath);
        const std::string from = firstExisting(folders);
        const auto folder = sys::openFolder(from);
        if (from.empty() || !folder)
            return;
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{})) {
            if (entry.name.contains('*') || ::fnmatch(pattern.c_str(), entry.name.c_str(), FNM_PERIOD) != 0)
                continue;
            file.path = sys::joinPath(inside, entry.name);
            file.from = {sys::joinPath(from, entry.name)};
            addSettings(file);
        }
    }

    /// The first candidate that is a variable with JSON in it, or empty.
    std::string firstHoldingJson(const Words& candidates) const
    {
        for (const auto& candidate : candidates)
            if (candidate.starts_with('$') &&
                text::trim(m_owner.caller.variable(candidate.substr(1))).starts_with('{'))
                return candidate;
        return {};
    }

    /// Takes the keys out, and returns their paths. A gateway's address stays, and its keys become
    /// placeholders.
    Words stripKeys(Json& settings) const
    {
        constexpr const char* harmless = "$KEPT";
        std::vector<std::pair<Json::json_pointer, std::string>> kept;
        for (const auto& [pointer, address, key] : m_owner.routing.kept) {
            const Json::json_pointer place(pointer);
            if (!settings.contains(place) || !settings[place].is_string() ||
                (key.empty() ? settings[place] != address : !m_owner.keys.contains(key)))
                continue;
            kept.emplace_back(place, key.empty() ? address : m_owner.keys.at(key));
            settings[place] = harmless;
        }
        Words removed = m_keys.strip(settings);
        for (const auto& [place, value] : kept)
            if (settings.contains(place))
                settings[place] = value;
        return removed;
    }

    /// Where the path leads. The error's message says why that is not for the sandbox.
    Result<std::string> resolve(const std::string& path, const std::string& within) const
    {
        auto real = sys::realPath(path);
        if (!real)
            return fail(Error::Code::NotFound, "it is a link that leads nowhere");
        if (std::ranges::any_of(m_closed, [&](const auto& closed) { return sys::isWithin(*real, closed); }))
            return fail(Error::Code::Invalid, "it is a login or a store of keys");
        if (!within.empty() && !sys::isWithin(*real, within))
            return fail(Error::Code::Invalid, "it is a link that leaves its folder");
        return real;
    }

    Result<Json> readSettings(const std::string& source) const
    {
        if (source.starts_with('$'))
            return parseDocument(m_owner.caller.variable(source.substr(1)), ".json");
        const std::string real = TRY(resolve(source, {}));
        return parseDocument(TRY(readRegularFile(real, largestDocument)), source);
    }

    Json usersSettings(const SettingsFile& file)
    {
        std::string source = firstExisting(file.from);
        if (source.empty())
            source = firstHoldingJson(file.from);
        if (source.empty())
            return Json::object();
        const auto all = readSettings(source);
        if (!all) {
            m_found.leftOut.push_back({shown(source), all.error().message()});
            return Json::object();
        }
        const auto matches = [&](const Json& document, const std::string& pattern, const auto& visit) {
            forEachMatch(document, text::split(pattern, '/'), m_owner.project, Json::json_pointer(), visit);
        };
        Json kept = file.keep.empty() ? *all : Json::object();
        for (const auto& pattern : file.keep)
            matches(*all, pattern, [&](const Json::json_pointer& path) { kept[path] = all->at(path); });
        for (const auto& pattern : file.drop)
            matches(Json(kept), pattern, [&](const Json::json_pointer& path) {
                if (path.empty())
                    return;
                kept[path.parent_pointer()].erase(path.back());
                if (std::ranges::none_of(m_owner.routing.kept, [&](const KeptSetting& followed) {
                        return followed.pointer == path.to_string() && !followed.key.empty();
                    }))
                    m_found.leftOut.push_back(
                        {path.back() + " in " + shown(source), "it works only outside a sandbox"});
            });
        for (const auto& name : stripKeys(kept))
            m_found.leftOut.push_back({name + " in " + shown(source), mayHoldKey});
        m_found.carried.push_back(shown(source));
        for (const auto& named :
             findNamedFiles(kept, file, source, rootfs::expandPath(m_owner.caller, file.path), m_owner)) {
            const auto before = m_found.files.size();
            m_entries = m_bytes = 0;
            addEntry(named.source, named.target, {}, 0);
            if (m_found.files.size() > before)
                m_found.carried.push_back(shown(named.source));
        }
        return kept;
    }

    /// Users link their own files and skills into place. What lies deeper may be a stranger's, whose links
    /// have to stay `within` it.
    void addEntry(const std::string& source, const std::string& target, std::string within, int depth)
    {
        ++m_entries;
        const std::string name = sys::baseName(source);
        if (name == ".git" || std::ranges::count(m_closed, source) > 0 || isPastLimits() ||
            depth > deepestFolder)
            return;
        const auto own = sys::statAt(AT_FDCWD, source);
        const bool mayLeadAway = depth == 0 || !own || S_ISLNK(own->st_mode);
        const auto real = mayLeadAway ? resolve(source, depth > 1 ? within : "") : source;
        if (!real || rootfs::Credentials::isName(name) || rootfs::Credentials::isName(sys::baseName(*real))) {
            m_found.leftOut.push_back({shown(source), real ? mayHoldKey : real.error().message()});
            return;
        }
        const auto status = mayLeadAway ? sys::statAt(AT_FDCWD, *real) : own;
        if (status && S_ISREG(status->st_mode)) {
            m_bytes += status->st_size;
            const std::string stamp = std::to_string(status->st_size) + ' ' +
                                      std::to_string(status->st_ctim.tv_sec) + '.' +
                                      std::to_string(status->st_ctim.tv_nsec);
            m_found.files.push_back({target, *real, stamp, (status->st_mode & S_IXUSR) != 0});
        } else if (const auto folder = sys::openFolder(*real)) {
            if (depth <= 1)
                within = *real;
            for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
                addEntry(sys::joinPath(*real, entry.name), sys::joinPath(target, entry.name), within,
                         depth + 1);
        }
    }

    const Owner& m_owner;
    KeyFinder m_keys;
    Words m_closed; ///< Real paths.
    std::size_t m_entries = 0;
    std::uint64_t m_bytes = 0;
    UserFiles m_found;
};

/// Another sandbox's login may have set these keys, and must not win over the user's own choice.
void forceLoginKeys(UserFiles::Settings& settings, const Words& keys, const std::string& project)
{
    for (const auto& key : keys)
        forEachMatch(settings.offered, text::split(key.substr(0, key.find('=')), '/'), project,
                     Json::json_pointer(), [&](const Json::json_pointer& path) {
                         if (!settings.forced.contains(path))
                             settings.forced[path] = settings.offered.at(path);
                     });
}

} // namespace

UserFiles gather(const Profile& profile, const Owner& owner)
{
    Gatherer gatherer(profile, owner);
    for (const auto& file : profile.settings)
        gatherer.addSettings(file);
    for (const auto& carried : profile.carried)
        gatherer.addCarried(carried);
    UserFiles found = gatherer.finish();
    for (const auto& [path, keys] : profile.loginKeys)
        if (const auto file = found.settings.find(rootfs::expandPath(owner.caller, path));
            file != found.settings.end())
            forceLoginKeys(file->second, keys, owner.project);
    for (const auto& [path, content] : profile.files)
        if (!path.starts_with("/etc/"))
            found.ownFiles.emplace(rootfs::expandPath(owner.caller, path),
                                   withVariables(content, owner.routing.variables));
    return found;
}

Result<std::string> contentOf(const UserFiles::File& file, const KeyFinder& keys)
{
    auto content = TRY(readRegularFile(file.source, largestFile));
    if (keys.fileHasKey(file.target, content))
        return fail(Error::Code::Invalid, mayHoldKey);
    return content;
}

std::string withVariables(std::string content, const sys::Environment& variables)
{
    auto open = content.find("{var:");
    while (open != std::string::npos && content.find('}', open) != std::string::npos) {
        const std::string inner = content.substr(open + 5, content.find('}', open) - open - 5);
        const auto split = inner.find(":-");
        std::string value = sys::valueOf(variables, inner.substr(0, split));
        if (value.empty() && split != std::string::npos)
            value = inner.substr(split + 2).starts_with('$')
                        ? sys::valueOf(variables, inner.substr(split + 3))
                        : inner.substr(split + 2);
        const std::string quoted = text::encodeJson(value);
        content.replace(open, inner.size() + 6, quoted, 1, quoted.size() - 2);
        open = content.find("{var:", open + quoted.size() - 2);
    }
    return content;
}

std::string shortPath(const std::string& path, const sys::Caller& caller)
{
    const std::string home = caller.home();
    return home.size() > 1 && sys::isWithin(path, home) ? '~' + path.substr(home.size()) : path;
}

} // namespace paddock::agents
