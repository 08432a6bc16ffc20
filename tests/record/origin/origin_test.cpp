#include "core/base/text/words.h"
#include "core/record/audit/origin.h"

#include <gtest/gtest.h>

namespace paddock::origin {
namespace {

/// An agent that draws on its terminal all the time, with its MCP relay and a server.
class WhoWrote : public testing::Test {
protected:
    enum Pid { agent = 2, relay, server, shell, command, other, hook };

    WhoWrote()
    {
        run(0, agent, 0, "claude");
        run(1, relay, agent, "paddock-ask mcp");
        run(2, server, agent, "node server.js");
        history.sample(500, {agent, relay, server});
    }
    void run(std::int64_t time, int pid, int parent, const std::string& line)
    {
        history.exec(time, time, pid, parent, text::split(line, ' '));
    }
    void runShell(std::int64_t time, const std::string& script)
    {
        history.exec(time, time, shell, agent, {"bash", "-c", script});
    }
    void claim(std::int64_t time, const std::string& tool, const std::string& detail)
    {
        run(time - 2, hook, agent, "/run/paddock/bin/paddock-ask report tool");
        history.claim(time, tool, detail);
        history.sample(time + 1, {agent, hook});
        history.exit(time + 1, hook);
    }
    void end(std::int64_t time, const std::vector<int>& ended, std::vector<int> writers = {agent})
    {
        writers.insert(writers.end(), ended.begin(), ended.end());
        history.sample(time, writers);
        for (const int pid : ended)
            history.exit(time, pid);
    }
    std::string writerAt(std::int64_t time, const std::string& path = "src/a.js",
                         bool hasContent = true) const
    {
        const auto writer = history.writerOf({path, time, hasContent ? time : 0, 5});
        return writer ? audit::shortCommand(writer->command.argv, 60) +
                            (writer->tool.empty() ? "" : " with " + writer->tool)
                      : "?";
    }

    History history;
};

TEST_F(WhoWrote, TheAgentsOwnToolIsNamedOnlyForItsFile)
{
    claim(1000, "Read", "/p/src/b.js");
    claim(1100, "Edit", "/p/src/a.js");
    claim(1200, "apply_patch", "*** Begin Patch\n*** Update File: src/c.js\n+src/d.js");
    history.sample(1300, {agent});
    EXPECT_EQ(writerAt(1110), "claude with Edit");
    EXPECT_EQ(writerAt(1110, "src/b.js"), "claude");
    EXPECT_EQ(writerAt(1210, "src/c.js"), "claude with apply_patch");
    EXPECT_EQ(writerAt(1210, "src/d.js"), "claude");
}

TEST_F(WhoWrote, AClaimDoesNotCoverWhatAWatcherWritesLater)
{
    claim(1000, "Write", "/p/src/a.js");
    history.sample(1500, {agent, server});
    history.sample(1600, {server});
    history.sample(1700, {server});
    EXPECT_EQ(writerAt(1010), "claude with Write");
    EXPECT_EQ(writerAt(1400), "?");
    EXPECT_EQ(writerAt(1650), "node server.js");
}

TEST_F(WhoWrote, AFormatterThatEndsAtOnceIsNamedBesideAnIdleServer)
{
    claim(1000, "Bash", "./format");
    runShell(1010, "source /s.sh && eval './format' < /dev/null && pwd -P >| /tmp/cwd");
    run(1015, command, shell, "./format");
    end(1101, {command, shell});
    EXPECT_EQ(writerAt(1100), "./format");
}

TEST_F(WhoWrote, ABusyServerMakesItUntoldUnlessTheCommandSaysWhatItWrites)
{
    claim(1000, "Bash", "make it so");
    runShell(1010, "./format; npm install; sed -i s/a/b/ src/a.js");
    run(1015, command, shell, "./format");
    end(1200, {command}, {agent, server});
    run(1201, command, shell, "npm install");
    run(1202, command, shell, "node /usr/bin/npm install");
    end(1400, {command}, {agent, server});
    run(1401, command, shell, "sed -i s/a/b/ src/a.js");
    end(1500, {command, shell}, {agent, server});
    EXPECT_EQ(writerAt(1100), "?");
    EXPECT_EQ(writerAt(1300, "package-lock.json"), "npm install");
    EXPECT_EQ(writerAt(1300), "?");
    EXPECT_EQ(writerAt(1450), "sed -i s/a/b/ src/a.js");
}

TEST_F(WhoWrote, ACommandThatOnlyRanMeanwhileIsNotBlamed)
{
    run(1000, command, agent, "pytest src/a.js");
    history.sample(1100, {command});
    history.sample(1200, {server});
    history.sample(1300, {0, command});
    end(2000, {command});
    EXPECT_EQ(writerAt(1150), "node server.js");
    EXPECT_EQ(writerAt(1250), "?");
}

TEST_F(WhoWrote, AReaderOfTheFileIsNotItsWriter)
{
    claim(1000, "Bash", "echo");
    runShell(1010, "echo 1 > src/a.js; cat src/a.js; node src/a.js");
    history.sample(1012, {agent, shell});
    run(1012, command, shell, "cat src/a.js");
    end(1013, {command});
    run(1014, other, shell, "node src/a.js");
    end(1100, {other, shell});
    EXPECT_EQ(writerAt(1011), "echo 1 > src/a.js; cat src/a.js; node src/a.js");
}

TEST_F(WhoWrote, SamplesSayNothingOfAnEmptyFileOrAfterAStop)
{
    run(1000, command, agent, "./make-empty");
    end(1100, {command});
    history.stop(2000);
    EXPECT_EQ(writerAt(1050), "./make-empty");
    EXPECT_EQ(writerAt(1050, "src/a.js", false), "?");
    EXPECT_EQ(writerAt(1500), "?");
    EXPECT_EQ(writerAt(3000), "?");
}

} // namespace
} // namespace paddock::origin
