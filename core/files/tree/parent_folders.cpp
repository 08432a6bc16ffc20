#include "core/files/tree/parent_folders.h"

#include "core/files/tree/tree.h"

#include <algorithm>
#include <set>

namespace paddock::journal {

Result<> addParentFolders(Steps& steps,
                          const std::function<Result<std::uint32_t>(const std::string&)>& modeOf,
                          bool (*isWanted)(std::uint32_t mode))
{
    std::set<std::string> seen;
    for (const auto& step : steps)
        seen.insert(step.path);
    for (std::size_t at = 0, count = steps.size(); at < count; ++at) {
        for (auto path = sys::parentPath(steps[at].path); !path.empty() && seen.insert(path).second;
             path = sys::parentPath(path)) {
            const State state{plainMode(TRY(modeOf(path)))};
            if (!isWanted || isWanted(state.mode))
                steps.push_back({path, state, state});
        }
    }
    std::ranges::sort(steps, tree::PathOrder(), &Step::path);
    return {};
}

} // namespace paddock::journal
