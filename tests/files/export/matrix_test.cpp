// Every way in and out of a sandbox, over repositories as people have them.

#include "tests/files/export/review_cli_test.h"

namespace paddock::test {
namespace {

struct Shape {
    std::string name;
    std::string clone = {};  ///< Options of `git clone`.
    std::string after = {};  ///< Run in the clone.
    std::string origin = {}; ///< Run in the origin before its first commit.
    std::string pull = "git pull -q --ff-only";
    bool needsNewGit = false;
    std::string gitFolder = {}; ///< For PATH, or empty for the system's git.
};

void PrintTo(const Shape& shape, std::ostream* out)
{
    *out << shape.name;
}

std::vector<Shape> shapes()
{
    const std::string sparse = "git sparse-checkout set in";
    const std::vector<Shape> all{
        {"Index2"},
        {"Index3", "", "git update-index --skip-worktree in/still"},
        {"Index4", "-c feature.manyFiles=true"},
        {"SplitIndex", "-c core.splitIndex=true"},
        {"SparseIndex", "", sparse + " --sparse-index"},
        {"Sparse", "", sparse},
        {"SparsePatterns", "", "git sparse-checkout set --no-cone '/*' '!/out'"},
        {"Shallow", "--depth 2"},
        {"ShallowAgain", "--depth 2", "", "", "git fetch -q --depth 1; git reset -q --hard origin/main"},
        {"Deepened", "--depth 2", "", "", "git pull -q --ff-only --unshallow"},
        {"Blobless", "--filter=blob:none"},
        {"Treeless", "--filter=tree:0"},
        {"BloblessAndSparse", "--filter=blob:none --sparse", sparse + " --sparse-index"},
        {"Sha256", "", "", "rm -rf .git; git init -q --object-format=sha256"},
        {"AutoCrlf", "-c core.autocrlf=true"},
        {"AutoCrlfOverLf", "", "git config core.autocrlf true"},
        {"InputOverCrlf", "-c core.autocrlf=true", "git config core.autocrlf input"},
        {"EolCrlf", "", "", "echo '* text eol=crlf' > .gitattributes"},
        {"EolCrlfOverLf", "", "sed -i 's/\\r//' a; git add a", "echo '* text eol=crlf' > .gitattributes"},
        {"CommittedCrlf", "", "echo '* text=auto' > .git/info/attributes", "sed -i 's/$/\\r/' a"},
        {"Detached", "", "git switch -q --detach", "", "git fetch -q; git switch -q --detach origin/main"},
        {"Worktree", "",
         "git clone -q --bare . ~/main; find . -mindepth 1 -delete; git -C ~/main worktree add -q $PWD main",
         "", "git pull -q --ff-only ~/origin main"},
        {.name = "Reftable", .clone = "--ref-format=reftable", .needsNewGit = true},
        {.name = "ReftableWorktree",
         .after = "git clone -q --bare --ref-format=reftable . ~/main; find . -mindepth 1 -delete;"
                  "git -C ~/main worktree add -q $PWD main",
         .pull = "git pull -q --ff-only ~/origin main",
         .needsNewGit = true},
    };
    std::vector<Shape> cases;
    for (auto shape : all) {
        if (!shape.needsNewGit)
            cases.push_back(shape);
#ifdef PADDOCK_NEW_GIT
        shape.name += "WithNewGit";
        shape.gitFolder = PADDOCK_NEW_GIT;
        cases.push_back(shape);
#endif
    }
    return cases;
}

class GitMatrix : public ReviewCliTest, public testing::WithParamInterface<Shape> {
protected:
    void SetUp() override
    {
        const auto& shape = GetParam();
        if (!shape.gitFolder.empty())
            environment["PATH"] = shape.gitFolder + ':' + environment["PATH"];
        host("git init -q ~/origin; cd ~/origin; mkdir in out; seq 30 > a; echo s > in/still; " +
             (shape.origin.empty() ? ":" : shape.origin) + R"(
             git config uploadpack.allowFilter true
             for n in 1 2 3; do echo $n | tee in/x > out/y; git add -A; git commit -qm $n; done)");
        host("git clone -q " + shape.clone + " file://$HOME/origin .; " + shape.after);
    }

    /// A command that changes one line of the file `a`, whatever it ends in.
    static std::string change(int line, const std::string& to)
    {
        return "sed -i '" + std::to_string(line) + "s/[0-9a-z]*/" + to + "/' a; ";
    }
    /// Paddock gets no chance to fetch what a partial clone lacks.
    std::string offline(const std::string& script) const
    {
        return host("mv ~/origin ~/away; trap 'mv ~/away ~/origin' EXIT; " + script);
    }
    std::string checkout() const
    {
        return host(std::string(listTree) + "; git ls-files -st; git rev-parse HEAD");
    }

    static constexpr const char* words = "grep -ho '[a-z]*' a | xargs";
    static constexpr const char* status = "git status --short";
};

TEST_P(GitMatrix, ExportsUpdatesAndStartsFromACommit)
{
    const std::string survey = std::string(status) + "; git log --format=%H; git ls-files -t";
    EXPECT_EQ(begin(survey), host(survey));
    agent(change(2, "agent") + "git commit -qam agent");
    const auto before = checkout();
    EXPECT_EQ(
        offline("paddock export box --branch own --commits >&2; git rev-parse own; paddock undo box >&2"),
        agent("git rev-parse HEAD"));
    EXPECT_EQ(offline("paddock export box --branch fix >&2; git diff --numstat HEAD fix; git rev-parse fix^;"
                      "paddock undo box >&2"),
              "1\t1\ta\n" + host("git rev-parse HEAD"));
    EXPECT_EQ(checkout(), before);

    // The user's commits change a file inside the checkout, one outside it, and the agent's.
    agent(change(10, "staged") + "git add a; " + change(10, "10"));
    host("cd ~/origin; " + change(29, "user") +
         "for n in 4 5 6; do echo $n | tee in/x > out/y; git commit -qam $n; done");
    const bool hasCarriageReturns = host("cat a").contains('\r');
    host(GetParam().pull + (hasCarriageReturns ? "; sed -i 's/\\r*$/\\r/' a" : "; sed -i 's/\\r//' a") +
         "; git add a");
    offline("paddock update box");
    EXPECT_EQ(agent(std::string(words) +
                    "; git show :a | grep -o '[a-z]*' | xargs; git show HEAD:a | grep -o '[a-z]*' | xargs;" +
                    status + "; git log --oneline >&2; git rev-parse HEAD^2"),
              "agent user\nagent staged user\nagent user\nMM a\n" + host("git rev-parse HEAD"));
    agent("git fsck --connectivity-only");
    EXPECT_THAT(changes(), ElementsAre("modified a"));
    EXPECT_EQ(offline("paddock export box --branch next --commits >&2; git diff --numstat HEAD next; paddock "
                      "undo box >&2"),
              "1\t1\ta\n");
    EXPECT_EQ(offline("paddock export box >&2; git diff --numstat"), "1\t1\ta\n");
    EXPECT_EQ(host(listTree), agent(listTree));
    succeed({"rm", "box", "--force"});

    host("echo 7 > in/x; git commit -qam seven");
    EXPECT_EQ(begin(std::string(status) + "; git rev-parse HEAD; " + words + "; " + change(20, "back"),
                    {"--from", "HEAD^"}),
              host("git rev-parse HEAD^") + "user\n");
    EXPECT_EQ(
        host("paddock export box --branch back >&2; git diff --numstat HEAD^ back; git rev-parse back^"),
        "1\t1\ta\n" + host("git rev-parse HEAD^"));
}

INSTANTIATE_TEST_SUITE_P(, GitMatrix, testing::ValuesIn(shapes()), testing::PrintToStringParamName());

/// The project is in the middle of the shape's `after`, with a conflict in in/x; its `pull` ends that.
class GitUnderWay : public GitMatrix {};

std::vector<Shape> operations()
{
    const std::string sides =
        "git switch -qc side; echo side | tee in/x > new; git add -A; git commit -qm side;"
        "git switch -q main; echo main > in/x; git commit -qam main; ! git ";
    const std::string resolve = "echo both > in/x; git add in/x; GIT_EDITOR=true git ";
    std::vector<Shape> cases;
    for (const auto& [name, command] : std::map<std::string, std::string>{
             {"Merge", "merge"}, {"Rebase", "rebase"}, {"Pick", "cherry-pick"}}) {
        for (const auto& end : {Shape{.name = "Finished", .pull = resolve + command + " --continue"},
                                Shape{.name = "Aborted", .pull = "git " + command + " --abort"}}) {
            Shape shape{.name = name + end.name, .after = sides + command + " side", .pull = end.pull};
            cases.push_back(shape);
#ifdef PADDOCK_NEW_GIT
            shape.name += "InReftable";
            shape.clone = "--ref-format=reftable";
            shape.gitFolder = PADDOCK_NEW_GIT;
            cases.push_back(shape);
#endif
        }
    }
    return cases;
}

TEST_P(GitUnderWay, StaysTheUsersAndEndsInsideWithAnUpdate)
{
    EXPECT_EQ(begin(std::string(status) + "; " + change(2, "agent")), host(status));
    const auto before = checkout();
    EXPECT_EQ(host("paddock export box --branch fix >&2; git diff --numstat HEAD fix; paddock undo box >&2"),
              "1\t1\ta\n");
    EXPECT_EQ(checkout(), before);
    EXPECT_EQ(host("paddock export box >&2; " + std::string(words) + "; paddock undo box >&2"), "agent\n");
    EXPECT_EQ(checkout(), before);
    EXPECT_EQ(inside("git status | tail -n +2", {"--rm", "--from", "HEAD^"}).out,
              "nothing to commit, working tree clean\n");

    host(GetParam().pull);
    succeed({"update", "box"});
    EXPECT_EQ(agent(std::string(status) + "; git rev-parse HEAD; cat in/x"),
              " M a\n" + host("git rev-parse HEAD; cat in/x"));
    EXPECT_THAT(agent("git status"), Not(testing::ContainsRegex("merging|rebas|picking")));
    agent("git commit -qam agent");
    EXPECT_EQ(host("paddock export box --branch own --commits >&2; git rev-parse own^@"),
              host("git rev-parse HEAD"));
}

INSTANTIATE_TEST_SUITE_P(, GitUnderWay, testing::ValuesIn(operations()), testing::PrintToStringParamName());

} // namespace
} // namespace paddock::test
