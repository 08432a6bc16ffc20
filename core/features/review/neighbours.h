#pragma once

#include "core/api/types/change.h"
#include "core/features/common/context.h"

#include <span>

/// The files that several sandboxes of a project have changed.
namespace paddock::features {

/// The other sandboxes of one's project, as they were when this was made on the main loop.
class Neighbours {
public:
    Neighbours(Context& context, const supervisor::Sandbox& sandbox);

    /// On the sandbox's strand: by path, the names of those that have changed it too.
    std::map<std::string, std::vector<std::string>> overlaps(review::Review& review,
                                                             const std::vector<std::string>& paths) const;
    /// Says that in each of the changes, with the flag "overlap" where there are any.
    void mark(review::Review& review, std::span<api::Change> changes) const;

private:
    const workspace::Workspaces* m_workspaces;
    std::vector<std::pair<std::string, std::string>> m_namesAndIds;
};

/// From now on, a sandbox's revision also grows when its overlaps may have changed.
void followNeighbours(supervisor::Registry& registry);

} // namespace paddock::features
