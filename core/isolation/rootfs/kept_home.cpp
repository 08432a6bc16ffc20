#include "core/isolation/rootfs/kept_home.h"

#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/files/tree/copy.h"
#include "core/files/tree/tree.h"
#include "core/isolation/rootfs/cache_layers.h"

#include <algorithm>
#include <cstdio>
#include <dirent.h>
#include <ranges>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

/// With a blueprint's layers and the machine's, a stack has to stay within what tree::Tree reads.
constexpr std::size_t mostKeptLayers = 10;
constexpr int mostOldSlots = 8;
/// In a layer that holds all earlier ones.
constexpr const char* mergedMark = "/merged";

Result<sys::UniqueFd> lockedFolder(const std::string& path, int lock)
{
    TRY(sys::makeFolders(path));
    auto folder = TRY(sys::openFolder(path));
    TRY(check(sys::retry([&] { return ::flock(folder.get(), lock); }), "locking", path));
    return folder;
}

std::vector<long> numberedIn(const std::string& path)
{
    std::vector<long> found;
    if (const auto folder = sys::openFolder(path))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (const long number = std::strtol(entry.name.c_str(), nullptr, 10); number > 0)
                found.push_back(number);
    std::ranges::sort(found, std::greater());
    return found;
}

/// Lays one layer's folder over what has been merged so far, with hard links.
Result<> mergeLayer(int from, int to)
{
    for (const auto& [name, type] : TRY(sys::listFolder(from))) {
        const std::string source = sys::joinPath(sys::fdPath(from), name);
        const std::string target = sys::joinPath(sys::fdPath(to), name);
        const auto isMarked = [&](const char* mark) {
            return ::lgetxattr(source.c_str(), mark, nullptr, 0) >= 0;
        };
        const auto there = sys::statAt(to, name);
        const bool merges =
            type == DT_DIR && there && S_ISDIR(there->st_mode) && !isMarked(tree::opaqueAttribute);
        if (there && !merges)
            TRY(sys::removeTree(target));
        if (type == DT_CHR) {
            TRY(tree::makeWhiteout(to, name));
        } else if (type != DT_DIR) {
            TRY(check(::linkat(from, name.c_str(), to, name.c_str(), 0), "merging the kept home"));
        } else {
            if (!merges)
                TRY(check(::mkdirat(to, name.c_str(), TRY(sys::statAt(from, name)).st_mode & 0777),
                          "merging the kept home"));
            // What stood here before hid the layers below, and so this must.
            if (!merges && (there || isMarked(tree::opaqueAttribute)))
                TRY(check(::lsetxattr(target.c_str(), tree::opaqueAttribute, "y", 1, 0),
                          "merging the kept home"));
            if (isMarked(originAttribute))
                ::lsetxattr(target.c_str(), originAttribute, "", 0, 0);
            const auto inner = TRY(sys::openBeneath(from, name, O_RDONLY | O_DIRECTORY));
            TRY(mergeLayer(inner.get(), TRY(sys::openBeneath(to, name, O_PATH | O_DIRECTORY)).get()));
        }
    }
    return {};
}

} // namespace

Result<sys::UniqueFd> KeptHome::lease() const
{
    return lockedFolder(m_folder, LOCK_SH);
}

std::string KeptHome::layer(long number) const
{
    return m_folder + "/layers/" + std::to_string(number);
}

std::vector<long> KeptHome::numbers() const
{
    auto found = numberedIn(m_folder + "/layers");
    const auto merged =
        std::ranges::find_if(found, [&](long number) { return sys::exists(layer(number) + mergedMark); });
    if (merged != found.end())
        found.erase(std::next(merged), found.end());
    return found;
}

std::vector<std::string> KeptHome::layersOf(const std::string& part) const
{
    std::vector<std::string> folders;
    for (const long number : numbers())
        folders.push_back(sys::joinPath(layer(number), part));
    if (!part.starts_with(cachesFolder)) {
        folders.push_back(sys::joinPath(m_folder, part));
    } else {
        // Sandboxes that ran at the same time each wrote to a numbered slot.
        for (int number = 0; number < mostOldSlots; ++number)
            if (const auto slot = m_folder + "/caches/" + std::to_string(number); cachesAreWhole(slot))
                folders.push_back(slot + part.substr(cachesFolder.size()));
    }
    std::erase_if(folders, [](const std::string& folder) { return !sys::isFolder(folder); });
    return folders;
}

Result<> KeptHome::commit(const std::function<Result<>(const std::string&)>& fill) const
{
    const std::string draft = m_folder + "/layers/draft";
    TRY(sys::removeTree(draft));
    TRY(sys::makeFolders(draft));
    auto made = [&]() -> Result<> {
        TRY(fill(draft));
        const auto layers = TRY(sys::openFolder(m_folder + "/layers"));
        TRY(check(::syncfs(layers.get()), "syncing", draft));
        TRY(sys::passPointOfNoReturn());
        const auto present = numbers();
        const std::string next = layer(present.empty() ? 1 : present.front() + 1);
        TRY(check(::rename(draft.c_str(), next.c_str()), "saving", next));
        return check(::fsync(layers.get()), "syncing", next);
    }();
    if (!made)
        ignore(sys::removeTree(draft));
    return made;
}

Result<> KeptHome::add(const std::function<Result<>(const std::string&)>& fill) const
{
    const auto alone = TRY(lockedFolder(m_folder + "/layers", LOCK_EX));
    const auto present = numbers();
    if (present.size() >= mostKeptLayers) {
        // It changes nothing that a sandbox sees, so the addition can still be called off after it.
        const sys::CancellationScope shield;
        TRY(commit([&](const std::string& draft) -> Result<> {
            const auto to = TRY(sys::openFolder(draft));
            for (const long number : std::views::reverse(present))
                TRY(mergeLayer(TRY(sys::openFolder(layer(number))).get(), to.get()));
            return sys::writeFileAt(AT_FDCWD, draft + mergedMark, "");
        }));
    }
    return commit(fill);
}

void KeptHome::sweep() const
{
    const auto counting = numbers();
    const auto all = numberedIn(m_folder + "/layers");
    if (counting.empty() || all.back() >= counting.back() || !lockedFolder(m_folder, LOCK_EX | LOCK_NB))
        return;
    // The lock has gone again: whoever takes a lease from now on does not look at these.
    for (const long number : all)
        if (number < counting.back())
            ignore(sys::removeTree(layer(number)));
}

} // namespace paddock::rootfs
