#pragma once

#include "core/features/common/context.h"

/// The methods of docs/api-snapshots.md, and what they add to a review.
namespace paddock::features {

void addCompareMethods(rpc::Router& router, Context& context);
void addVolumeMethods(rpc::Router& router, Context& context);

/// The other sandboxes of one's project, as they were when this was made on the main loop.
class Neighbours {
public:
    Neighbours(Context& context, const supervisor::Sandbox& sandbox);

    /// On the sandbox's strand: by path, the names of those that have changed it too.
    std::map<std::string, std::vector<std::string>> overlaps(review::Review& review,
                                                             const std::vector<std::string>& paths) const;
    /// Gives those among the changes, as changeJson() made them, the flag "overlap".
    void mark(review::Review& review, Json& changes) const;

private:
    const workspace::Workspaces* m_workspaces;
    std::vector<std::pair<std::string, std::string>> m_namesAndIds;
};

/// From now on, a sandbox's revision also grows when its overlaps may have changed.
void followNeighbours(supervisor::Registry& registry);

} // namespace paddock::features
