#include "core/api/server/catalogue.h"

#include <algorithm>
#include <utility>

namespace paddock::rpc {
namespace {

constinit const Entry* lastEntry = nullptr;

} // namespace

Entry::Entry(Role itsRole, api::About itsAbout, const api::Type& (*itsFields)(),
             const api::Type& (*itsReply)(), const api::Type& (*itsOtherReply)()) noexcept
    : role(itsRole), about(itsAbout), fields(itsFields), reply(itsReply), otherReply(itsOtherReply),
      next(std::exchange(lastEntry, this))
{}

std::vector<const Entry*> catalogue(Entry::Role role)
{
    std::vector<const Entry*> entries;
    for (const Entry* entry = lastEntry; entry; entry = entry->next)
        if (entry->role == role)
            entries.push_back(entry);
    std::ranges::sort(entries, {}, [](const Entry* entry) { return std::string_view(entry->about.name); });
    return entries;
}

} // namespace paddock::rpc
