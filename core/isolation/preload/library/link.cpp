// git clones a repository on the same file system by linking its objects, and dies if a link has another
// inode than its source had. On an overlay it has, since linking copies the source up. Told that the link
// would cross devices, git copies instead.

#include "core/isolation/preload/library/kernel.h"

#include <linux/prctl.h>
#include <linux/stat.h>

using namespace paddock::preload;

namespace {

bool isGit()
{
    char name[16];
    name[0] = 0;
    callKernel(__NR_prctl, PR_GET_NAME, reinterpret_cast<long>(name), 0, 0, 0, 0);
    return name[0] == 'g' && name[1] == 'i' && name[2] == 't' && name[3] == 0;
}

/// Its inode, with its device mixed in, or 0.
unsigned long identityOf(const char* path)
{
    statx status;
    status.stx_ino = status.stx_dev_minor = 0;
    callKernel(__NR_statx, AT_FDCWD, reinterpret_cast<long>(path), AT_SYMLINK_NOFOLLOW, STATX_INO,
               reinterpret_cast<long>(&status), 0);
    return status.stx_ino ^ static_cast<unsigned long>(status.stx_dev_minor) << 44;
}

} // namespace

extern "C" int link(const char* from, const char* to)
{
    const unsigned long before = isGit() ? identityOf(from) : 0;
    long returned = callKernel(__NR_linkat, AT_FDCWD, reinterpret_cast<long>(from), AT_FDCWD,
                               reinterpret_cast<long>(to), 0, 0);
    if (returned == 0 && before != 0 && identityOf(to) != before &&
        callKernel(__NR_unlinkat, AT_FDCWD, reinterpret_cast<long>(to), 0, 0, 0, 0) == 0)
        returned = -EXDEV;
    return static_cast<int>(outcomeOf(returned));
}
