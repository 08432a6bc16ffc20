#include "core/features/doctor/check.h"

#include <sys/socket.h>

namespace paddock::doctor {

Group callChecks()
{
    const Probe vsock{"socket", std::to_string(AF_VSOCK), std::to_string(SOCK_STREAM), "0"};
    return {
        "System calls",
        reinstallFix,
        {
            {"calls.unknown", "Calls that are not on the list do not reach the kernel",
             refusedIfOffered({"reach", "clone3"}, "ENOSYS")},
            {"calls.mount", "Nothing can be mounted", refusedIfOffered({"reach", "mount"}, "EPERM")},
            {"calls.nested", "Nested namespaces are off", refusedIfOffered({"unshare-user"}, "EPERM")},
            {"calls.bpf", "BPF is refused", refusedIfOffered({"reach", "bpf"}, "EPERM")},
            {"calls.io-uring", "io_uring is refused", refusedIfOffered({"io-uring"}, "EPERM")},
            {"calls.keyring", "The kernel's keyrings are refused", refusedIfOffered({"keyring"}, "EPERM")},
            {"calls.modules", "Kernel modules cannot be loaded",
             refusedIfOffered({"reach", "finit_module"}, "EPERM")},
            {"calls.perf", "Performance counters are refused",
             refusedIfOffered({"reach", "perf_event_open"}, "EPERM")},
            {"calls.userfaultfd", "userfaultfd is refused", refusedIfOffered({"userfaultfd"}, "EPERM")},
            {"calls.terminal-injection", "Keys cannot be pushed into a terminal",
             refusedInside({"reach", "TIOCSTI"}, "EPERM")},
            {"calls.vsock", "Sockets to a hypervisor are refused", refusedIfOffered(vsock, "EAFNOSUPPORT")},
#ifdef __x86_64__
            {"calls.other-abi", "32-bit calls do not get around the filter",
             refusedIfOffered({"abi", "i386"}, "EPERM")},
#endif
        }};
}

} // namespace paddock::doctor
