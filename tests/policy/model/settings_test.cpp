#include "core/policy/model/paths.h"
#include "tests/policy/model/samples.h"
#include "tests/support/world/temp_folder.h"

#include <random>
#include <sys/stat.h>

namespace paddock::policy {
namespace {

using test::errorOf;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;

Error faultIn(std::string_view toml)
{
    return errorOf(parseSettings(toml, Layer::Repository, "p.toml"));
}

TEST(Settings, EveryKeyReachesItsPlace)
{
    const Policy policy = merge({settingsOf(everyKey)});
    EXPECT_EQ(policy.agent->value, "claude");
    EXPECT_EQ(policy.files.workspace.value, WorkspaceMode::ReadOnly);
    EXPECT_THAT(valuesOf(policy.files.hide), ElementsAre("deploy/keys/**"));
    EXPECT_THAT(valuesOf(policy.files.reveal), ElementsAre(".env.test"));
    EXPECT_THAT(valuesOf(policy.files.readOnly), ElementsAre("/migrations"));
    EXPECT_THAT(valuesOf(policy.files.mounts),
                ElementsAre(testing::FieldsAre("~/datasets", "/data", MountMode::Copy),
                            testing::FieldsAre("../shared", "../shared", MountMode::ReadOnly)));
    EXPECT_THAT(valuesOf(policy.files.devices), ElementsAre("gpu"));

    const auto rules = policy.network.rules();
    const auto ruleFor = [&](const char* host, int port) {
        return rules.decide(must(Host::parse(host)), port).rule;
    };
    EXPECT_EQ(ruleFor("a.example.com", 443), "allow *.example.com:443 (paddock.toml line 16)");
    EXPECT_EQ(ruleFor("git.corp.test", 22), "allow_private git.corp.test:22 (paddock.toml line 18)");
    EXPECT_EQ(ruleFor("uploads.example.com", 443), "deny uploads.example.com (paddock.toml line 19)");
    EXPECT_EQ(ruleFor("other.test", 443), "default: deny");

    EXPECT_THAT(valuesOf(policy.env.pass), ElementsAre("CARGO_*"));
    EXPECT_THAT(valuesOf(policy.env.set), ElementsAre(testing::FieldsAre("CI", "1")));
    EXPECT_THAT(valuesOf(policy.env.fromFile), ElementsAre(testing::FieldsAre(".env", "DATABASE_URL")));
    EXPECT_EQ(policy.limits.memory->value, 1536ULL << 20);
    EXPECT_EQ(policy.limits.cpus->value, 0.5);
    EXPECT_EQ(policy.limits.processes->value, 1024);
    EXPECT_EQ(policy.limits.disk->value, 20ULL << 30);
    EXPECT_EQ(policy.limits.time->value, std::chrono::minutes(90));
    EXPECT_TRUE(policy.system.nestedNamespaces.value);
    EXPECT_TRUE(policy.system.containers.value);
    EXPECT_FALSE(policy.system.renameFix.value);
}

TEST(Settings, CrlfAndABomChangeNeitherMeaningNorDigest)
{
    const std::string plain = "[env.set]\nTEXT = '''a\nb'''\n";
    const auto windows = settingsOf("\xef\xbb\xbf[env.set]\r\nTEXT = '''a\r\nb'''\r\n");
    EXPECT_EQ(windows.digest, settingsOf(plain).digest);
    EXPECT_EQ(merge({windows}).env.set.at(0).value.value, "a\nb");
    EXPECT_NE(windows.digest, settingsOf(plain + "# note\n").digest);
}

TEST(Settings, AnUnknownKeyNamesItsLineAndTheNearest)
{
    EXPECT_EQ(faultIn("[network]\n\nalow = []").message(),
              "p.toml:3: unknown key \"network.alow\"; the nearest known one is \"network.allow\"");
    for (const auto& [toml, nearest] :
         std::vector<std::pair<std::string, std::string>>{{"allow = []", "network.allow"},
                                                          {"'network.allow' = []", "network.allow"},
                                                          {"[Netwrok]", "network"},
                                                          {"[limit]\nmemory = '1G'", "limits"},
                                                          {"[limits]\ncpu = 1", "limits.cpus"},
                                                          {"[limits]\ntimeout = '1h'", "limits.time"},
                                                          {"[files]\nreadOnly = []", "files.read_only"},
                                                          {"[files]\nagent = 'x'", "agent"},
                                                          {"[[files.mounts]]\nsorce = 'x'", "source"}})
        EXPECT_THAT(faultIn(toml).message(), testing::EndsWith("one is \"" + nearest + "\"")) << toml;
}

TEST(Settings, WhatThisVersionCannotDoIsRefused)
{
    EXPECT_THAT(faultIn("future = 1\nversion = 2").message(),
                HasSubstr("p.toml:2: version: this Paddock reads"));
}

TEST(Settings, WrongTypesAndValuesNameTheLineKeyAndCause)
{
    for (const auto& [toml, message] : std::vector<std::pair<std::string, std::string>>{
             {"version = '1'", "version: expected a whole number, not a string"},
             {"version = 0", "write version = 1"},
             {"network = 1", "network: expected a table"},
             {"agent = '../x'", "not the id of an agent"},
             {"network.allow = 'docs.rs'", "network.allow: expected a list"},
             {"network.allow = [80]", "expected a string"},
             {"network.deny = ['a b']", "network.deny: \"a b\" is not a host"},
             {"network.default = 'allow'", "\"allow\" is not one of \"ask\", \"deny\", \"log\""},
             {"files.devices = ['sda']", "not one of \"gpu\""},
             {"files.hide = ['~/.ssh']", "outside the project"},
             {"files.hide = ['a/../b']", "outside the project"},
             {"files.hide = ['!a']", "files.reveal"},
             {"files.hide = [\"keys\\new\"]", "control character"},
             {"files.hide = ['.']", "names no file"},
             {"files.mounts = [{ target = '/a' }]", "needs a source"},
             {"files.mounts = [{ source = 1 }]", "source must be a string"},
             {"files.mounts = [{ source = '~/data/../.ssh' }]", "without \"..\""},
             {"files.mounts = [{ source = '~/./', target = '/a' }]", "too wide"},
             {"files.mounts = [{ source = '~bob/a' }]", "your own home"},
             {"files.mounts = [{ source = '$HOME/a' }]", "not expanded"},
             {"files.mounts = [{ source = 'a', target = 'b' }]", "starts with /"},
             {"files.mounts = [{ source = 'a', target = '//proc/1' }]", "its own /proc"},
             {"files.mounts = [{ source = 'a', mode = 'rw' }]", "mode must be"},
             {"env.pass = ['A=1']", "not the name of a variable"},
             {"env.set = { '1A' = 'x' }", "not the name of a variable"},
             {"env.set = { A = 1 }", "expected a string"},
             {"env.set = { A = \"\\u0000\" }", "NUL"},
             {"env.set = { A = '" + std::string(5000, 'a') + "' }", "4,096"},
             {"env.from_file = { '../.env' = ['A'] }", "a file in the project"},
             {"env.from_file = { '.env' = 'A' }", "expected a list"},
             {"limits.memory = 4096", "expected a string"},
             {"limits.memory = '512'", "with its unit"},
             {"limits.disk = 'lots'", "not a size"},
             {"limits.cpus = nan", "0.01 to 4096"},
             {"limits.processes = -1", "from 1"},
             {"limits.processes = 1.5", "a whole number"},
             {"limits.time = 08:00:00", "not a date or time"},
             {"system.rename_fix = 'no'", "true or false"},
             {"agent = claude", "not valid TOML"}})
        EXPECT_THAT(faultIn("# first\n" + toml).message(),
                    testing::AllOf(testing::StartsWith("p.toml:2: "), HasSubstr(message)));
}

TEST(Settings, HugeAndDeepFilesAreRefused)
{
    const auto dotted = [](int parts) {
        std::string key = "a";
        while (parts-- > 0)
            key += ".a";
        return key + " = 1";
    };
    EXPECT_TRUE(settingsOf(std::string(maxSettingsSize, '#')).entries.empty());
    EXPECT_EQ(faultIn(std::string(maxSettingsSize + 1, '#')).code(), Error::Code::Limit);
    EXPECT_EQ(faultIn(dotted(100000)).code(), Error::Code::Limit);
    EXPECT_THAT(faultIn(dotted(8192)).message(), HasSubstr("unknown key"));
    EXPECT_THAT(faultIn("a = " + std::string(100000, '[')).message(), HasSubstr("not valid TOML"));
}

TEST(Settings, DamagedFilesGiveOneSafeLineOrParse)
{
    const char* pieces[] = {"[",
                            "]",
                            "{",
                            "}",
                            "=",
                            "\"",
                            "'",
                            ".",
                            ",",
                            "\n",
                            "\r",
                            "#",
                            "\\",
                            "\x1b",
                            "\xff",
                            "\xc2\xa1",
                            "\xe2\x80\xae",
                            "\xe3\x80\x82",
                            "1979-05-27T",
                            "07:",
                            "-",
                            "+",
                            "0x",
                            "e",
                            " "};
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string toml(everyKey);
        for (auto changes = 1 + random() % 3; changes > 0; --changes) {
            const auto at = random() % toml.size();
            const auto length = random() % 3;
            toml.replace(at, length, pieces[random() % std::size(pieces)]);
        }
        if (const auto parsed = parseSettings(toml, Layer::Repository, "p.toml"); !parsed) {
            ASSERT_THAT(parsed.error().message(), testing::StartsWith("p.toml:"));
            ASSERT_EQ(parsed.error().message().find_first_of("\n\r\x1b\xff"), std::string::npos);
            ++refused;
        }
    }
    EXPECT_GT(refused, 1000);
}

TEST(Settings, LoadsRegularFilesOnly)
{
    const test::TempFolder folder;
    const auto load = [&](const char* name) { return loadSettings(folder.path(name), Layer::Global); };
    folder.write("real", "agent = 'codex'");
    folder.write("huge", std::string(maxSettingsSize + 1, '#'));
    ASSERT_EQ(::symlink("real", folder.path("link").c_str()), 0);
    ASSERT_EQ(::symlink("gone", folder.path("dangling").c_str()), 0);
    ASSERT_EQ(::mkfifo(folder.path("fifo").c_str(), 0600), 0);

    EXPECT_EQ(must(load("link"))->entries.at(0).origin.place(), folder.path("link") + ":1");
    EXPECT_FALSE(must(load("missing")).has_value());
    EXPECT_EQ(errorOf(load("dangling")).errnum(), ENOENT);
    EXPECT_THAT(errorOf(load("fifo")).message(), HasSubstr("not a regular file"));
    EXPECT_EQ(errorOf(load("huge")).code(), Error::Code::Limit);
}

TEST(Settings, PathsOfLayersAndMounts)
{
    EXPECT_EQ(settingsPath(Layer::Global, "/c", "/a/app"), "/c/paddock.toml");
    EXPECT_EQ(settingsPath(Layer::Repository, "/c", "/a/app"), "/a/app/paddock.toml");
    EXPECT_THAT(settingsPath(Layer::Project, "/c", "/a/app"),
                testing::MatchesRegex("/c/projects/app-[0-9a-f]{16}.toml"));
    EXPECT_NE(settingsPath(Layer::Project, "/c", "/a/app"), settingsPath(Layer::Project, "/c", "/b/app"));

    const auto expanded = [](const char* path) {
        return expandPath(must(normalPath(path)), "/home/u", "/a/app");
    };
    EXPECT_EQ(expanded("~/data//x/"), "/home/u/data/x");
    EXPECT_EQ(expanded("./data"), "/a/app/data");
    EXPECT_EQ(expanded("../../../data"), "/data");
    EXPECT_EQ(expanded("/data/."), "/data");
}

} // namespace
} // namespace paddock::policy
