#include "core/base/text/bytes.h"
#include "tests/files/export/random_work.h"
#include "tests/files/export/review_cli_test.h"

#include <random>

namespace paddock::test {
namespace {

/// Random file operations, most of which collide with each other, as one Perl program. Perl makes the
/// bare system calls, and many operations cost one process. Those that fail are part of the test.
std::string randomOperations(std::mt19937& random, int count)
{
    const std::vector<std::string> names{"a", "b",          "c", "a.b", "sp ace", R"(nl\n\xff\"\\\x{01})",
                                         "-", R"(\xc3\xa9)"};
    const auto name = [&] { return names[random() % 3 ? random() % 3 : random() % names.size()]; };
    const auto path = [&] {
        std::string made = name();
        for (auto depth = random() % 3; depth > 0; --depth)
            made += '/' + name();
        return '"' + made + '"';
    };
    const std::vector<std::string> contents{
        R"("")", R"("x")", R"("a\r\nb\r\n")", R"("\0\1\2")", R"(join("\n", 1..40) . "\n")", R"("line\n")"};
    std::string program = R"(
        sub parents { my $p = $_[0]; mkdir $` while $p =~ m{/}g; $p }
        sub put { open(my $f, $_[0], parents($_[1])) or return; print $f $_[2] }
        sub wipe { my $p = $_[0]; if (!-l $p && opendir(my $d, $p)) { wipe("$p/$_") for grep !/^\.\.?$/, readdir $d } rmdir $p or unlink $p }
    )";
    while (count-- > 0) {
        const auto first = path();
        const auto second = path();
        const auto& content = contents[random() % contents.size()];
        const std::vector<std::string> operations{
            "put('>', " + first + ", " + content + ")",
            "put('>', " + first + ", " + content + ")",
            "put('>>', " + first + ", " + content + ")",
            "mkdir parents(" + first + ")",
            "wipe(" + first + ")",
            "wipe(" + first + "); mkdir " + first,
            "rename " + first + ", " + second + " or $! != 18 or die 'EXDEV'",
            "symlink \"" + name() + "\", parents(" + first + ")",
            "link " + first + ", " + second,
            "chmod " + std::string(random() % 2 ? "0700" : "0755") + ", " + first,
            "-f " + first + " and chmod 0640, " + first,
        };
        program += operations[random() % operations.size()] + ";\n";
    }
    return "perl <<'END'\n" + program + "END\n";
}

class Random : public ReviewCliTest, public testing::WithParamInterface<int> {
protected:
    /// A path that the review lists, as an argument.
    Words someChanges(std::mt19937& random) const
    {
        Words paths;
        for (const Json& change : json({"diff", "box", "--json"}))
            if (random() % 2)
                paths.push_back("./" + change.value("path", ""));
        return paths;
    }

    /// The project has no git, so deletions have to be named.
    std::string exportEverything() const
    {
        Words arguments{"export", "box", "."};
        for (const Json& change : json({"diff", "box", "--json"}))
            if (change["flags"].dump().contains("your-file"))
                arguments.push_back("./" + change.value("path", ""));
        return succeed(arguments);
    }
};

TEST_P(Random, AfterExportTheProjectIsWhatTheSandboxSees)
{
    std::mt19937 random(GetParam());
    host(randomOperations(random, 60));
    begin("true");
    for (int round = 0; round < 4; ++round) {
        SCOPED_TRACE(round);
        const auto before = host(listTree);
        const auto seen = agent(randomOperations(random, 25) + listTree);
        const auto all = changes();
        ASSERT_EQ(host(listTree), before);

        // Some part first, which may need a change that it lacks, and then has to write nothing.
        Words part{"export", "box"};
        std::ranges::copy(someChanges(random), std::back_inserter(part));
        const auto outcome = paddock(part);
        ASSERT_TRUE(outcome.status == 0 || (outcome.status == 3 && host(listTree) == before)) << outcome;
        const int exports = (outcome.out.empty() ? 0 : 1) + (exportEverything().empty() ? 0 : 1);
        ASSERT_EQ(host(listTree), seen);
        ASSERT_THAT(changes(), IsEmpty());

        for (int undone = 0; undone < exports; ++undone)
            succeed({"undo", "box"});
        ASSERT_EQ(host(listTree), before);
        ASSERT_EQ(changes(), all);
        exportEverything();
        ASSERT_EQ(host(listTree), seen);
    }
}

TEST_P(Random, DiscardAndUpdateMakeTheSandboxWhatTheProjectIs)
{
    std::mt19937 random(GetParam());
    host(randomOperations(random, 60));
    begin("true");
    for (int round = 0; round < 4; ++round) {
        SCOPED_TRACE(round);
        // Through the mount in some rounds, and into the bare layer in the others.
        const auto change = [&](const Words& arguments) {
            if (round % 2)
                succeed({"stop", "box"});
            succeed(arguments);
            return agent(listTree);
        };
        const auto seen = agent(randomOperations(random, 25) + listTree);
        if (!changes().empty()) {
            ASSERT_EQ(change({"discard", "box", "."}), host(listTree));
            ASSERT_EQ(change({"discard", "box", "--undo"}), seen);
            ASSERT_EQ(change({"discard", "box", "."}), host(listTree));
        }
        host(randomOperations(random, 25));
        ASSERT_EQ(change({"update", "box"}), host(listTree));
        ASSERT_THAT(changes(), IsEmpty());
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Random, testing::Range(0, testSeedCount()));

} // namespace
} // namespace paddock::test
