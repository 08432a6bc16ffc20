#include "core/rootfs/cache_pool.h"

#include "core/digest/sha256.h"
#include "core/rootfs/host_mounts.h"
#include "core/sys/files.h"

#include <algorithm>
#include <dirent.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <thread>
#include <unistd.h>

namespace paddock::rootfs {
namespace {

constexpr std::string_view syncedStamp = "synced\n";
constexpr int releaseWaitMs = 2000;
constexpr int deepestLayer = 64;

/// A running sandbox holds its slot exclusively, and one that is ending holds it shared.
bool lockSlot(int slot)
{
    for (int waited = 0; waited < releaseWaitMs; ++waited) {
        if (::flock(slot, LOCK_EX | LOCK_NB) == 0)
            return true;
        if (::flock(slot, LOCK_SH | LOCK_NB) < 0)
            return false;
        ::flock(slot, LOCK_UN);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return false;
}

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

/// Leaves only what the sandbox added and the host does not have. The layer is a sandbox's work, so it
/// is walked by descriptor; a tree that is too deep, or cannot be read, is an error.
Result<> yieldToHost(int upper, int host, int depth)
{
    if (depth > deepestLayer)
        return fail(Error::Code::Limit, "the layer is too deep");
    // Go makes its cache read-only.
    ::fchmod(upper, TRY(sys::statAt(upper)).st_mode | S_IRWXU);
    for (const auto& entry : TRY(sys::listFolder(upper))) {
        const std::string path = sys::joinPath(sys::fdPath(upper), entry.name);
        const auto isMarked = [&](const char* mark) {
            return ::lgetxattr(path.c_str(), mark, nullptr, 0) >= 0;
        };
        const auto theirs = sys::statAt(host, entry.name);
        if (theirs && S_ISDIR(theirs->st_mode) && entry.type == DT_DIR && !isMarked("user.overlay.opaque")) {
            const auto below = TRY(sys::openBeneath(upper, entry.name, O_RDONLY | O_DIRECTORY));
            const auto hostBelow = TRY(sys::openBeneath(host, entry.name, O_PATH | O_DIRECTORY));
            TRY(yieldToHost(below.get(), hostBelow.get(), depth + 1));
        } else if (theirs || entry.type == DT_CHR || isMarked("user.overlay.origin")) {
            // The last is what is left of something that the host has deleted: part of a package, at best.
            TRY(sys::removeTree(path));
        }
    }
    return {};
}

} // namespace

CacheSlots::~CacheSlots()
{
    bool synced = false;
    for (const auto& slot : m_used) {
        const auto folder = sys::openFolder(slot);
        if (!folder || ::flock(folder->get(), LOCK_EX | LOCK_NB) < 0)
            continue;
        synced = synced || ::syncfs(folder->get()) == 0;
        if (synced)
            ignore(sys::writeFileAt(folder->get(), "stamp", syncedStamp));
    }
}

Result<std::string> CacheSlots::lease(const std::string& pool, sys::UniqueFd& lease)
{
    constexpr int mostSlots = 4096;
    for (int number = 0; number < mostSlots; ++number) {
        std::string slot = sys::joinPath(pool, std::to_string(number));
        TRY(sys::makeFolders(slot));
        lease = TRY(sys::openFolder(slot));
        if (!lockSlot(lease.get()))
            continue;
        if (const auto stamp = sys::readFileAt(lease.get(), "stamp").value_or(""); stamp != bootId()) {
            if (stamp != syncedStamp)
                TRY(sys::removeTree(slot + "/layers"));
            // Synced only if it replaces a promise that is about to become untrue.
            TRY(sys::replaceFile(slot + "/stamp", bootId(), 0600,
                                 stamp == syncedStamp ? sys::Durability::Synced : sys::Durability::Unsynced));
        }
        const std::scoped_lock lock(m_mutex);
        std::erase_if(m_used, [](const std::string& used) { return !sys::exists(used); });
        m_used.insert(slot);
        return slot;
    }
    return fail(Error::Code::Limit,
                "no folder in " + pool + " can be locked; set PADDOCK_HOME to a folder on a local disk");
}

void announceRelease(const sys::UniqueFd& lease)
{
    if (lease)
        ::flock(lease.get(), LOCK_SH | LOCK_NB);
}

Result<std::string> layerFor(const std::string& slot, const std::string& source)
{
    std::string layer = slot + "/layers/" + digest::sha256(source).substr(0, 12);
    const std::string outline = outlineOf(source);
    if (sys::readFile(layer + "/outline").value_or("") == outline)
        return layer;
    const auto host = TRY(sys::openFolder(source));
    if (const auto upper = sys::openFolder(layer + "/upper");
        !upper || !yieldToHost(upper->get(), host.get(), 0))
        TRY(sys::removeTree(layer));
    TRY(sys::makeFolders(layer));
    TRY(sys::writeFileAt(AT_FDCWD, layer + "/outline", outline));
    return layer;
}

} // namespace paddock::rootfs
