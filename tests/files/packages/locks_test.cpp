#include "core/base/sys/files.h"
#include "core/files/package_parsers/lock.h"
#include "core/files/package_parsers/parsers.h"

#include <array>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace paddock::locks {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAreArray;
using Said = std::vector<std::string>;

std::string replaced(std::string text, const std::string& from, const std::string& to)
{
    EXPECT_THAT(text, HasSubstr(from));
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

Summary summaryOf(Format format, const std::string& before, const std::string& after)
{
    const jobs::CompareLocks job{format, before, after};
    auto summary = parsers::compareLocks(job).value();
    EXPECT_TRUE(job.admits(summary));
    return summary;
}

Said saidBy(const Summary& summary)
{
    constexpr std::array kinds{"added", "removed", "raised", "lowered", "source", "hash"};
    Said said;
    for (const auto& change : summary.packages)
        said.push_back(kinds.at(static_cast<std::size_t>(change.kind)) + (' ' + change.name) + ' ' +
                       change.from + '>' + change.to + (change.alias.empty() ? "" : " as " + change.alias) +
                       (change.newSource.empty() ? "" : " from " + change.newSource));
    return said;
}

struct Tool {
    std::string folder;
    Format format;
    Said changes;
    std::string hash;              ///< What the hash of "left" follows, after that name.
    std::string source, elsewhere; ///< Where it comes from, and another place.
    std::string version, later;    ///< The format's.

    std::string read(const char* side) const
    {
        return sys::readFile(PADDOCK_LOCKS "/" + folder + '/' + side).value();
    }
};

std::ostream& operator<<(std::ostream& out, const Tool& tool)
{
    return out << tool.folder;
}

std::vector<Tool> allTools()
{
    const Said scripts{"added @acme/native >3.1.0", "added helper >0.2.0",      "added real >1.0.0 as nick",
                       "added shared >2.0.0",       "raised left 1.9.0>1.10.0", "lowered falls 2.0.0>1.0.0",
                       "removed gone 1.0.0>"};
    const Said python{"added native >3.1.0", "added helper >0.2.0", "raised left 1.9.0>1.10.0",
                      "lowered falls 2.0.0>1.0.0", "removed gone 1.0.0>"};
    Said crates = python;
    crates.emplace_back("added shared >2.0.0");
    Said modules{"added example.test/native >v1.1.0", "added example.test/helper >v0.2.0",
                 "raised example.test/left v1.9.0>v1.10.0", "lowered example.test/falls v1.2.0>v1.0.0",
                 "removed example.test/gone v1.0.0>"};
    Said sums = modules;
    modules.emplace_back("source example.test/shared v1.0.0>v1.0.0 from example.test/fork v1.0.1");
    sums.insert(sums.end(), {"added example.test/fork >v1.0.1", "removed example.test/shared v1.0.0>"});
    const std::string tarball = "packages.example.test/left/";
    const std::string other = "elsewhere.test/left/";
    const std::string pinned = "{integrity: sha512-l4CzNh";
    const std::string fetched = "{tarball: https://elsewhere.test/a.tgz, integrity: sha512-l4CzNh";
    return {{"npm-1", Format::Npm, scripts, "sha512-", tarball, other, "Version\": 1", "Version\": 4"},
            {"npm-2", Format::Npm, scripts, "sha512-", tarball, other, "Version\": 2", "Version\": 4"},
            {"npm-3", Format::Npm, scripts, "sha512-", tarball, other, "Version\": 3", "Version\": 4"},
            {"pnpm-5", Format::Pnpm, scripts, "sha512-", pinned, fetched, "Version: 5.4", "Version: 4.0"},
            {"pnpm-6", Format::Pnpm, scripts, "sha512-", pinned, fetched, "'6.0'", "'10.0'"},
            {"pnpm-9", Format::Pnpm, scripts, "sha512-", pinned, fetched, "'9.0'", "'90.0'"},
            {"yarn-1", Format::Yarn, scripts, "sha512-", tarball, other, "lockfile v1", "lockfile v2"},
            {"berry", Format::Yarn, scripts, "10c0/", "n: \"left@npm:1.10.0",
             "n: \"left@https://elsewhere.test/a.tgz", "version: 10\n", "version: 11\n"},
            {"uv", Format::Uv, python, "sha256:", "packages.example.test/files/left",
             "elsewhere.test/files/left", "version = 1\n", "version = 2\n"},
            {"cargo", Format::Cargo, crates, "checksum = \"", "1.10.0\"\nsource = \"registry+",
             "1.10.0\"\nsource = \"git+https://elsewhere.test/#", "version = 4\n", "version = 5\n"},
            {"go-mod", Format::GoMod, modules, "", "go 1.21\n",
             "go 1.21\nreplace example.test/left => ../elsewhere.test\n"},
            {"go-sum", Format::GoSum, sums, "h1:"}};
}

class LockFiles : public testing::TestWithParam<Tool> {
protected:
    Summary compared(const std::string& older, const std::string& newer) const
    {
        return summaryOf(tool.format, older, newer);
    }

    const Tool tool = GetParam();
    const std::string before = tool.read("before");
    const std::string after = tool.read("after");
};

TEST_P(LockFiles, SayWhatWasAddedRemovedRaisedAndLowered)
{
    const Summary summary = compared(before, after);
    EXPECT_EQ(summary.problem, "");
    EXPECT_THAT(saidBy(summary), UnorderedElementsAreArray(tool.changes));
    EXPECT_EQ(summary.unexplainedLines, 0U);
    for (const auto& change : summary.packages)
        EXPECT_NE(change.direct, change.name.ends_with("helper")) << change.name;
}

TEST_P(LockFiles, GiveTheSameAsWindowsSavesThem)
{
    const auto saved = [](const std::string& text) { return "\xef\xbb\xbf" + replaced(text, "\n", "\r\n"); };
    const Summary plain = compared(before, after);
    EXPECT_EQ(codec::encode(compared(saved(before), saved(after))), codec::encode(plain));
    const Summary mixed = compared(before, saved(after));
    EXPECT_EQ(saidBy(mixed), saidBy(plain));
    EXPECT_EQ(mixed.unexplainedLines, plain.unexplainedLines);
    EXPECT_TRUE(mixed.endingsChanged);
}

TEST_P(LockFiles, ANewFileAddsAllAndADeletedOneRemovesAll)
{
    const auto made = saidBy(compared("", after));
    EXPECT_THAT(made, testing::Each(testing::StartsWith("added ")));
    EXPECT_THAT(made, Contains(testing::ContainsRegex("left >v?1.10.0$")));
    EXPECT_THAT(made, testing::Not(Contains(HasSubstr("shop"))));
    const auto deleted = saidBy(compared(after, ""));
    EXPECT_THAT(deleted, testing::Each(testing::StartsWith("removed ")));
    EXPECT_EQ(deleted.size(), made.size());
}

TEST_P(LockFiles, TellAnotherHashOrSourceAtTheSameVersion)
{
    if (!tool.hash.empty()) {
        const auto entry = tool.format == Format::Pnpm ? after.find("left", after.find("\npackages:"))
                                                       : after.find("1.10.0");
        const auto named = after.find(tool.folder.starts_with("npm") ? "left-1.10.0" : "", entry);
        const Summary summary =
            compared(after, std::string(after).insert(after.find(tool.hash, named) + tool.hash.size(), "00"));
        EXPECT_THAT(saidBy(summary), ElementsAre(testing::ContainsRegex("^hash .*left v?1.10.0>v?1.10.0$")));
        EXPECT_EQ(summary.unexplainedLines, 0U);
    }
    if (!tool.source.empty()) {
        const Summary summary = compared(after, replaced(after, tool.source, tool.elsewhere));
        EXPECT_THAT(saidBy(summary),
                    ElementsAre(testing::ContainsRegex("^source .*left .* from .*elsewhere.test")));
        EXPECT_EQ(summary.unexplainedLines, 0U);
    }
}

TEST_P(LockFiles, FallBackOnConflictMarkersAndUnknownVersions)
{
    EXPECT_EQ(compared(before, "<<<<<<< HEAD\n" + after + "=======\n>>>>>>> main\n").problem,
              "it has conflict markers");
    EXPECT_THAT(compared("{[ no\n", after).problem, testing::StartsWith("before the change, "));
    if (!tool.version.empty()) {
        EXPECT_THAT(compared(before, replaced(after, tool.version, tool.later)).problem,
                    HasSubstr("does not know version"));
    }
}

// Whatever is done to any one line, the summary changes, or it says that there is more.
TEST_P(LockFiles, NoChangedLineIsHidden)
{
    for (auto end = after.find('\n'); end != std::string::npos; end = after.find('\n', end + 1)) {
        const auto start = after.rfind('\n', end - 1) + 1;
        const auto letter = after.find_last_of("abcdefghijklmnopqrstuvwxyz0123456789", end);
        if (start == end)
            continue;
        std::vector<std::string> edits{
            std::string(after).erase(start, end + 1 - start),
            std::string(after).insert(start, after.substr(start, end + 1 - start))};
        if (letter != std::string::npos && letter >= start)
            edits.push_back(std::string(after).insert(letter, "9"));
        for (const auto& edited : edits) {
            const Summary summary = compared(after, edited);
            EXPECT_TRUE(!summary.problem.empty() || !summary.packages.empty() || summary.unexplainedLines > 0)
                << after.substr(start, end - start);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Of, LockFiles, testing::ValuesIn(allTools()), [](const auto& each) {
    auto name = each.param.folder;
    std::erase(name, '-');
    return name;
});

class NpmLock : public testing::Test {
protected:
    const Tool tool = allTools()[2];
    const std::string before = tool.read("before");
    const std::string after = tool.read("after");
};

TEST_F(NpmLock, WhatRidesAlongWithARealChangeIsCounted)
{
    const auto unexplained = [&](const std::string& from, const std::string& to) {
        const Summary summary = summaryOf(Format::Npm, before, replaced(after, from, to));
        EXPECT_THAT(saidBy(summary), UnorderedElementsAreArray(tool.changes));
        return summary.unexplainedLines;
    };
    EXPECT_EQ(unexplained("\"peerDependencies\": {",
                          "\"bin\": {\"git\": \"x.js\"},\n      \"peerDependencies\": {"),
              1U);
    EXPECT_EQ(unexplained("\"shared\": \"^1.0.0\"", "\"helper\": \"*\",\n        \"shared\": \"^1.0.0\""),
              3U);
    EXPECT_GT(unexplained("\"node_modules/helper\": {", "\"odd\": {\"a\": 1}, \"node_modules/helper\": {"),
              0U);
}

TEST_F(NpmLock, AnotherPackagesTarballIsAnotherSourceEvenOnTheUsualRegistry)
{
    const auto swapped = replaced(after, "/left/-/left-1.10.0", "/evil/-/evil-1.10.0");
    EXPECT_THAT(saidBy(summaryOf(Format::Npm, before, swapped)).front(),
                testing::EndsWith("/evil/-/evil-1.10.0.tgz"));
    const auto moved = replaced(after, "packages.example.test/helper", "elsewhere.test/helper");
    EXPECT_EQ(saidBy(summaryOf(Format::Npm, before, moved)).front(),
              "added helper >0.2.0 from https://elsewhere.test");
}

TEST_F(NpmLock, AHashThatIsRemovedIsAChange)
{
    const Summary summary =
        summaryOf(Format::Npm, after, replaced(after, "integrity\": \"sha512-l4CzNh", "x\": \""));
    ASSERT_THAT(saidBy(summary), ElementsAre("hash left 1.10.0>1.10.0"));
    EXPECT_TRUE(summary.packages[0].hashDropped);
}

TEST_F(NpmLock, OnlyAnInstallScriptThatIsNewCounts)
{
    EXPECT_TRUE(summaryOf(Format::Npm, before, after).bringsInstallScript);
    EXPECT_TRUE(summaryOf(Format::Npm, replaced(after, "Script\": true", "Script\": false"), after)
                    .bringsInstallScript);
    EXPECT_FALSE(summaryOf(Format::Npm, after, replaced(after, "3.1.0", "3.2.0")).bringsInstallScript);
    EXPECT_FALSE(summaryOf(Format::Npm, after, before).bringsInstallScript);
}

TEST(LockSyntax, DeepNestingAndAliasesAreRefused)
{
    const std::string deep(100'000, '[');
    for (const Format format : {Format::Npm, Format::Pnpm, Format::Cargo})
        EXPECT_NE(summaryOf(format, "", format == Format::Cargo ? "a = " + deep : deep).problem, "");
    EXPECT_NE(summaryOf(Format::Uv, "", replaced(deep, "[", "a.") + "a = 1").problem, "");
    EXPECT_NE(summaryOf(Format::Pnpm, "", "lockfileVersion: &a '9.0'\nb: *a\n").problem, "");
    EXPECT_EQ(summaryOf(Format::Pnpm, "", "lockfileVersion: '9.0'\n").problem, "");
}

TEST(LockSyntax, ACarriageReturnDoesNotHideALineInAComment)
{
    EXPECT_THAT(summaryOf(Format::Yarn, "", "# a\ra@1:\r  version \"1\"\r").problem,
                HasSubstr("carriage return"));
    EXPECT_THAT(parsers::readInstallSteps({".npmrc", "# a\rgit=./x"}).steps, Contains("git=./x"));
}

TEST(LockSyntax, GoBlocksComeAndGoWithTheirModules)
{
    const Summary summary =
        summaryOf(Format::GoMod, "module m\ngo 1.21\nrequire a v1.0.0\n",
                  "module m\ngo 1.22\nrequire (\n\t\"a\" v1.1.0\n\tb v0.1.0 // indirect\n)\n");
    EXPECT_THAT(saidBy(summary), ElementsAre("raised a v1.0.0>v1.1.0", "added b >v0.1.0"));
    EXPECT_EQ(summary.unexplainedLines, 2U);
}

TEST(LockVersions, AreOrderedAsTheirEcosystemsDo)
{
    for (const Said& rising :
         {Said{"1.0.0-0", "1.0.0-alpha", "1.0.0-alpha.2", "1.0.0-alpha.10", "1.0.0-rc.1", "1.0.0", "1.9.0",
               "1.10.0"},
          Said{"1.0.dev1", "1.0a1", "1.0b2", "1.0rc1", "1.0", "1.0.post1", "1.0.1", "2024.1", "1!0.1"},
          Said{"v0.0.0-20200101000000-ff", "v0.0.0-20210101000000-aa", "v0.1.0", "v2.0.0+incompatible"}})
        for (std::size_t at = 1; at < rising.size(); ++at)
            EXPECT_LT(compareVersions(rising[at - 1], rising[at]), 0) << rising[at];
}

} // namespace
} // namespace paddock::locks
