#include "tests/policy/protection/policy_test.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"

namespace paddock::test {

using testing::HasSubstr;
using Files = PolicyTest;

TEST_F(Files, ANoOpLeavesNoTraceInsideOrOut)
{
    project.write("file", "x");
    project.write(".env", "A=1\n");
    const std::string before = describeTree(project.path());
    EXPECT_EQ(inside("ls -A", {"--name", "box"}).out, "file\n");
    EXPECT_EQ(json({"diff", "box", "--json"}), Json::array());
    EXPECT_EQ(describeTree(project.path()), before);
}

TEST_F(Files, HideAndReveal)
{
    for (const char* name : {".env", ".env.test", "deploy/keys/a", "deploy/plan", "tracked.secret"})
        project.write(name, "content\n");
    ASSERT_EQ(outside("git init -q; git add tracked.secret; git commit -qm start").status, 0);
    trust("[files]\nhide = [\"deploy/keys/**\", \"*.secret\"]\nreveal = [\".env.test\"]\n");
    const Outcome outcome = inside("grep -rl --exclude-dir=.git content . | sort", {"--name", "box"});
    EXPECT_EQ(outcome.out, "./.env.test\n./deploy/plan\n");
    EXPECT_THAT(outcome.err, testing::ContainsRegex("Hidden from the sandbox: .*\\.env"));
    EXPECT_THAT(outcome.err, testing::ContainsRegex("still readable in its history: .*tracked.secret"));
    EXPECT_THAT(listed("box")["hidden"],
                testing::Contains(Json{{"path", "tracked.secret"}, {"tracked", true}}));
}

TEST_F(Files, ReadOnlyPathsCannotBeChangedOrMovedAway)
{
    for (const char* name : {"db/migrations/1.sql", "vendor/lib/a", "a.lock", "free"})
        project.write(name, "x");
    trust("[files]\nread_only = [\"migrations\", \"vendor/**\", \"*.lock\", \"absent\"]\n");
    const Outcome outcome = inside(
        "for f in db/migrations/1.sql db/migrations/2.sql vendor/new vendor/lib/a a.lock free db/new; do "
        "(echo y > $f) 2>/dev/null && echo $f; done; "
        "rm -rf a.lock db vendor; mv db moved; cat a.lock vendor/lib/a db/migrations/*");
    EXPECT_EQ(outcome.out, "free\ndb/new\nxxx");
    EXPECT_THAT(outcome.err, HasSubstr("absent matches no file"));
}

TEST_F(Files, TheWorkspaceCanBeReadOnlyOrEmpty)
{
    project.write("file", "x");
    trust("[files]\nworkspace = \"read-only\"\n");
    const Outcome readOnly = inside("cat file; touch new");
    EXPECT_EQ(readOnly.out, "x");
    EXPECT_THAT(readOnly.err, HasSubstr("Read-only file system"));

    trust("[files]\nworkspace = \"empty\"\n");
    EXPECT_EQ(inside("ls -A; echo y > new", {"--name", "box"}).out, "");
    succeed({"export", "box"});
    EXPECT_EQ(project.read("new"), "y\n");
    EXPECT_EQ(project.read("file"), "x");
}

TEST_F(Files, MountsAreReadOnlyOrACopy)
{
    home.write("data/a", "data ");
    home.write("notes, etc:/b", "notes ");
    home.write("one.txt", "one ");
    EXPECT_NE(inside("cat ~/data/a").status, 0);
    const std::string before = describeTree(home.path());
    trust(R"([files]
mounts = [{ source = "~/data", target = "/data" }, { source = "~/notes, etc:", target = "/notes", mode = "copy" }, { source = "~/one.txt" }])");
    const Outcome outcome =
        inside("cat /data/a /notes/b ~/one.txt; echo new > /notes/b; cat /notes/b; touch /data/x ~/one.txt");
    EXPECT_EQ(outcome.out, "data notes one new\n");
    EXPECT_THAT(outcome.err, testing::ContainsRegex("Read-only.*Read-only"));
    EXPECT_EQ(describeTree(home.path()), before);
}

TEST_F(Files, AMountAroundTheProjectNeitherCoversNorRevealsIt)
{
    home.write("src/sibling/file", "sibling\n");
    home.write("src/app/.env", "SECRET=1\n");
    const auto runWith = [&](const std::string& mount, const std::string& script) {
        home.write("src/app/paddock.toml", "[files]\nmounts = [{ " + mount + " }]\n");
        return outside(
            "cd ~/src/app; paddock trust >/dev/null; paddock rm -f box; paddock run --name box -- sh -c '" +
            script + "'");
    };
    for (const std::string mode : {"read-only", "copy"}) {
        EXPECT_EQ(
            runWith(R"(source = "..", mode = ")" + mode + '"', "cat ../sibling/file .env; echo work > new")
                .out,
            "sibling\n");
        EXPECT_THAT(succeed({"diff", "box"}), HasSubstr("+work"));
    }
    EXPECT_EQ(runWith(R"(source = "..", target = "/all")", "cat /all/sibling/file /all/app/.env").out,
              "sibling\n");
    EXPECT_THAT(runWith(R"(source = "../sibling", target = "~/src/app/new")", "true").err,
                HasSubstr("would add to the project"));
}

TEST_F(Files, AChangeToHideIsSaidNotToReachAnExistingSandbox)
{
    project.write("notes", "x");
    EXPECT_EQ(inside("cat notes", {"--name", "box"}).err, "");
    trust("[files]\nhide = [\"notes\"]\n");
    EXPECT_THAT(paddock({"start", "box"}).err, HasSubstr("only in a new sandbox"));
    EXPECT_EQ(inside("cat notes").out, "");
}

TEST_F(Files, ASocketOrFifoInAMountIsNoWayOut)
{
    const auto listener = must(sys::listenUnix(home.mkdir("shared") + "/socket"));
    ASSERT_EQ(::mkfifo(home.path("shared/fifo").c_str(), 0600), 0);
    const auto reader = must(sys::openAt(AT_FDCWD, home.path("shared/fifo"), O_RDONLY | O_NONBLOCK));
    const std::string probe = R"(cd ~/shared && perl -MIO::Socket::UNIX -MFcntl -e '
        print IO::Socket::UNIX->new(Peer => "socket") ? "connected\n" : "$!\n";
        print sysopen(F, "fifo", O_WRONLY | O_NONBLOCK) ? "opened\n" : "$!\n"')";
    EXPECT_EQ(outside(probe).out, "connected\nopened\n");
    for (const std::string mode : {"read-only", "copy"}) {
        trust("[files]\nmounts = [{ source = \"~/shared\", mode = \"" + mode + "\" }]\n");
        EXPECT_EQ(inside(probe).out, "Connection refused\nNo such device or address\n") << mode;
    }
    trust("[files]\nmounts = [{ source = \"~/shared/socket\" }]\n");
    EXPECT_THAT(inside("true").err, HasSubstr("way out"));
}

TEST_F(Files, AMountCannotShowPaddocksFilesTheWholeHomeOrWhereALinkInTheProjectLeads)
{
    ASSERT_EQ(::symlink(home.mkdir(".ssh").c_str(), project.path("data").c_str()), 0);
    ASSERT_EQ(::symlink(".", home.path("self").c_str()), 0);
    for (const auto& source : {paddockHome.path(), paddockHome.path("state/run"), std::string("data"),
                               std::string("~/self"), std::string("~/missing")}) {
        trust("[files]\nmounts = [{ source = \"" + source + "\", target = \"/m\" }]\n");
        const Outcome outcome = inside("echo ran");
        EXPECT_EQ(outcome.status, 125) << source;
        EXPECT_EQ(outcome.out, "") << source;
    }
    EXPECT_EQ(json({"ls", "--json"}), Json::array());
}

TEST_F(Files, DevicesAreAbsentUnlessNamed)
{
    const std::string list = "ls -d /dev/kvm /dev/ttyUSB* /dev/ttyACM* 2>/dev/null";
    EXPECT_EQ(inside("ls /dev | xargs").out,
              "fd full null ptmx pts random shm stderr stdin stdout tty urandom zero\n");
    trust("[files]\ndevices = [\"kvm\", \"serial\"]\n");
    const Outcome named = inside(list);
    EXPECT_EQ(named.out, outside(list).out);
    EXPECT_EQ(named.err.contains("\"kvm\" was asked for"), !sys::exists("/dev/kvm"));
}

using Variables = PolicyTest;

TEST_F(Variables, OnlyHarmlessOnesPassUnlessThePolicyAddsMore)
{
    environment.insert({{"RUST_LOG", "debug"},
                        {"AWS_SECRET_ACCESS_KEY", "made-up"},
                        {"SSH_AUTH_SOCK", "/x"},
                        {"LC_TIME", "C"}});
    project.write(".env", "DATABASE_URL=local\nOTHER=no\n");
    const std::string script =
        "echo $LC_TIME,$RUST_LOG,$AWS_SECRET_ACCESS_KEY,$SSH_AUTH_SOCK,$FIXED,$DATABASE_URL,$OTHER";
    EXPECT_EQ(inside(script).out, "C,,,,,,\n");
    trust("[env]\npass = [\"RUST_*\"]\nset = { FIXED = \"1\" }\nfrom_file = { \".env\" = [\"DATABASE_URL\"] "
          "}\n");
    EXPECT_EQ(inside(script).out, "C,debug,,,1,local,\n");
}

TEST_F(Variables, TheUserIsToldOfAHiddenEnvFileAndCanPassChosenOnes)
{
    project.write(".env", "PORT=3000\nSTRIPE_KEY=made-up-value\n");
    EXPECT_THAT(paddock({"run", "--detach", "--name", "box"}).err, HasSubstr("paddock policy pass box"));
    const Words show{"exec", "box", "--", "sh", "-c", "echo $PORT,$STRIPE_KEY"};
    EXPECT_EQ(succeed(show), ",\n");
    EXPECT_THAT(succeed({"policy", "pass", "box", ".env", "PORT"}), testing::Not(HasSubstr("made-up-value")));
    EXPECT_EQ(succeed(show), "3000,\n");
    EXPECT_EQ(inside("echo $PORT").out, "3000\n");
    EXPECT_THAT(paddock({"policy", "pass", "box", ".env", "TYPO"}).err, HasSubstr("has no variable TYPO"));
    succeed({"policy", "pass", "box", ".env"});
    EXPECT_EQ(succeed(show), ",\n");
}

} // namespace paddock::test
