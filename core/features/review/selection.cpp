#include "core/features/review/selection.h"

namespace paddock::features {

review::Selection selectionOf(const api::Selection& given)
{
    review::Selection selection;
    if (given.isDefault())
        return selection;
    auto& files = selection.files.emplace();
    if (given.hunks)
        selection.hunks = *given.hunks;
    if (!given.files)
        return selection;
    for (const auto& file : *given.files) {
        // A hunk's id names its lines, so it needs no version to vouch for it.
        if (file.hunks)
            selection.hunks.insert(selection.hunks.end(), file.hunks->begin(), file.hunks->end());
        else
            files.push_back({file.path, file.version});
    }
    return selection;
}

review::Resolutions resolutionsOf(const api::Merging& given)
{
    review::Resolutions resolutions;
    for (const auto& [path, choice] : given.resolve)
        resolutions[path] = choice == api::Resolution::Mine     ? review::Resolution::Project
                            : choice == api::Resolution::Theirs ? review::Resolution::Sandbox
                                                                : review::Resolution::Markers;
    return resolutions;
}

std::vector<api::LeftOut> leftOutOf(const std::vector<review::LeftOut>& left)
{
    std::vector<api::LeftOut> list;
    list.reserve(left.size());
    for (const auto& one : left)
        list.push_back({one.path, one.reason});
    return list;
}

} // namespace paddock::features
