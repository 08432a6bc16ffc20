#include "tests/support/world/world.h"

#include <csignal>
#include <cstdlib>
#include <gmock/gmock.h>

int main(int argc, char** argv)
{
    ::setenv("PADDOCK_TEST_SUBORDINATE_IDS", "1", 1);
    paddock::test::enterWorld(argc, argv);
    std::signal(SIGPIPE, SIG_IGN);
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
