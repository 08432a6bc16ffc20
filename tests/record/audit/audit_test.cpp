#include "tests/support/cli/cli_test.h"

#include "core/base/digest/sha256.h"
#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/record/database/search_index.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

class Audit : public CliTest {
protected:
    Running onTerminal(const std::string& name, const std::string& script) const
    {
        return start({"run", "--name", name, "--", "sh", "-c", script}, Running::Streams::Terminal);
    }
    database::Database database() const
    {
        return must(database::Database::open(paddockHome.path("state/paddock.db")));
    }
    /// "@" stands for a condition that picks the sandbox's rows.
    void tamper(const std::string& name, std::string sql) const
    {
        for (std::size_t at = 0; (at = sql.find('@')) != std::string::npos;)
            sql.replace(at, 1, "sandbox = (SELECT id FROM sandboxes WHERE name = '" + name + "')");
        must(database().runScript(sql));
    }
    std::string replayed(const std::string& name) const
    {
        std::string shown;
        for (const auto& line : text::split(succeed({"audit", name, "--export", "asciicast"}), '\n'))
            if (const Json frame = Json::parse(line); frame.is_array() && frame[1] == "o")
                shown += frame[2].get<std::string>();
        return shown;
    }
};

TEST_F(Audit, VerifyFindsEachKindOfDamage)
{
    const std::vector<std::pair<std::string, std::string>> cases{
        {"UPDATE events SET body = replace(body, 'echo', 'ohce') WHERE @ AND seq = 1", "event 1 was changed"},
        {"UPDATE events SET kind = 'exit' WHERE @ AND seq = 1", "event 1 was changed"},
        {"DELETE FROM events WHERE @ AND seq = 2", "event 2 was removed"},
        {"DELETE FROM events WHERE @ AND seq > 3", "cut off"},
        {"DELETE FROM events WHERE @ AND seq > 3; DELETE FROM chains WHERE @", "end was removed"},
        {"DELETE FROM events WHERE @; DELETE FROM chains WHERE @", "empty"},
        {"UPDATE events SET body = 'no JSON' WHERE @ AND seq = 3", "event 3 was changed"},
        {"UPDATE attachments SET data = replace(data, 'hi', 'ho') WHERE @", "output of event"},
        {"DELETE FROM attachments WHERE @", "output of event"}};
    int number = 0;
    for (const auto& [sql, finding] : cases) {
        const std::string name = "box" + std::to_string(++number);
        onTerminal(name, "echo hi").finish();
        if (number % 2 == 0)
            succeed({"rm", name});
        EXPECT_THAT(succeed({"audit", name, "--verify"}), HasSubstr("is intact"));
        tamper(name, sql);
        const Outcome outcome = paddock({"audit", name, "--verify"});
        EXPECT_EQ(outcome.status, 1) << sql;
        EXPECT_THAT(outcome.out, HasSubstr(finding));
        EXPECT_THAT(succeed({"audit", name, "--export", "html"}), HasSubstr("is not intact"));
    }
}

TEST_F(Audit, ANotedHeadFindsARecordThatWasCutOffWithCare)
{
    inside("true", {"--name", "box"});
    const std::string head = json({"audit", "box", "--verify", "--json"})["head"];
    succeed({"exec", "box", "--", "true"});
    succeed({"stop", "box"});
    EXPECT_EQ(paddock({"audit", "box", "--head", head}).status, 0);
    tamper("box", "DELETE FROM events WHERE @ AND seq > 2; "
                  "REPLACE INTO chains SELECT sandbox, seq, hash FROM events WHERE @ AND seq = 2");
    EXPECT_EQ(paddock({"audit", "box", "--verify"}).status, 0);
    EXPECT_EQ(paddock({"audit", "box", "--head", head}).status, 1);
}

TEST_F(Audit, ASecretIsMaskedEvenWhenItComesInPieces)
{
    environment["MY_TOKEN"] = "made-up-value-12345";
    Running running =
        onTerminal("box", "stty -echo; printf 'a made-up-'; read go; printf 'value-12345 b made'");
    running.await("made-up-");
    // Reading the record makes it write all that it can.
    EXPECT_EQ(replayed("box"), "a ");
    running.type("\n");
    running.finish();
    EXPECT_EQ(replayed("box"), "a [secret:MY_TOKEN] b made");
    succeed({"daemon", "stop"});
    EXPECT_EQ(outside("grep -rla made-up-value-12345 " + paddockHome.path()).out, "");
}

TEST_F(Audit, AKeyOfSeveralLinesIsMaskedOnATerminal)
{
    environment["MY_KEY"] = "made-up-line-1\nmade-up-line-2";
    onTerminal("box", "printf 'made-up-line-%s\\n' 1 2").finish();
    EXPECT_EQ(replayed("box"), "[secret:MY_KEY]\r\n");
}

TEST_F(Audit, OneLineOfAKeyIsMaskedToo)
{
    const std::string line(40, 'k');
    environment["MY_KEY"] = "-----BEGIN KEY-----\n" + line + "1\n" + line + "2\n-----END KEY-----";
    onTerminal("box", "echo '  " + line +
                          "'2; echo -----END KEY-----; printf '%s\\n' '-----BEGIN KEY-----' " + line + "1 " +
                          line + "2 '-----END KEY-----'")
        .finish();
    EXPECT_EQ(replayed("box"), "  [secret:MY_KEY, one line]\r\n-----END KEY-----\r\n[secret:MY_KEY]\r\n");
}

TEST_F(Audit, TheRecordingHasTheSizeTheOutputAndEachResize)
{
    Running running =
        onTerminal("box", "trap 'echo wide; exit' WINCH; echo 'héllo'; while :; do sleep 0.05; done");
    running.await("héllo");
    running.resize(30, 100);
    running.await("wide");
    running.finish();
    const auto lines = text::split(succeed({"audit", "box", "--export", "asciicast"}), '\n');
    Json header = Json::parse(lines.at(0));
    EXPECT_EQ(header.erase("timestamp"), 1U);
    EXPECT_EQ(header, (Json{{"version", 2}, {"width", 80}, {"height", 24}}));
    EXPECT_THAT(lines, testing::Contains(HasSubstr(R"("r", "100x30"])")));
    EXPECT_EQ(replayed("box"), "héllo\r\nwide\r\n");

    inside("echo piped", {"--name", "piped"});
    project.write("kept.cast", "kept");
    EXPECT_THAT(paddock({"audit", "piped", "--export", "asciicast", "-o", "kept.cast"}).err,
                HasSubstr("a terminal"));
    EXPECT_EQ(outside("cat kept.cast").out, "kept");
}

TEST_F(Audit, TheRecordingStopsAtItsLimitAndTheRestGoesOn)
{
    onTerminal("box", "echo first").finish();
    succeed({"daemon", "stop"});
    tamper("box",
           "INSERT INTO attachments SELECT sandbox, 'filler', zeroblob(64 * 1024 * 1024 - 100000) FROM "
           "chains WHERE @");
    Running flood = start({"exec", "box", "--", "sh", "-c", "seq 60000; id"}, Running::Streams::Terminal);
    EXPECT_THAT(flood.finish().out, HasSubstr("uid="));
    EXPECT_EQ(events("box", "output-limit").size(), 1U);
    EXPECT_EQ(succeed({"audit", "box", "--kind", "output", "--search", "59999"}), "");
    EXPECT_EQ(events("box", "exec").back()["argv"][0], "id");
    succeed({"audit", "box", "--verify"});
}

TEST_F(Audit, PolicyChangesAndEveryWayOfExportingAreEvents)
{
    succeed({"run", "--detach", "--name", "box"});
    succeed({"exec", "box", "--", "touch", "made"});
    project.write("paddock.toml", "commands.deny = ['id']");
    succeed({"trust"});
    succeed({"diff", "box"});
    succeed({"export", "box", "--patch", "-"});
    succeed({"export", "box"});
    EXPECT_THAT(events("box", "policy").at(0).dump(), HasSubstr("commands.deny"));
    for (const char* kind : {"patch", "export"}) {
        ASSERT_EQ(events("box", kind).size(), 1U) << kind;
        EXPECT_EQ(events("box", kind).front()["paths"], Json{"made"});
    }
}

TEST_F(Audit, TheLinesCanBeCheckedWithoutPaddock)
{
    onTerminal("box", "echo hi").finish();
    const auto lines = text::split(succeed({"audit", "box", "--export", "jsonl"}), '\n');
    EXPECT_EQ(lines.size(), events("box").size());
    std::string previous = Json::parse(lines.at(0))["previous"];
    for (const auto& line : lines) {
        previous = digest::sha256(previous.append(line.substr(0, line.rfind(R"(,"hash":")"))) + '}');
        EXPECT_EQ(Json::parse(line)["hash"], previous);
    }
    EXPECT_EQ(json({"audit", "box", "--verify", "--json"})["head"], previous);
}

TEST_F(Audit, TheAgentsTextStaysTextInTheReportAndTheList)
{
    succeed({"run", "--name", "box", "--", "true", "</code><script>alert(1)</script>", "\x1b]0;title\a"});
    succeed({"audit", "box", "--export", "html", "-o", "report.html"});
    const std::string page = must(sys::readFile(project.path("report.html")));
    EXPECT_THAT(page, HasSubstr("&lt;script&gt;alert(1)"));
    EXPECT_THAT(page, Not(testing::AnyOf(HasSubstr("<script"), HasSubstr("\x1b"))));
    EXPECT_THAT(succeed({"audit", "box"}), testing::AllOf(HasSubstr("]0;title"), Not(HasSubstr("\x1b"))));
}

TEST_F(Audit, ASearchFindsWhatAPlainScanFindsInEitherDirection)
{
    onTerminal("box",
               "printf 'Sh%s\\n' own; /bin/true Needle 'a\"b'; for n in $(seq 1100); do /bin/true n$n; done")
        .finish();
    auto api = connectApi();
    const auto found = [&](const std::string& words, const Words& kinds, bool newestFirst) {
        std::vector<int> seqs;
        Json params{{"sandbox", "box"},
                    {"text", words},
                    {"kinds", kinds},
                    {"newest_first", newestFirst},
                    {"limit", 97}};
        do {
            const Json page = must(api.call("audit.search", params));
            for (const Json& one : page["found"])
                seqs.insert(newestFirst ? seqs.begin() : seqs.end(), one["event"]["seq"].get<int>());
            params["cursor"] = page["next"];
        } while (!params["cursor"].is_null());
        return seqs;
    };
    const auto all = events("box");
    ASSERT_GT(std::ssize(all), 2 * database::blockEvents);
    for (const std::string word : {"", "needle", "n10", "n1100", "absent", "1100", ":1025", "%", "n_0"}) {
        std::vector<int> expected;
        for (const Json& event : all)
            if (text::lowerAscii(event.dump()).contains(word))
                expected.push_back(event["seq"]);
        EXPECT_EQ(found(word, {}, false), expected) << word;
        EXPECT_EQ(found(word, {}, true), expected) << word;
    }
    EXPECT_EQ(found("true A\"B", {"exec"}, true).size(), 2U);
    EXPECT_EQ(found("", {"start", "stop"}, true).size(), 2U);
    EXPECT_THAT(succeed({"audit", "box", "--search", "shown"}), HasSubstr("output      Shown"));
}

} // namespace paddock::test
