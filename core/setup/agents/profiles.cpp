#include "core/setup/agents/profiles.h"

#include "core/base/resources/resources.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/setup/agents/profile_file.h"
#include "core/setup/agents/regular_file.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

namespace paddock::agents {
namespace {

constexpr std::string_view profileSuffix = ".toml";
constexpr std::size_t largestProfile = 256 << 10;

std::string idOf(std::string_view path)
{
    const std::string name = sys::baseName(path);
    return text::lowerAscii(name.substr(0, name.size() - profileSuffix.size()));
}

/// Their paths by id.
std::map<std::string, std::string> usersProfiles(const std::string& configFolder)
{
    std::map<std::string, std::string> found;
    const std::string folder = configFolder + "/agents";
    if (const auto opened = sys::openFolder(folder))
        for (const auto& entry : sys::listFolder(opened->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (entry.name.ends_with(profileSuffix) && !entry.name.starts_with('.'))
                found.emplace(idOf(entry.name), sys::joinPath(folder, entry.name));
    found.erase(std::string(shellId));
    return found;
}

/// Every start asks for all of them, to know the logins.
Result<Profile> shippedProfile(const std::string& id)
{
    static std::recursive_mutex mutex;
    static std::map<std::string, Result<Profile>> parsed;
    const std::scoped_lock lock(mutex);
    if (const auto known = parsed.find(id); known != parsed.end())
        return known->second;
    for (const auto& file : resources::under("agents/"))
        if (idOf(file.name) == id)
            return parsed[id] = parseProfile(file.content, std::string(file.name), shippedProfile);
    return fail(Error::Code::NotFound, "Paddock ships no profile \"" + text::visible(id) + "\"");
}

Result<Profile> usersProfile(const std::string& path)
{
    const auto content = readRegularFile(path, largestProfile);
    if (!content)
        return fail(Error::Code::Invalid, content.error().message());
    auto profile = TRY(parseProfile(*content, path, shippedProfile));
    profile.file = path;
    profile.tried.clear();
    return profile;
}

} // namespace

Words profileIds(const std::string& configFolder)
{
    std::set<std::string> ids;
    for (const auto& file : resources::under("agents/"))
        ids.insert(idOf(file.name));
    for (const auto& [id, path] : usersProfiles(configFolder))
        ids.insert(id);
    Words sorted(ids.begin(), ids.end());
    sorted.emplace_back(shellId);
    return sorted;
}

Result<Profile> findProfile(const std::string& configFolder, const std::string& id)
{
    if (id == shellId)
        return Profile{.id = id, .name = "A shell"};
    const auto own = usersProfiles(configFolder);
    auto profile = own.contains(id) ? usersProfile(own.at(id)) : shippedProfile(id);
    if (!profile && profile.error().code() == Error::Code::NotFound)
        return fail(Error::Code::Invalid, "there is no agent \"" + text::visible(id) + "\"; choose one of " +
                                              text::visible(text::join(profileIds(configFolder), ", ")) +
                                              ", or add a profile to " + text::visible(configFolder) +
                                              "/agents");
    if (profile) {
        profile->id = id;
        if (profile->name.empty())
            profile->name = id;
    }
    return profile;
}

} // namespace paddock::agents
