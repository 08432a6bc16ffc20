#pragma once

#include "core/base/sys/caller.h"
#include "core/policy/model/blueprint.h"
#include "core/setup/blueprint/cache.h"

#include <atomic>

/// Brings images and repositories into drafts of the Cache, with the caller's own tools and credentials.
/// Calls block, and end with Code::Cancelled soon after `cancelled` is set.
namespace paddock::blueprint {

struct Fetch {
    sys::Caller caller;
    std::string project;
    std::shared_ptr<const std::atomic<bool>> cancelled;

    /// Changes whenever the image on disk does. A registry's tag keeps its first meaning.
    Result<std::string> keyOf(const policy::ImageName& name) const;
    /// Unpacks it into `root` in the draft.
    Result<Cache::Item> image(const policy::ImageName& name, const std::string& draft) const;

    std::string keyOf(const policy::PinnedRepository& repository) const;
    /// Writes the commit's files into `root` in the draft.
    Result<Cache::Item> repository(const policy::PinnedRepository& repository,
                                   const std::string& draft) const;
};

} // namespace paddock::blueprint
