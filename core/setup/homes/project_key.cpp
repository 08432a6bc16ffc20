#include "core/setup/homes/project_key.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/json.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/files/git/folders.h"
#include "core/files/tree/tree.h"

#include "core/base/text/urls.h"
#include <mutex>
#include <nlohmann/json.hpp>

namespace paddock::homes {
namespace {

constexpr int identityVersion = 1;

/// Empty if nothing is there. An inode's number is used again at once, so it serves only where the file
/// system keeps no time of birth.
std::string birthOf(const std::string& path)
{
    struct statx status{};
    if (::statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME | STATX_INO, &status) < 0)
        return {};
    if ((status.stx_mask & STATX_BTIME) == 0)
        return std::to_string(status.stx_ino);
    return std::to_string(status.stx_btime.tv_sec) + '.' + std::to_string(status.stx_btime.tv_nsec);
}

std::string originOf(const std::string& config)
{
    for (const auto& setting : git::readConfig(config).value_or(std::vector<git::Setting>()))
        if (setting.name == "remote.origin.url")
            return digest::sha256(text::withoutUrlCredentials(setting.value));
    return {};
}

struct Identity {
    std::string folder;
    std::string git;
    std::string origin;
    std::string configTime; ///< Of the file that `origin` was read from.
    std::string state;      ///< The birth of the folder that this is stored in.

    bool operator==(const Identity&) const = default;
};

std::optional<Identity> loadIdentity(const std::string& path)
{
    const Json stored = text::decodeJson(sys::readFile(path).value_or("")).value_or(Json());
    if (!stored.is_object() || stored.value("version", Json()) != identityVersion)
        return std::nullopt;
    const auto field = [&](const char* name) {
        const Json value = stored.value(name, Json());
        return value.is_string() ? value.get<std::string>() : "";
    };
    return Identity{field("folder"), field("git"), field("origin"), field("config_time"), field("state")};
}

Result<> saveIdentity(const std::string& path, const Identity& identity)
{
    return sys::replaceFile(path, text::encodeJson({{"version", identityVersion},
                                                    {"folder", identity.folder},
                                                    {"git", identity.git},
                                                    {"origin", identity.origin},
                                                    {"config_time", identity.configTime},
                                                    {"state", identity.state}}));
}

std::string folderOfKey(const std::string& stateFolder, const std::string& key)
{
    return stateFolder + "/projects/" + digest::sha256(key).substr(0, 16);
}

/// Where the repository of a linked worktree is, or empty. Any folder can claim to be one, so the repository
/// has to name it too.
std::string repositoryOfWorktree(const std::string& top)
{
    const auto folders = git::foldersOnDisk(top);
    if (!folders || sys::parentPath(folders->own) != folders->common + "/worktrees")
        return {};
    const std::string named(text::trim(sys::readFile(folders->own + "/gitdir").value_or("")));
    if (sys::realPath(sys::parentPath(named.starts_with('/') ? named : folders->own + '/' + named))
            .value_or("") != top)
        return {};
    return sys::baseName(folders->common) == ".git" ? sys::parentPath(folders->common) : folders->common;
}

} // namespace

Result<std::string> projectKey(const std::string& stateFolder, const std::string& top)
{
    // A worktree that already has a home of its own keeps it.
    const std::string own = folderOfKey(stateFolder, top);
    const std::string repository =
        sys::exists(own + "/identity.json") || sys::exists(own + "/home") ? "" : repositoryOfWorktree(top);
    const std::string& project = repository.empty() ? top : repository;
    static std::mutex oneAtATime;
    const std::scoped_lock lock(oneAtATime);
    const std::string config = project + "/.git/config";
    Identity now{.folder = birthOf(project), .git = birthOf(project + "/.git")};
    if (const auto status = sys::statAt(AT_FDCWD, config); status && S_ISREG(status->st_mode))
        now.configTime = std::to_string(tree::nanoseconds(status->st_ctim));

    for (int number = 1;; ++number) {
        std::string key = number == 1 ? project : project + '\0' + std::to_string(number);
        const std::string folder = folderOfKey(stateFolder, key);
        const auto known = loadIdentity(folder + "/identity.json");
        TRY(sys::makeFolders(folder));
        now.state = birthOf(folder);
        if (!now.configTime.empty())
            now.origin = known && known->git == now.git && known->configTime == now.configTime
                             ? known->origin
                             : originOf(config);
        // Once Paddock's own folder has been copied, as from a backup, so has the project.
        const bool cannotTell =
            !known || (known->state != now.state && (known->origin.empty() || now.origin.empty()));
        if (!cannotTell && !(known->git.empty() ? known->folder == now.folder : known->git == now.git) &&
            (now.origin.empty() || known->origin != now.origin))
            continue;
        if (known != now)
            TRY(saveIdentity(folder + "/identity.json", now));
        return key;
    }
}

std::string projectOfKey(const std::string& key)
{
    return key.substr(0, key.find('\0'));
}

} // namespace paddock::homes
