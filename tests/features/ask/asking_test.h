#pragma once

#include "tests/support/cli/cli_test.h"

#include <chrono>
#include <thread>

namespace paddock::test {

using testing::HasSubstr;
using testing::Not;

/// An idle sandbox named "box", in which paddock-ask is run.
class AskingTest : public CliTest {
protected:
    void startBox(Words options = {}) const
    {
        options.insert(options.begin(), {"run", "--detach", "--name", "box"});
        succeed(options);
    }
    Running ask(Words words) const
    {
        words.insert(words.begin(), {"exec", "box", "--", "paddock-ask"});
        return start(words);
    }
    Running script(const std::string& text) const { return start({"exec", "box", "--", "bash", "-c", text}); }
    Json pending() const { return json({"pending", "--json"}); }

    /// Asks, says yes with `options`, and returns what the asker got.
    Outcome granted(const Words& words, Words options = {}) const
    {
        Running asking = ask(words);
        options.insert(options.begin(), {"approve", awaitRequest()["id"]});
        succeed(options);
        return asking.finish();
    }

    /// Waits until the list of requests is as `wanted` says, and returns it.
    Json pendingWhen(const std::function<bool(const Json&)>& wanted) const
    {
        const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(1);
        for (auto api = connectApi(); std::chrono::steady_clock::now() < limit;) {
            if (Json requests = api.call("request.list", {}).value(); wanted(requests))
                return requests;
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        throw std::runtime_error("the requests stayed " + pending().dump());
    }
    /// Waits until there is one request, with so many askers waiting for it.
    Json oneWith(int waiting) const
    {
        return pendingWhen(
            [&](const Json& all) { return all.size() == 1 && all[0]["waiting"] == waiting; })[0];
    }
};

} // namespace paddock::test
