#include "core/files/git/config.h"

#include "core/base/text/git_quote.h"
#include "core/base/text/words.h"
#include "core/files/git/library.h"
#include "core/files/secret_scan/finder.h"

#include "core/base/text/urls.h"
#include <algorithm>
#include <git2/config.h>
#include <memory>

namespace paddock::git {
namespace {

bool mayHoldSecret(std::string_view name)
{
    const auto key = name.substr(name.rfind('.') + 1);
    const auto words = {"token",       "pass",       "secret", "apikey",
                        "extraheader", "cookiefile", "sslkey", "signingkey"};
    return name.starts_with("credential.") ||
           std::ranges::any_of(words, [&](const char* word) { return key.contains(word); });
}

/// Such as an alias that sends a header, or an address with a token in its query.
bool spellsOutSecret(const Setting& setting)
{
    const auto line =
        text::withoutUrlCredentials(setting.name) + " = " + text::withoutUrlCredentials(setting.value);
    // Branches and submodules are named by the user, and git needs their settings.
    const bool isStructure = setting.name.starts_with("branch.") || setting.name.ends_with(".fetch");
    // An address may have an id in it that looks like a key.
    const bool isAddress = setting.name.ends_with("url") || setting.name.ends_with("insteadof") ||
                           setting.name.starts_with("remote.") || setting.name.starts_with("submodule.") ||
                           setting.name.starts_with("core.");
    return !isStructure &&
           (!secret_scan::findSecrets(line, secret_scan::Reading::Text).empty() ||
            (!isAddress && !secret_scan::findSecrets(text::withoutUrlCredentials(setting.value),
                                                     secret_scan::Reading::Settings)
                                .empty()));
}

bool isForDecrypting(std::string_view name)
{
    return (name.starts_with("filter.") || name.starts_with("diff.") || name.starts_with("merge.")) &&
           namesEncryption(name);
}

} // namespace

bool namesEncryption(std::string_view text)
{
    return text.contains("crypt") || text.contains("sops");
}

Result<std::vector<Setting>> readConfig(const std::string& path)
{
    startLibrary();
    git_config* opened = nullptr;
    if (::git_config_open_ondisk(&opened, path.c_str()) < 0)
        return fail(libraryError("reading " + path));
    const std::unique_ptr<git_config, void (*)(git_config*)> config(opened, ::git_config_free);

    std::vector<Setting> settings;
    const auto collect = [](const git_config_entry* entry, void* list) {
        static_cast<std::vector<Setting>*>(list)->push_back(
            {entry->name, entry->value ? entry->value : "true", entry->include_depth > 0});
        return 0;
    };
    if (::git_config_foreach(config.get(), collect, &settings) < 0)
        return fail(libraryError("reading " + path));
    return settings;
}

std::string configForSandbox(const std::vector<Setting>& settings, InSandbox use)
{
    std::string out;
    std::string section;
    const auto write = [&](std::string_view name, std::string_view value) {
        const auto first = name.find('.');
        const auto last = name.rfind('.');
        auto header = "[" + std::string(name.substr(0, first));
        if (first != last)
            header += " " + text::quotedForGit(
                                text::withoutUrlCredentials(name.substr(first + 1, last - first - 1)));
        if (header != section)
            out += (section = header) + "]\n";
        out.append("\t").append(name.substr(last + 1)).append(" = ");
        out += text::quotedForGit(text::withoutUrlCredentials(value)) + "\n";
    };
    for (const auto& setting : settings) {
        const auto& [name, value, included] = setting;
        const bool placesCheckout = name == "core.worktree" || name == "core.bare";
        // The sandbox's own settings name a copy of the ignore file that counts outside the sandbox.
        const bool staysOutside = name == "core.fsmonitor" || name == "core.excludesfile";
        if (!included && !mayHoldSecret(name) && !name.ends_with(".gpgsign") && !staysOutside &&
            !(use.standalone && placesCheckout) && (use.decrypts || !isForDecrypting(name)) &&
            !spellsOutSecret(setting))
            write(name, value);
    }
    for (const char* name : {"commit.gpgsign", "tag.gpgsign", "tag.forcesignannotated", "push.gpgsign"})
        write(name, "false");
    return out;
}

bool isDotGit(std::string_view name)
{
    if (name.size() < 4 || (name[0] != '.' && name[3] != '~'))
        return false;
    // FAT and NTFS drop final dots and spaces, and know the folder by a short name too.
    const auto plain = text::lowerAscii(name.substr(0, name.find_last_not_of(". ") + 1));
    return plain == ".git" || plain == "git~1";
}

} // namespace paddock::git
