#include "core/files/git/users_settings.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"

#include "core/base/text/urls.h"
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <mutex>
#include <pwd.h>
#include <ranges>
#include <set>

namespace paddock::git {
namespace {

constexpr int listingTimeoutMs = 30'000;
constexpr std::size_t mostFoldersRemembered = 256;
/// Covers a file of settings that no earlier answer named, such as a new one of the system's.
constexpr auto answerLife = std::chrono::minutes(1);

/// What agents write into a project for themselves, and cannot be told to put elsewhere.
constexpr const char* agentCaches = ".aider.tags.cache.v*/\n";

struct RememberedSettings {
    std::shared_ptr<const UsersSettings> settings;
    std::set<std::string> sources;
    std::chrono::steady_clock::time_point asked;
};

/// A file that is not there, or not for this user, is empty to git too.
Result<std::string> textOrNothing(const std::string& path)
{
    struct stat status{};
    auto content = ::stat(path.c_str(), &status) < 0 ? Result<std::string>(failErrno("reading", path))
                   : S_ISREG(status.st_mode)         ? sys::readFile(path)
                                                     : std::string();
    const auto absences = {ENOENT, ENOTDIR, EACCES, ELOOP, ENAMETOOLONG, 0};
    if (!content && std::ranges::find(absences, content.error().errnum()) != absences.end())
        return std::string();
    return content;
}

Result<std::size_t> stampOfFiles(const std::set<std::string>& files)
{
    std::string all;
    for (const auto& file : files)
        all.append(file).append(1, '\0').append(TRY(textOrNothing(file))).push_back('\0');
    return std::hash<std::string>()(all);
}

/// The folder that a file in `folder` names after `prefix`, or `otherwise`.
Result<std::string> folderNamedBy(const std::string& folder, const char* name, std::string_view prefix,
                                  const std::string& otherwise)
{
    const auto content = TRY(textOrNothing(sys::joinPath(folder, name)));
    if (content.empty() || !content.starts_with(prefix))
        return otherwise;
    return (std::filesystem::path(folder) / text::trim(std::string_view(content).substr(prefix.size())))
        .string();
}

/// Empty if git is missing or refuses.
Result<std::optional<std::vector<UsersSettings::Entry>>> listedByGit(const std::string& folder,
                                                                     const sys::Environment& environment)
{
    const auto program = sys::findProgram("git", sys::valueOf(environment, "PATH") + ":/usr/bin:/bin");
    if (!program)
        return std::nullopt;
    const auto listing = TRY(sys::capture({.argv = {*program, "config", "--list", "--show-origin", "-z"},
                                           .environment = environment,
                                           .folder = sys::isFolder(folder) ? folder : "/"},
                                          listingTimeoutMs, 64 << 20));
    if (listing.status != 0)
        return std::nullopt;
    std::vector<UsersSettings::Entry> entries;
    const auto parts = text::split(listing.output, '\0');
    for (std::size_t at = 0; at + 1 < parts.size(); at += 2) {
        const auto& entry = parts[at + 1];
        const auto newline = entry.find('\n');
        entries.push_back(
            {entry.substr(0, newline), newline == entry.npos ? "true" : entry.substr(newline + 1),
             parts[at].starts_with("file:") ? (std::filesystem::path(folder) / parts[at].substr(5)).string()
                                            : std::string()});
    }
    return entries;
}

std::vector<UsersSettings::Entry> readWithoutGit(const std::vector<std::string>& files)
{
    std::vector<UsersSettings::Entry> entries;
    for (const auto& file : files)
        if (sys::exists(file))
            for (auto& setting : readConfig(file).value_or(std::vector<Setting>()))
                entries.push_back({std::move(setting.name), std::move(setting.value), file});
    return entries;
}

Result<RememberedSettings> askForSettings(const std::string& folder, const sys::Environment& environment)
{
    const auto variable = [&](const char* name, const std::string& otherwise) {
        auto value = sys::valueOf(environment, name);
        return value.empty() ? otherwise : value;
    };
    UsersSettings settings{.home = variable("HOME", "/nonexistent")};
    const auto xdg = variable("XDG_CONFIG_HOME", settings.home + "/.config") + "/git";
    std::vector<std::string> usual{variable("GIT_CONFIG_SYSTEM", "/etc/gitconfig"),
                                   variable("GIT_CONFIG_GLOBAL", xdg + "/config"),
                                   variable("GIT_CONFIG_GLOBAL", settings.home + "/.gitconfig")};
    std::set<std::string> sources{folder + "/.git", folder + "/.git/HEAD"};
    if (const auto own = TRY(folderNamedBy(folder, ".git", "gitdir: ", folder + "/.git"));
        sys::exists(own + "/HEAD")) {
        settings.commonFolder = TRY(folderNamedBy(own, "commondir", "", own));
        usual.insert(usual.end(), {settings.commonFolder + "/config", own + "/config.worktree"});
        // An include can depend on the branch.
        sources.insert(
            {own + "/HEAD", own + "/reftable/tables.list", settings.commonFolder + "/info/exclude"});
        settings.localIgnores = TRY(textOrNothing(settings.commonFolder + "/info/exclude"));
    }
    settings.files.insert(usual.begin(), usual.end());

    auto listed = TRY(listedByGit(folder, environment));
    settings.entries = listed ? std::move(*listed) : readWithoutGit(usual);
    for (const auto& [name, value, file] : settings.entries) {
        if (!file.empty())
            settings.files.insert(file);
        if (name.starts_with("include") && name.ends_with(".path"))
            settings.files.insert(settings.expand(value, sys::parentPath(file)));
    }
    sources.insert(settings.files.begin(), settings.files.end());
    const auto* named = settings.find("core.excludesfile");
    const auto ignoreFile = named ? settings.expand(*named, folder) : xdg + "/ignore";
    sources.insert(ignoreFile);
    auto rules = TRY(textOrNothing(ignoreFile));
    if (rules.starts_with("\xef\xbb\xbf"))
        rules.erase(0, 3);
    settings.globalIgnores = agentCaches + rules;
    settings.stamp = TRY(stampOfFiles(sources));
    return RememberedSettings{std::make_shared<const UsersSettings>(std::move(settings)), std::move(sources),
                              std::chrono::steady_clock::now()};
}

/// Whether a setting that a variable gives can bear on a review, and holds no secret.
bool isStorableSetting(const std::string& name)
{
    const auto sections = {"core.",   "include.", "includeif.", "safe.", "hook.",   "alias.",
                           "filter.", "diff.",    "merge.",     "user.", "author.", "committer."};
    return std::ranges::any_of(
        sections, [lower = text::lowerAscii(name)](auto start) { return lower.starts_with(start); });
}

} // namespace

sys::Environment settingsVariables(const sys::Environment& environment, const std::string& project)
{
    sys::Environment kept;
    for (const char* name : {"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM",
                             "GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM", "GIT_EXEC_PATH"})
        if (const auto found = environment.find(name); found != environment.end())
            kept.insert(*found);

    auto folders = text::split(sys::valueOf(environment, "PATH"), ':');
    folders.insert(folders.end(), {"/usr/bin", "/bin"});
    std::ranges::stable_partition(folders, [&](const std::string& folder) {
        return folder.starts_with('/') && !sys::isWithin(folder, project);
    });
    kept["PATH"] = text::join(folders, ":");

    const auto given = std::strtoul(sys::valueOf(environment, "GIT_CONFIG_COUNT").c_str(), nullptr, 10);
    for (std::size_t at = 0, next = 0; at < std::min(given, environment.size()); ++at) {
        const auto name = sys::valueOf(environment, "GIT_CONFIG_KEY_" + std::to_string(at));
        if (!isStorableSetting(name))
            continue;
        kept["GIT_CONFIG_KEY_" + std::to_string(next)] = name;
        kept["GIT_CONFIG_VALUE_" + std::to_string(next)] =
            text::withoutUrlCredentials(sys::valueOf(environment, "GIT_CONFIG_VALUE_" + std::to_string(at)));
        kept["GIT_CONFIG_COUNT"] = std::to_string(++next);
    }
    return kept;
}

Result<std::shared_ptr<const UsersSettings>> UsersSettings::in(const std::string& folder,
                                                               const sys::Environment& environment)
{
    // Starting git takes as long as the rest of a start's plan, or of a look at a review.
    static std::mutex mutex;
    static std::map<std::pair<std::string, sys::Environment>, RememberedSettings> answers;
    const std::pair key(folder, environment);
    RememberedSettings answer;
    if (const std::scoped_lock lock(mutex); answers.contains(key))
        answer = answers.at(key);
    if (answer.settings && std::chrono::steady_clock::now() - answer.asked < answerLife &&
        TRY(stampOfFiles(answer.sources)) == answer.settings->stamp)
        return answer.settings;

    answer = TRY(askForSettings(folder, environment));
    const std::scoped_lock lock(mutex);
    if (answers.size() >= mostFoldersRemembered)
        answers.clear();
    answers.insert_or_assign(key, answer);
    return answer.settings;
}

const std::string* UsersSettings::find(std::string_view name) const
{
    for (const auto& entry : std::views::reverse(entries))
        if (entry.name == name)
            return &entry.value;
    return nullptr;
}

bool UsersSettings::isOn(std::string_view name) const
{
    const auto* found = find(name);
    const auto value = found ? text::lowerAscii(*found) : std::string();
    return value == "true" || value == "yes" || value == "on" || std::strtol(value.c_str(), nullptr, 10) != 0;
}

std::string UsersSettings::expand(const std::string& path, const std::string& from) const
{
    if (constexpr std::string_view optional = ":(optional)"; path.starts_with(optional))
        return expand(path.substr(optional.size()), from);
    if (!path.starts_with('~'))
        return (std::filesystem::path(from) / path).string();
    const auto slash = std::min(path.find('/'), path.size());
    if (slash == 1)
        return home + path.substr(slash);
    std::vector<char> buffer(1 << 16);
    passwd user{};
    passwd* found = nullptr;
    ::getpwnam_r(path.substr(1, slash - 1).c_str(), &user, buffer.data(), buffer.size(), &found);
    return found ? found->pw_dir + path.substr(slash) : sys::joinPath(from, path);
}

} // namespace paddock::git
