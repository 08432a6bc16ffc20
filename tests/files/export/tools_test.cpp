#include "tests/files/export/review_cli_test.h"
#include "tests/support/cli/mock_server.h"

namespace paddock::test {
namespace {

using Tools = ReviewCliTest;

TEST_F(Tools, DiscardDropsAHunkOrAFileAndCanBeTakenBack)
{
    host("seq 30 > a; echo b > b");
    begin("sed -i 's/^2$/two/; s/^29$/late/' a; rm b; echo c > c");
    refused({"discard", "box"}, 2);
    refused({"discard", "box", "--hunk", hunkOf("a", 0), "b"}, 0);
    EXPECT_EQ(agent("sed -n '2p;29p' a; cat b c"), "2\nlate\nb\nc\n");
    agent("sed -i 's/^15$/since/' a");
    succeed({"discard", "box", "--undo"});
    EXPECT_EQ(agent("sed -n '2p;15p;29p' a; ls"), "two\nsince\nlate\na\nc\n");
    refused({"discard", "box", "--undo"}, 1);
}

TEST_F(Tools, CheckRunsOnTheProjectAsItIsNowPlusOnlyTheSelection)
{
    host("seq 30 > a; echo b > b; echo g > gone");
    commitAll();
    begin("sed -i 's/^2$/two/; s/^29$/late/' a; echo B > b; rm gone; touch new");
    host("sed -i 's/^15$/user/' a");
    const auto before = describeTree(project.path());
    const auto outcome = paddock({"check", "box", "gone", "--hunk", hunkOf("a", 1), "--", "sh", "-c",
                                  "sed -n '2p;15p;29p' a; cat b; ls; touch litter; exit 7"});
    EXPECT_EQ(outcome.status, 7) << outcome;
    EXPECT_EQ(outcome.out, "2\nuser\nlate\nb\na\nb\n");
    EXPECT_EQ(succeed({"check", "box", "--", "ls"}), "a\nb\nnew\n");
    EXPECT_EQ(describeTree(project.path()), before);
    EXPECT_THAT(changes(), testing::SizeIs(4));

    host("echo user > b");
    refused({"check", "box", "--", "true"}, 3);
    refused({"check", "box", "missing", "--", "true"}, 125);
    refused({"check", "box"}, 2);
    EXPECT_EQ(json({"ls", "--json"}).size(), 1U);
}

TEST_F(Tools, OpenGivesACopyThatRunsNothingAndCarriesEditsBack)
{
    host("seq 30 > a; echo b > b; echo g > gone; echo node_modules > .gitignore");
    commitAll();
    begin("sed -i 's/^2$/agent/' a; mkdir .vscode node_modules; touch .vscode/tasks.json .envrc "
          "node_modules/x; ln -s /etc out");
    environment["EDITOR"] = home.write("editor",
                                       "#!/bin/sh\ncd \"$1\"; ls -A; sed -i 's/^29$/user/' a; rm gone; mkdir "
                                       "d; echo n > d/n; touch .a.swp\n",
                                       0755);
    const auto opened = paddock({"open", "box"});
    EXPECT_EQ(opened.out, ".gitignore\na\nb\ngone\n") << opened;
    EXPECT_THAT(opened.err, HasSubstr("Editors can run"));
    EXPECT_EQ(agent("sed -n '2p;29p' a; ls -A . d | xargs"),
              "agent\nuser\n.: .envrc .git .gitignore .vscode a b d node_modules out d: n\n");

    // An editor with a window of its own saves later, while the agent works, and outlives a daemon.
    const auto copy = std::string(text::trim(succeed({"open", "box", "--print"})));
    succeed({"daemon", "stop"});
    agent("sed -i 's/^10$/again/' a; echo agent > b");
    host("cd " + copy + "; sed -i 's/^20$/later/' a; echo user > b");
    EXPECT_TRUE(eventually([&] { return agent("sed -n '10p;20p' a; grep -c . b") == "again\nlater\n5\n"; }));
    succeed({"open", "box", "--print"});
    EXPECT_EQ(host("cat " + copy + "/[ab]"), agent("cat a b"));
    succeed({"open", "box", "--close"});
    EXPECT_FALSE(sys::exists(copy));
    EXPECT_EQ(host("git status --short"), "");
}

TEST_F(Tools, TheCopyFollowsARestoreADiscardAndAnUpdate)
{
    host("echo first > a");
    begin("echo agent | tee a new");
    const auto copy = std::string(text::trim(succeed({"open", "box", "--print"})));
    const auto expectCopy = [&](const std::string& files) {
        EXPECT_EQ(host("cd " + copy + "; grep -r . | sort"), files);
    };
    succeed({"restore", "box", "start"});
    expectCopy("a:first\n");
    host("sed -i 's/$/ user/' " + copy + "/a");
    EXPECT_EQ(succeed({"download", "box", "a", "-"}), "first user\n");

    succeed({"discard", "box", "a"});
    expectCopy("a:first\n");
    succeed({"discard", "box", "--undo"});
    expectCopy("a:first user\n");
    host("echo later > b");
    succeed({"update", "box"});
    expectCopy("a:first user\nb:later\n");

    // A save does not change other files under the editor.
    agent("echo agent > b");
    host("echo saved > " + copy + "/a");
    succeed({"export", "box"});
    EXPECT_EQ(host("cat a b"), "saved\nagent\n");
    expectCopy("a:saved\nb:later\n");
}

TEST_F(Tools, MarkersFromASaveAreHeldBackUntilTheyAreSettled)
{
    host("echo first > a");
    begin("true");
    const auto copy = std::string(text::trim(succeed({"open", "box", "--print"})));
    agent("echo agent | tee a b");
    host("echo user > " + copy + "/a");
    EXPECT_THAT(paddock({"export", "box"}).err, HasSubstr("markers of a conflict"));
    EXPECT_EQ(host("cat a b"), "first\nagent\n");

    succeed({"open", "box", "--print"});
    host("sed -i '/^[<=>]/d' " + copy + "/a");
    succeed({"export", "box"});
    EXPECT_EQ(project.read("a"), "agent\nuser\n");
}

TEST_F(Tools, WhateverReadsTheFilesSeesAnEditThatWasJustSaved)
{
    host("echo first > a");
    begin("touch b");
    const auto copy = std::string(text::trim(succeed({"open", "box", "--print"})));
    // Copies are also looked at each second, which cannot come between every edit and its reader.
    for (const std::string word : {"one", "two", "three"}) {
        must(sys::writeFileAt(AT_FDCWD, copy + "/a", word + '\n'));
        EXPECT_THAT(succeed({"compare", "box", "start", "now"}), HasSubstr('+' + word));
        must(sys::writeFileAt(AT_FDCWD, copy + "/a", word + " again\n"));
        EXPECT_EQ(succeed({"download", "box", "a", "-"}), word + " again\n");
    }
}

TEST_F(Tools, OriginNamesTheFormatterTheInstallScriptAndTheAgent)
{
    const MockServer registry(publicAddress, 80, "package\n");
    project.write("format",
                  "#!/usr/bin/perl\nselect undef, undef, undef, .1; open F, '>formatted'; print F 1; close "
                  "F; select undef, undef, undef, .1;\n",
                  0755);
    project.write(
        "install",
        "#!/bin/sh\nbody=$(curl -s http://docs.example.test/); sleep .1; echo $body > installed; sleep .1\n",
        0755);
    begin("./format; ./install; sleep .1; echo 1 > own; sleep .1; echo 1 > gone; rm format;"
          "perl -e '$| = 1; print 1 until -e \"stop\"' > /dev/null & sleep .1;"
          "perl -e 'open F, \">empty\"'; sleep .1; touch stop; wait",
          {"--allow", "docs.example.test"});
    const auto origin = [&](const char* path) { return json({"origin", "box", path, "--json"}); };
    const auto expectCertain = [&](const char* path, const char* program, const Json& hosts) {
        const Json found = origin(path);
        EXPECT_EQ(found["certain"], true) << found;
        EXPECT_EQ(found["commands"][0]["argv"][0], program) << found;
        EXPECT_EQ(found["commands"][0]["hosts"], hosts) << found;
    };
    expectCertain("formatted", "./format", Json::array());
    expectCertain("installed", "./install", Json::array({"docs.example.test"}));
    expectCertain("own", "bash", Json::array());
    EXPECT_EQ(origin("formatted")["commands"][0]["seq"], events("box", "exec").at(1)["seq"]);
    EXPECT_EQ(origin("empty")["certain"], false);
    EXPECT_EQ(origin("empty")["commands"], Json::array());
    EXPECT_EQ(origin("empty")["summary"], "It cannot be told which command wrote this.");
    EXPECT_THAT(succeed({"origin", "box", "format"}), HasSubstr("cannot be told"));
}

TEST_F(Tools, OriginNeverNamesPaddocksOwnServer)
{
    begin("coproc paddock-ask mcp; echo '{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"ping\"}' "
          ">&${COPROC[1]};"
          "read -r <&${COPROC[0]}; echo 1 > own");
    EXPECT_THAT(Json(events("box", "exec")).dump(), HasSubstr(R"("paddock-ask","mcp")"));
    const Json found = json({"origin", "box", "own", "--json"});
    ASSERT_EQ(found["commands"].size(), 1U) << found;
    EXPECT_EQ(found["commands"][0]["argv"][0], "bash");
}

TEST_F(Tools, AConflictIsToldOnce)
{
    host("echo first | tee a b");
    begin("echo agent | tee a b");
    host("echo user | tee a b");
    const std::string said = refused({"export", "box"}, 3);
    EXPECT_THAT(said, HasSubstr("b was changed both"));
    EXPECT_EQ(said.find("a was changed both"), said.rfind("a was changed both")) << said;
    EXPECT_THAT(said, HasSubstr("2 conflicts, so nothing was written; choose which side"));
}

TEST_F(Tools, RemovalFreesTheFilesAndKeepsTheRecordUntilItIsCollected)
{
    const auto megabytes = [&] { return std::stoi(host("du -sm $PADDOCK_HOME/state/workspaces")); };
    host("head -c 8000000 /dev/urandom > big");
    begin("echo kept > small; cp big copy");
    const Json usage = json({"gc", "--dry-run", "--json"});
    EXPECT_GT(usage["sandboxes"][0]["bytes"], 8'000'000);
    EXPECT_GT(usage["bases"][0]["bytes"], 8'000'000);
    EXPECT_EQ(json({"gc", "--json"})["freed"], 0);
    succeed({"rm", "box", "--force", "--purge"});
    EXPECT_LE(megabytes(), 1);
    EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+kept\n"));
    EXPECT_THAT(events("box", "exec"), Not(IsEmpty()));

    succeed({"run", "--rm", "--", "true"});
    EXPECT_TRUE(eventually([&] { return json({"gc", "--dry-run", "--json"})["reclaimable"] > 8'000'000; }));
    EXPECT_THAT(succeed({"gc"}), HasSubstr("freed 7"));
    EXPECT_LE(megabytes(), 1);
    succeed({"diff", "box"});
    refused({"gc", "--keep-days", "soon"}, 2);
    EXPECT_THAT(json({"gc", "--keep-days", "0", "--json"})["removed"], IsEmpty());
    refused({"diff", "box"}, 1);
    EXPECT_EQ(host("ls $PADDOCK_HOME/state/removed"), "keep-days\n");
}

TEST_F(Tools, ClosingTheCopyDeletesNothingThatWasNotCarriedBack)
{
    host("echo 1 > a; echo '*.log' > .gitignore");
    commitAll();
    begin("true");
    const auto copy = std::string(text::trim(succeed({"open", "box", "--print"})));
    host("cd " + copy +
         "; mkdir -p .github/workflows; echo x | tee a .envrc my.log .github/workflows/ci.yml");
    EXPECT_THAT(refused({"open", "box", "--close"}, 1),
                testing::AllOf(HasSubstr(".envrc, my.log, .github/workflows/ci.yml"), HasSubstr(copy)));
    host("cd " + copy + "; mv .envrc my.log .github ~");
    succeed({"open", "box", "--close"});
    EXPECT_EQ(agent("cat a"), "x\n");
}

TEST_F(Tools, TakingDiscardsBackNeverDeletesAnEditFromTheCopy)
{
    begin("echo agent | tee edited x y");
    const auto copy = std::string(text::trim(succeed({"open", "box", "--print"})));
    agent("rm edited");
    succeed({"discard", "box", "x"});
    succeed({"discard", "box", "y"});
    host("echo user > " + copy + "/edited; paddock open box --close");
    succeed({"discard", "box", "--undo"});
    EXPECT_EQ(agent("ls"), "edited\ny\n");
    succeed({"discard", "box", "--undo"});
    refused({"discard", "box", "--undo"}, 1);
    EXPECT_EQ(agent("cat edited x y"), "user\nagent\nagent\n");
}

} // namespace
} // namespace paddock::test
