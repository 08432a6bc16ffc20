#include "core/setup/agents/setting_places.h"

#include "core/base/text/words.h"

#include <fnmatch.h>

namespace paddock::agents {

std::vector<Json::json_pointer> placesMatching(const Json& document, const std::string& pattern)
{
    std::vector<Json::json_pointer> places(1);
    for (const auto& part : text::split(pattern, '/')) {
        std::vector<Json::json_pointer> deeper;
        for (const auto& place : places)
            if (const Json& value = document.at(place); value.is_structured())
                for (const auto& member : value.items())
                    if (part == member.key() ||
                        ::fnmatch(part.c_str(), member.key().c_str(), FNM_CASEFOLD) == 0)
                        deeper.push_back(place / member.key());
        places = std::move(deeper);
    }
    return places;
}

} // namespace paddock::agents
