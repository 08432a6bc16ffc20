#include "tests/features/automation/automation_test.h"

#include <random>

namespace paddock::test {

using testing::Not;
using testing::UnorderedElementsAre;

class Import : public AutomationTest {
protected:
    Json preview(Words arguments = {}) const
    {
        arguments.insert(arguments.begin(), {"import", "--dry-run", "--json"});
        return json(arguments);
    }
    static Words leftOutOf(const Json& imported)
    {
        Words keys;
        for (const Json& item : imported["left_out"])
            keys.push_back(item["key"]);
        return keys;
    }

    const std::string devcontainer = R"(// As editors write it.
    {
        "name": "Web // not a comment, ]",
        /* the last step comes first */ "postCreateCommand": ["sh", "-c", "echo 'it is' \"$MODE\" >> order"],
        "onCreateCommand": {"one": "echo first > ${containerWorkspaceFolder}/order",},
        "containerEnv": {"MODE": "a \"b\"", "KEY": "${localEnv:KEY}", "bad name": "x", },
        "initializeCommand": "touch ran-outside",
        "privileged": true,
        "runArgs": ["--network=host",], // more
        "mounts": [
            "source=${localEnv:HOME}/data,target=/data,type=bind",
            {"source": "/var/run/docker.sock", "target": "/var/run/docker.sock", "type": "bind"},
        ],
        "somethingNew": 1,
    })";
};

TEST_F(Import, ADevcontainerBecomesABlueprintThatRunsOnceTrusted)
{
    project.write(".devcontainer/devcontainer.json", "\xEF\xBB\xBF" + devcontainer);
    const auto outcome = paddock({"import"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.out, project.read("paddock.toml"));
    EXPECT_THAT(outcome.err, HasSubstr("left out initializeCommand: it would run on your machine"));

    const Words options{"--rm", "--blueprint", "devcontainer"};
    EXPECT_THAT(inside("true", options).err, HasSubstr("paddock trust"));
    succeed({"trust"});
    EXPECT_EQ(inside("cat order; ls /data", options).out, "first\nit is a \"b\"\n");
    EXPECT_FALSE(project.has("ran-outside"));
    EXPECT_EQ(paddock({"import"}).status, 3);
}

TEST_F(Import, HostFoldersComeOnlyWhenAskedForAndPrivilegesNever)
{
    project.write(".devcontainer.json", devcontainer);
    EXPECT_THAT(leftOutOf(preview()),
                UnorderedElementsAre("containerEnv.KEY", "containerEnv.bad name", "initializeCommand",
                                     "privileged", "runArgs", "mounts[0]", "mounts[1]", "somethingNew"));
    EXPECT_THAT(preview().value("text", ""), Not(HasSubstr("/data")));

    const Json asked = preview({"--host-mounts"});
    EXPECT_THAT(asked.value("text", ""),
                HasSubstr(R"({ source = "~/data", target = "/data", mode = "read-only" })"));
    EXPECT_THAT(leftOutOf(asked), testing::IsSupersetOf({"mounts[1]", "privileged", "runArgs"}));
    EXPECT_FALSE(project.has("paddock.toml"));
}

TEST_F(Import, ADockerfileIsFoundFromTheFileThatNamesIt)
{
    project.write(".devcontainer/go/devcontainer.json",
                  R"({"build": {"dockerfile": "../Dockerfile", "args": {}}})");
    EXPECT_THAT(preview().value("text", ""), HasSubstr(R"(dockerfile = ".devcontainer/Dockerfile")"));
    project.write("out.json", R"({"build": {"dockerfile": "../Dockerfile"}})");
    EXPECT_THAT(leftOutOf(preview({"out.json"})), UnorderedElementsAre("build.dockerfile"));
    project.write("ci/up.json", R"({"build": {"dockerfile": "Dockerfile", "context": ".."}})");
    EXPECT_THAT(preview({"ci/up.json"}).value("text", ""), HasSubstr(R"(context = ".")"));
}

TEST_F(Import, SandboxRuntimesRulesHoldInside)
{
    project.write("private/notes", "hidden\n");
    project.write("config/app", "kept\n");
    home.write(".srt-settings.json", R"({
        "network": {"allowedDomains": ["*.example.test", "not a host", 7], "deniedDomains": ["other.example.test"],
                    "allowUnixSockets": ["/var/run/docker.sock"]},
        "filesystem": {"denyRead": ["~/.ssh", "./private"], "denyWrite": ["config/"], "allowWrite": [".", "~/out"]},
        "enableWeakerNestedSandbox": true})");
    EXPECT_THAT(leftOutOf(json({"import", "--json"})),
                UnorderedElementsAre("network.allowedDomains[1]", "network.allowedDomains[2]",
                                     "network.allowUnixSockets", "filesystem.denyRead[0]",
                                     "filesystem.allowWrite[0]", "filesystem.allowWrite[1]",
                                     "enableWeakerNestedSandbox"));
    succeed({"trust"});
    EXPECT_EQ(
        inside("cat private/notes; echo x >> config/app; cat config/app; echo new > new; cat new;"
               "for host in docs.example.test other.example.test elsewhere.test; do curl -s $host; done",
               {"--name", "box"})
            .out,
        "kept\nnew\n");
    Words verdicts;
    for (const Json& event : events("box", "connect"))
        verdicts.push_back(event["verdict"]);
    EXPECT_THAT(verdicts, testing::ElementsAre("allow", "deny", "deny"));
}

TEST_F(Import, OnlyTheSandboxBlockOfClaudeCodeIsRead)
{
    project.write(".claude/settings.json", R"({"model": "any"})");
    EXPECT_THAT(paddock({"import"}).err, HasSubstr("name the file"));
    project.write(".claude/settings.json",
                  R"({"env": {"TOKEN": "made-up-value"}, "sandbox": {"excludedCommands": ["docker"],
        "network": {"allowedDomains": ["docs.example.test"]}, "filesystem": {"allowWrite": ["~/.kube"]}}})");
    const Json imported = preview({"--host-mounts"});
    EXPECT_EQ(imported["text"], "version = 1\n\n[network]\nallow = [\"docs.example.test\"]\n\n[files]\n"
                                "mounts = [{ source = \"~/.kube\", mode = \"copy\" }]\n");
    EXPECT_THAT(leftOutOf(imported), UnorderedElementsAre("env", "sandbox.excludedCommands"));
    EXPECT_THAT(imported.dump(), Not(HasSubstr("made-up-value")));
}

TEST_F(Import, BadFilesAreNamedWithTheCause)
{
    const auto complaintAbout = [&](const std::string& content) {
        project.write("bad.json", content);
        return paddock({"import", "bad.json"}).err;
    };
    EXPECT_THAT(complaintAbout("{\n\"image\": \"a\"\n\"b\": 1}"), HasSubstr("bad.json: line 3"));
    EXPECT_THAT(complaintAbout("{\"other\": 1}"), HasSubstr("it is no devcontainer.json"));
    EXPECT_THAT(complaintAbout("\xFF\xFE{"), HasSubstr("UTF-8"));
    EXPECT_THAT(complaintAbout(std::string(100000, '[')), HasSubstr("nested"));
    ASSERT_EQ(outside("mkfifo fifo.json").status, 0);
    EXPECT_THAT(paddock({"import", "fifo.json"}).err, HasSubstr("not a plain file"));
    EXPECT_FALSE(project.has("paddock.toml"));
}

TEST_F(Import, NoDamageToAFileGetsItsCommandOrPrivilegesIn)
{
    std::mt19937 random(7); // NOLINT(cert-msc51-cpp): seeded on purpose.
    const std::string_view letters = "{}[],:\"\\/*\n ";
    int accepted = 0;
    for (int turn = 0; turn < 150; ++turn) {
        std::string damaged = devcontainer;
        damaged[random() % damaged.size()] = letters[random() % letters.size()];
        project.write(".devcontainer.json", damaged);
        const auto imported = api.call("policy.import", {{"context", context()}, {"dry_run", true}});
        if (!imported) {
            EXPECT_EQ(imported.error().code(), Error::Code::Invalid) << damaged;
            continue;
        }
        ++accepted;
        EXPECT_THAT(imported->value("text", ""),
                    Not(testing::ContainsRegex("ran-outside|docker.sock|/data")));
    }
    EXPECT_GT(accepted, 30);
}

} // namespace paddock::test
