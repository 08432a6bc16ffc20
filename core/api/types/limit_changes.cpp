#include "core/api/types/limit_changes.h"

#include "core/api/types/codec.h"

#include <nlohmann/json.hpp>

namespace paddock::api {

std::map<std::string, std::string> LimitChanges::byName() const
{
    std::map<std::string, std::string> given;
    const Json all = encode(*this);
    for (const auto& [name, value] : all.items())
        if (!value.is_null())
            given[name] = value.is_string() ? value.get<std::string>() : value.dump();
    return given;
}

} // namespace paddock::api
