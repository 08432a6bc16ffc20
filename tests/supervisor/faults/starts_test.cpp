#include "tests/supervisor/faults/fault_test.h"

namespace paddock::test {
namespace {

using Starts = FaultTest;

TEST_F(Starts, AStandingGrantIsInEffectBeforeTheFirstCommand)
{
    project.write(
        "paddock.toml",
        "[[secrets]]\nenv = 'TOKEN'\nfrom = 'env:TOKEN'\nhosts = ['api.example.test']\nask = true\n");
    succeed({"trust"});
    environment["TOKEN"] = "made-up-value";
    EXPECT_EQ(inside("echo ${TOKEN:+given}").out, "\n");
    Running asking = start({"run", "--rm", "--", "paddock-ask", "secret", "TOKEN", "--reason", "why"});
    succeed({"approve", awaitRequest()["id"], "--for", "project"});
    ASSERT_EQ(asking.finish().status, 0);
    const std::string placeholder = inside("printf %s $TOKEN").out;
    EXPECT_NE(placeholder, "");
    EXPECT_NE(placeholder, environment["TOKEN"]);
}

} // namespace
} // namespace paddock::test
