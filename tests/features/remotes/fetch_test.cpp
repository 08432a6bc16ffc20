#include "core/base/sys/files.h"
#include "tests/features/remotes/remotes_test.h"

namespace paddock::test {
namespace {

using Fetch = RemotesTest;

#ifdef PADDOCK_TOOLS_PREFIX
TEST_F(Fetch, OverSshAfterOneGrant)
{
    serveSsh();
    const std::string url = "forge:" + server.path("app.git");
    clone(url);
    onHost("git remote add upstream ssh://docs.example.test:22" + server.path("app.git"));
    const std::string tip = advance("f");
    const std::string before = repositoryState();
    startBox();
    EXPECT_EQ(in("box", "git remote -v"), onHost("git remote -v"));

    Running pulling = begin("git pull -q; git rev-parse HEAD");
    const Json request = awaitRequest();
    EXPECT_EQ(request["kind"], "fetch");
    EXPECT_EQ(request["target"], url);
    EXPECT_THAT(request.value("text", ""), HasSubstr("upstream: ssh://docs.example.test:22/"));
    EXPECT_THAT(events("box", "fetch"), IsEmpty());
    succeed({"approve", request["id"]});
    EXPECT_EQ(pulling.finish().out, tip);

    EXPECT_EQ(in("box", "git fetch -q upstream; git rev-parse upstream/main"), tip);
    EXPECT_EQ(in("box", "git ls-remote --symref origin"), onHost("git ls-remote --symref origin"));
    const auto recorded = events("box", "fetch");
    ASSERT_EQ(recorded.size(), 3U);
    EXPECT_EQ(recorded[0]["url"], url);
    EXPECT_EQ(recorded[1]["remote"], "upstream");
    EXPECT_EQ(events("box", "request").size(), 1U);
    EXPECT_EQ(repositoryState(), before);

    const std::string next = advance("g");
    EXPECT_EQ(in("box", "cd /tmp; env -i /usr/bin/git clone -q " + url + " c; git -C c rev-parse HEAD"),
              next);
}
#endif

TEST_F(Fetch, OverHttpsWithTheUsersHelperAliasAndAuthority)
{
    serveHttps();
    onHost("git config --global url.https://api.example.test/.insteadOf forge:");
    clone("forge:app.git");
    onHost("git config --global --unset credential.helper; git config credential.helper store");
    startGranted();
    const std::string tip = advance("f");
    EXPECT_EQ(in("box", "git pull -q; git rev-parse HEAD"), tip);
    EXPECT_THAT(events("box", "connect"), IsEmpty());
}

TEST_F(Fetch, APasswordInTheAddressStaysOutAlsoOfErrors)
{
    serveHttps();
    home.write(".git-credentials", "");
    clone(std::string("https://pat:") + password + "@api.example.test/app.git");
    onHost("git config --global --unset credential.helper; rm ~/.git-credentials");
    startGranted();
    const std::string tip = advance("f");
    EXPECT_EQ(in("box", "git fetch -q; git rev-parse origin/main; git remote get-url origin"),
              tip + httpsUrl + '\n');

    // Git traces the whole address.
    environment["GIT_TRACE"] = "1";
    startBox("traced");
    environment.erase("GIT_TRACE");
    onHost("mv " + server.path("app.git") + ' ' + server.path("gone.git"));
    Running failing = begin("git fetch", "traced");
    succeed({"approve", awaitRequest()["id"], "--for", "project"});
    const Outcome failed = failing.finish();
    EXPECT_NE(failed.status, 0);
    EXPECT_THAT(failed.err, HasSubstr("no such repository"));
    EXPECT_THAT(failed.err, Not(HasSubstr(password)));
    // The search itself is recorded.
    const std::string search = std::string("grep -rlas '[") + password[0] + ']' + (password + 1) + '\'';
    EXPECT_EQ(in("box", search + " .git /run/paddock /etc/gitconfig || true"), "");
    succeed({"daemon", "stop"});
    EXPECT_EQ(outside(search + " $PADDOCK_HOME .git/config").out, ".git/config\n");
}

TEST_F(Fetch, NothingReachesTheRemoteWithoutAYes)
{
    serveHttps();
    clone(httpsUrl);
    const auto seen = https->requests().size();
    EXPECT_THAT(inside("git fetch", {"--rm", "--no-ask"}).err, HasSubstr("--no-ask"));
    startBox();
    EXPECT_THAT(attempt("git -c protocol.allow=never fetch").err, HasSubstr("do not allow the transport"));
    Running denied = begin("git fetch");
    succeed({"deny", awaitRequest()["id"], "--note", "work offline"});
    EXPECT_THAT(denied.finish().err, HasSubstr("the user said no. The user's note: work offline"));
    EXPECT_EQ(https->requests().size(), seen);

    Running allowed = begin("git fetch");
    const Json id = awaitRequest()["id"];
    succeed({"approve", id, "--for", "project"});
    EXPECT_EQ(allowed.finish().status, 0);
    EXPECT_EQ(inside("git fetch", {"--rm", "--no-ask"}).status, 0);
    const std::string direct = std::string("paddock-ask git list ") + httpsUrl + " </dev/null";
    EXPECT_EQ(inside(direct, {"--rm", "--no-ask"}).status, 0);
    paddockHome.write("config/paddock.toml", "files.workspace = 'empty'\n");
    EXPECT_THAT(inside(direct, {"--rm", "--no-ask"}).err, HasSubstr("not a remote of the user's"));
    paddockHome.write("config/paddock.toml", "");
    succeed({"revoke", id});
    EXPECT_NE(inside("git fetch", {"--rm", "--no-ask"}).status, 0);
}

TEST_F(Fetch, OnlyTheUsersRepositoryNamesTheRemotes)
{
    const std::string other = server.path("other.git");
    onHost("git clone -q --bare " + server.path("app.git") + ' ' + other);
    clone(server.path("app.git"));
    onHost("git remote add self .");
    startGranted({"--hold", "1h"});
    EXPECT_NE(attempt("git remote add other " + other + "; git fetch other").status, 0);
    EXPECT_NE(attempt("git remote set-url origin " + other + "; git fetch origin").status, 0);
    for (const auto& url : {other, std::string(".")})
        EXPECT_THAT(attempt("paddock-ask git list " + url).err, HasSubstr("not a remote of the user's"));
    EXPECT_EQ(events("box", "fetch").size(), 1U);

    // The yes was for the remotes that it showed.
    onHost("git remote add other " + other);
    Running later = begin("paddock-ask git list " + other + " </dev/null");
    const Json request = awaitRequest();
    EXPECT_EQ(request["target"], other);
    succeed({"approve", request["id"]});
    EXPECT_THAT(later.finish().out, HasSubstr("refs/heads/main"));
}

TEST_F(Fetch, TheUsersOwnCommitsStayOutside)
{
    clone(server.path("app.git"));
    startGranted();
    const std::string own = onHost("commit mine; git rev-parse HEAD | tr -d '\n'");
    const std::string stash = onHost("echo x >>a; git stash -q; git rev-parse stash | tr -d '\n'");
    const std::string tip = advance("f");
    for (const auto& id : {own, stash})
        EXPECT_THAT(attempt("git fetch origin " + id).err, HasSubstr("does not serve that object"));
    in("box", "echo " + stash + " >.git/shallow; git fetch -q --unshallow; rm -f .git/shallow");
    EXPECT_EQ(in("box", "git fetch -q origin '+refs/*:refs/all/*'; git rev-parse refs/all/heads/main"), tip);
    EXPECT_EQ(in("box", "git cat-file --batch-all-objects --batch-check='%(objectname)'"),
              onHost("git -C " + server.path("app.git") +
                     " cat-file --batch-all-objects --batch-check='%(objectname)'"));
}

TEST_F(Fetch, TagsPrunedBranchesAndOtherRefs)
{
    colleague("git push -q origin main:old");
    clone(server.path("app.git"));
    startGranted();
    const std::string ids = colleague(R"(
        commit f; git tag -am one v1; commit g; git push -q --tags origin main :old
        git switch -qc side; commit h; git rev-parse HEAD; commit i; git rev-parse HEAD
        git push -q origin HEAD:refs/pull/7/head; git rev-parse v1)");
    EXPECT_EQ(
        in("box", "git fetch -q --prune; git for-each-ref --format='%(refname)' refs/remotes refs/tags"),
        "refs/remotes/origin/HEAD\nrefs/remotes/origin/main\nrefs/tags/v1\n");
    EXPECT_EQ(events("box", "fetch").size(), 2U);
    const std::string middle = ids.substr(0, ids.find('\n'));
    EXPECT_EQ(
        in("box", "git fetch -q origin " + middle + "; git rev-parse FETCH_HEAD" +
                      "; git fetch -q origin pull/7/head:pr; git rev-parse pr v1; git fsck --no-dangling"),
        ids);
}

TEST_F(Fetch, DepthsAreAsOutside)
{
    colleague("git push -q origin HEAD~3:refs/heads/early");
    const std::string url = "file://" + server.path("app.git");
    clone(url, "--depth 1");
    startGranted();
    onHost("git clone -q --depth 1 " + url + " ~/control");
    advance("f");
    const std::string state = "; git rev-list origin/main; sort .git/shallow || true; git fsck --no-dangling";
    for (const std::string options : {"", "--deepen 1", "--depth 1", "--depth 2", "--shallow-exclude early",
                                      "--unshallow", "--depth 1", "--shallow-since '2 days ago'"}) {
        EXPECT_EQ(in("box", "git fetch -q " + options + state),
                  onHost("cd ~/control; git fetch -q " + options + state))
            << options;
    }

    // A new run has forgotten the commit at which the history ends.
    advance("g");
    in("box", "git fetch -q --depth 1");
    succeed({"stop", "box"});
    succeed({"start", "box", "--detach"});
    Running deepening = begin("git fetch -q --deepen 2; git rev-list --count origin/main");
    succeed({"approve", awaitRequest()["id"]});
    EXPECT_EQ(deepening.finish().out, "3\n");
    EXPECT_EQ(in("box", "git clone -q " + url + " /tmp/c; git -C /tmp/c rev-list --count HEAD"), "7\n");
}

TEST_F(Fetch, APartialCloneGetsItsFilesWhenItNeedsThem)
{
    colleague("commit a; git push -q origin main");
    clone("file://" + server.path("app.git"), "--filter=blob:none");
    startGranted();
    const std::string before = repositoryState();
    advance("f");
    const std::string missing = "git rev-list --objects --missing=print origin/main | grep -c '^?' || true";
    EXPECT_EQ(in("box", "git fetch -q; " + missing), "2\n");
    EXPECT_EQ(in("box", "git pull -q; cat f; git show HEAD~2:a"), colleague("cat f; git show HEAD~2:a"));
    EXPECT_EQ(in("box", missing), "0\n");
    EXPECT_EQ(repositoryState(), before);
}

TEST_F(Fetch, Sha256)
{
    colleague("git init -q --object-format=sha256 ../new; cd ../new; commit a");
    clone(server.path("new"));
    startGranted();
    const std::string tip = colleague("cd ../new; commit b; echo x >a; git stash -q; git rev-parse HEAD");
    EXPECT_EQ(in("box", "git pull -q; git rev-parse HEAD"), tip);
    EXPECT_THAT(in("box", "git ls-remote"), Not(HasSubstr("stash")));
}

#ifdef PADDOCK_TOOLS_PREFIX
TEST_F(Fetch, SubmodulesAlsoOnesThatTheUserLacks)
{
    serveSsh();
    colleague(R"(
        for name in lib docs; do
            (git init -q ../$name; cd ../$name; commit $name)
            git -c protocol.file.allow=always submodule -q add ../$name
        done
        git commit -qm submodules; git push -q origin main)");
    clone(sshUrl());
    onHost("git submodule -q update --init lib");
    startGranted();
    const std::string tips = colleague(R"(
        (cd ../lib; commit more); git -C lib pull -q; git commit -qam newer; git push -q origin main
        git rev-parse HEAD:lib HEAD:docs)");
    EXPECT_EQ(in("box", "git pull -q; git submodule -q update --init; git -C lib rev-parse HEAD;"
                        "git -C docs rev-parse HEAD"),
              tips);
    EXPECT_EQ(events("box", "request").size(), 1U);
}
#endif

TEST_F(Fetch, OnlyWhatTheUserLacksIsDownloaded)
{
    colleague("head -c 2000000 /dev/urandom >big; commit big; git push -q origin main");
    clone("file://" + server.path("app.git"));
    startGranted();
    const std::string tip = advance("f");
    const std::string large = " -name '*.pack' -size +100k";
    in("box", "touch /tmp/mark; git fetch -q");
    EXPECT_EQ(in("box", "find .git -newer /tmp/mark" + large), "");
    EXPECT_EQ(in("box", "git clone -q $(git remote get-url origin) /tmp/c; git -C /tmp/c rev-parse HEAD"),
              tip);
    EXPECT_NE(in("box", "find /tmp/c" + large), "");
    const std::string kept = "find $PADDOCK_HOME/state/scratch -path '*/kept/objects/pack/*'";
    EXPECT_NE(onHost(kept), "");
    EXPECT_EQ(onHost(kept + large), "");
    succeed({"stop", "box"});
    EXPECT_TRUE(eventually([&] { return outside(kept).out.empty(); }));
}

TEST_F(Fetch, ARemoteThatHangsEndsWithItsGitAndHoldsUpNoOther)
{
    clone(server.path("app.git"));
    const auto ssh =
        home.write("ssh", "#!/bin/sh\necho $$ >" + home.path("pid") + "\nexec sleep 1000\n", 0755);
    onHost("git remote add slow slow.example.test:app.git; git config core.sshCommand " + ssh);
    startGranted();
    const auto hanging = [&] {
        EXPECT_TRUE(eventually([&] { return home.has("pid") && home.read("pid").ends_with('\n'); }));
        return "/proc/" + onHost("tr -d '\n' <~/pid; rm ~/pid");
    };
    Running first = begin("setsid git fetch slow & read -r _; kill -- -$!");
    const std::string process = hanging();
    EXPECT_EQ(attempt("git fetch origin").status, 0);
    EXPECT_TRUE(sys::exists(process));
    first.finish("\n");
    EXPECT_TRUE(eventually([&] { return !sys::exists(process); }));

    const Running second = begin("git fetch slow");
    const std::string next = hanging();
    succeed({"stop", "box"});
    EXPECT_TRUE(eventually([&] { return !sys::exists(next); }));
}

TEST_F(Fetch, ARemoteThatWouldPromptFails)
{
    serveHttps();
    clone(httpsUrl);
    startGranted();
    home.write(".git-credentials", "");
    EXPECT_THAT(attempt("git fetch").err, HasSubstr("without a prompt"));
}

TEST_F(Fetch, TwoSandboxesAtOnceAndANewDaemon)
{
    clone(server.path("app.git"));
    startBox("box");
    startBox("other");
    const std::string tip = advance("f");
    Running one = begin("git pull -q; git rev-parse HEAD");
    Running two = begin("git pull -q; git rev-parse HEAD", "other");
    ASSERT_TRUE(eventually([&] { return json({"pending", "--json"}).size() == 2; }));
    succeed({"daemon", "restart"});
    succeed({"approve", awaitRequest()["id"], "--for", "project"});
    EXPECT_EQ(one.finish().out, tip);
    EXPECT_EQ(two.finish().out, tip);
}

TEST_F(Fetch, WhatWasFetchedOrPulledIsNoWork)
{
    clone(server.path("app.git"));
    startGranted();
    colleague(R"(
        mkdir sub; commit sub/f; commit a; git rm -q b; git mv c moved; git commit -qm tidy; git push -q origin main
        git switch -qc side; commit g; git tag -am one v1; commit h; git push -q origin v1 HEAD:refs/pull/7/head)");
    in("box", "git fetch -q --tags; git fetch -q origin pull/7/head:pr; git pull -q");
    EXPECT_THAT(changes("box"), testing::Contains("a modified"));
    EXPECT_THAT(listed("box").dump(), HasSubstr("until you pull too"));

    in("box", "echo own >>a");
    EXPECT_THAT(paddock({"rm", "box"}).err, HasSubstr("has 1 changed file"));
    in("box", "git commit -qam own; git checkout -q origin/main -- a");
    EXPECT_THAT(paddock({"rm", "box"}).err, HasSubstr("the commits of main"));
    in("box", "git reset -q --hard origin/main");
    const Outcome removed = paddock({"rm", "box"});
    EXPECT_EQ(removed.status, 0) << removed;
}

TEST_F(Fetch, AnUpdateTakesWhatBothHavePulledOutOfTheReview)
{
    clone(server.path("app.git"));
    startGranted();
    advance("a");
    in("box", "git pull -q; echo own >>b; git commit -qam own");
    EXPECT_EQ(changes("box"), (Words{"a modified", "b modified"}));
    onHost("git pull -q");
    succeed({"update", "box"});
    EXPECT_EQ(changes("box"), Words{"b modified"});
}

} // namespace
} // namespace paddock::test
