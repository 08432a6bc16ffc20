#include "tests/isolation/containment/probe_test.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::IsEmpty;

class Doctor : public CliTest {
protected:
    Doctor() { environment["TMPDIR"] = temporary.path(); }

    Json context() const { return {{"context", {{"cwd", project.path()}, {"env", environment}}}}; }

    TempFolder temporary;
};

TEST_F(Doctor, PassesAndLeavesNothing)
{
    // The user's own settings play no part, even broken ones.
    paddockHome.write("config/paddock.toml", "not toml");
    const std::string homeBefore = describeTree(home.path());
    const Outcome outcome = paddock({"doctor", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    std::set<std::string> names;
    for (const Json& entry : must(text::decodeJson(outcome.out))) {
        EXPECT_TRUE(entry["ok"] == true && entry["fix"].is_null() && !entry.value("detail", "").empty())
            << entry.dump();
        EXPECT_TRUE(names.insert(entry["name"]).second) << entry.dump();
    }
    EXPECT_GE(names.size(), 50U);
    EXPECT_THAT(names, testing::IsSupersetOf({"limits.memory", "limits.cpus", "limits.processes",
                                              "limits.disk", "limits.time", "runner.files", "runner.calls"}));

    EXPECT_EQ(json({"ls", "--json"}), Json::array());
    EXPECT_EQ(describeTree(home.path()), homeBefore);
    EXPECT_THAT(namesIn(temporary.path()), IsEmpty());
    EXPECT_EQ(outside("cd $PADDOCK_HOME/state; find scratch workspaces projects -mindepth 1 ! -type d").out,
              "");
    EXPECT_THAT(namesIn(paddockHome.path("state/projects")), IsEmpty());
}

TEST_F(Doctor, ReportsEachCheckToEveryCallerAndListsNoSandbox)
{
    auto first = connectApi();
    auto second = connectApi();
    Json heard = Json::array();
    Json joined;
    first.onNotification([&](const std::string& method, const Json& params) {
        ASSERT_EQ(method, "doctor.check");
        heard.push_back(params["check"]);
        EXPECT_EQ(params["done"], heard.size());
        EXPECT_GE(params["total"], heard.size());
        if (heard.size() == 1) {
            EXPECT_EQ(json({"ls", "--json"}), Json::array());
            must(second.post("doctor.run", context(),
                             [&](Result<Json> reply) { joined = must(std::move(reply)); }));
        }
    });
    EXPECT_EQ(must(first.call("doctor.run", context()))["checks"], heard);
    while (joined.is_null())
        must(second.dispatch());
    EXPECT_EQ(joined["checks"].size(), heard.size());
}

TEST_F(Doctor, TheDaemonCanStopInTheMiddle)
{
    Running doctor = start({"doctor"});
    doctor.await("  ok      A sandbox starts");
    succeed({"daemon", "stop"});
    doctor.finish();
    EXPECT_THAT(namesIn(temporary.path()), IsEmpty());
    EXPECT_EQ(json({"ls", "--json"}), Json::array());
}

TEST_F(Doctor, SaysWhyItCannotSetUp)
{
    environment["TMPDIR"] = temporary.path("missing");
    const Outcome outcome = paddock({"doctor"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("missing: No such file or directory"));
    EXPECT_THAT(outcome.out, HasSubstr("Fix: See that TMPDIR"));
}

} // namespace paddock::test
