#include "core/files/review/change.h"

namespace paddock::review {

std::string_view statusName(Status status)
{
    switch (status) {
    case Status::Added:
        return "added";
    case Status::Deleted:
        return "deleted";
    case Status::Renamed:
        return "renamed";
    case Status::Modified:
        break;
    }
    return "modified";
}

std::string modeName(std::uint32_t mode)
{
    std::string digits;
    for (int shift = 15; shift >= 0; shift -= 3)
        digits += static_cast<char>('0' + ((mode >> shift) & 7));
    return digits;
}

} // namespace paddock::review
