#include "tests/support/world/world.h"

#include <csignal>
#include <gmock/gmock.h>

int main(int argc, char** argv)
{
    paddock::test::enterWorld(argc, argv);
    std::signal(SIGPIPE, SIG_IGN);
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
