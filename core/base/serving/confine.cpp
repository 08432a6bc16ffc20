#include "core/base/serving/confine.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <linux/futex.h>
#include <memory>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

namespace paddock::confined {
namespace {

#ifdef PADDOCK_SANITIZED
constexpr bool isSanitized = true;
#else
constexpr bool isSanitized = false;
#endif

constexpr rlim_t mostMemory = rlim_t{4} << 30;

Result<> lowerLimit(decltype(RLIMIT_AS) resource, rlim_t most)
{
    rlimit limit{};
    TRY(check(::getrlimit(resource, &limit), "reading a limit"));
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, most);
    return check(::setrlimit(resource, &limit), "lowering a limit");
}

Result<> filterCalls()
{
    const std::unique_ptr<void, void (*)(void*)> filter(::seccomp_init(SCMP_ACT_ERRNO(EPERM)),
                                                        ::seccomp_release);
    bool good = filter && ::seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_TSYNC, 1) == 0;
    const auto allow = [&](int call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        good = good && ::seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, call, conditions.size(),
                                                conditions.begin()) == 0;
    };
    for (const int call : {SCMP_SYS(read), SCMP_SYS(write), SCMP_SYS(brk), SCMP_SYS(mremap), SCMP_SYS(munmap),
                           SCMP_SYS(getrandom), SCMP_SYS(clock_gettime), SCMP_SYS(getpid), SCMP_SYS(gettid),
                           SCMP_SYS(exit_group)})
        allow(call);
    for (const int call : {SCMP_SYS(mmap), SCMP_SYS(mprotect)})
        allow(call, {{2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0}});
    // pthread_once() wakes its waiters even if there are none.
    allow(SCMP_SYS(futex), {{1, SCMP_CMP_MASKED_EQ, 0xffffffff, FUTEX_WAKE_PRIVATE}});
    // UBSan tries addresses out on a pipe, and TSan has a thread.
    if (isSanitized)
        for (const int call : {SCMP_SYS(pipe), SCMP_SYS(pipe2), SCMP_SYS(close), SCMP_SYS(madvise),
                               SCMP_SYS(futex), SCMP_SYS(nanosleep), SCMP_SYS(clock_nanosleep),
                               SCMP_SYS(sched_yield), SCMP_SYS(rt_sigprocmask), SCMP_SYS(sigaltstack)})
            allow(call);
    if (!good || ::seccomp_load(filter.get()) != 0)
        return fail(Error::Code::Unsupported, "the kernel refused a seccomp filter");
    return {};
}

} // namespace

Result<> confine()
{
    TRY(check(::prctl(PR_SET_PDEATHSIG, SIGKILL), "following the parent"));
    // Only a limit of 1 also stops a dump into a pipe, and one of 0 cannot be raised to that.
    TRY(lowerLimit(RLIMIT_CORE, 1));
    TRY(check(::prctl(PR_SET_DUMPABLE, 0), "forbidding core dumps"));
    // A sanitizer reserves terabytes.
    if (!isSanitized)
        TRY(lowerLimit(RLIMIT_AS, mostMemory));
    return filterCalls();
}

} // namespace paddock::confined
