#pragma once

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <ranges>
#include <string>
#include <vector>

namespace paddock::text {

/// A commit message that names the files.
inline std::string suggestMessage(const std::vector<std::string>& paths)
{
    std::vector<std::string> names;
    for (const auto& path : paths | std::views::take(paths.size() > 3 ? 2 : 3))
        names.push_back(visible(path.substr(path.rfind('/') + 1)));
    if (paths.size() > names.size())
        names.push_back(count(paths.size() - names.size(), "other file"));
    if (names.empty())
        return {};
    const auto last = names.back();
    names.pop_back();
    return "Change " + (names.empty() ? last : join(names, ", ") + " and " + last);
}

} // namespace paddock::text
