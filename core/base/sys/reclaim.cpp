#include "core/base/sys/reclaim.h"

#include "core/base/sys/files.h"

#include <cerrno>
#include <unistd.h>

namespace paddock::sys {
namespace {

Reclaimer& theReclaimer()
{
    static Reclaimer reclaimer;
    return reclaimer;
}

Result<bool> reclaimEntry(int dir, const std::string& name)
{
    if (!theReclaimer() || TRY(statAt(dir, name)).st_uid == ::geteuid())
        return false;
    const auto file = TRY(name.empty() ? duplicate(dir) : openAt(dir, name, O_PATH | O_NOFOLLOW));
    TRY(theReclaimer()(file.get()));
    return true;
}

} // namespace

void setReclaimer(Reclaimer reclaimer)
{
    theReclaimer() = std::move(reclaimer);
}

bool reclaim(int dir, const std::string& name)
{
    const int before = errno;
    const bool changed = reclaimEntry(dir, name).value_or(false);
    errno = before;
    return changed;
}

} // namespace paddock::sys
