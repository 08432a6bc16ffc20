#include "core/isolation/limits/freezing.h"

#include "core/base/sys/files.h"

#include <unistd.h>

namespace paddock::cgroup {
namespace {

constexpr const char* freezeFileV2 = "cgroup.freeze";
constexpr const char* freezeFileV1 = "freezer.state";

bool freezesByV2(int folder)
{
    return ::faccessat(folder, freezeFileV2, W_OK, 0) == 0;
}

} // namespace

bool canFreeze(int folder)
{
    return freezesByV2(folder) || ::faccessat(folder, freezeFileV1, W_OK, 0) == 0;
}

Result<> setFrozen(int folder, bool frozen)
{
    if (freezesByV2(folder))
        return sys::writeAll(TRY(sys::openAt(folder, freezeFileV2, O_WRONLY)).get(), frozen ? "1" : "0");
    return sys::writeAll(TRY(sys::openAt(folder, freezeFileV1, O_WRONLY)).get(),
                         frozen ? "FROZEN" : "THAWED");
}

bool isFrozen(int folder)
{
    if (freezesByV2(folder))
        return sys::readFileAt(folder, "cgroup.events").value_or("").contains("frozen 1");
    return sys::readFileAt(folder, freezeFileV1).value_or("").starts_with("FROZEN");
}

} // namespace paddock::cgroup
