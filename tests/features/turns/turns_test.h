#pragma once

#include "tests/support/cli/box_test.h"

namespace paddock::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// A repository, and scripts that mark turns as an agent's hooks do.
class TurnsTest : public BoxTest {
protected:
    TurnsTest()
    {
        outside("seq 3 > kept; echo build > .gitignore");
        commitAll();
    }

    /// A line of shell. `json` has no apostrophe.
    static std::string report(const std::string& word, const std::string& json = "{}")
    {
        return "printf %s '" + json + "' | paddock-ask report " + word + '\n';
    }
    static std::string turnOf(const std::string& prompt, const std::string& script)
    {
        return report("working", R"({"prompt": ")" + prompt + "\"}") + script + '\n' +
               report("waiting", R"({"reply": "Did )" + prompt + "\"}");
    }
    void turn(const std::string& prompt, const std::string& script, const std::string& name = "box") const
    {
        in(name, turnOf(prompt, script));
    }

    Json turns(const std::string& name = "box") const { return json({"turns", name, "--json"}); }
    Words each(const std::string& key, const std::string& name = "box") const
    {
        Words values;
        for (const Json& shown : turns(name))
            values.push_back(shown.at(key));
        return values;
    }
    Words changedIn(int number) const
    {
        return changesOf({"diff", "box", "--turn", std::to_string(number), "--json"});
    }
    bool becomes(const std::string& activity, const std::string& name = "box") const
    {
        return eventually([&] { return listed(name)["activity"] == activity; });
    }
};

} // namespace paddock::test
