#pragma once

#include "core/files/tree/locked_files.h"

namespace paddock::tree {

/// A folder of hard links to the files of stored copies, each named by the stat data of a file in the live
/// layer that has the same content. It is only a cache, which lets copies share what has not changed.
struct Sharing {
    enum class Live {
        Source, ///< The copy is a stored one, which nothing may ever write to.
        Target, ///< The source is a stored copy.
    };
    std::string folder;
    Live live = Live::Source;
};

struct LayerCopied {
    std::uint64_t files = 0; ///< All but folders.
    std::uint64_t bytes = 0; ///< Of disk, for the files that were not shared.
};

/// Copies an overlay's layer that nothing is writing to, into the new folder `to`: whiteouts, opaque folders,
/// modes, times, user attributes, holes and hard links, at any depth. It follows no link, and does not sync.
/// After a failure the caller removes `to`.
Result<LayerCopied> copyLayer(const std::string& from, const std::string& to, LockedFiles* locked,
                              const Sharing& sharing = {});

/// Drops from a Sharing's folder the files that no stored copy has any more.
Result<> pruneShared(const std::string& folder);

} // namespace paddock::tree
