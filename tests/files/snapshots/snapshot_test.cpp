#include "tests/support/cli/box_test.h"

#include "core/base/sys/files.h"

namespace paddock::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Snapshots : public BoxTest {
protected:
    Snapshots()
    {
        project.write("a.txt", "a\n");
        project.write("dir/old.txt", "old\n");
        project.write(".gitignore", "build/\n");
        commitAll();
        startBox();
    }

    Words tags(const std::string& name = "box") const
    {
        Words all;
        for (const Json& snapshot : json({"snapshots", name, "--json"}))
            all.push_back(snapshot["tag"]);
        return all;
    }

    std::uint64_t addedBy(const std::string& tag) const
    {
        return json({"snapshot", "box", tag, "--json"})["bytes"];
    }

    /// Runs a script on the host, in the folder of the only workspace.
    std::string inWorkspace(const std::string& script) const
    {
        const Outcome outcome = outside("set -e; cd $PADDOCK_HOME/state/workspaces/sandboxes/*; " + script);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return outcome.out;
    }
};

TEST_F(Snapshots, RestoreBringsBackFilesGitAndIgnoredFilesButNotTheHome)
{
    const std::string state =
        "git log --format=%s; git status --short; find . -name .git -prune -o -type f -print | sort";
    in("box", "echo one > a.txt; git commit -qam one; rm -r dir; mkdir dir build; touch dir/new build/out; "
              "echo 1 > ~/login");
    const auto before = in("box", state);
    succeed({"snapshot", "box", "good"});
    in("box", "rm -rf .git build dir; echo two > a.txt; touch junk; echo 2 > ~/login");

    EXPECT_THAT(paddock({"restore", "box", "good"}).err, HasSubstr("restore box before-restore-2"));
    EXPECT_EQ(listed("box")["state"], "running");
    EXPECT_EQ(in("box", state), before);
    EXPECT_EQ(in("box", "cat a.txt ~/login"), "one\n2\n");

    succeed({"restore", "box", "before-restore-2"});
    EXPECT_EQ(in("box", "cat a.txt; ls"), "two\na.txt\njunk\n");
    succeed({"stop", "box"});
    succeed({"restore", "box", "start"});
    EXPECT_EQ(listed("box")["state"], "stopped");
    EXPECT_THAT(changes("box"), IsEmpty());
    EXPECT_EQ(outside("git status --short").out, "");
}

TEST_F(Snapshots, RestoreRunsTheMainCommandAgainAndKeepsAnUnnamedSandbox)
{
    auto command = start({"run", "--", "sh", "-c", "echo up; exec sleep 1000"});
    command.await("up");
    const std::string name = json({"ls", "--json"}).back()["name"];
    succeed({"restore", name, "start"});
    EXPECT_THAT(command.finish().err, HasSubstr("stopped to restore"));
    EXPECT_TRUE(eventually([&] { return paddock({"exec", name, "--", "pgrep", "sleep"}).status == 0; }));
}

TEST_F(Snapshots, AHostileLayerComesBackExactly)
{
    const std::string describe = R"sh(
        find odd -printf '%p %y %m %n %s %T@ %l\n' 2>/dev/null | grep -av ' d ' | sort; stat -c '%a %Y' odd/shut
        chmod 700 odd/shut odd/shut/file; cat odd/shut/file; du -k odd/sparse
        perl -e '$n++ while chdir "d" x 200; open F, "<", "bottom"; print $n, <F>')sh";
    in("box", R"sh(
        mkdir odd odd/shut; cd odd; mkfifo fifo; ln -s /etc/passwd out; ln -s loop loop; truncate -s 100G sparse
        echo x > one; ln one two; echo y > $'new\nline\xff'; echo secret > shut/file; chmod 000 shut/file shut; cd ..
        perl -e 'for (1..60) { mkdir "d" x 200; chdir "d" x 200 } open F, ">", "bottom"; print F " deep\n"')sh");
    EXPECT_LT(addedBy("odd"), 1U << 20);
    succeed({"fork", "box", "twin", "--from", "odd"});
    const auto expected = in("box", describe);
    EXPECT_THAT(expected, HasSubstr("secret\n0\todd/sparse\n60 deep\n"));
    EXPECT_EQ(in("twin", describe), expected);
    succeed({"restore", "box", "odd"});
    EXPECT_EQ(in("box", describe), expected);
    succeed({"rm", "--force", "box"});
    succeed({"rm", "--purge", "box"});
    succeed({"rm", "--force", "--purge", "twin"});
    EXPECT_EQ(outside("ls $PADDOCK_HOME/state/workspaces/sandboxes").out, "");
}

TEST_F(Snapshots, TheyCostWhatChangedAndCountAsDiskUse)
{
    const auto used = [&] {
        return must(connectApi().call("storage.usage", Json::object()))["sandboxes"][0]["bytes"].get<int>() >>
               20;
    };
    in("box", "head -c 4M /dev/urandom > big; cp big copy");
    EXPECT_GE(addedBy("first"), 8U << 20);
    EXPECT_EQ(used(), 16);
    in("box", "echo more > small");
    EXPECT_LT(addedBy("second"), 64U << 10);
    succeed({"restore", "box", "first"});
    EXPECT_EQ(addedBy("third"), 0U);
    EXPECT_EQ(used(), 16);

    // Nothing that a snapshot shares is ever the sandbox's own file.
    in("box", "echo changed >> big");
    succeed({"restore", "box", "second", "--no-backup"});
    in("box", "cmp big copy");
    for (const auto& tag : tags())
        succeed({"snapshots", "box", "--rm", tag});
    EXPECT_EQ(used(), 8);
}

TEST_F(Snapshots, AFileThatIsWrittenThroughAMappingIsNotTakenForUnchanged)
{
    const std::string script = "import mmap\nf = open('a.txt', 'r+b')\nm = mmap.mmap(f.fileno(), 0)\n"
                               "while True: m[:1] = input().encode(); print('done')";
    auto writer = start({"exec", "box", "--", "python3", "-uc", script});
    for (const std::string letter : {"x", "y"}) {
        writer.type(letter + '\n');
        writer.await("done");
        succeed({"snapshot", "box", letter});
    }
    EXPECT_THAT(succeed({"compare", "box", "x", "y"}), HasSubstr("-x\n+y\n"));
}

TEST_F(Snapshots, ABusySandboxIsCaughtAtOneMomentAndASuspendedOneStaysSo)
{
    in("box", R"sh(mkdir n; for f in $(seq 50); do echo > n/$f; done
        setsid perl -e 'while (1) { for (1..50) { open F, ">>", "n/$_"; print F 1; close F } }' >/dev/null 2>&1 &)sh");
    succeed({"fork", "box", "twin"});
    EXPECT_LE(
        std::stoi(in("twin", "stat -c %s n/* | sort -n | sed -n '1p;$p' | xargs | awk '{print $2 - $1}'")),
        1);
    succeed({"suspend", "box"});
    succeed({"snapshot", "box", "one"});
    succeed({"snapshot", "box", "two"});
    EXPECT_EQ(listed("box")["state"], "suspended");
    EXPECT_EQ(succeed({"compare", "box", "one", "two"}), "");
}

TEST_F(Snapshots, BadNamesAreRefusedAndStopNothing)
{
    succeed({"snapshot", "box", "taken"});
    for (const std::string& tag : Words{"../x", "a b", "a:b", "now", "start", "taken", std::string(65, 'x')})
        EXPECT_EQ(paddock({"snapshot", "box", tag}).status, 1) << tag;
    EXPECT_THAT(paddock({"restore", "box", "missing"}).err, HasSubstr("no snapshot \"missing\""));
    EXPECT_THAT(paddock({"fork", "box", "twin", "--from", "missing"}).err, HasSubstr("no snapshot"));
    EXPECT_THAT(paddock({"fork", "box", "box"}).err, HasSubstr("already a sandbox"));
    EXPECT_THAT(tags(), ElementsAre("taken"));
    EXPECT_EQ(json({"ls", "--json"}).size(), 1U);
    EXPECT_THAT(events("box", "stop"), IsEmpty());
}

TEST_F(Snapshots, ADiscardTakesOneFirst)
{
    in("box", "echo work > a.txt");
    EXPECT_NE(paddock({"discard", "box", "no-such-file"}).status, 0);
    EXPECT_THAT(tags(), IsEmpty());
    succeed({"discard", "box", "a.txt"});
    ASSERT_THAT(tags(), ElementsAre("before-discard-1"));
    succeed({"restore", "box", "before-discard-1"});
    EXPECT_EQ(in("box", "cat a.txt"), "work\n");
}

TEST_F(Snapshots, RemovalKnowsOfWorkThatIsOnlyInASnapshot)
{
    in("box", "echo work > a.txt");
    succeed({"snapshot", "box", "precious"});
    succeed({"discard", "box", "."});
    const Outcome refused = paddock({"rm", "box"});
    EXPECT_EQ(refused.status, 3);
    EXPECT_THAT(refused.err, HasSubstr("only in its snapshots (precious)"));
    succeed({"restore", "box", "precious"});
    succeed({"export", "box"});
    succeed({"rm", "box"});
}

TEST_F(Snapshots, AForkIsIndependentAndKeepsTheBaseWhenItsSourceGoes)
{
    in("box", "echo early > a.txt");
    succeed({"snapshot", "box", "early"});
    in("box", "echo late > a.txt");
    project.write("dir/old.txt", "edited on the host\n");
    succeed({"fork", "box", "left", "--from", "early"});
    succeed({"fork", "box", "right"});
    in("right", "echo right >> a.txt");
    EXPECT_EQ(in("box", "cat a.txt"), "late\n");
    EXPECT_EQ(listed("left")["forked_from"], Json({{"sandbox", "box"}, {"at", "early"}}));
    EXPECT_EQ(listed("left")["changes"], 1);

    succeed({"rm", "--force", "box"});
    succeed({"gc"});
    succeed({"daemon", "stop"});
    EXPECT_EQ(in("left", "cat a.txt dir/old.txt"), "early\nold\n");
    EXPECT_THAT(succeed({"compare", "left", "now", "right:now"}), HasSubstr("-early\n+late\n+right\n"));
}

TEST_F(Snapshots, AnyTwoPointsCanBeCompared)
{
    in("box", "echo one > a.txt; echo temporary > tmp; rm -r dir; mkdir dir");
    succeed({"snapshot", "box", "one"});
    in("box", "echo a > a.txt; rm tmp; mkdir build; touch build/out");
    const auto between = [&](const char* from, const char* to) {
        return changesOf({"compare", "box", from, to, "--json"});
    };
    EXPECT_THAT(between("start", "one"), ElementsAre("a.txt modified", "dir/old.txt deleted", "tmp added"));
    EXPECT_THAT(between("one", "start"), ElementsAre("a.txt modified", "dir/old.txt added", "tmp deleted"));
    EXPECT_THAT(between("one", "now"), ElementsAre("a.txt modified", "build added", "tmp deleted"));
    EXPECT_THAT(between("now", "now"), IsEmpty());
    EXPECT_EQ(outside("paddock compare box start one | git apply && cat a.txt tmp").out, "one\ntemporary\n");

    // This one has another base.
    startBox("later");
    EXPECT_THAT(between("one", "later:now"), testing::Each(testing::StartsWith("dir ")));
    EXPECT_THAT(between("start", "later:start"), testing::IsSupersetOf({"a.txt modified", "tmp added"}));
}

TEST_F(Snapshots, ACrashLeavesARestoreUndoneOrDone)
{
    in("box", "echo one > a.txt");
    succeed({"snapshot", "box", "one"});
    in("box", "echo two > a.txt");
    crashMachine();
    // As a crash leaves them before either is decided.
    inWorkspace("mkdir -p snapshots/draft/upper restore.new upper.new; echo half > upper.new/a.txt");
    EXPECT_EQ(in("box", "cat a.txt"), "two\n");
    EXPECT_THAT(tags(), ElementsAre("one"));
    succeed({"snapshot", "box", "two"});

    crashMachine();
    // Decided, and with neither upper layer in its place.
    inWorkspace("cp -a upper upper.new; echo one > upper.new/a.txt; mkdir restore; "
                "cp -aL snapshots/1/review restore; mv upper upper.old");
    EXPECT_EQ(in("box", "cat a.txt"), "one\n");
    EXPECT_EQ(inWorkspace("echo upper* restore*"), "upper restore*\n");
}

} // namespace paddock::test
