// Loaded into every dynamically linked program of a sandbox.
//
// The filter pauses a rename so that the daemon can make a folder movable, and a signal ends that pause with
// EINTR, which no program expects from a rename. So each is first made with a mark that the filter lets by.
// Only one that the overlay refuses is made again without, as often as signals interrupt it.

#include "core/isolation/helper/filter/rename_mark.h"
#include "core/isolation/preload/library/kernel.h"

using namespace paddock::preload;

namespace {

[[gnu::noinline]] long renameSteadily(long number, long a, long b, long c, long d, long e)
{
    long returned = callKernel(number, a, b, c, d, e, paddock::isolation::renameMark);
    if (returned == -EXDEV)
        while ((returned = callKernel(number, a, b, c, d, e, 0)) == -EINTR) {
        }
    return outcomeOf(returned);
}

int renameBetween(int fromFolder, const char* from, int toFolder, const char* to, unsigned flags)
{
    return static_cast<int>(renameSteadily(flags == 0 ? __NR_renameat : __NR_renameat2, fromFolder,
                                           reinterpret_cast<long>(from), toFolder, reinterpret_cast<long>(to),
                                           flags));
}

} // namespace

extern "C" {

int rename(const char* from, const char* to)
{
    return renameBetween(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int renameat(int fromFolder, const char* from, int toFolder, const char* to)
{
    return renameBetween(fromFolder, from, toFolder, to, 0);
}

int renameat2(int fromFolder, const char* from, int toFolder, const char* to, unsigned flags)
{
    return renameBetween(fromFolder, from, toFolder, to, flags);
}

/// Callers take it for variadic, which passes whole numbers in the same places.
long syscall(long number, long a, long b, long c, long d, long e, long f)
{
#ifdef __NR_rename
    if (number == __NR_rename)
        return renameSteadily(number, a, b, c, d, e);
#endif
    if (number == __NR_renameat || number == __NR_renameat2)
        return renameSteadily(number, a, b, c, d, e);
    return outcomeOf(callKernel(number, a, b, c, d, e, f));
}

} // extern "C"
