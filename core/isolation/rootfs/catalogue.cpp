#include "core/isolation/rootfs/catalogue.h"

#include "core/base/resources/resources.h"

#include <algorithm>
#include <fnmatch.h>
#include <map>
#include <toml++/toml.h>

namespace paddock::rootfs {

const std::vector<std::string>& listed(const std::string& key)
{
    static const auto lists = [] {
        std::map<std::string, std::vector<std::string>> read;
        const toml::table file = toml::parse(resources::get("root.toml"));
        for (const auto& [tableName, table] : file) {
            for (const auto& [name, items] : *table.as_table()) {
                auto& list = read[std::string(tableName.str()) + '.' + std::string(name.str())];
                for (const auto& item : *items.as_array())
                    list.push_back(item.value_or(""));
            }
        }
        return read;
    }();
    static const std::vector<std::string> none;
    const auto found = lists.find(key);
    return found == lists.end() ? none : found->second;
}

bool matchesListed(const std::string& key, const std::string& name)
{
    return std::ranges::any_of(listed(key), [&](const std::string& pattern) {
        // fnmatch() converts both to wide characters first, which is most of its time.
        const auto plain = std::min(pattern.find_first_of("*?["), pattern.size());
        return name.compare(0, plain, pattern, 0, plain) == 0 &&
               ::fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME) == 0;
    });
}

std::string expandPath(const sys::Caller& caller, const std::string& path)
{
    const std::string head = path.substr(0, path.find('/'));
    const std::string top = head == "~"             ? caller.home()
                            : head.starts_with('$') ? caller.variable(head.substr(1))
                                                    : head;
    if (head.empty() || top.starts_with('/'))
        return top + path.substr(head.size());
    const auto& fallback = listed("defaults." + head.substr(1));
    return head.starts_with('$') && !fallback.empty()
               ? expandPath(caller, fallback.front() + path.substr(head.size()))
               : "";
}

std::vector<std::string> listedPaths(const sys::Caller& caller, const std::string& key)
{
    std::vector<std::string> paths;
    for (const auto& entry : listed(key))
        if (auto path = expandPath(caller, entry); !path.empty())
            paths.push_back(std::move(path));
    return paths;
}

} // namespace paddock::rootfs
