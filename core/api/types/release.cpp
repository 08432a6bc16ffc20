#include "core/api/types/release.h"

#include <cstring>

namespace paddock::api {

std::string_view release()
{
    return PADDOCK_VERSION;
}

bool isEarlierRelease(const std::string& other)
{
    return ::strverscmp(other.c_str(), PADDOCK_VERSION) < 0;
}

} // namespace paddock::api
