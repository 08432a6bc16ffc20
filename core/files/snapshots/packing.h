#pragma once

#include "core/files/snapshots/packs.h"
#include "core/files/snapshots/selection.h"
#include "core/files/tree/locked_files.h"

namespace paddock::snapshots {

struct Packing {
    std::string folder; ///< A workspace's. Nothing may be writing to what is selected.
    Selection selection;
    tree::LockedFiles* locked = nullptr;
    /// An earlier result. Its stat data is the index: what that vouches for is not even opened.
    Listing earlier;
    /// The files have just been unpacked from `earlier`, so only their stat data is new.
    bool isUnpacked = false;
};

/// Stores what differs from the earlier listing, and returns the listing of `folder`. It keeps what
/// tree::copyLayer() does, but for the times of access.
Result<std::string> pack(const Packing& packing, Packs& packs, PackWriter& writer);

} // namespace paddock::snapshots
