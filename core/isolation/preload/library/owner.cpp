// A sandbox has only its user's ids, so giving a file to another fails with EINVAL. Outside it fails with
// EPERM, which is the error that programs such as fakeroot expect, and overlook.

#include "core/isolation/preload/library/kernel.h"

using namespace paddock::preload;

namespace {

int changeOwner(long number, long a, long b, long c, long d = 0, long flags = 0)
{
    const long returned = callKernel(number, a, b, c, d, flags, 0);
    const bool hasValidFlags = (flags & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)) == 0;
    return static_cast<int>(outcomeOf(returned == -EINVAL && hasValidFlags ? -EPERM : returned));
}

} // namespace

extern "C" {

int fchownat(int folder, const char* path, unsigned user, unsigned group, int flags)
{
    return changeOwner(__NR_fchownat, folder, reinterpret_cast<long>(path), user, group, flags);
}

int chown(const char* path, unsigned user, unsigned group)
{
    return changeOwner(__NR_fchownat, AT_FDCWD, reinterpret_cast<long>(path), user, group);
}

int lchown(const char* path, unsigned user, unsigned group)
{
    return changeOwner(__NR_fchownat, AT_FDCWD, reinterpret_cast<long>(path), user, group,
                       AT_SYMLINK_NOFOLLOW);
}

int fchown(int file, unsigned user, unsigned group)
{
    return changeOwner(__NR_fchown, file, user, group);
}

} // extern "C"
