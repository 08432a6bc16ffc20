#include "tests/supervisor/faults/fault_test.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "tests/support/cli/mock_server.h"

#include <algorithm>
#include <csignal>
#include <poll.h>
#include <random>
#include <unistd.h>

namespace paddock::test {
namespace {

/// Five users at once, until ~/stop exists. Each line of ~/told is something that Paddock said was done.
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
while going; do
    paddock run --name asker-$n --hold 30s -- sh -c "curl -s asked-$n.example.test; echo went-on > after" &&
        tell wrote asker-$n went-on &
    while kill -0 $! 2> /dev/null; do
        paddock pending --json | jq -r '.[] | .id + " " + .target' | while read -r id target; do
            paddock approve $id --for project && tell approved ${target%:*}
        done
        sleep 0.1
    done
done > /dev/null &
while going; do
    paddock exec reviser -- sh -c "echo theirs-$n- >> merged" && tell kept theirs-$n-
    sed -i "1i mine-$n-" merged && paddock update reviser && tell updated mine-$n-
    paddock snapshot reviser back-$n && paddock exec reviser -- touch undone-$n- &&
        paddock restore reviser back-$n && tell restored undone-$n-
    paddock exec reviser -- touch junk-$n- && paddock discard reviser junk-$n- && tell discarded junk-$n-
done > /dev/null &
wait
)sh";

constexpr std::array victims{"paddockd",       "paddock-runner", "paddock-keeper",
                             "paddock-helper", "paddock-init",   "paddock-gui"};

bool hasEnded(const sys::UniqueFd& process, int patienceMs)
{
    return sys::waitFor(process.get(), POLLIN, patienceMs);
}

std::string userNamespaceOf(pid_t pid)
{
    return sys::readLinkAt(AT_FDCWD, "/proc/" + std::to_string(pid) + "/ns/user").value_or("");
}

/// What must not outlive `victim`: the processes of its sandbox. All but its keeper share a user namespace.
std::vector<sys::UniqueFd> doomedWith(const Process& victim, const std::vector<Process>& all)
{
    const auto child = std::ranges::find(all, victim.pid, &Process::parent);
    const bool isKeeper = victim.name == "paddock-keeper" && child != all.end();
    const std::string users = userNamespaceOf(isKeeper ? child->pid : victim.pid);
    std::vector<sys::UniqueFd> found;
    for (const auto& process : all)
        if (process.inSandbox && (isKeeper || process.name != "paddock-runner") && !users.empty() &&
            userNamespaceOf(process.pid) == users)
            if (auto handle = sys::openPidFd(process.pid))
                found.push_back(std::move(*handle));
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

    bool hasToldEveryKind() const
    {
        const std::string lines = home.read("told");
        return std::ranges::all_of(Words{"wrote", "ran", "removed", "granted", "snapshot", "revoked",
                                         "exported", "approved", "kept", "updated", "restored", "discarded"},
                                   [&](const std::string& kind) { return lines.contains(kind); });
    }

    /// Kills one process of that name, but none of the `spared`.
    void killOne(const std::string& name, const std::vector<Process>& spared, std::mt19937& random) const
    {
        sys::UniqueFd killed;
        std::vector<sys::UniqueFd> doomed;
        ASSERT_TRUE(eventually([&] {
            const auto all = processesOfTheWorld();
            std::vector<Process> named;
            std::ranges::copy_if(all, std::back_inserter(named), [&](const Process& process) {
                // Init's session leaders share its name, and so does a child that has yet to exec.
                const auto parent = std::ranges::find(all, process.parent, &Process::pid);
                return process.name == name && std::ranges::count(spared, process.pid, &Process::pid) == 0 &&
                       parent != all.end() && parent->name != name;
            });
            if (named.empty())
                return false;
            const Process& victim = named[random() % named.size()];
            doomed = doomedWith(victim, all);
            killed = sys::openPidFd(victim.pid).value_or(sys::UniqueFd());
            return !hasEnded(killed, 0) && sys::signalPidFd(killed.get(), SIGKILL).has_value();
        }));
        doomed.push_back(std::move(killed));
        for (const auto& process : doomed)
            ASSERT_TRUE(hasEnded(process, 30000)) << "a sandbox outlived its supervision";
    }

    void expectNothingLost() const
    {
        // A review waits until an export that was cut short has been taken back.
        std::map<std::string, std::string> work{{"editor", succeed({"diff", "editor"})}};
        const std::string grants = succeed({"grants"});
        const std::string snapshots = succeed({"snapshots", "editor"});
        const std::string revised = succeed({"exec", "reviser", "--", "sh", "-c", "ls; cat merged"});
        for (const Words& line : told()) {
            if (line[0] == "wrote" && !work.contains(line[1]))
                work[line[1]] = succeed({"diff", line[1]});
            // What was exported is in the project instead.
            const bool holds = line[0] == "wrote" ? work[line[1]].contains(line[2]) || project.has(line[2])
                               : line[0] == "kept" || line[0] == "updated"       ? revised.contains(line[1])
                               : line[0] == "restored" || line[0] == "discarded" ? !revised.contains(line[1])
                               : line[0] == "granted" || line[0] == "approved"   ? grants.contains(line[1])
                               : line[0] == "revoked"                            ? !grants.contains(line[1])
                               : line[0] == "snapshot"                           ? snapshots.contains(line[1])
                               : line[0] == "removed"                            ? listed(line[1]).is_null()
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
        for (const char* name : {"editor", "reviser"})
            succeed({"audit", name, "--verify"});
    }

    Running openWindow() const
    {
        auto offscreen = environment;
        offscreen["QT_QPA_PLATFORM"] = "offscreen";
        Running window({program("paddock-gui"), "--sandbox", "editor"}, offscreen, project.path());
        // Its connection to the API is the only one on 127.0.0.1.
        EXPECT_TRUE(eventually([] {
            return std::ranges::any_of(
                text::split(must(sys::readFile("/proc/net/tcp")), '\n'),
                [](const auto& line) { return line.contains(": 0100007F:") && line.contains(" 01 0"); });
        }));
        return window;
    }

    /// `victim` is null for a round without a kill.
    void playRound(const char* victim, int kills, std::mt19937& random)
    {
        must(sys::removeTree(home.path("stop")));
        home.write("told", "");
        ASSERT_EQ(outside("rm -f first edit-* also-*; seq 10 > merged").status, 0);
        succeed({"run", "--detach", "--name", "bystander"});
        auto bystander = processesOfTheWorld();
        std::erase_if(bystander, [](const Process& process) { return process.name == "paddockd"; });
        const auto bystanderInit =
            must(sys::openPidFd(std::ranges::find(bystander, "paddock-init", &Process::name)->pid));
        succeed({"run", "--detach", "--name", "reviser"});
        succeed({"run", "--name", "editor", "--", "touch", "first"});
        const pid_t daemon = daemonPid();

        Running users({"/bin/bash", "-c", load}, environment, project.path());
        if (!victim) {
            ASSERT_TRUE(eventually([&] { return hasToldEveryKind(); }, 120000)) << home.read("errors");
        }
        for (int kill = 0; kill < kills; ++kill) {
            const auto window = victim == victims.back() ? std::optional(openWindow()) : std::nullopt;
            // Counted in the users' steps, so that a slow machine reaches the same moments.
            const std::size_t steps = told().size() + random() % (50 / kills);
            ASSERT_TRUE(eventually([&] { return told().size() >= steps; }, 120000)) << home.read("errors");
            ::usleep(random() % 20000);
            ASSERT_NO_FATAL_FAILURE(killOne(victim, bystander, random));
        }
        home.write("stop", "");
        users.finish();

        const bool daemonKilled = victim == victims.front();
        EXPECT_EQ(daemonPid() != daemon, daemonKilled);
        EXPECT_FALSE(hasEnded(bystanderInit, 0));
        EXPECT_EQ(listed("bystander")["state"], "running");
        EXPECT_EQ(paddock({"exec", "bystander", "--", "true"}).status, 0);
        if (!victim || victim == victims.back()) {
            EXPECT_THAT(home.read("errors"), testing::Not(testing::ContainsRegex("unexpectedly|daemon")));
        }
        expectNothingLost();
        EXPECT_EQ(paddock({"exec", "editor", "--", "cat", "first"}).status, 0);

        // One that ran with --rm, and outlived its daemon, may go by itself meanwhile.
        for (const Json& sandbox : json({"ls", "--json"})) {
            const Outcome removed = paddock({"rm", "--force", "--purge", sandbox["name"]});
            EXPECT_TRUE(removed.status == 0 || listed(sandbox["name"]).is_null()) << removed;
        }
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
    playRound(nullptr, 0, random);
    ASSERT_THAT(leftovers(SIZE_MAX), testing::IsEmpty());
    const std::size_t descriptors = daemonDescriptors().size();

    // A long run has several kills in a round, so that some strike while the last is being recovered from.
    const int kinds = victims.size();
    const int kills = numberFromEnvironment("PADDOCK_TEST_KILLS", kinds);
    const int inRound = std::clamp(kills / kinds, 1, 5);
    for (int round = 0; round * inRound < kills && !HasFailure(); ++round) {
        const char* victim = victims.at(round % kinds);
        SCOPED_TRACE("seed " + std::to_string(seed) + ", round " + std::to_string(round) + ": " + victim);
        playRound(victim, inRound, random);
        EXPECT_THAT(leftovers(descriptors), testing::IsEmpty());
        std::cerr << (round + 1) * inRound << " kills\n";
    }
    if (HasFailure())
        std::cerr << "The users were told:\n" << home.read("told") << home.read("errors");
}

TEST_F(Kills, TheChecksSeeWhatARunningSandboxHolds)
{
    const std::size_t descriptors = daemonDescriptors().size();
    succeed({"run", "--detach", "--name", "box"});
    const std::string left = text::join(presentLeftovers(descriptors), "\n");
    for (const char* expected : {"descriptors", "mnt:", "paddock-helper", "paddock-init", "paddock-keeper",
                                 "paddock-runner", "the run's folder", "the keeper's socket"})
        EXPECT_THAT(left, testing::HasSubstr(expected));
    EXPECT_EQ(left.contains("the cgroup"),
              outside("grep paddock- /proc/$(pgrep -xn paddock-init)/cgroup").out !=
                  outside("grep paddock- /proc/self/cgroup").out);
}

} // namespace paddock::test
