#include "core/files/workspace/revealing.h"

#include "core/files/workspace/hiding.h"
#include "core/files/workspace/metadata.h"
#include "core/files/workspace/notices.h"

#include <algorithm>

namespace paddock::workspace {

Result<> noteRevealed(const Workspace& workspace, const std::vector<std::string>& paths)
{
    auto metadata = TRY(loadMetadata(workspace.folder));
    auto& patterns = metadata.workspace.options.reveal;
    for (const auto& path : paths)
        if (std::ranges::count(patterns, patternFor(path)) == 0)
            patterns.push_back(patternFor(path));
    forgetHidden(metadata.workspace.hidden, metadata.workspace.notices, paths);
    return saveMetadata(workspace.folder, metadata, sys::Durability::Synced);
}

void forgetHidden(std::vector<HiddenFile>& hidden, std::vector<std::string>& notices,
                  const std::vector<std::string>& paths)
{
    for (const auto& outdated : noticesOf(hidden))
        std::erase_if(notices, [&](const std::string& notice) {
            return notice.starts_with(outdated.substr(0, outdated.find(':') + 1));
        });
    std::erase_if(hidden, [&](const HiddenFile& file) {
        return std::ranges::any_of(paths, [&](const auto& path) { return sys::isWithin(file.path, path); });
    });
    const auto fresh = noticesOf(hidden);
    notices.insert(notices.begin(), fresh.begin(), fresh.end());
}

} // namespace paddock::workspace
