#include "tests/features/remotes/remotes_test.h"

namespace paddock::test {
namespace {

class Push : public RemotesTest {
protected:
    std::string remoteRefs() const { return colleague("git ls-remote origin"); }
    void setPolicy(const std::string& more) const
    {
        paddockHome.write("config/paddock.toml", "network.ca_file = '" + https->caFile() + "'\n" + more);
    }
    /// The push becomes a request, and a yes pushes nothing.
    Json expectReview(const std::string& script) const
    {
        const std::string before = remoteRefs();
        Running pushing = begin(script);
        Json request = awaitRequest();
        EXPECT_EQ(request["kind"], "push");
        EXPECT_THAT(succeed({"approve", request["id"]}), HasSubstr("Nothing was pushed"));
        const Outcome outcome = pushing.finish();
        EXPECT_NE(outcome.status, 0);
        EXPECT_THAT(outcome.err, HasSubstr("nothing was pushed. The user will review"));
        EXPECT_EQ(remoteRefs(), before);
        return request;
    }
};

#ifdef PADDOCK_TOOLS_PREFIX
TEST_F(Push, BecomesARequestThatPushesNothing)
{
    serveSsh();
    clone(sshUrl());
    startBox();
    const Json request = expectReview("commit f; git push origin HEAD:fix");
    EXPECT_EQ(request["target"], sshUrl());
    EXPECT_EQ(request["details"][1]["value"], "fix");
    EXPECT_EQ(in("box", "git branch -r --list origin/fix"), "");

    Running denied = begin("git push");
    succeed({"deny", awaitRequest()["id"], "--note", "add tests"});
    EXPECT_THAT(denied.finish().err, HasSubstr("The user's note: add tests"));
    EXPECT_THAT(in("box", "paddock-ask denied"), HasSubstr("push"));
    EXPECT_THAT(events("box", "fetch"), IsEmpty());
}
#endif

TEST_F(Push, ALateYesDoesNotSwallowTheNextRequest)
{
    clone(server.path("app.git"));
    startBox("box", {"--hold", "1ms"});
    EXPECT_THAT(attempt("commit f; git push").err, HasSubstr("The request stays with the user"));
    succeed({"approve", json({"pending", "--json"}).at(0)["id"]});
    EXPECT_NE(attempt("git push").status, 0);
    EXPECT_EQ(json({"pending", "--json"}).size(), 1U);
}

TEST_F(Push, GoesDirectlyWithASecretForTheHost)
{
    serveHttps();
    clone(httpsUrl);
    environment["MY_PAT"] = password;
    setPolicy("[[secrets]]\nenv = 'PAT'\nhosts = ['api.example.test']\nfrom = 'env:MY_PAT'\n");
    startBox("box", {"--no-ask"});
    advance("f");
    const Outcome pushed = attempt(R"(
        git config credential.helper '!f() { echo username=pat; echo password=$PAT; }; f'
        git pull -q; commit g; git push -q; git rev-parse HEAD)");
    EXPECT_EQ(pushed.out, colleague("git pull -q; git rev-parse HEAD")) << pushed;
    EXPECT_THAT(events("box", "fetch"), IsEmpty());
}

TEST_F(Push, AnAllowedHostWithoutALoginIsReadDirectly)
{
    serveHttps(true);
    clone(httpsUrl);
    setPolicy("network.allow = ['api.example.test']\n");
    startBox();
    const std::string tip = advance("f");
    EXPECT_EQ(in("box", "git pull -q; git rev-parse HEAD"), tip);
    EXPECT_THAT(events("box", "request"), IsEmpty());
    expectReview("commit g; git push");
}

TEST_F(Push, AnAllowedHostThatWantsALoginIsReadThroughTheUsersGit)
{
    serveHttps();
    clone(httpsUrl);
    setPolicy("network.allow = ['api.example.test']\n");
    startGranted();
    expectReview("commit g; git push");
}

#ifdef PADDOCK_TOOLS_PREFIX
TEST_F(Push, GoesDirectlyOverSshWithAKeyOfTheSandboxs)
{
    serveSsh();
    clone(sshUrl());
    startBox("box", {"--allow", "docs.example.test:22"});
    const std::string key = in("box", R"(
        ssh-keygen -qt ed25519 -N '' -f /tmp/own; cat /tmp/own.pub
        git config core.sshCommand 'ssh -F none -i /tmp/own -o UserKnownHostsFile=/tmp/known -o StrictHostKeyChecking=no')");
    expectReview("commit g; git push");

    server.write("key.pub", key);
    const Outcome pushed = attempt("git push -q; git fetch -q; git rev-parse origin/main");
    EXPECT_EQ(pushed.out, colleague("git pull -q; git rev-parse HEAD")) << pushed;
    EXPECT_THAT(events("box", "fetch"), IsEmpty());
}
#endif

TEST_F(Push, ARemoteOfTheSandboxsOwnWorksAsEver)
{
    clone(server.path("app.git"));
    startBox("box", {"--no-ask"});
    // The address is still in use, so "origin" still has the helper.
    EXPECT_EQ(in("box", R"(
        git remote add old $(git remote get-url origin)
        git init -q --bare "/tmp/it's own"; git remote set-url origin "/tmp/it's own"
        git config remote.origin.vcs; git push -q origin main:x; git ls-remote origin | cut -f2
        git init -q /tmp/new; git -C /tmp/new remote)"),
              "paddock\nrefs/heads/x\n");
}

} // namespace
} // namespace paddock::test
