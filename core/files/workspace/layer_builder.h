#pragma once

#include "core/files/workspace/survey.h"

namespace paddock::workspace {

/// An ignored folder with more than either of these is hard-linked, unless copies can share blocks.
constexpr std::uint64_t linkedFolderBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t linkedFolderFiles = 20'000;
/// Small files are copied even there, the smallest first, unless they are an installed package's: those are
/// the settings and build records that programs rewrite in place.
constexpr std::uint64_t largestCopiedInLinked = 64 << 10;
constexpr std::size_t mostCopiedInLinked = 10'000;

/// The base that the last start of the project used.
struct EarlierBase {
    std::string fullTree;
    std::string deltaTree; ///< May be empty.
    Manifest full;
    Manifest merged; ///< Of the delta on the full layer.
};

struct LayerOrder {
    std::string project;
    std::string home;
    std::string tree; ///< The folder to make.
    /// May be null. Its copies are shared where they still hold.
    const EarlierBase* earlier = nullptr;
    /// Hold only what differs from the earlier full layer.
    bool delta = false;
};

/// Copies the project, and completes the survey's manifest with the facts about the copies. A file that
/// cannot be read is marked there and left out. After a failure the caller removes the folder.
Result<> buildLayer(const LayerOrder& order, Survey& survey, const OnProgress& onProgress);

} // namespace paddock::workspace
