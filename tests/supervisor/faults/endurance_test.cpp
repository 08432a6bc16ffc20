#include "tests/supervisor/faults/fault_test.h"

#include "core/base/sys/files.h"

#include <csignal>

namespace paddock::test {

using Endurance = FaultTest;

namespace {

/// A number from /proc/PID/status; sizes are in kB.
long statusOf(pid_t pid, const std::string& field)
{
    const std::string status = must(sys::readFile("/proc/" + std::to_string(pid) + "/status"));
    return std::stol(status.substr(status.find(field + ':') + field.size() + 1));
}

} // namespace

TEST_F(Endurance, StartsInARowLeaveMemoryAndDescriptorsFlat)
{
    project.write("file", "source");
    const pid_t daemon = daemonPid();
    const auto startMany = [&](int count) {
        for (int number = 0; number < count; ++number)
            succeed({"run", "--rm", "--", "touch", "new"});
    };
    const int starts = numberFromEnvironment("PADDOCK_TEST_STARTS", 40);
    startMany(20);
    ASSERT_THAT(leftovers(SIZE_MAX), testing::IsEmpty());
    const std::size_t descriptors = daemonDescriptors().size();

    std::vector<long> memory{statusOf(daemon, "RssAnon")};
    for (int quarter = 0; quarter < 4; ++quarter) {
        startMany(starts / 4);
        ASSERT_THAT(leftovers(descriptors), testing::IsEmpty());
        memory.push_back(statusOf(daemon, "RssAnon"));
    }
    std::cout << "kB after each quarter: " << testing::PrintToString(memory) << ", with " << descriptors
              << " descriptors\n";
    // The allowance is for SQLite's cache and the allocator's arenas, which fill up and then stay.
    EXPECT_LT(memory.back() - memory.front(), 4096);
    EXPECT_LT(memory.back() - memory[2], 1024);
    EXPECT_EQ(daemonPid(), daemon);
}

TEST_F(Endurance, ClientsThatStopReadingStallNobody)
{
    // It owns its command, which waits for it.
    const Running unread = start({"run", "--name", "unread", "--", "yes"});
    ASSERT_TRUE(eventually([&] { return listed("unread")["state"] == "running"; }));

    const std::string flood = "until [ -e go ]; do sleep 0.1; done; long=$(printf %020000d 0);"
                              "for i in $(seq 150); do /bin/echo $long; done; touch done; sleep 1000";
    succeed({"run", "--detach", "--name", "box", "--", "bash", "-c", flood});
    auto deaf = connectApi();
    must(deaf.call("state.subscribe", Json::object()));
    must(deaf.call("session.attach", {{"session", listed("box")["session"]}}));
    std::int64_t seen = 0;
    int repaints = 0;
    deaf.onNotification([&](const std::string& method, const Json& params) {
        repaints += method == "session.repaint" ? 1 : 0;
        for (const Json& event : params.value("events", Json::array()))
            EXPECT_EQ(event["seq"], ++seen);
    });
    must(deaf.call("events.subscribe", {{"sandbox", "box"}}));

    auto offscreen = environment;
    offscreen["QT_QPA_PLATFORM"] = "offscreen";
    const Running window({program("paddock-gui"), "--sandbox", "box"}, offscreen, project.path());
    ASSERT_TRUE(eventually([] { return must(sys::readFile("/proc/net/tcp")).contains(" 01 0"); }));
    window.signal(SIGSTOP);

    succeed({"exec", "box", "--", "sh", "-c", "touch go; until [ -e done ]; do sleep 0.1; done"});
    EXPECT_EQ(inside("echo served").out, "served\n");
    succeed({"stop", "unread"});
    succeed({"stop", "box"});

    // It was far behind, and has missed no event.
    const auto all = std::ssize(events("box"));
    while (seen < all && !HasFailure())
        must(deaf.dispatch());
    EXPECT_GT(repaints, 0);
}

} // namespace paddock::test
