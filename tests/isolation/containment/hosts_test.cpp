// Hosts on which a layer cannot be applied. Only the test's own daemon is made to believe it is on one.

#include "tests/isolation/containment/probe_test.h"

#include <linux/netlink.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace paddock::test {

struct Defect {
    std::string name;
    std::string sentence; ///< A part of what the user is told.
    /// A system call that fails,
    std::string call;
    int error = 0;
    std::vector<scmp_arg_cmp> when;
    /// or a limit in /proc/sys/user that is 0.
    std::string limit;
};

void PrintTo(const Defect& defect, std::ostream* stream)
{
    *stream << defect.name;
}

class Hosts : public CliTest, public testing::WithParamInterface<Defect> {
protected:
    /// These limits belong to a user namespace, so the one that is set is that of the new namespace.
    static void forbidNamespaces(const std::string& limit)
    {
        const auto uid = std::to_string(::getuid());
        const auto gid = std::to_string(::getgid());
        must(check(::unshare(CLONE_NEWUSER), "making a user namespace"));
        must(sys::writeFileAt(AT_FDCWD, "/proc/self/setgroups", "deny"));
        must(sys::writeFileAt(AT_FDCWD, "/proc/self/uid_map", uid + " " + uid + " 1"));
        must(sys::writeFileAt(AT_FDCWD, "/proc/self/gid_map", gid + " " + gid + " 1"));
        must(sys::writeFileAt(AT_FDCWD, "/proc/sys/user/" + limit, "0"));
    }

    static void breakCall(const Defect& defect)
    {
        auto* filter = ::seccomp_init(SCMP_ACT_ALLOW);
        must(check(::seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(defect.error),
                                            ::seccomp_syscall_resolve_name(defect.call.c_str()),
                                            defect.when.size(), defect.when.data()),
                   "adding a rule"));
        must(check(::seccomp_load(filter), "loading a filter"));
        ::seccomp_release(filter);
    }

    void startDaemonWith(const Defect& defect) const
    {
        const pid_t child = ::fork();
        if (child == 0) {
            try {
                defect.limit.empty() ? breakCall(defect) : forbidNamespaces(defect.limit);
                ::_exit(paddock({"daemon", "start"}).status);
            } catch (const std::exception& error) {
                std::cerr << error.what() << '\n';
                ::_exit(1);
            }
        }
        int status = -1;
        ::waitpid(child, &status, 0);
        ASSERT_EQ(status, 0);
    }
};

TEST_P(Hosts, NothingStartsAndOneSentenceSaysWhy)
{
    project.write("file", "content");
    startDaemonWith(GetParam());
    const Outcome run = paddock({"run", "--name", "box", "--", "echo", "ran"});
    EXPECT_EQ(run.status, 125);
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, testing::HasSubstr(GetParam().sentence));
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
    EXPECT_EQ(json({"ls", "--json"}), Json::array());
    EXPECT_THAT(namesIn(paddockHome.path("state/scratch")), testing::IsEmpty());
    EXPECT_EQ(outside("find $PADDOCK_HOME -name upper").out, "");
    const std::string daemon = json({"daemon", "status", "--json"})["pid"].dump();
    EXPECT_EQ(outside("grep -ls '^PPid:\t" + daemon + "$' /proc/[0-9]*/status").out, "");

    const Outcome doctor = paddock({"doctor", "--json"});
    EXPECT_EQ(doctor.status, 1);
    EXPECT_THAT(failedChecks(doctor), testing::ElementsAre("start"));
    EXPECT_THAT(doctor.out, testing::HasSubstr(GetParam().sentence));

    succeed({"daemon", "stop"});
    EXPECT_EQ(succeed({"run", "--name", "box", "--", "echo", "ran"}), "ran\n");
}

INSTANTIATE_TEST_SUITE_P(
    , Hosts,
    testing::Values(
        Defect{"UserNamespacesLacking", "this kernel lacks user namespaces", "unshare", EINVAL},
        Defect{"UserNamespacesUsedUp",
               "this host allows no more user namespaces",
               "",
               0,
               {},
               "max_user_namespaces"},
        Defect{"NetworkNamespacesUsedUp",
               "this host refuses new mount, PID, network",
               "",
               0,
               {},
               "max_net_namespaces"},
        Defect{"CgroupNamespacesUsedUp", "UTS or cgroup namespaces", "", 0, {}, "max_cgroup_namespaces"},
        Defect{"OldMountCalls", "this kernel lacks a system call that Paddock needs", "mount_setattr",
               ENOSYS},
        Defect{"NoSeccomp", "this kernel lacks seccomp notifications", "seccomp", EINVAL},
        Defect{"NoNftables",
               "nftables",
               "socket",
               EPROTONOSUPPORT,
               {{0, SCMP_CMP_EQ, AF_NETLINK, 0}, {2, SCMP_CMP_EQ, NETLINK_NETFILTER, 0}}},
        Defect{"RootCannotChange", "changing the root: Operation not permitted", "pivot_root", EPERM},
        Defect{"CapabilitiesCannotGo", "giving up capabilities: Operation not permitted", "capset", EPERM}),
    [](const auto& tested) { return tested.param.name; });

} // namespace paddock::test
