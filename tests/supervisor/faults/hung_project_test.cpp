#include "core/base/sys/files.h"
#include "tests/supervisor/faults/planted_test.h"

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::test {
namespace {

class HungProject : public PlantedTest, public testing::WithParamInterface<Words> {
protected:
    ~HungProject() override { endHang(); }

    void endHang() const { ::unlink(faults.path("hang").c_str()); }
};

TEST_P(HungProject, StallsOnlyWhoeverNeedsItsFiles)
{
    succeed({"run", "--name", "stopped", "--", "true"});
    Running terminal = start({"run", "--name", "busy", "--", "sh", "-c", "echo ready; cat"});
    terminal.await("ready");

    faults.write("hang", "");
    Running stalled = start(GetParam());
    ASSERT_TRUE(eventually([&] { return faults.has("hung"); }));
    terminal.type("still here\n");
    terminal.await("still here");
    EXPECT_EQ(listed("busy")["state"], "running");
    siginfo_t ended{};
    ASSERT_EQ(::waitid(P_PID, stalled.pid(), &ended, WEXITED | WNOHANG | WNOWAIT), 0);
    EXPECT_EQ(ended.si_pid, 0);

    endHang();
    const Outcome outcome = stalled.finish();
    EXPECT_EQ(outcome.status, 0) << outcome;
}

INSTANTIATE_TEST_SUITE_P(Each, HungProject,
                         testing::Values(Words{"run", "--rm", "--", "true"},
                                         Words{"exec", "stopped", "--", "true"},
                                         Words{"exec", "busy", "--", "true"}, Words{"policy", "explain"}));

using MainLoop = PlantedTest;

TEST_F(MainLoop, TouchesNoPathOfAProject)
{
    project.write(".env", "MODE=test\n");
    project.write("reply.json", "{}\n");
    project.write("tool", "#!/bin/sh\n", 0755);
    project.write("scenario.toml", "task = 'work'\nagents = ['doer']\nscore = ['true']\n");
    project.write("Dockerfile", "FROM scratch\n");
    project.write("paddock.toml", R"([env]
        from_file = { ".env" = ["MODE"] }
        [[network.http]]
        host = "api.example.test"
        action = "mock"
        file = "reply.json"
        [blueprints.ci]
        setup = ["true"]
        [blueprints.image]
        dockerfile = "Dockerfile"
    )");
    paddockHome.write("config/agents/doer.toml",
                      "name = 'Doer'\ncommand = ['sh']\n[run]\ntask = ['-c', 'echo x > made', '{task}']\n");
    commitAll();
    environment["BROWSER"] = project.path("tool");
    succeed({"trust"});

    auto api = connectApi();
    const auto call = [&](const char* method, Json params = Json::object(), bool withContext = true) {
        if (withContext)
            params["context"] = {{"cwd", project.path()}, {"env", environment}};
        const auto reply = api.call(method, params);
        EXPECT_TRUE(reply) << method << ": " << reply.error().message();
        return reply.value_or(Json::object());
    };
    const Json box{{"sandbox", "box"}};
    call("sandbox.create", {{"name", "box"}, {"agent", "doer"}, {"idle", true}});
    call("sandbox.exec", {{"sandbox", "box"}, {"task", "work"}, {"capture", true}});
    for (const char* method :
         {"project.open", "project.home", "policy.inspect", "policy.explain", "policy.propose", "agent.list",
          "secret.list", "blueprint.list", "network.presets"})
        call(method);
    call("agent.inspect", {{"agent", "doer"}});
    call("policy.preview", {{"path", "tool"}});
    const Json file = call("policy.read", {{"layer", "repository"}});
    call("policy.check", {{"layer", "repository"}, {"text", file["text"]}});
    call("policy.save", {{"layer", "repository"},
                         {"digest", file["digest"]},
                         {"text", file["text"].get<std::string>() + "# more\n"}});
    call("policy.explain", box);
    call("policy.env_files", box, false);
    call("policy.pass_env", {{"sandbox", "box"}, {"file", ".env"}, {"names", {"MODE"}}}, false);
    call("blueprint.build", {{"blueprint", "ci"}});
    call("blueprint.log", {{"blueprint", "ci"}});
    call("pool.create", {{"pool", "ready"}, {"size", 1}});
    call("pool.take", {{"pool", "ready"}}, false);
    call("pool.remove", {{"pool", "ready"}}, false);
    call("file.list", {{"sandbox", "box"}, {"path", "."}});
    for (const char* asks : {"paddock-ask run --reason why ./tool", "xdg-open https://docs.example.test"}) {
        Running asking = start({"exec", "box", "--", "sh", "-c", asks});
        succeed({"approve", awaitRequest()["id"]});
        EXPECT_EQ(asking.finish().status, 0) << asks;
    }
    for (const Words& words :
         std::vector<Words>{{"eval", "scenario.toml"},
                            {"run", "--name", "once", "--volume", "notes:/notes", "--", "./tool"},
                            {"start", "once"},
                            {"stop", "once"},
                            {"volume", "rm", "notes", "--force"},
                            {"rerun", "once"},
                            {"diff", "box"},
                            {"check", "box", "--", "true"},
                            {"open", "box", "--print"},
                            {"snapshot", "box"},
                            {"fork", "box", "second"},
                            {"update", "box"},
                            {"export", "box"},
                            {"undo", "box"},
                            {"discard", "box", "made"},
                            {"rm", "box", "--force"}})
        succeed(words);

    EXPECT_EQ(sys::readFile(faults.path("main")).value_or(""), "");
    for (const char* name : {"paddock.toml", ".env", "scenario.toml", "tool"})
        EXPECT_THAT(faults.read("others"), testing::HasSubstr(project.path(name)));
}

} // namespace
} // namespace paddock::test
