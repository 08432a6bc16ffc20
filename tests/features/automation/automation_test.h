#pragma once

#include "tests/support/cli/cli_test.h"

namespace paddock::test {

using testing::HasSubstr;

/// A connection to the API, and what a script would send over it.
class AutomationTest : public CliTest {
protected:
    Json context() const { return {{"cwd", project.path()}, {"env", environment}}; }
    Json call(const std::string& method, Json params = Json::object())
    {
        return must(api.call(method, std::move(params)));
    }
    Json execParams(const std::string& sandbox, const std::string& script) const
    {
        return {{"sandbox", sandbox},
                {"context", context()},
                {"command", {"sh", "-c", script}},
                {"capture", true}};
    }

    client::Connection api = connectApi();
};

} // namespace paddock::test
