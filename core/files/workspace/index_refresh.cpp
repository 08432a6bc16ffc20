#include "core/files/workspace/index_refresh.h"

#include "core/base/sys/files.h"

#include <algorithm>
#include <unistd.h>

namespace paddock::workspace {
namespace {

constexpr std::int64_t oneSecond = 1'000'000'000;

/// Whether git outside the sandbox would take the file for unchanged without reading it.
bool isClean(const git::Index::Entry& entry, const Facts& facts)
{
    return entry.mtime == static_cast<std::uint32_t>(facts.mtime / oneSecond) &&
           (entry.mtimeNs == 0 || entry.mtimeNs == facts.mtime % oneSecond) &&
           entry.ctime == static_cast<std::uint32_t>(facts.ctime / oneSecond) &&
           entry.inode == static_cast<std::uint32_t>(facts.inode) &&
           entry.size == static_cast<std::uint32_t>(facts.size);
}

} // namespace

void refreshIndex(git::Index& index, const std::string& top, const Survey& survey)
{
    const auto uid = ::geteuid();
    const auto gid = ::getegid();
    const auto& copies = survey.manifest.entries;
    std::size_t next = 0;
    for (auto& entry : index.entries) {
        const auto path = sys::joinPath(top, entry.path);
        // The two lists are in nearly the same order, which saves most searches.
        const auto* copy =
            next < copies.size() && copies[next].path == path ? &copies[next] : survey.manifest.find(path);
        if (!copy) {
            const auto hides = [&](const HiddenFile& file) {
                return file.tracked && sys::isWithin(path, file.path);
            };
            if (std::ranges::any_of(survey.hidden, hides))
                entry.skipWorktree();
            continue;
        }
        next = copy - copies.data() + 1;
        // Git takes a file of another size for changed without reading it, unless it knows no size.
        if (copy->facts.treatment == Treatment::Given)
            entry.size = 0;
        if (copy->facts.copyInode == 0 || !isClean(entry, copy->facts))
            continue;
        entry.ctime = copy->facts.copyCtime / oneSecond;
        entry.ctimeNs = copy->facts.copyCtime % oneSecond;
        entry.inode = copy->facts.copyInode;
        entry.uid = uid;
        entry.gid = gid;
    }
}

} // namespace paddock::workspace
