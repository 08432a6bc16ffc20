#include "core/policy/edit/rewrite.h"

#include "core/api/types/values.h"
#include "core/policy/edit/changes.h"
#include "tests/support/world/expect.h"

#include <nlohmann/json.hpp>
#include <random>

namespace paddock::editing {
namespace {

using test::must;

/// `patch` is a JSON merge patch: null removes.
std::string patched(const std::string& text, std::string_view patch)
{
    Json values = must(valuesOf(text, "f"));
    values.merge_patch(Json::parse(patch));
    return must(rewrite(text, values, "f"));
}

TEST(Rewrite, TouchesOnlyWhatChangesAndFollowsTheFilesHabits)
{
    const std::array<std::array<const char*, 3>, 17> cases{{
        {"# top\n[limits]  # why\nmemory  =  '4G' # big\n", R"({"limits": {"memory": "8G"}})",
         "# top\n[limits]  # why\nmemory  =  '8G' # big\n"},
        {"\xef\xbb\xbf[a]\r\n  x = 1 # one\r\n\r\n[b]\r\n", R"({"a": {"y": 2}})",
         "\xef\xbb\xbf[a]\r\n  x = 1 # one\r\n  y = 2\r\n\r\n[b]\r\n"},
        {"[a]\nx = 1", R"({"a": {"y": 2}, "b": {"z": true}})", "[a]\nx = 1\ny = 2\n\n[b]\nz = true"},
        {"[a]\nx = 1\ny = 2", R"({"a": {"y": null}})", "[a]\nx = 1"},
        {"a.x = 1\nv = 1\n", R"({"a": {"y": 2}})", "a.x = 1\na.y = 2\nv = 1\n"},
        {"a = { x = 1, y = 2 } # c\n", R"({"a": {"y": null, "z": "]#"}})", "a = { x = 1, z = \"]#\" } # c\n"},
        {"l = [\n  \"a\", # one\n  # more\n  \"b\", # two\n  \"c\" # three\n]\n", R"({"l": ["a", "c", "d"]})",
         "l = [\n  \"a\", # one\n  # more\n  \"c\", # three\n  \"d\"\n]\n"},
        {"l = [\n  1, # one\n  2, # two\n]\n", R"({"l": [2, 1]})", "l = [\n  2, # two\n  1, # one\n]\n"},
        {"l = [1, 2, 3]\n", R"({"l": [2]})", "l = [2]\n"},
        {"l = [ # none yet\n]\n", R"({"l": [2]})", "l = [ # none yet\n    2,\n]\n"},
        {"# About a.\n[a]\n", R"({"agent": "x"})", "agent = \"x\"\n\n# About a.\n[a]\n"},
        {"[[r]]\nh = 1\n\n[z]\n", R"({"r": [{"h": 1}, {"h": 2}]})", "[[r]]\nh = 1\n\n[[r]]\nh = 2\n\n[z]\n"},
        {"# one\n[[r]]\nh = 1\n\n# two\n[[r]]\nh = 2 # !\n", R"({"r": [{"h": 2}, {"h": 1}]})",
         "# two\n[[r]]\nh = 2 # !\n\n# one\n[[r]]\nh = 1\n"},
        {"v = 1\n\n[a]\n# kept\nx = 1\n", R"({"a": null})", "v = 1\n# kept\n"},
        {"s = \"\"\"\n[a]\nx = \"1\"\"\"\"\n['é.b']\n\"\\u0078\" = 1\n", R"({"é.b": {"x": 2}})",
         "s = \"\"\"\n[a]\nx = \"1\"\"\"\"\n['é.b']\n\"\\u0078\" = 2\n"},
        {"", R"({"env": {"from_file": {".env": ["A"]}}})", "[env.from_file]\n\".env\" = [\"A\"]\n"},
        {"[blueprints.ci]\nsetup = []\n", R"({"blueprints": {"ci": {"limits": {"cpus": 0.5}}}})",
         "[blueprints.ci]\nsetup = []\nlimits.cpus = 0.5\n"},
    }};
    for (const auto& [before, patch, after] : cases) {
        EXPECT_EQ(patched(before, "{}"), before);
        EXPECT_EQ(patched(before, patch), after) << patch;
    }
}

TEST(Rewrite, RefusesWhatTomlCannotSayAndWhatIsTooMuch)
{
    EXPECT_FALSE(rewrite("a = [", Json::object(), "f"));
    EXPECT_FALSE(rewrite("", Json::array(), "f"));
    EXPECT_FALSE(rewrite("", Json{{"a", nullptr}}, "f"));
    EXPECT_EQ(rewrite("l = []", Json{{"l", std::vector(2000, 1)}}, "f").error().code(), Error::Code::Limit);
    EXPECT_EQ(patched("when = 2027-01-31 18:00:00\n", R"({"a": 1})"), "when = 2027-01-31 18:00:00\na = 1\n");
}

class Mutator {
public:
    explicit Mutator(unsigned seed) : m_random(seed) {}

    void mutate(Json& value)
    {
        const std::size_t at = value.empty() ? 0 : pick(value.size());
        const auto child = std::next(value.begin(), static_cast<std::ptrdiff_t>(at));
        const std::size_t move = value.empty() ? 0 : pick(8);
        if (move == 0 && value.is_object())
            value[std::array{"a", "b", "network", "x.y"}.at(pick(4))] = fresh(pick(5));
        else if (move == 0)
            value.push_back(fresh(!value.empty() && value[0].is_object() ? 3 : 0));
        else if (move == 1)
            value.erase(child);
        else if (move == 2 && value.is_array())
            std::swap(value[0], value[at]);
        else if (child->is_structured())
            mutate(*child);
        else
            *child = fresh(pick(2));
    }

private:
    std::size_t pick(std::size_t count) { return m_random() % count; }
    Json fresh(std::size_t kind)
    {
        const Json word = std::array{"p", "it's", "\"]#\\", "é\n\x7f"}.at(pick(4));
        return std::array<Json, 5>{word, pick(9), Json::array({word}), Json{{"h", word}},
                                   Json::array({Json{{"h", pick(9)}}})}
            .at(kind);
    }

    std::mt19937 m_random;
};

TEST(Rewrite, AnyRunOfEditsGivesTheWantedValuesAndKeepsCommentLines)
{
    const std::array<std::string, 3> samples{
        "#1\nversion = 1\n[network] # n\nallow = [\n #2\n 'a', # a\n 'b'\n , 'c', 'd' # "
        "d\n]\n#3\n[[network.http]]\nhost = 'h'\n"
        "[network.http.headers]\nA = '1'\n#4\n[[network.http]]\nhost = 'i'\nheaders.B = '2'\n[env.set]\nC = "
        "'''x\n'''\n",
        "\xef\xbb\xbf#1\r\nnetwork.allow = ['a','b']\r\n#2\r\nenv = { set.A = '1', pass = [], set.B = '2' "
        "}\r\n#3\r\n"
        "files.mounts = [\r\n\t{ source = 'a' }, # a\r\n\t#4\r\n\t{ source = 'b' },\r\n]",
        "#1\n[[secrets]]\nenv = 'A'\n#2\n[blueprints.b.network]\ndeny = []\n#3\n[blueprints.a]\nlimits.cpus "
        "= 1\n#4\n[[secrets]]\nenv = 'B'\n"};
    for (unsigned seed = 0; seed < 300; ++seed) {
        std::string text = samples.at(seed % samples.size());
        Json values = must(valuesOf(text, "f"));
        Mutator mutator(seed);
        for (int save = 0; save < 4; ++save) {
            for (unsigned edit = 0; edit <= seed % 4; ++edit)
                mutator.mutate(values);
            const auto written = rewrite(text, values, "f");
            ASSERT_TRUE(written) << "seed " << seed << '\n' << text << '\n' << values.dump();
            text = *written;
            ASSERT_EQ(must(valuesOf(text, "f")), values);
        }
        // One inside a list goes with that list.
        ASSERT_TRUE(text.contains("#1") && text.contains("#3")) << "seed " << seed << '\n' << text;
        ASSERT_EQ(text.starts_with("\xef\xbb\xbf"), seed % samples.size() == 1);
    }
}

TEST(Changes, SayWhatWidensAndWhenItApplies)
{
    const auto changes = [](const char* before, const char* after) {
        std::string all;
        for (const auto& change :
             changesBetween(must(policy::parseSettings(before, policy::Layer::Project, "f")),
                            must(policy::parseSettings(after, policy::Layer::Project, "f"))))
            all += std::string(api::nameOf(change.moment)) + (change.widens ? "! " : " ");
        return all;
    };
    const char* secret = "secrets = [{ env = 'A', hosts = ['a.test'] }]";
    EXPECT_EQ(changes("network.allow = ['a.test']", "# c\n[network]\nallow = ['A.test']"), "");
    EXPECT_EQ(changes("network.deny = ['a.test']", "commands.deny = ['rm']"), "now! now ");
    EXPECT_EQ(changes("limits.memory = '1G'", "limits.memory = '2G'\nnetwork.ca_file = 'a'"),
              "next-start! next-start ");
    EXPECT_EQ(changes("files.workspace = 'empty'", "files.workspace = 'copy'"), "new-sandbox! ");
    EXPECT_EQ(changes("", "files.hide = ['a']\nenv.set.A = '1'"), "new-sandbox next-command ");
    EXPECT_EQ(changes("", secret) + changes(secret, ""), "next-start! now ");
    EXPECT_EQ(changes("[blueprints.a]", "[blueprints.a]\nsetup = ['x']\nnetwork.deny = ['a.test']"),
              "new-sandbox! now ");
}

} // namespace
} // namespace paddock::editing
