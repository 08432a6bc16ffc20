#pragma once

#include "core/sys/fd.h"

#include <mutex>
#include <set>

namespace paddock::rootfs {

/// Lends out what sandboxes wrote to their caches. Two overlays cannot share an upper layer, so a project
/// has a pool of slots, each with a layer for every cache, and a running sandbox locks one slot.
///
/// Layers are mounted without syncing. They are synced once, when this goes; a slot that was in use when
/// the machine crashed is emptied.
class CacheSlots {
public:
    CacheSlots() = default;
    CacheSlots(const CacheSlots&) = delete;
    CacheSlots& operator=(const CacheSlots&) = delete;
    ~CacheSlots();

    /// Locks the lowest free slot of the folder `pool`, which is the warmest, for as long as `lease` is
    /// open, and returns its folder. Thread-safe.
    Result<std::string> lease(const std::string& pool, sys::UniqueFd& lease);

private:
    std::mutex m_mutex;
    std::set<std::string> m_used;
};

/// Says that the sandbox of this lease is ending, so that the next start waits for its warm slot rather
/// than take a cold one.
void announceRelease(const sys::UniqueFd& lease);

/// The folder in a leased slot for the layer on the host's cache `source`. If the host has changed its cache
/// since the layer was last used, whatever in the layer would hide or outlive the host's files is dropped.
Result<std::string> layerFor(const std::string& slot, const std::string& source);

} // namespace paddock::rootfs
