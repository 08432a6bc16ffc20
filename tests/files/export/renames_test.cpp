#include "tests/files/export/review_cli_test.h"

namespace paddock::test {
namespace {

using Renames = ReviewCliTest;

// `mv` would hide a fault, as it copies when rename() fails.
TEST_F(Renames, AFolderOfTheBaseIsRenamedByGitAndByTheBareCall)
{
    host("mkdir -p a/deep/er b/ro c; echo 1 > a/one; echo 2 > a/deep/er/two; ln -s one a/link; echo 3 > "
         "b/ro/three;"
         "chmod 555 b/ro; chmod 750 a/deep; touch -d 2020-02-02 a/deep a/one");
    commitAll();
    const std::string look = "stat -c '%a %Y' deep one; cat link";
    const auto before = host("cd a; " + look);
    EXPECT_EQ(begin("git mv a x; echo 4 > b/new; perl -e 'rename \"b/\", \"c/y\" or die $!; rename \"c/y\", "
                    "\"c/z\" or die $!'; cd x; " +
                    look),
              before);
    EXPECT_THAT(changes(), ElementsAre("added c/z/new", "renamed b/ro/three c/z/ro/three",
                                       "renamed a/deep/er/two x/deep/er/two", "renamed a/link x/link",
                                       "renamed a/one x/one"));
    succeed({"export", "box"});
    EXPECT_EQ(host(listTree), agent(listTree));
}

TEST_F(Renames, ARenameThatMustFailStillFailsAndChangesNothing)
{
    host("mkdir a full; echo 1 > a/one; echo 2 > full/two");
    EXPECT_EQ(
        begin(
            R"(perl -e 'rename "a", "full" or print "$!\n"; rename "/usr/share", "/usr/x" or print "$!\n"')"),
        "Directory not empty\nRead-only file system\n");
    EXPECT_THAT(changes(), IsEmpty());
    EXPECT_EQ(host(listTree), agent(listTree));
}

TEST_F(Renames, AReadOnlyPathIsNotMovedFromUnderItsProtection)
{
    host("mkdir -p db/migrations free; echo 1 > db/migrations/m; echo 2 > db/locked; echo 3 > db/a; echo 4 > "
         "db/z; touch free/f");
    project.write("paddock.toml", "version = 1\n[files]\nread_only = ['db/migrations', 'db/locked']\n");
    succeed({"trust"});
    EXPECT_EQ(
        begin(R"(perl -le 'print rename($_, "$_.moved") ? "moved" : "refused" for qw(db db/migrations free)'
                       for f in db/locked db/migrations/m; do (echo x > $f) 2>/dev/null || echo read-only; done; ls db)"),
        "refused\nrefused\nmoved\nread-only\nread-only\na\nlocked\nmigrations\nz\n");
    EXPECT_THAT(changes(), ElementsAre("renamed free/f free.moved/f"));
}

} // namespace
} // namespace paddock::test
