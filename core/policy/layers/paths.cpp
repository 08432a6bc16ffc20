#include "core/policy/layers/paths.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/files/git/patterns.h"
#include "core/policy/model/devices.h"

#include <dirent.h>
#include <glob.h>
#include <map>
#include <span>

namespace paddock::layers {
namespace {

/// Each is a mount of its own.
constexpr std::size_t mostMatches = 500;

struct Search {
    std::vector<git::Patterns> patterns;
    std::vector<bool> matched;
    std::vector<std::string> paths;
};

void searchMerged(Search& search, const std::vector<sys::UniqueFd>& folders, const std::string& prefix,
                  bool covered)
{
    // The topmost entry of each name stands. A whiteout is a character device, and so is left out below.
    std::map<std::string, unsigned char> entries;
    for (const auto& folder : folders)
        for (auto& entry : sys::listFolder(folder.get()).value_or(std::vector<sys::FolderEntry>{}))
            entries.try_emplace(std::move(entry.name), entry.type);

    for (const auto& [name, type] : entries) {
        const std::string path = sys::joinPath(prefix, name);
        if ((type != DT_DIR && type != DT_REG) || path.size() > 2000 || search.paths.size() > mostMatches)
            continue;
        bool matches = false;
        for (std::size_t at = 0; at < search.patterns.size(); ++at)
            if (search.patterns[at].match(path, type == DT_DIR).value_or(false))
                search.matched[at] = matches = true;
        // "folder/**" matches all that is in the folder, now or later, which is to say the folder.
        for (std::size_t at = 0; type == DT_DIR && at < search.patterns.size(); ++at)
            if (search.patterns[at].match(path + "/\x01", false).value_or(false) &&
                search.patterns[at].match(path + "/\x02/\x01", false).value_or(false))
                search.matched[at] = matches = true;
        if (matches && !covered)
            search.paths.push_back(path);
        if (type != DT_DIR || name == ".git")
            continue;
        std::vector<sys::UniqueFd> children;
        for (const auto& folder : folders)
            if (auto child = sys::openBeneath(folder.get(), name, O_RDONLY | O_DIRECTORY))
                children.push_back(std::move(*child));
        searchMerged(search, children, path, covered || matches);
    }
}

} // namespace

Result<std::vector<std::string>> matchingPaths(const std::vector<std::string>& layers,
                                               const std::vector<std::string>& patterns,
                                               std::vector<std::string>& notices)
{
    if (patterns.empty())
        return {};
    Search search{.matched = std::vector<bool>(patterns.size())};
    for (const auto& pattern : patterns)
        search.patterns.emplace_back().add(pattern);
    std::vector<sys::UniqueFd> tops;
    for (const auto& layer : layers) {
        auto top = TRY(sys::openFolder(layer));
        tops.push_back(std::move(top));
    }
    searchMerged(search, tops, "", false);
    if (search.paths.size() > mostMatches)
        return fail(Error::Code::Limit, "files.read_only matches more than 500 separate files and folders; "
                                        "name the folders that hold them");
    for (std::size_t at = 0; at < patterns.size(); ++at)
        if (!search.matched[at])
            notices.push_back("The read_only pattern " + text::visible(patterns[at]) +
                              " matches no file or folder, so it protects nothing.");
    return std::move(search.paths);
}

std::vector<std::string> deviceNodes(const std::vector<std::string>& names, std::vector<std::string>& notices)
{
    std::vector<std::string> nodes;
    for (const auto& name : names) {
        const policy::Device& device = *policy::findDevice(name);
        const auto before = nodes.size();
        for (const auto pattern : device.nodes) {
            glob_t found{};
            if (::glob(std::string(pattern).c_str(), 0, nullptr, &found) == 0)
                for (const char* path : std::span(found.gl_pathv, found.gl_pathc))
                    if (const auto status = sys::statAt(AT_FDCWD, path); status && S_ISCHR(status->st_mode))
                        nodes.emplace_back(path);
            ::globfree(&found);
        }
        if (nodes.size() == before)
            notices.push_back("The device \"" + name + "\" was asked for, but this machine has none.");
    }
    return nodes;
}

} // namespace paddock::layers
