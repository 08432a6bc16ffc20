#include "tests/files/export/review_cli_test.h"

#include <csignal>

namespace paddock::test {
namespace {

class Cancel : public ReviewCliTest {
protected:
    void SetUp() override
    {
        host("echo 1 > a");
        commitAll();
        host("git init -q --bare ~/remote; git remote add origin ~/remote");
    }

    /// A program of the user's that waits, with a child, until `go` appears.
    void stallIn(const std::string& path) const
    {
        home.write("stall", "#!/bin/sh\nsleep 600 &\nuntil [ -e ~/go ]; do sleep 0.02; done\nkill $!\n",
                   0755);
        host("ln -s ~/stall " + path);
    }
    bool isStalled() const { return outside("pgrep -r S -xf 'sleep 600'").status == 0; }

    Json withContext(Json params) const
    {
        params["sandbox"] = "box";
        params["context"] = {{"cwd", project.path()}, {"env", environment}};
        return params;
    }
};

TEST_F(Cancel, InterruptingAPushEndsGitAndAllThatItStarted)
{
    begin("echo 2 > a");
    stallIn(".git/hooks/pre-push");
    auto pushing = start({"export", "box", "--branch", "fix", "--push"});
    ASSERT_TRUE(eventually([&] { return isStalled(); }));
    pushing.signal(SIGINT);
    EXPECT_TRUE(eventually([&] { return !isStalled(); }));
    EXPECT_THAT(changes(), IsEmpty()) << "the commit was made, and the sandbox answers again";
    EXPECT_EQ(host("git -C ~/remote branch"), "");
    EXPECT_THAT(events("box", "push"), IsEmpty());

    home.write("go", "");
    must(connectApi().call("review.push", withContext({{"branch", "fix"}})));
    EXPECT_THAT(host("git -C ~/remote branch"), HasSubstr("fix"));
}

TEST_F(Cancel, IsRefusedOnceTheBranchIsBeingMoved)
{
    begin("echo 2 > a");
    stallIn(".git/hooks/reference-transaction");
    auto api = connectApi();
    std::optional<Result<Json>> answer;
    must(api.post("review.export", withContext({{"branch", "fix"}}),
                  [&](const auto& reply) { answer = reply; }));
    ASSERT_TRUE(eventually([&] { return isStalled(); }));
    EXPECT_EQ(must(api.call("rpc.cancel", {{"id", 1}}))["cancelled"], false);
    home.write("go", "");
    while (!answer)
        must(api.dispatch());
    EXPECT_EQ(must(std::move(*answer)).value("commit", "") + '\n', host("git rev-parse fix"));
}

TEST_F(Cancel, EndsWhatWasStartedInTheSandboxToReadItsCommits)
{
    begin("echo 2 > a; git commit -qam two; rm .git/config; mkfifo .git/config");
    auto exporting = start({"export", "box", "--branch", "fix", "--commits"});
    const auto isReading = [&] {
        return outside("pgrep -r S -f '^git rev-parse --revs-only HEAD'").status == 0;
    };
    ASSERT_TRUE(eventually(isReading));
    exporting.signal(SIGINT);
    EXPECT_TRUE(eventually([&] { return !isReading(); }));
    EXPECT_TRUE(eventually([&] { return listed("box")["state"] == "stopped"; }));
    EXPECT_EQ(host("git branch --list fix"), "");
}

TEST_F(Cancel, WorkThatWaitsItsTurnNeverHappens)
{
    begin("echo 2 > a");
    succeed({"export", "box", "--branch", "fix"});
    agent("echo b > b");
    host("echo mine > mine");
    stallIn(".git/hooks/pre-push");
    const auto before = listed("box");

    auto api = connectApi();
    must(api.post("review.push", withContext({{"branch", "fix"}})));
    ASSERT_TRUE(eventually([&] { return isStalled(); }));
    const std::vector<std::pair<std::string, Json>> calls{
        {"snapshot.create", {{"sandbox", "box"}}},
        {"snapshot.restore", withContext({{"tag", "start"}})},
        {"sandbox.fork", {{"sandbox", "box"}, {"name", "twin"}}},
        {"review.update", withContext({})},
        {"review.discard", {{"sandbox", "box"}, {"files", Json::array({{{"path", "b"}}})}}},
        {"review.undo", withContext({})},
        {"sandbox.remove", {{"sandbox", "box"}}}};
    for (const auto& [method, params] : calls) {
        auto own = connectApi();
        std::optional<Error> answer;
        must(own.post(method, params, [&](const Result<Json>& reply) { answer = errorOf(reply); }));
        EXPECT_EQ(must(own.call("rpc.cancel", {{"id", 1}}))["cancelled"], true) << method;
        EXPECT_TRUE(answer && answer->code() == Error::Code::Cancelled) << method;
    }
    home.write("go", "");
    EXPECT_TRUE(eventually([&] { return listed("twin").is_null(); }));
    EXPECT_THAT(changes(), ElementsAre("added b"));
    EXPECT_EQ(listed("box")["started"], before["started"]);
    EXPECT_EQ(agent("ls"), "a\nb\n");
    EXPECT_THAT(json({"snapshots", "box", "--json"}), IsEmpty());
    EXPECT_EQ(host("git show fix:a"), "2\n");
    EXPECT_EQ(events("box", "push").size(), 1U) << "the one call that was not cancelled";
}

} // namespace
} // namespace paddock::test
