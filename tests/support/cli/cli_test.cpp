#include "tests/support/cli/cli_test.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/words.h"

#include <csignal>

namespace paddock::test {

CliTest::CliTest()
    : environment{{"HOME", home.path()},
                  {"PADDOCK_HOME", paddockHome.path()},
                  {"PATH", sys::parentPath(program("paddock")) + ":/usr/local/bin:/usr/bin:/bin"},
                  {"TMPDIR", sys::parentPath(home.path())},
                  {"LANG", "C.UTF-8"},
                  {"TERM", "xterm-256color"}}
{
    home.write(".gitconfig",
               "[user]\nname = Test User\nemail = user@example.test\n[init]\ndefaultBranch = main\n");
}

CliTest::~CliTest()
{
    EXPECT_EQ(Running({program("paddock"), "daemon", "stop"}, environment, "/").finish().status, 0);
    // The daemon logs only what went wrong in it, sanitizers' reports included.
    const std::string log = sys::readFile(paddockHome.path("state/daemon.log")).value_or("");
    EXPECT_FALSE(log.contains("Sanitizer") || log.contains("runtime error") ||
                 log.contains("terminate called") || log.contains("Assertion"));
    if (HasFailure())
        std::cerr << "The daemon's log:\n" << log;
}

Running CliTest::start(const Words& arguments, Running::Streams streams) const
{
    Words argv{program("paddock")};
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    return {argv, environment, project.path(), streams};
}

Outcome CliTest::paddock(const Words& arguments, std::string_view input) const
{
    return start(arguments).finish(input);
}

std::string CliTest::succeed(const Words& arguments) const
{
    const Outcome outcome = paddock(arguments);
    if (outcome.status != 0)
        throw std::runtime_error("paddock " + text::showCommand(arguments) + ": " +
                                 testing::PrintToString(outcome));
    return outcome.out;
}

Json CliTest::json(const Words& arguments) const
{
    return must(text::decodeJson(succeed(arguments)));
}

Outcome CliTest::outside(const std::string& script) const
{
    return Running({"/bin/bash", "-c", script}, environment, project.path()).finish();
}

Outcome CliTest::inside(const std::string& script, const Words& options) const
{
    Words arguments{"run"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    arguments.insert(arguments.end(), {"--", "bash", "-c", script});
    return paddock(arguments);
}

void CliTest::commitAll() const
{
    const Outcome outcome = outside("git init -q && git add -A && git commit -q --allow-empty -m start");
    if (outcome.status != 0)
        throw std::runtime_error(outcome.err);
}

std::vector<Json> CliTest::events(const std::string& sandbox, const std::string& kind) const
{
    std::vector<Json> found;
    for (const auto& line : text::split(succeed({"events", sandbox}), '\n'))
        if (Json event = must(text::decodeJson(line)); kind.empty() || event["kind"] == kind)
            found.push_back(std::move(event));
    return found;
}

Json CliTest::awaitRequest() const
{
    Json found;
    const auto arrived = [&] {
        for (const Json& request : json({"pending", "--json"}))
            if (found.is_null() && request["waiting"] > 0)
                found = request;
        return !found.is_null();
    };
    if (!eventually(arrived))
        throw std::runtime_error("no request came");
    return found;
}

Json CliTest::listed(const std::string& sandbox) const
{
    for (const Json& entry : json({"ls", "--json"}))
        if (entry["name"] == sandbox)
            return entry;
    return {};
}

client::Connection CliTest::connectApi() const
{
    succeed({"daemon", "start"});
    return client::Connection(must(sys::connectUnix(paddockHome.path("state/run/api.sock"))));
}

void CliTest::crashMachine() const
{
    // The daemon goes first, so that it records no end.
    std::vector<pid_t> victims{json({"daemon", "status", "--json"})["pid"]};
    for (const Json& sandbox : json({"ls", "--json"}))
        if (!sandbox["runner_pid"].is_null())
            victims.push_back(std::stoi(outside("ps -o ppid= -p " + sandbox["runner_pid"].dump()).out));
    for (const pid_t victim : victims)
        ::kill(victim, SIGKILL);
    ASSERT_TRUE(
        eventually([&] { return outside("pgrep -r R,S,D,T,t '^paddock(d|-init|-runner)$'").status == 1; }));
}

} // namespace paddock::test
