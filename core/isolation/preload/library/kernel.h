#pragma once

#include <asm/errno.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>

// Weak, since a program may have another C library, or none.
extern "C" [[gnu::weak]] int* __errno_location();

/// System calls, for a library that links no C library. It exports none of these.
#pragma GCC visibility push(hidden)
namespace paddock::preload {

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

[[gnu::noinline]] inline long failWith(long error)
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

} // namespace paddock::preload
#pragma GCC visibility pop
