#include "tests/ui/window/window_test.h"

#include "core/base/sys/files.h"

namespace paddock::test {
namespace {

using GatewayWindow = WindowTest;

TEST_F(GatewayWindow, SaysWhereTheAgentsPromptsAndKeysGoOrWhyItWouldNotStart)
{
    const TempFolder own;
    const std::string file = own.write("settings.json", R"({"env": {
        "ANTHROPIC_BASE_URL": "https://llm.corp.test:8443/team", "ANTHROPIC_AUTH_TOKEN": "never-shown"}})");
    must(sys::makeFolders(m_daemon.places().config + "/agents"));
    must(sys::replaceFile(m_daemon.places().config + "/agents/a.toml",
                          "extends = 'claude'\nname = 'My agent'\ncommand = ['true']\n"
                          "sources = [{ from = ['" +
                              file + "'], variables = 'env' }]\n"));
    openWindow({.folder = projectPath()});
    ASSERT_TRUE(windowSays("This project has no sandboxes"));
    click(window(), "New sandbox");
    auto& form = dialog("New sandbox");
    click(form, "What it gets");
    auto& details = dialog("What My agent gets");
    EXPECT_TRUE(
        says(details, "https://llm.corp.test:8443: gets its prompts, following ANTHROPIC_BASE_URL in"));
    EXPECT_TRUE(says(details, "ANTHROPIC_AUTH_TOKEN: sent to llm.corp.test:8443"));
    EXPECT_FALSE(wordsIn(details).contains("never-shown"));
    EXPECT_FALSE(wordsIn(details).contains("api.anthropic.com"));
    screenshot(details, "agent-gateway");
    click(details, "Cancel");

    own.write("settings.json", R"({"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}})");
    click(form, "What it gets");
    auto& refused = dialog("What My agent gets");
    EXPECT_TRUE(says(refused, "would use Amazon Bedrock, which Paddock cannot follow"));
    screenshot(refused, "agent-refused");
}

} // namespace
} // namespace paddock::test
