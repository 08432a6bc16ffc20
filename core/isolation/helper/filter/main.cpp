// paddock-compile-filter sandbox|runner FILE compiles seccomp filters, and writes them as C++ arrays: the
// sandbox's in its six variants and the one that set-up adds, or the runner's.

#include "core/isolation/helper/filter/rename_mark.h"
#include "core/isolation/helper/filter/runner_calls.h"
#include "core/isolation/helper/filter/system_calls.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <memory>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sstream>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <unistd.h>
#include <vector>

namespace paddock::isolation {
namespace {

using Program = std::vector<sock_filter>;

void require(long returned, const std::string& what)
{
    if (returned < 0)
        throw std::runtime_error(what + " failed with " + std::to_string(returned));
}

class Filter {
public:
    explicit Filter(std::uint32_t fallback) : m_context(::seccomp_init(fallback), &::seccomp_release)
    {
        require(m_context ? 0 : -1, "seccomp_init");
        require(::seccomp_attr_set(m_context.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS),
                "bad arch");
        require(::seccomp_attr_set(m_context.get(), SCMP_FLTATR_CTL_OPTIMIZE, 2), "binary tree");
    }

    void add(std::uint32_t action, std::string_view names, const std::vector<scmp_arg_cmp>& when = {})
    {
        std::istringstream words{std::string(names)};
        for (std::string name; words >> name;)
            if (const int number = ::seccomp_syscall_resolve_name(name.c_str()); number >= 0)
                require(::seccomp_rule_add_array(m_context.get(), action, number, when.size(), when.data()),
                        name);
    }

    Program compile() const
    {
        const int file = ::memfd_create("filter", MFD_CLOEXEC);
        require(::seccomp_export_bpf(m_context.get(), file), "seccomp_export_bpf");
        Program program(::lseek(file, 0, SEEK_END) / sizeof(sock_filter));
        require(::pread(file, program.data(), program.size() * sizeof(sock_filter), 0), "pread");
        ::close(file);
        return program;
    }

private:
    std::unique_ptr<void, decltype(&::seccomp_release)> m_context;
};

/// Refuses every value of an argument but the listed ones, which are small and in rising order.
void refuseOthers(Filter& filter, int error, std::string_view names, unsigned argument,
                  const std::vector<scmp_datum_t>& kept, std::vector<scmp_arg_cmp> when = {})
{
    when.push_back({argument, SCMP_CMP_GT, kept.back(), 0});
    filter.add(SCMP_ACT_ERRNO(error), names, when);
    for (scmp_datum_t value = 0; value < kept.back(); ++value) {
        when.back() = {argument, SCMP_CMP_EQ, value, 0};
        if (!std::ranges::binary_search(kept, value))
            filter.add(SCMP_ACT_ERRNO(error), names, when);
    }
}

/// Refusals that depend on an argument.
Program argumentRules(bool nested, bool containers)
{
    Filter filter(SCMP_ACT_ALLOW);
    // The kernel reads only the low 32 bits of an ioctl's number.
    for (const scmp_datum_t request : {TIOCSTI, TIOCLINUX, TIOCSETD, TIOCCONS})
        filter.add(SCMP_ACT_ERRNO(EPERM), "ioctl", {{1, SCMP_CMP_MASKED_EQ, 0xFFFFFFFF, request}});

    refuseOthers(filter, EAFNOSUPPORT, "socket socketpair", 0, {AF_UNIX, AF_INET, AF_INET6, AF_NETLINK});
    std::vector<scmp_datum_t> buses{NETLINK_ROUTE, NETLINK_SOCK_DIAG, NETLINK_KOBJECT_UEVENT};
    // The engine publishes ports with nftables.
    if (containers)
        buses.insert(buses.end() - 1, NETLINK_NETFILTER);
    refuseOthers(filter, EPROTONOSUPPORT, "socket", 2, buses, {{0, SCMP_CMP_EQ, AF_NETLINK, 0}});

    // Rare protocols such as SCTP, DCCP and SMC would make the kernel load their modules, and SMC reaches
    // devices of the machine. What lies between the kept ones needs a raw socket, and so a capability.
    for (const scmp_datum_t family : {AF_INET, AF_INET6}) {
        const scmp_arg_cmp inFamily{0, SCMP_CMP_EQ, family, 0};
        for (const scmp_arg_cmp& rare : {scmp_arg_cmp{2, SCMP_CMP_GT, IPPROTO_ICMPV6, 0},
                                         {2, SCMP_CMP_EQ, IPPROTO_DCCP, 0},
                                         {1, SCMP_CMP_MASKED_EQ, 0xF, SOCK_SEQPACKET},
                                         {1, SCMP_CMP_MASKED_EQ, 0xF, SOCK_DCCP}})
            filter.add(SCMP_ACT_ERRNO(EPROTONOSUPPORT), "socket socketpair", {inFamily, rare});
    }

    // Even when nested: with a cgroup namespace of its own, a program could mount the sandbox's cgroup,
    // whose files the user owns, and lift the limits.
    filter.add(SCMP_ACT_ERRNO(EPERM), "clone unshare",
               {{0, SCMP_CMP_MASKED_EQ, CLONE_NEWCGROUP, CLONE_NEWCGROUP}});
    if (!nested) {
        for (const scmp_datum_t flag :
             {CLONE_NEWUSER, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWNET, CLONE_NEWIPC, CLONE_NEWUTS})
            filter.add(SCMP_ACT_ERRNO(EPERM), "clone unshare", {{0, SCMP_CMP_MASKED_EQ, flag, flag}});
        filter.add(SCMP_ACT_ERRNO(EPERM), "unshare", {{0, SCMP_CMP_MASKED_EQ, CLONE_NEWTIME, CLONE_NEWTIME}});
    }
    return filter.compile();
}

Program allowList(bool nested, bool containers, bool trapRenames)
{
    Filter filter(SCMP_ACT_ERRNO(ENOSYS));
    filter.add(SCMP_ACT_ALLOW, calls::allowed);
    filter.add(SCMP_ACT_ERRNO(EPERM), calls::forbidden);
    // crun goes without a keyring only if the kernel seems to have none.
    if (!containers)
        filter.add(SCMP_ACT_ERRNO(EPERM), calls::keyrings);
    filter.add(nested ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EPERM), calls::nesting);
    filter.add(SCMP_ACT_NOTIFY, calls::executing);
    if (trapRenames) {
        filter.add(SCMP_ACT_ALLOW, calls::renaming, {{5, SCMP_CMP_EQ, renameMark, 0}});
        filter.add(SCMP_ACT_NOTIFY, calls::renaming, {{5, SCMP_CMP_NE, renameMark, 0}});
    } else {
        filter.add(SCMP_ACT_ALLOW, calls::renaming);
    }
    return filter.compile();
}

Program runnersFilter()
{
    Filter filter(SCMP_ACT_ERRNO(ENOSYS));
    const auto allow = [&](std::string_view names, const std::vector<scmp_arg_cmp>& when) {
        filter.add(SCMP_ACT_ALLOW, names, when);
    };
    const auto is = [](unsigned argument, scmp_datum_t value, scmp_datum_t mask = 0xFFFFFFFF) {
        return scmp_arg_cmp{argument, SCMP_CMP_MASKED_EQ, mask, value};
    };
    allow(runner_calls::allowed, {});
    for (const scmp_datum_t request : runner_calls::ioctls)
        allow("ioctl", {is(1, request)});
    constexpr scmp_datum_t namespaces = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET |
                                        CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;
    allow("clone", {is(0, CLONE_THREAD, CLONE_THREAD | namespaces)});
    allow("prlimit64", {{2, SCMP_CMP_EQ, 0, 0}});
    for (const scmp_datum_t option : {PR_SET_NAME, PR_GET_NAME})
        allow("prctl", {is(0, option)});
    for (const scmp_datum_t request : {PTRACE_SEIZE, PTRACE_INTERRUPT})
        allow("ptrace", {is(0, request)});
    // With that flag, these connect.
    allow("sendmsg", {is(2, 0, MSG_FASTOPEN)});
    allow("sendto", {is(3, 0, MSG_FASTOPEN)});
    // No Unix socket that is not connected: abstract names, such as the display's, need no path.
    constexpr scmp_datum_t typeBits = 0xF;
    allow("socketpair", {is(0, AF_UNIX), is(1, SOCK_STREAM, typeBits)});
    for (const scmp_datum_t family : {AF_INET, AF_INET6})
        for (const scmp_datum_t type : {SOCK_STREAM, SOCK_DGRAM})
            allow("socket", {is(0, family), is(1, type, typeBits), is(2, 0)});
    return filter.compile();
}

/// libseccomp cannot say "allow, except with these arguments", so the two programs are chained:
/// where the first would allow, it jumps to the second.
Program chain(Program first, const Program& second)
{
    for (std::size_t at = 0; at < first.size(); ++at)
        if (first[at].code == (BPF_RET | BPF_K) && first[at].k == SCMP_ACT_ALLOW)
            first[at] = BPF_STMT(BPF_JMP | BPF_JA, static_cast<std::uint32_t>(first.size() - at - 1));
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

void writeProgram(std::ostream& out, const std::string& name, const Program& program)
{
    out << "constexpr sock_filter filter" << name << "[] = {\n";
    for (const auto& step : program)
        out << '{' << step.code << ',' << +step.jt << ',' << +step.jf << ',' << step.k << "U},\n";
    out << "};\n";
}

void writeFilters(std::ostream& out, std::string_view whose)
{
    // Without this, libseccomp offers only the actions that the building machine's kernel has.
    require(::seccomp_api_set(6), "seccomp_api_set");
    if (whose == "runner")
        return writeProgram(out, "OfRunner", runnersFilter());
    for (const std::string variant : {"", "Nested", "Containers"}) {
        const bool nested = !variant.empty();
        const bool containers = variant == "Containers";
        for (const bool trapRenames : {false, true}) {
            writeProgram(
                out, variant + (trapRenames ? "Renames" : ""),
                chain(argumentRules(nested, containers), allowList(nested, containers, trapRenames)));
        }
    }
    Filter pretending(SCMP_ACT_ALLOW);
    pretending.add(SCMP_ACT_ERRNO(0), calls::pretended);
    writeProgram(out, "Pretending", pretending.compile());
}

} // namespace
} // namespace paddock::isolation

int main(int argc, char** argv)
{
    try {
        std::ofstream out(argc == 3 ? argv[2] : "");
        paddock::isolation::writeFilters(out, argc == 3 ? argv[1] : "");
        return out.flush() ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
