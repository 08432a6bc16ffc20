#include "tests/features/turns/turns_test.h"
#include "tests/support/cli/mock_server.h"

namespace paddock::test {
namespace {

class PackagesInTurns : public TurnsTest {
protected:
    PackagesInTurns()
    {
        project.write(".gitignore", "node_modules\n");
        project.write("web/package-lock.json", lockWith(R"("node_modules/left": {"version": "1.9.0"})"));
        project.write("next", lockWith(R"("node_modules/left": {"version": "1.10.0"},
"node_modules/native": {"version": "3.1.0", "hasInstallScript": true})"));
        project.write("npm",
                      "#!/bin/sh\ncd web; cat ../next > package-lock.json; mkdir -p node_modules/native\n"
                      "cd node_modules/native; sh -c 'curl -s docs.example.test; true'; true\n",
                      0755);
        outside("git add -A; git -c user.name=a -c user.email=a@example.test commit -qm more");
    }
    static std::string lockWith(const std::string& packages)
    {
        return "{\"lockfileVersion\": 3,\n\"packages\": {\n" + packages + "\n}}\n";
    }
};

TEST_F(PackagesInTurns, DiffsAndTurnsSayWhatChangedAndWhatItsScriptDid)
{
    const MockServer server(publicAddress, 80, "binary\n");
    startBox("box", {"--allow", "docs.example.test"});
    turn("add", "./npm install");
    turn("tamper", "sed -i 's/^}}/}, \"odd\": 1}/' web/package-lock.json; echo '<<<<<<< HEAD' > yarn.lock");

    const Json rows = json({"diff", "box", "--json"});
    ASSERT_THAT(rows, SizeIs(3)) << rows;
    const Json& lock = rows[1];
    const Json& listed = lock.at("dependencies");
    ASSERT_THAT(listed, SizeIs(2)) << rows;
    EXPECT_EQ(listed[0]["name"], "native");
    EXPECT_EQ(listed[0]["from"], nullptr);
    EXPECT_EQ(listed[0]["to"], "3.1.0");
    EXPECT_EQ(listed[0]["ran"], Json({"curl -s docs.example.test; true", "curl -s docs.example.test"}));
    EXPECT_EQ(listed[0]["contacted"], Json::array({"docs.example.test"}));
    EXPECT_EQ(listed[1]["sentence"], "Raised left from 1.9.0 to 1.10.0: indirect.");
    EXPECT_EQ(lock["selected"], false);
    EXPECT_GT(lock["unexplained_lines"], 0);
    const Json& unread = rows.back();
    EXPECT_FALSE(unread.contains("dependencies"));
    EXPECT_EQ(unread["dependency_note"], "Its packages cannot be listed: it has conflict markers.");

    const Outcome plain = paddock({"diff", "box"});
    EXPECT_THAT(plain.err, HasSubstr("web/package-lock.json: Added native 3.1.0"));
    EXPECT_THAT(plain.err, HasSubstr("This does not explain"));
    EXPECT_THAT(plain.out, testing::StartsWith("diff --git"));
    EXPECT_THAT(plain.out, HasSubstr("\"odd\""));

    const Json all = turns();
    EXPECT_EQ(all[0]["dependencies"], listed);
    EXPECT_EQ(all[0]["packages"], Json({{"added", 1}, {"changed", 1}, {"removed", 0}, {"unread_files", 0}}));
    EXPECT_EQ(all[0]["commands"][0]["wrote_lock"], true);
    EXPECT_THAT(all[1]["dependencies"], IsEmpty());
    EXPECT_EQ(all[1]["packages"]["unread_files"], 1);
    EXPECT_THAT(succeed({"turns", "box"}), HasSubstr("contacted docs.example.test"));
    EXPECT_THAT(paddock({"diff", "box", "--turn", "1"}).err, HasSubstr("Raised left"));
    EXPECT_THAT(paddock({"diff", "box", "--turn", "2"}).err, HasSubstr("no package's version"));
}

TEST_F(PackagesInTurns, AnAttemptListsItsPackages)
{
    paddockHome.write("config/agents/adder.toml", "name = 'adder'\ncommand = ['sh']\n[run]\ntask = ['-c', "
                                                  "'cp next web/package-lock.json', '{task}']\n");
    const Json attempt = json({"try", "--json", "--agent", "adder", "--test", "", "add"})[0];
    EXPECT_EQ(attempt["dependencies"][0]["name"], "native");
    EXPECT_EQ(attempt["dependencies"][0]["lock_file"], "web/package-lock.json");
    EXPECT_THAT(succeed({"attempts"}), HasSubstr("1 new package, 1 changed"));
}

// The pauses only keep writes out of one tick of the files' clock, and a slow machine makes them longer.
TEST_F(PackagesInTurns, OriginNamesOneCommandAndItsTurnBesideAnIdleServer)
{
    project.write(
        "format",
        "#!/usr/bin/perl\nselect undef, undef, undef, .1; open F, '>formatted'; print F 1; close F;\n"
        "select undef, undef, undef, .1;\n",
        0755);
    startBox();
    in("box", "perl -e 'open F, \">/tmp/up\"; sleep 600' >/dev/null 2>&1 & until test -e /tmp/up; do sleep "
              ".01; done");
    turn("format", "./format; sleep .1");
    turn("edit",
         report("tool", R"({"tool": "Edit", "detail": "kept"})") + "sleep .1; echo 1 >> kept; sleep .1");
    const Json formatted = json({"origin", "box", "formatted", "--json"});
    EXPECT_EQ(formatted["summary"], "Last written by `./format` in turn 1.");
    EXPECT_EQ(formatted["turn"], 1);
    EXPECT_THAT(formatted["commands"], SizeIs(1));
    const Json edited = json({"origin", "box", "kept", "--json"});
    EXPECT_EQ(edited["turn"], 2);
    EXPECT_EQ(edited["tool"], "Edit") << edited;
}

} // namespace
} // namespace paddock::test
