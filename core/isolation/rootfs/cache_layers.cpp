#include "core/isolation/rootfs/cache_layers.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/isolation/rootfs/machine_mounts.h"

#include "core/base/text/proc.h"
#include <algorithm>
#include <dirent.h>
#include <mutex>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

constexpr std::string_view syncedStamp = "synced\n";
constexpr int deepestLayer = 64;

/// The times of a cache's top folders. Every cache adds or removes an entry in one of them when it changes,
/// if only a temporary file, and looking deeper would slow each start.
std::string outlineOf(const std::string& cache)
{
    constexpr std::size_t mostFolders = 48;
    std::string outline;
    std::vector<std::pair<std::string, int>> folders{{cache, 0}};
    for (std::size_t at = 0; at < folders.size(); ++at) {
        const auto [path, depth] = folders[at];
        struct stat status{};
        ::stat(path.c_str(), &status);
        outline +=
            std::to_string(status.st_ctim.tv_sec) + '.' + std::to_string(status.st_ctim.tv_nsec) + '\n';
        if (depth == 2 || status.st_size > 4096 || folders.size() >= mostFolders)
            continue;
        if (const auto folder = sys::openFolder(path))
            for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
                if (entry.type == DT_DIR && folders.size() < mostFolders)
                    folders.emplace_back(sys::joinPath(path, entry.name), depth + 1);
    }
    return outline;
}

/// Leaves only what the sandbox added and the machine does not have. The layer is a sandbox's work, so it
/// is walked by descriptor; a tree that is too deep, or cannot be read, is an error.
Result<> dropOutdated(int upper, int machine, const std::string& at, const std::vector<std::string>& beneath)
{
    if (std::ranges::count(at, '/') > deepestLayer)
        return fail(Error::Code::Limit, "the layer is too deep");
    // Go makes its cache read-only.
    ::fchmod(upper, TRY(sys::statAt(upper)).st_mode | S_IRWXU);
    for (const auto& entry : TRY(sys::listFolder(upper))) {
        const std::string path = sys::joinPath(sys::fdPath(upper), entry.name);
        const auto isMarked = [&](const char* mark) {
            return ::lgetxattr(path.c_str(), mark, nullptr, 0) >= 0;
        };
        const auto isBeneath = [&](const std::string& layer) {
            const auto top = sys::openFolder(layer);
            return top && sys::openBeneath(top->get(), sys::joinPath(at, entry.name), O_PATH | O_NOFOLLOW);
        };
        const auto theirs = sys::statAt(machine, entry.name);
        if (theirs && S_ISDIR(theirs->st_mode) && entry.type == DT_DIR && !isMarked("user.overlay.opaque")) {
            const auto below = TRY(sys::openBeneath(upper, entry.name, O_RDONLY | O_DIRECTORY));
            const auto machineBelow = TRY(sys::openBeneath(machine, entry.name, O_PATH | O_DIRECTORY));
            TRY(dropOutdated(below.get(), machineBelow.get(), sys::joinPath(at, entry.name), beneath));
        } else if (theirs || entry.type == DT_CHR ||
                   (isMarked(originAttribute) && std::ranges::none_of(beneath, isBeneath))) {
            // The last is what is left of something that the machine has deleted: part of a package, at best.
            TRY(sys::removeTree(path));
        }
    }
    return {};
}

Result<> refreshLayer(const std::string& source, const std::string& outline, const std::string& upper,
                      const std::vector<std::string>& beneath)
{
    const std::string record = sys::parentPath(upper) + "/outline";
    if (sys::readFile(record).value_or("") == outline)
        return {};
    const auto machine = TRY(sys::openFolder(source));
    if (const auto top = sys::openFolder(upper);
        !top || !dropOutdated(top->get(), machine.get(), "", beneath))
        TRY(sys::removeTree(upper));
    TRY(sys::makeFolders(sys::parentPath(upper)));
    TRY(sys::makeFolders(upper, 0755));
    return sys::replaceFile(record, outline, 0600, sys::Durability::Unsynced);
}

} // namespace

std::string cachePartFor(const std::string& source)
{
    return std::string(cachesFolder) + "/layers/" + digest::sha256(source).substr(0, 12) + "/upper";
}

bool cachesAreWhole(const std::string& folder)
{
    const auto stamp = sys::readFile(folder + "/stamp");
    return stamp && (*stamp == syncedStamp || *stamp == text::bootId());
}

Result<> dropTornCaches(const std::string& folder, const std::string& spared)
{
    if (const auto layers = sys::openFolder(folder + "/layers"))
        for (const auto& entry : TRY(sys::listFolder(layers->get())))
            if (entry.name != sys::baseName(sys::parentPath(cachePartFor(spared))))
                TRY(sys::removeTree(folder + "/layers/" + entry.name));
    return {};
}

Result<sys::UniqueFd> beginUseOfCaches(const std::string& folder)
{
    const std::string path = folder + "/stamp";
    TRY(sys::makeFolders(folder));
    // Synced only if it replaces a promise that is about to become untrue.
    if (const auto stamp = sys::readFile(path).value_or(""); stamp != text::bootId())
        TRY(sys::replaceFile(path, text::bootId(), 0600,
                             stamp == syncedStamp ? sys::Durability::Synced : sys::Durability::Unsynced));
    return sys::openAt(AT_FDCWD, path, O_WRONLY);
}

void endUseOfCaches(const sys::UniqueFd& stamp)
{
    if (stamp && ::syncfs(stamp.get()) == 0 && ::ftruncate(stamp.get(), 0) == 0)
        ignore(sys::writeAll(stamp.get(), syncedStamp));
}

Result<> yieldToMachine(const std::string& source, const std::string& own,
                        const std::vector<std::string>& beneath, std::size_t kept)
{
    const std::string outline = outlineOf(source);
    {
        // Other sandboxes may have these mounted, but the machine has just changed a lower layer of theirs
        // too.
        static std::mutex oneAtATime;
        const std::scoped_lock lock(oneAtATime);
        for (std::size_t at = 0; at < kept; ++at)
            TRY(refreshLayer(source, outline, beneath[at], {}));
    }
    return refreshLayer(source, outline, own, beneath);
}

} // namespace paddock::rootfs
