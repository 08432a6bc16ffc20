// Loaded into every dynamically linked program of a sandbox.
//
// The filter pauses a rename so that the daemon can make a folder movable, and a signal ends that pause with
// EINTR, which no program expects from a rename. So each is first made with a mark that the filter lets by.
// Only one that the overlay refuses is made again without, as often as signals interrupt it.

#include "core/isolation/filter/rename_mark.h"

#include <asm/errno.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>

/// The start of the loader's `link_map` and `r_debug`. <link.h> would also declare what is defined here.
struct LoadedObject {
    unsigned long address;
    const char* name;
    const void* dynamic;
    LoadedObject* next;
};
struct LoadedObjects {
    int version;
    LoadedObject* first;
};

// Weak, since a program may have another C library, or none.
extern "C" {
[[gnu::weak]] int* __errno_location();
[[gnu::weak]] void __asan_init();
[[gnu::weak]] extern LoadedObjects _r_debug;
[[gnu::visibility("hidden")]] extern const char _DYNAMIC[];
}

namespace {

/// Leaves no mark in its register, where a later call of the program's own would carry it.
[[gnu::always_inline]] inline long callKernel(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
    register long r10 asm("r10") = d;
    register long r8 asm("r8") = e;
    register long r9 asm("r9") = f;
    asm volatile("syscall; xor %%r9d, %%r9d"
                 : "+a"(number), "+r"(r9)
                 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8)
                 : "rcx", "r11", "cc", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 asm("x8") = number;
    register long x0 asm("x0") = a;
    register long x1 asm("x1") = b;
    register long x2 asm("x2") = c;
    register long x3 asm("x3") = d;
    register long x4 asm("x4") = e;
    register long x5 asm("x5") = f;
    asm volatile("svc 0\n\tmov x5, xzr"
                 : "+r"(x0), "+r"(x5)
                 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4)
                 : "memory");
    return x0;
#else
#error "Paddock runs on x86-64 and arm64"
#endif
}

[[gnu::noinline]] long failWith(long error)
{
    if (__errno_location)
        *__errno_location() = static_cast<int>(error);
    return -1;
}

[[gnu::always_inline]] inline long outcomeOf(long returned)
{
    constexpr long highestError = 4095;
    return returned < 0 && returned >= -highestError ? failWith(-returned) : returned;
}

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

/// AddressSanitizer stops a program in which another library comes before its own, but overlooks one with no
/// name. This runs before it looks, since the library is linked to be initialised first.
[[gnu::constructor]] void stepBehindSanitizer()
{
    if (!__asan_init || !&_r_debug)
        return;
    for (LoadedObject* object = _r_debug.first; object; object = object->next)
        if (object->dynamic == _DYNAMIC)
            object->name = "";
}

} // namespace

extern "C" {

/// For glibc before 2.34, where libpthread takes the place of the library that is initialised first.
const char* __asan_default_options()
{
    return "verify_asan_link_order=0";
}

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
