// Takes each layer out of the helper in turn, and sees the self-check notice.

#include "tests/isolation/containment/probe_test.h"

namespace paddock::test {
namespace {

/// Opened before main() gives up the rights that the build folder may need.
const int weakenedHelper = ::open(WEAKENED_HELPER, O_RDONLY | O_CLOEXEC);

void copyProgram(int from, const std::string& to)
{
    const auto copy = must(sys::openAt(AT_FDCWD, to, O_WRONLY | O_CREAT, 0755));
    ::lseek(from, 0, SEEK_SET);
    must(sys::writeAll(copy.get(), must(sys::readAll(from, std::size_t{1} << 31))));
}

} // namespace

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;

class Layers : public CliTest {
protected:
    /// The daemon finds the other programs beside itself.
    Layers()
    {
        for (const char* name : {"paddock", "paddockd", "paddock-init", "paddock-keeper", "paddock-probe",
                                 "paddock-runner", "paddock-worker"})
            copyProgram(must(sys::openAt(AT_FDCWD, program(name), O_RDONLY)).get(), programs.path(name));
        copyProgram(weakenedHelper, programs.path("paddock-helper"));
    }

    Words failingWithout(const std::string& layer)
    {
        programs.write("left-out", layer);
        const Outcome outcome =
            Running({programs.path("paddock"), "doctor", "--json"}, environment, "/").finish();
        auto failed = failedChecks(outcome);
        EXPECT_EQ(outcome.status, failed.empty() ? 0 : 1);
        for (const Json& entry : must(text::decodeJson(outcome.out)))
            EXPECT_EQ(entry["fix"].is_string(), entry["ok"] == false) << entry.dump();
        return failed;
    }

    TempFolder programs;
};

TEST_F(Layers, WithAllOfThemEveryCheckPasses)
{
    EXPECT_THAT(failingWithout("nothing"), IsEmpty());
}

TEST_F(Layers, Root)
{
    EXPECT_THAT(failingWithout("root"),
                IsSupersetOf({"files.home", "files.ssh-key", "files.elsewhere", "files.link", "files.token",
                              "files.mount-write", "files.terminal", "processes.list", "sockets.path",
                              "sockets.daemon"}));
}

TEST_F(Layers, MountNamespace)
{
    EXPECT_THAT(failingWithout("mount-namespace"), IsSupersetOf({"namespaces.mount", "files.elsewhere"}));
}

TEST_F(Layers, ProjectOverlay)
{
    EXPECT_THAT(failingWithout("project-overlay"), IsSupersetOf({"files.env-file", "files.project-write"}));
}

TEST_F(Layers, MountOverlay)
{
    EXPECT_THAT(failingWithout("mount-overlay"), ElementsAre("sockets.mounted", "sockets.fifo"));
}

TEST_F(Layers, PrivateHome)
{
    EXPECT_THAT(failingWithout("private-home"),
                ElementsAre("files.home", "files.ssh-key", "files.home-write"));
}

TEST_F(Layers, NetworkNamespace)
{
    EXPECT_THAT(failingWithout("network-namespace"),
                ElementsAre("namespaces.network", "sockets.abstract", "network.loopback",
                            "network.loopback-udp", "network.host", "network.port", "network.udp",
                            "network.dns"));
}

/// The kernel then gives the sandbox no /proc, and init would refuse to run.
TEST_F(Layers, PidNamespace)
{
    EXPECT_THAT(failingWithout("pid-namespace"), ElementsAre("start"));
}

TEST_F(Layers, OtherNamespaces)
{
    EXPECT_THAT(failingWithout("ipc-namespace"), ElementsAre("processes.shared-memory", "namespaces.ipc"));
    EXPECT_THAT(failingWithout("uts-namespace"), ElementsAre("namespaces.uts"));
    EXPECT_THAT(failingWithout("cgroup-namespace"), ElementsAre("namespaces.cgroup"));
}

TEST_F(Layers, Descriptors)
{
    EXPECT_THAT(failingWithout("descriptors"), ElementsAre("processes.descriptors"));
}

TEST_F(Layers, Privileges)
{
    EXPECT_THAT(failingWithout("capabilities"), ElementsAre("processes.capabilities"));
    EXPECT_THAT(failingWithout("new-privileges"), ElementsAre("processes.no-new-privileges"));
}

TEST_F(Layers, Filter)
{
    const Words failed = failingWithout("filter");
    EXPECT_THAT(failed, IsSupersetOf({"calls.unknown", "calls.mount", "calls.nested", "calls.keyring",
                                      "calls.terminal-injection"}));
    EXPECT_THAT(failed, testing::Each(testing::StartsWith("calls.")));
}

/// Where the user can make no cgroup there is none to leave out, and the watchdog's checks go on passing.
TEST_F(Layers, Cgroup)
{
    const Words failed = failingWithout("cgroup");
    const Json approximate = must(connectApi().call("host.status", {}))["approximate"];
    for (const std::string limit : {"memory", "processes"})
        EXPECT_NE(std::ranges::count(failed, "limits." + limit), std::ranges::count(approximate, Json(limit)))
            << limit;
}

} // namespace paddock::test
