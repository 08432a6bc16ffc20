#include "core/isolation/rootfs/settings.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/isolation/rootfs/catalogue.h"
#include "core/isolation/rootfs/environment.h"
#include "core/isolation/rootfs/urls.h"

#include <algorithm>
#include <sstream>
#include <toml++/toml.h>

namespace paddock::rootfs {
namespace {

std::string readSettingsFile(const std::string& path)
{
    return sys::exists(path) ? sys::readFile(path, 256 << 10).value_or("") : "";
}

std::string keyOfLine(std::string_view line)
{
    std::string key = text::lowerAscii(text::trim(line.substr(0, line.find('='))));
    std::ranges::replace(key, '_', '-');
    return key;
}

/// For files of "key = value" lines. In those with sections, an indented line continues a value.
std::string keptLines(const std::string& content, const std::string& keys)
{
    std::string kept;
    std::string section;
    bool inSections = false;
    bool keeping = false;
    for (const auto& line : text::split(content, '\n')) {
        const auto trimmed = text::trim(line);
        if (trimmed.empty() || trimmed.starts_with('#') || trimmed.starts_with(';'))
            continue;
        if (trimmed.starts_with('[')) {
            section = std::string(trimmed) + '\n';
            inSections = true;
            keeping = false;
            continue;
        }
        const bool continues = inSections && (line[0] == ' ' || line[0] == '\t') && !trimmed.contains('=');
        if (!continues)
            keeping = matchesListed(keys, keyOfLine(line));
        if (const auto clean = withoutCredentials(line); keeping && clean)
            kept += std::exchange(section, {}) + *clean + '\n';
        else if (!continues)
            keeping = false;
    }
    return kept;
}

/// Returns whether anything is left of the node. `wanted` says that a key above it is listed.
bool pruneToml(toml::node& node, const std::string& path, const std::string& keys, bool wanted)
{
    wanted = wanted || matchesListed(keys, path);
    if (auto* table = node.as_table()) {
        for (auto entry = table->begin(); entry != table->end();) {
            const std::string name(entry->first.str());
            const bool keep =
                !looksSecret(name) && pruneToml(entry->second, sys::joinPath(path, name), keys, wanted);
            entry = keep ? std::next(entry) : table->erase(entry);
        }
        return !table->empty();
    }
    if (auto* array = node.as_array()) {
        for (auto item = array->begin(); item != array->end();)
            item = pruneToml(*item, path, keys, wanted) ? std::next(item) : array->erase(item);
        return !array->empty();
    }
    if (auto* string = node.as_string(); string && wanted) {
        const auto clean = withoutCredentials(string->get());
        string->get() = clean.value_or("");
        return clean.has_value();
    }
    return wanted;
}

std::string keptToml(const std::string& content, const std::string& keys)
{
    try {
        toml::table table = toml::parse(content);
        std::ostringstream kept;
        if (pruneToml(table, "", keys, false))
            kept << table << '\n';
        return kept.str();
    } catch (const toml::parse_error&) {
        // The tool tells the user about that outside the sandbox.
        return {};
    }
}

std::string configuredPnpmStore(const sys::Caller& caller)
{
    for (const char* name : {"$npm_config_store_dir", "$NPM_CONFIG_STORE_DIR", "$pnpm_config_store_dir"})
        if (auto store = expandPath(caller, name); !store.empty())
            return store;
    for (const auto& file : listedPaths(caller, "settings_files.npm"))
        for (const auto& line : text::split(readSettingsFile(file), '\n'))
            if (line.contains('=') && keyOfLine(line) == "store-dir")
                return expandPath(caller, std::string(text::trim(line.substr(line.find('=') + 1))));
    return {};
}

} // namespace

std::string pnpmStoreFor(const sys::Caller& caller, const std::string& project)
{
    if (auto store = configuredPnpmStore(caller); !store.empty())
        return store;
    // For a project on another disk than the home, pnpm keeps a store as near that disk's top as it can.
    const auto deviceOf = [](const std::string& path) {
        return sys::statAt(AT_FDCWD, path + "/.").value_or((struct stat){}).st_dev;
    };
    std::string store;
    if (const auto device = deviceOf(project); device != deviceOf(caller.home()))
        for (auto folder = sys::parentPath(project); folder.size() > 1 && deviceOf(folder) == device;
             folder = sys::parentPath(folder))
            if (sys::isFolder(folder + "/.pnpm-store"))
                store = folder + "/.pnpm-store";
    if (store.empty())
        store = expandPath(caller, "$PNPM_HOME/store");
    return store.empty() ? expandPath(caller, "$XDG_DATA_HOME/pnpm/store") : store;
}

std::map<std::string, std::string> carriedSettings(const sys::Caller& caller, const std::string& pnpmStore)
{
    std::map<std::string, std::string> files;
    const auto carry = [&](const std::string& tool, const auto& filter) {
        for (const auto& path : listedPaths(caller, "settings_files." + tool)) {
            const std::string content = readSettingsFile(path);
            files[path] = content.empty() ? "" : filter(content, "settings_keys." + tool);
        }
    };
    for (const char* tool : {"npm", "pip", "go"})
        carry(tool, keptLines);
    for (const char* tool : {"cargo", "uv", "mise"})
        carry(tool, keptToml);
    // Not in .npmrc, where npm would warn of an unknown key. From version 11, pnpm reads the second file.
    files[expandPath(caller, "$XDG_CONFIG_HOME/pnpm/rc")] += "store-dir=" + pnpmStore + '\n';
    files[expandPath(caller, "$XDG_CONFIG_HOME/pnpm/config.yaml")] = "storeDir: " + pnpmStore + '\n';
    return files;
}

} // namespace paddock::rootfs
