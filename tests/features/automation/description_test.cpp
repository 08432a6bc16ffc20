#include "tests/features/automation/automation_test.h"
#include "tests/support/forge/mock_github.h"

#include <csignal>
#include <set>

namespace paddock::test {

/// Holds the daemon's description of its API against what it really sends and takes.
class Description : public AutomationTest {
protected:
    void SetUp() override
    {
        const Json discovered = call("rpc.discover");
        description = discovered;
        for (const Json& method : discovered["methods"])
            methods[method["name"]] = method;
        api.onNotification([this](const std::string& name, const Json& params) {
            seen.push_back({{"what", name},
                            {"value", params},
                            {"schema", description["x-notifications"].value(name, Json(false))}});
        });
    }

    /// Calls a method with `sandbox` and `context` filled in where it needs them, and keeps what went each
    /// way.
    Json visit(const std::string& name, Json params = Json::object())
    {
        Json schema{{"properties", Json::object()}};
        for (const Json& parameter : methods.at(name)["params"]) {
            const std::string key = parameter["name"];
            schema["properties"][key] = parameter["schema"];
            if (parameter.value("required", false) && !params.contains(key))
                params[key] = key == "context" ? context() : Json("box");
        }
        const auto result = api.call(name, params);
        EXPECT_TRUE(result) << name << ": " << result.error().message();
        visited.insert(name);
        seen.push_back({{"what", name + " params"}, {"value", params}, {"schema", schema}});
        seen.push_back({{"what", name},
                        {"value", result.value_or(Json())},
                        {"schema", methods.at(name)["result"]["schema"]}});
        return result.value_or(Json());
    }

    /// What a real validator says of all that was seen. A field that is not described counts as a fault.
    std::string faults() const
    {
        home.write("seen.json",
                   text::encodeJson({{"components", description["components"]}, {"seen", seen}}));
        const auto outcome = outside("/usr/bin/python3 " + home.write("validate.py", R"(
import json, os, jsonschema
def close(node):
    if "properties" in node and "value" not in node:
        node.setdefault("additionalProperties", False)
    return node
given = json.load(open(os.path.expanduser("~/seen.json")))
strict = lambda schema: json.loads(json.dumps(schema), object_hook=close)
for item in given["seen"]:
    validator = jsonschema.Draft7Validator(strict({"allOf": [item["schema"]], "components": given["components"]}))
    for fault in validator.iter_errors(item["value"]):
        print(item["what"], list(fault.absolute_path), fault.message[-150:])
)"));
        return outcome.out + outcome.err;
    }

    void visitRunningSandbox();
    void visitRequests();
    void visitReview();
    void visitProject();
    void visitPullRequest();

    Json description;
    std::map<std::string, Json> methods;
    Json seen = Json::array();
    std::set<std::string> visited;
};

TEST_F(Description, NamesExactlyTheDaemonsMethodsAndParameters)
{
    EXPECT_EQ(description["info"]["version"], call("daemon.status")["api"].dump());
    const Json served = call("rpc.methods");
    for (const auto& [name, parameters] : served.items()) {
        std::set<std::string> described;
        EXPECT_TRUE(methods.contains(name)) << name << " is not described";
        for (const Json& parameter : methods[name]["params"])
            described.insert(parameter["name"]);
        EXPECT_EQ(described, parameters.get<std::set<std::string>>()) << name;
    }
    EXPECT_EQ(methods.size(), served.size());
}

TEST_F(Description, TheValidatorFindsWrongMissingAndUndescribedFields)
{
    const Json status = visit("daemon.status");
    EXPECT_EQ(faults(), "");
    seen.back()["value"].update({{"pid", "one"}, {"surprise", 1}});
    seen.back()["value"].erase("api");
    EXPECT_THAT(faults(), testing::AllOf(HasSubstr("'one' is not of type"), HasSubstr("'surprise'"),
                                         HasSubstr("'api'")));
}

void Description::visitRunningSandbox()
{
    const Json session = visit("sandbox.create", {{"name", "box"},
                                                  {"command", {"cat"}},
                                                  {"volumes", {"notes:/notes"}},
                                                  {"terminal", {{"rows", 24}, {"cols", 80}}}})["session"];
    visit("events.subscribe");
    visit("session.attach", {{"session", session}});
    visit("session.input", {{"session", session}, {"data", "aGkK"}});
    visit("session.resize", {{"session", session}, {"rows", 30}, {"cols", 90}});
    visit("session.give", {{"session", session}, {"data", "aGkK"}});
    visit("session.close", {{"session", session}, {"stream", "stderr"}});
    visit("session.signal", {{"session", session}, {"signal", SIGWINCH}});
    visit("session.detach", {{"session", session}});
    visit("sandbox.exec", {{"command", {"sh", "-c", "echo new > file; echo more > other"}},
                           {"capture", true},
                           {"attach", true}});
    visit("file.upload", {{"path", "/tmp/a"}, {"data", "aGkK"}});
    visit("file.download", {{"path", "/tmp/a"}});
    visit("file.list", {{"path", "/tmp"}});
    visit("usage.list");
    visit("sandbox.exec", {{"command", {"sleep", "100"}}});
    Json program;
    ASSERT_TRUE(eventually([&] {
        program = visit("process.list", {{"exec", true}}).back()["exec"];
        return program["argv"][0] == "sleep";
    }));
    visit("process.end", {{"seq", program["seq"]}});
    visit("limits.set", {{"limits", {{"processes", "500"}}}});
    visit("network.allow", {{"host", "api.example.test"}});
    visit("network.block", {{"host", "other.example.test"}});
    visit("port.close", {{"host_port", visit("port.forward", {{"port", 8000}})["host_port"]}});
    visit("port.grant", {{"port", 5432}});
    visit("path.grant", {{"path", visit("path.inspect", {{"path", home.mkdir("data")}})["path"]}});
    visit("policy.pass_env", {{"file", ".env"}, {"names", {"MODE"}}});
    visit("audit.export", {{"format", "jsonl"}});
    for (const char* name :
         {"sandbox.get", "sandbox.leftovers", "sandbox.list", "sandbox.suspend", "sandbox.resume",
          "limits.usage", "port.list", "network.traffic", "network.propose", "policy.env_files",
          "secret.list", "volume.list", "events.list", "events.wait", "audit.search", "audit.verify",
          "events.unsubscribe"})
        visit(name);
}

void Description::visitRequests()
{
    for (const char* answer : {"request.approve", "request.deny"}) {
        visit("sandbox.exec",
              {{"command",
                {"curl", "-s", std::string("docs.example.test:") + (answer[8] == 'a' ? "81" : "82")}}});
        const Json id = awaitRequest()["id"];
        visit("request.list");
        visit(answer, {{"id", id}, {"scope", "run"}});
    }
    visit("request.deny_all");
    visit("grant.revoke", {{"id", visit("grant.list")[0]["id"]}});
}

void Description::visitReview()
{
    const Json file{{"path", "file"}};
    const Json other{{"files", {{{"path", "other"}}}}};
    visit("snapshot.create", {{"tag", "one"}});
    visit("sandbox.fork", {{"name", "copy"}});
    for (const char* name : {"review.file", "review.origin", "compare.file", "compare.content"})
        visit(name, file);
    visit("review.content", {{"path", "file"}, {"side", "new"}});
    for (const char* name :
         {"review.patch", "compare.changes", "compare.patch", "review.open", "review.close"})
        visit(name);
    succeed({"exec", "box", "--", "sh", "-c", "echo own > ~/.profile"});
    for (const char* name : {"home.list", "home.keep"})
        visit(name);
    visit("review.check", {{"command", {"true"}}});
    visit("review.discard", other);
    for (const char* name : {"review.undiscard", "review.export", "review.changes", "review.undo",
                             "review.update", "snapshot.list"})
        visit(name);
    visit("review.export", {{"branch", "work"}, {"context", context()}, {"message", "Work"}});
    visit("review.destination", {{"branch", "work"}});
    visit("review.push", {{"branch", "work"}});
    visit("snapshot.restore", {{"tag", "one"}});
    visit("snapshot.remove", {{"tag", "one"}});
    succeed(
        {"exec", "box", "--", "sh", "-c",
         R"(echo '{"prompt": "go"}' | paddock-ask report working; touch made; echo {} | paddock-ask report waiting)"});
    visit("turn.list");
    visit("sandbox.send", {{"text", "more"}});
    visit("comment.add", {{"path", "noted"}, {"line", 1}, {"text", "Why?"}, {"content", "aGkK"}});
    visit("comment.edit", {{"id", 1}, {"text", "Why not?"}});
    for (const char* name : {"comment.send", "comment.list", "review.points", "review.message"})
        visit(name);
    visit("comment.remove", {{"id", 1}});
    visit("turn.fork", {{"number", 1}});
    visit("turn.rewind", {{"number", 1}});
    visit("sandbox.rename", {{"title", "A task"}});
    visit("sandbox.mark_seen");
    visit("sandbox.stop");
    visit("sandbox.start");
    visit("sandbox.stop", {{"sandbox", visit("sandbox.rerun")["sandbox"]["name"]}});
    succeed({"exec", "box", "--", "sh", "-c", "echo s > staged; git add staged; rm staged"});
    visit("review.discard_work", {{"work", visit("review.work").back()["id"]}});
    visit("sandbox.remove", {{"sandbox", "copy"}, {"force", true}});
    visit("sandbox.removed");
    visit("sandbox.recover", {{"sandbox", "copy"}});
    visit("sandbox.remove", {{"sandbox", "copy"}, {"force", true}, {"purge", true}});
}

void Description::visitProject()
{
    visit("policy.explain", {{"context", context()}});
    const Json draft{{"layer", "project"},
                     {"context", context()},
                     {"values", {{"network", {{"deny", {"other.example.test"}}}}}}};
    visit("policy.read", {{"layer", "project"}, {"context", context()}});
    visit("policy.check", draft);
    visit("policy.check", {{"layer", "project"}, {"context", context()}, {"text", "agent = 1"}});
    visit("policy.save", draft);
    visit("policy.preview", {{"host", "other.example.test"}});
    visit("project.suggest");
    visit("policy.import", {{"dry_run", true}});
    visit("agent.inspect", {{"agent", "claude"}});
    visit("blueprint.build", {{"blueprint", "ci"}});
    visit("blueprint.log", {{"blueprint", "ci"}});
    visit("storage.keep", {{"days", 3}});
    visit("rpc.cancel", {{"id", 0}});
    visit("pool.subscribe");
    for (const char* name : {"pool.create", "pool.take", "pool.refresh", "pool.list"})
        visit(name);
    visit("pool.resize", {{"size", 1}});
    visit("pool.remove");
    visit("eval.subscribe");
    const Json eval{{"eval", visit("eval.start", {{"file", "task.toml"}})["eval"]}};
    EXPECT_TRUE(eventually([&] { return call("eval.list")[0]["state"] == "passed"; }));
    for (const char* name : {"eval.list", "eval.cancel", "eval.remove"})
        visit(name, eval);
    visit("attempt.subscribe");
    const Json tried = visit("attempt.start", {{"task", "go"}, {"agents", {"idle"}}, {"test", "true"}});
    visit("attempt.test", {{"sandbox", tried[0]["sandbox"]}});
    EXPECT_TRUE(eventually([&] { return call("attempt.list")[0]["passed"] == true; }));
    visit("attempt.list");
    visit("attempt.keep", {{"sandbox", tried[0]["sandbox"]}});
    visit("project.test_command");
    visit("project.siblings");
    for (const char* name :
         {"host.status", "project.open", "project.home", "agent.list", "policy.propose", "network.presets",
          "blueprint.list", "blueprint.cache", "blueprint.prune", "storage.usage", "storage.collect",
          "state.subscribe", "daemon.status", "rpc.discover", "rpc.methods"})
        visit(name);
}

void Description::visitPullRequest()
{
    const MockGitHub github;
    environment.merge(github.variables());
    ASSERT_EQ(outside("git remote set-url origin git@github.com:acme/shop && git push -q origin main").status,
              0);
    succeed({"run", "--name", "pull", "--", "touch", "pulled"});
    succeed({"export", "pull", "--branch", "pull"});
    const Json pull{{"sandbox", "pull"}};
    visit("pull.plan", pull);
    visit("pull.open", {{"sandbox", "pull"}, {"draft", true}});
    github.change(412, {{"checks", {{{"name", "tests"}, {"conclusion", "FAILURE"}, {"log", "no"}}}},
                        {"comments", {{{"body", "Why?"}}}}});
    visit("pull.get", pull);
    visit("pull.log", {{"sandbox", "pull"}, {"check", "CI / tests"}});
    visit("pull.ready", pull);
    visit("pull.merge", {{"sandbox", "pull"}, {"how", "squash"}});
    visit("events.list", pull);
    visit("pull.clean_up", pull);
}

TEST_F(Description, FitsWhatRealCallsSendAndGetBack)
{
    project.write("file", "old\n");
    project.write("paddock.toml",
                  "[blueprints.ci]\nsetup = [\"echo built\"]\n"
                  "[[secrets]]\nenv = \"TOKEN\"\nfrom = \"env:TOKEN\"\nhosts = [\"api.example.test\"]\n");
    project.write(".devcontainer.json", R"({"privileged": true})");
    project.write("task.toml", "task = \"go\"\nagents = [\"idle\"]\nscore = [\"true\"]\n");
    paddockHome.write("config/agents/idle.toml",
                      "name = \"Idle\"\ncommand = [\"true\"]\n[run]\ntask = [\"{task}\"]\n");
    environment["TOKEN"] = "made-up-value-0123456789";
    commitAll();
    project.write(".env", "MODE=1\n");
    ASSERT_EQ(outside("git init -q --bare ~/remote && git remote add origin ~/remote").status, 0);

    visit("state.subscribe");
    visit("policy.trust", {{"digest", visit("policy.inspect")["digest"]}});
    visitRunningSandbox();
    visitRequests();
    visitReview();
    visitProject();
    visitPullRequest();
    visit("policy.reveal", {{"files", {".env"}}});
    EXPECT_EQ(faults(), "");

    Words unvisited;
    for (const auto& [name, method] : methods)
        if (!visited.contains(name))
            unvisited.push_back(name);
    // These take long, need a keyring or end the daemon, or have an empty result.
    EXPECT_THAT(unvisited, testing::ElementsAre("blueprint.cancel", "daemon.restart", "daemon.stop",
                                                "demo.create", "doctor.run", "project.forget",
                                                "secret.remove", "secret.set", "volume.remove"));
}

} // namespace paddock::test
