#include "app/init/restrict.h"

#include "core/base/sys/files.h"

#include <sched.h>
#include <sys/resource.h>

namespace paddock::init {

std::vector<pid_t> numberedEntries(const std::string& path)
{
    std::vector<pid_t> numbers;
    if (const auto folder = sys::openFolder(path))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>{}))
            if (const int number = std::atoi(entry.name.c_str()); number > 0)
                numbers.push_back(number);
    return numbers;
}

void restrictAll(const wire::Restrict& restriction)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (const auto cpu : restriction.cpus)
        CPU_SET(cpu, &cpus);
    for (const pid_t process : numberedEntries("/proc")) {
        // Only the soft limit, since nothing in here could raise a hard one again. The kernel counts it for
        // each user namespace, so the user's other processes are no part of it.
        if (rlimit tasks{}; restriction.tasks > 0 && ::prlimit(process, RLIMIT_NPROC, nullptr, &tasks) == 0) {
            tasks.rlim_cur = std::min<rlim_t>(restriction.tasks, tasks.rlim_max);
            ::prlimit(process, RLIMIT_NPROC, &tasks, nullptr);
        }
        if (!restriction.cpus.empty())
            for (const pid_t thread : numberedEntries("/proc/" + std::to_string(process) + "/task"))
                ::sched_setaffinity(thread, sizeof cpus, &cpus);
    }
}

} // namespace paddock::init
