#pragma once

#include "tests/support/cli/cli_test.h"
#include "tests/support/https/https_server.h"

namespace paddock::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A project whose policy trusts the test's own web server. In scripts, $API is that server.
class HttpTest : public CliTest {
protected:
    static constexpr const char* realKey = "sk-real0123456789abcdefghijklmnopqrstuvwxyzABCDEFGH";
    static constexpr const char* secretTable =
        "[[secrets]]\nenv = 'KEY'\nfrom = 'env:REAL'\nhosts = ['api.example.test']\n";

    static std::string rule(const std::string& action, const std::string& more = {})
    {
        return "[[network.http]]\nhost = 'api.example.test'\naction = '" + action + "'\n" + more + "\n";
    }

    void serve(const std::string& script = {}) { server.emplace(script); }

    /// `toml` goes on from within [network].
    void trust(const std::string& toml)
    {
        if (!server)
            serve();
        environment["REAL"] = realKey;
        project.write("paddock.toml", "[env.set]\nAPI = 'https://api.example.test'\n[network]\nca_file = '" +
                                          server->caFile() + "'\n" + toml);
        succeed({"trust"});
    }

    /// What a script prints in a new sandbox called "box". `code` is curl that prints only the status.
    std::string output(const std::string& script, Words options = {})
    {
        options.insert(options.end(), {"--name", "box"});
        const Outcome outcome = inside(prelude + script, options);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return outcome.out;
    }

    Running begin(const std::string& script) const
    {
        return start({"run", "--name", "box", "--", "bash", "-c", prelude + script});
    }

    /// "GET /path" for each request that reached the server.
    Words arrived() const
    {
        Words lines;
        for (const Json& request : server->requests())
            lines.push_back(request["method"].get<std::string>() + " " + request["path"].get<std::string>());
        return lines;
    }

    static constexpr const char* prelude = "code() { curl -s -o /dev/null -w '%{http_code} ' \"$@\"; }\n";
    std::optional<HttpsServer> server;
};

} // namespace paddock::test
