// Makes a step of the real confinement fail, or leaves one of its walls out.

#include "tests/isolation/runner/subverted/subverted.h"

#include "core/base/sys/files.h"

#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace paddock::subverted {
namespace {

std::string& fault()
{
    static std::string text;
    return text;
}

bool fails(const std::string& call)
{
    if (fault() != "fail " + call)
        return false;
    errno = EPERM;
    return true;
}

bool omits(const std::string& wall)
{
    return fault() == "omit " + wall;
}

} // namespace

void readFault()
{
    fault() =
        sys::readFile(sys::parentPath(sys::realPath("/proc/self/exe").value_or("/")) + "/fault").value_or("");
}

long realCall(long number, ...) asm("__real_syscall");
long faultyCall(long number, long a, long b, long c, long d, long e, long f) asm("__wrap_syscall");
int faultyOpenTree(int folder, const char* path, unsigned flags) asm("__wrap_open_tree");
int faultySetAttributes(int folder, const char* path, unsigned flags, mount_attr* attributes,
                        std::size_t size) asm("__wrap_mount_setattr");
int faultyOpenFileSystem(const char* name, unsigned flags) asm("__wrap_fsopen");
int faultyUnmount(const char* path, int flags) asm("__wrap_umount2");

long faultyCall(long number, long a, long b, long c, long d, long e, long f)
{
    if ((number == SYS_pivot_root && fails("pivot_root")) || (number == SYS_capset && fails("capset")) ||
        (number == SYS_seccomp && fails("seccomp")))
        return -1;
    if (number == SYS_seccomp && omits("filter"))
        return 0;
    // The empty root was built over /proc.
    if (number == SYS_pivot_root && omits("root"))
        return realCall(SYS_umount2, "/proc", MNT_DETACH);
    return realCall(number, a, b, c, d, e, f);
}

int faultyOpenTree(int folder, const char* path, unsigned flags)
{
    if (omits("own-mounts"))
        flags = OPEN_TREE_CLOEXEC;
    return fails("open_tree") ? -1 : static_cast<int>(realCall(SYS_open_tree, folder, path, flags));
}

int faultySetAttributes(int folder, const char* path, unsigned flags, mount_attr* attributes,
                        std::size_t size)
{
    if (omits("own-mounts"))
        return 0;
    return fails("mount_setattr")
               ? -1
               : static_cast<int>(realCall(SYS_mount_setattr, folder, path, flags, attributes, size));
}

int faultyOpenFileSystem(const char* name, unsigned flags)
{
    return fails("fsopen") ? -1 : static_cast<int>(realCall(SYS_fsopen, name, flags));
}

int faultyUnmount(const char* path, int flags)
{
    if (omits("root"))
        return 0;
    return fails("umount2") ? -1 : static_cast<int>(realCall(SYS_umount2, path, flags));
}

} // namespace paddock::subverted
