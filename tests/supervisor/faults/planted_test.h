#pragma once

#include "tests/supervisor/faults/fault_test.h"

namespace paddock::test {

/// Its daemon has tests/support/faults preloaded.
class PlantedTest : public FaultTest {
protected:
    PlantedTest()
    {
        sys::Environment planted = environment;
        planted.insert({{"TEST_FAULTS", faults.path()},
                        {"TEST_PROJECT", project.path()},
                        {"ASAN_OPTIONS", "verify_asan_link_order=0"}});
        const auto started =
            Running({"/bin/sh", "-c", R"(LD_PRELOAD="$0" exec paddockd --background >/dev/null </dev/null)",
                     program("paddock-test-faults.so")},
                    planted, "/")
                .finish();
        EXPECT_EQ(started.status, 0) << started;
        EXPECT_TRUE(eventually([&] { return paddockHome.has("state/run/api.sock"); }));
        m_daemon = daemonPid();
    }

    ~PlantedTest() override { EXPECT_EQ(daemonPid(), m_daemon); }

    TempFolder faults;

private:
    pid_t m_daemon = 0;
};

} // namespace paddock::test
