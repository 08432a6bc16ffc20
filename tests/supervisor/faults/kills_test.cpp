#include "tests/supervisor/faults/fault_test.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "tests/support/cli/mock_server.h"

#include <csignal>
#include <poll.h>
#include <random>
#include <unistd.h>

namespace paddock::test {
namespace {

/// Three users at once, until ~/stop exists. Each line of ~/told is something that Paddock said was done.
constexpr const char* load = R"sh(
going() { n=$((n + 1)); [ ! -e ~/stop ]; }
tell() { echo "$*" >> ~/told; }
exec 2> ~/errors

while going; do
    paddock run --name agent-$n --allow docs.example.test -- sh -c 'for i in 1 2 3 4 5; do
        curl -so page docs.example.test; echo line-$i >> work && echo line-$i; done' |
        while read -r line; do tell wrote agent-$n "$line"; done
done &
while going; do
    paddock run --rm -- touch thrown && tell ran
    paddock run --name gone-$n -- true && paddock rm gone-$n && tell removed gone-$n
done &
while going; do
    paddock allow editor kept-$n.example.test --for project && tell granted kept-$n.example.test
    paddock exec editor -- sh -c "echo edit-$n- > edit-$n-; echo also > also-$n-" && tell wrote editor edit-$n-
    paddock snapshot editor tag-$n-t && tell snapshot tag-$n-t
    paddock block editor taken-$n.example.test --for project &&
        paddock revoke $(paddock grants | awk "/taken-$n\\./ {print \$1}") && tell revoked taken-$n.example.test
    paddock suspend editor; paddock resume editor
    [ -n "$(paddock exec editor -- ls also-$n-)" ] && paddock export editor && tell exported also-$n-
done > /dev/null &
wait
)sh";

constexpr std::array victims{"paddockd", "paddock-helper", "paddock-init", "paddock-gui"};

bool hasEnded(const sys::UniqueFd& process, int patienceMs)
{
    return sys::waitFor(process.get(), POLLIN, patienceMs);
}

/// The sandboxed processes beneath `top`, itself included.
std::vector<sys::UniqueFd> sandboxedBeneath(pid_t top, const std::vector<Process>& all)
{
    std::vector<sys::UniqueFd> found;
    for (const auto& process : all) {
        if (process.pid == top && process.inSandbox)
            if (auto handle = sys::openPidFd(top))
                found.push_back(std::move(*handle));
        if (process.parent == top)
            std::ranges::move(sandboxedBeneath(process.pid, all), std::back_inserter(found));
    }
    return found;
}

} // namespace

class Kills : public FaultTest {
protected:
    std::vector<Words> told() const
    {
        std::vector<Words> lines;
        for (const auto& line : text::split(home.read("told"), '\n'))
            lines.push_back(text::split(line, ' '));
        return lines;
    }

    /// Kills one process of that name, but none of the sandbox with the init `spared`.
    void killOne(const std::string& name, const Process& spared, std::mt19937& random) const
    {
        std::vector<sys::UniqueFd> doomed;
        ASSERT_TRUE(eventually([&] {
            const auto all = processesOfTheWorld();
            std::vector<Process> named;
            std::ranges::copy_if(all, std::back_inserter(named), [&](const Process& process) {
                // Init's session leaders share its name, and so does a child that has yet to exec.
                const auto parent = std::ranges::find(all, process.parent, &Process::pid);
                return process.name == name && process.pid != spared.pid && process.pid != spared.parent &&
                       parent != all.end() && parent->name != name;
            });
            if (named.empty())
                return false;
            const pid_t victim = named[random() % named.size()].pid;
            doomed = sandboxedBeneath(victim, all);
            return ::kill(victim, SIGKILL) == 0;
        }));
        for (const auto& process : doomed)
            ASSERT_TRUE(hasEnded(process, 30000)) << "a sandbox outlived its supervision";
    }

    void expectNothingLost() const
    {
        // A review waits until an export that was cut short has been taken back.
        std::map<std::string, std::string> work{{"editor", succeed({"diff", "editor"})}};
        const std::string grants = succeed({"grants"});
        const std::string snapshots = succeed({"snapshots", "editor"});
        for (const Words& line : told()) {
            if (line[0] == "wrote" && !work.contains(line[1]))
                work[line[1]] = succeed({"diff", line[1]});
            // What was exported is in the project instead.
            const bool holds = line[0] == "wrote" ? work[line[1]].contains(line[2]) || project.has(line[2])
                               : line[0] == "granted"  ? grants.contains(line[1])
                               : line[0] == "revoked"  ? !grants.contains(line[1])
                               : line[0] == "snapshot" ? snapshots.contains(line[1])
                               : line[0] == "removed"  ? listed(line[1]).is_null()
                               : line[0] == "exported" ? project.has("first") && project.has(line[1])
                                                       : true;
            EXPECT_TRUE(holds) << "lost: " << text::join(line, " ");
        }
        // An export is whole or absent: the two files of a finished edit arrive together.
        for (const Words& line : told())
            if (line[0] == "wrote" && line[1] == "editor") {
                EXPECT_EQ(project.has(line[2]), project.has("also" + line[2].substr(4))) << line[2];
            }
        EXPECT_THAT(describeTree(project.path()), testing::Not(testing::HasSubstr(".paddock-export")));
        succeed({"audit", "editor", "--verify"});
    }

    /// `victim` is null for a round without a kill.
    void playRound(const char* victim, std::mt19937& random)
    {
        must(sys::removeTree(home.path("stop")));
        home.write("told", "");
        ASSERT_EQ(outside("rm -f first edit-* also-*").status, 0);
        succeed({"run", "--detach", "--name", "bystander"});
        const auto before = processesOfTheWorld();
        const Process bystander = *std::ranges::find_if(before, &Process::inSandbox);
        const auto bystanderInit = must(sys::openPidFd(bystander.pid));
        succeed({"run", "--name", "editor", "--", "touch", "first"});
        const pid_t daemon = daemonPid();

        std::optional<Running> window;
        if (victim == victims.back()) {
            auto offscreen = environment;
            offscreen["QT_QPA_PLATFORM"] = "offscreen";
            window.emplace(Words{program("paddock-gui"), "--sandbox", "editor"}, offscreen, project.path());
            ASSERT_TRUE(eventually([] { return must(sys::readFile("/proc/net/tcp")).contains(" 01 0"); }));
        }
        Running users({"/bin/bash", "-c", load}, environment, project.path());
        // Counted in the users' steps, so that a slow machine reaches the same moments.
        const std::size_t steps = victim ? random() % 30 : 30;
        ASSERT_TRUE(eventually([&] { return told().size() >= steps; }, 120000)) << home.read("errors");
        ::usleep(random() % 20000);
        if (victim)
            killOne(victim, bystander, random);
        home.write("stop", "");
        users.finish();
        window.reset();

        const bool daemonKilled = victim == victims.front();
        EXPECT_EQ(daemonPid() != daemon, daemonKilled);
        EXPECT_EQ(hasEnded(bystanderInit, 0), daemonKilled);
        EXPECT_EQ(listed("bystander")["state"], daemonKilled ? "interrupted" : "running");
        if (!victim || victim == victims.back()) {
            EXPECT_THAT(home.read("errors"), testing::Not(testing::ContainsRegex("unexpectedly|daemon")));
        }
        expectNothingLost();
        EXPECT_EQ(paddock({"exec", "editor", "--", "cat", "first"}).status, 0);

        for (const Json& sandbox : json({"ls", "--json"}))
            succeed({"rm", "--force", "--purge", sandbox["name"]});
        for (const Json& grant : json({"grants", "--json"}))
            succeed({"revoke", grant["id"]});
    }

    MockServer server{publicAddress, 80, "public"};
};

TEST_F(Kills, AtRandomMomentsLoseNothingAndLeaveNothing)
{
    for (int number = 0; number < 20; ++number)
        project.write("src/" + std::to_string(number), "source");
    const int seed = numberFromEnvironment("PADDOCK_TEST_SEED", 1);
    std::mt19937 random(seed);
    playRound(nullptr, random);
    ASSERT_THAT(leftovers(SIZE_MAX), testing::IsEmpty());
    const std::size_t descriptors = daemonDescriptors().size();

    const int rounds = numberFromEnvironment("PADDOCK_TEST_KILLS", 4);
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
        const char* victim = victims.at(round % victims.size());
        SCOPED_TRACE("seed " + std::to_string(seed) + ", round " + std::to_string(round) + ": " + victim);
        playRound(victim, random);
        EXPECT_THAT(leftovers(descriptors), testing::IsEmpty());
        if (round % 20 == 19)
            std::cerr << round + 1 << " kills\n";
    }
    if (HasFailure())
        std::cerr << "The users were told:\n" << home.read("told") << home.read("errors");
}

TEST_F(Kills, TheChecksSeeWhatARunningSandboxHolds)
{
    const std::size_t descriptors = daemonDescriptors().size();
    succeed({"run", "--detach", "--name", "box"});
    const std::string left = text::join(presentLeftovers(descriptors), "\n");
    for (const char* expected : {"descriptors", "mnt:", "paddock-helper", "paddock-init", "the run's folder"})
        EXPECT_THAT(left, testing::HasSubstr(expected));
    EXPECT_EQ(left.contains("the cgroup"),
              outside("grep paddock- /proc/$(pgrep -xn paddock-init)/cgroup").out !=
                  outside("grep paddock- /proc/self/cgroup").out);
}

} // namespace paddock::test
