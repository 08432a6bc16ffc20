#include "core/isolation/rootfs/credentials.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/isolation/rootfs/catalogue.h"

#include "core/base/text/proc.h"
#include <algorithm>
#include <dirent.h>
#include <fnmatch.h>
#include <set>
#include <span>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

/// Adds the paths beneath `top`/`parent` that match. No link is followed: in a layer, a folder in its
/// place would hide it.
void addMatches(std::vector<std::string>& found, int top, const std::string& parent,
                std::span<const std::string> pattern)
{
    std::vector<std::string> names;
    if (!pattern.front().contains('*'))
        names.push_back(pattern.front());
    else if (const auto folder = sys::openBeneath(top, parent.empty() ? "." : parent, O_RDONLY | O_DIRECTORY))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (::fnmatch(pattern.front().c_str(), entry.name.c_str(), 0) == 0)
                names.push_back(entry.name);
    for (const auto& name : names) {
        const std::string path = sys::joinPath(parent, name);
        struct stat status{};
        if (::fstatat(top, path.c_str(), &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (pattern.size() == 1)
            found.push_back(path);
        else if (S_ISDIR(status.st_mode))
            addMatches(found, top, path, pattern.subspan(1));
    }
}

} // namespace

Credentials::Credentials(const sys::Caller& caller, std::string folder) : m_folder(std::move(folder))
{
    for (const auto& path : listedPaths(caller, "tools.deep_credentials"))
        if (const auto parent = sys::realPath(sys::parentPath(path)))
            m_fullPaths.push_back(sys::joinPath(*parent, sys::baseName(path)));
}

bool Credentials::isName(const std::string& name)
{
    return matchesListed("tools.credentials", name);
}

Result<std::string> Credentials::coverFor(const std::string& source)
{
    static const auto patterns = [] {
        std::vector<std::vector<std::string>> split;
        for (const auto& pattern : listed("tools.deep_credentials"))
            if (!pattern.starts_with('$'))
                split.push_back(text::split(pattern, '/'));
        return split;
    }();
    const auto top = TRY(sys::openFolder(source));
    std::vector<std::string> deep;
    for (const auto& pattern : patterns)
        addMatches(deep, top.get(), "", pattern);
    for (const auto& path : m_fullPaths)
        if (sys::isWithin(sys::parentPath(path), source))
            addMatches(deep, top.get(), "", text::split(path.substr(source.size()), '/'));
    if (!deep.empty())
        return layerHiding(deep);
    if (!m_usual)
        m_usual = TRY(layerHiding({}));
    return *m_usual;
}

Result<std::string> Credentials::layerHiding(const std::vector<std::string>& paths) const
{
    std::set<std::string> hidden(paths.begin(), paths.end());
    hidden.insert(listed("tools.credentials").begin(), listed("tools.credentials").end());
    // A layer is not synced, so one from before a crash of the machine may be incomplete.
    const auto key = text::bootId() + text::join({hidden.begin(), hidden.end()}, "//");
    std::string layer = sys::joinPath(m_folder, digest::sha256(key).substr(0, 16));
    if (sys::exists(layer))
        return layer;

    const std::string draft = layer + "-" + sys::randomHex(4);
    for (const auto& path : hidden) {
        const std::string whiteout = sys::joinPath(draft, path);
        TRY(sys::makeFolders(sys::parentPath(whiteout), 0755));
        TRY(check(::mknod(whiteout.c_str(), S_IFCHR, 0), "making the whiteout", whiteout));
    }
    // Another start may have made the same layer meanwhile.
    if (::rename(draft.c_str(), layer.c_str()) < 0 && errno != ENOTEMPTY && errno != EEXIST)
        return failErrno("saving", layer);
    ignore(sys::removeTree(draft));
    return layer;
}

} // namespace paddock::rootfs
