#pragma once

#include "tests/support/cli/cli_test.h"
#include "tests/support/https/https_server.h"

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

/// A server that logs what it gets, and a caller who has a key in MY_PAT, whose name suggests no secret.
class SecretTest : public CliTest {
protected:
    static constexpr auto value = "ghp_R3alV4lu3R3alV4lu3R3alV4lu3R3alV4lu3";
    static constexpr auto fetch = R"(curl -sS -H "Authorization: Bearer $GH" https://api.example.test/)";

    SecretTest() { environment["MY_PAT"] = value; }

    void setPolicy(const std::string& toml) const
    {
        paddockHome.write("config/paddock.toml", "network.ca_file = '" + server.caFile() + "'\n" + toml);
    }
    void declare(const std::string& from = "env:MY_PAT", const std::string& more = {}) const
    {
        setPolicy("[[secrets]]\nenv = 'GH'\nhosts = ['api.example.test']\nfrom = '" + from + "'\n" + more);
    }
    std::string lastAuthorization() const
    {
        const auto requests = server.requests();
        return requests.empty() ? "no request" : requests.back()["headers"].value("authorization", "");
    }
    static std::string bearer() { return std::string("Bearer ") + value; }
    Outcome inBox(const std::string& script) const
    {
        return paddock({"exec", "box", "--", "sh", "-c", script});
    }

    HttpsServer server;
};

} // namespace paddock::test
