#include "tests/files/export/holding_back_test.h"
#include "tests/files/export/random_work.h"

#include <algorithm>
#include <set>

namespace paddock::test {
namespace {

using Marks = std::set<std::string>;

Marks minus(Marks marks, const Marks& others)
{
    std::erase_if(marks, [&](const std::string& mark) { return others.contains(mark); });
    return marks;
}

Marks writtenBy(char who, Marks marks)
{
    std::erase_if(marks, [&](const std::string& mark) { return mark[0] != who; });
    return marks;
}

/// A user and an agent work at random, with Paddock's operations in between. A plain copy of the project
/// does what the agent does, and the sandbox has to agree with it. Every line that either writes is a
/// mark of its own, so that a lost one shows wherever it should have ended up.
class Differential : public ReviewCliTest, public testing::WithParamInterface<int> {
protected:
    static constexpr const char* listFiles =
        R"(find . -mindepth 1 \( -name .git -o -path ./.trees \) -prune -o -printf '%y %m %p %l\n' | sort
           find . \( -name .git -o -path ./.trees \) -prune -o -type f -print0 | sort -z | xargs -0r md5sum;)";
    static constexpr const char* listGit =
        R"(git for-each-ref refs/heads refs/tags; git stash list --format=%H; git rev-parse HEAD
           git branch --show-current; git ls-files --stage; git --no-optional-locks status --porcelain
           for tree in .trees/*/; do [ ! -d $tree ] || (cd $tree; git rev-parse HEAD; git diff HEAD); done;)";

    void SetUp() override
    {
        for (const char* name : {"GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"})
            environment[name] = RandomWork::date;
        host(RandomWork::firstFiles);
        commitAll();
        user(work.ofUser(6, false));
        begin("true");
        host("cp -a . ~/plain");
        seen = marksIn(host(RandomWork::marksInFiles));
    }

    void TearDown() override
    {
        if (HasFailure())
            std::cerr << "What was done:\n" << story;
    }

    static Marks marksIn(const std::string& output)
    {
        const auto lines = text::split(output, '\n');
        return {lines.begin(), lines.end()};
    }
    std::string inBox(const std::string& script) const
    {
        return succeed({"exec", box, "--", "bash", "-c", script});
    }
    std::string inPlain(const std::string& script) const { return outside("cd ~/plain; " + script).out; }
    std::string projectState() const { return outside(std::string(listFiles) + listGit).out; }
    void user(const std::string& script)
    {
        story += "user: " + script + '\n';
        outside(script);
    }
    Outcome run(Words arguments)
    {
        arguments.insert(arguments.begin() + 1, box);
        auto outcome = paddock(arguments);
        story += "paddock " + text::showCommand(arguments) + ": " + std::to_string(outcome.status) + '\n' +
                 outcome.out + outcome.err;
        return outcome;
    }
    void mustRun(const Words& arguments) { ASSERT_EQ(run(arguments).status, 0); }

    void expectPlainCopy() const
    {
        const auto list = std::string(listFiles) + listGit;
        ASSERT_EQ(inBox(list), inPlain(list));
    }
    /// After an operation that a plain copy has no counterpart of, and that has been checked otherwise.
    void copyAgain() const
    {
        host("rm -rf ~/plain; mkdir ~/plain; paddock exec " + box + " -- tar c . | tar xp -C ~/plain\n" +
             R"(top=$PWD; cd ~/plain; for link in .git/worktrees/*/gitdir .trees/*/.git; do
                    [ ! -f $link ] || sed -i "s|$top|$PWD|" $link; done)");
    }
    Marks uncommitted() const
    {
        return minus(minus(writtenBy('u', marksIn(host(RandomWork::marksInFiles))), broughtBack),
                     marksIn(host(RandomWork::marksInHead)));
    }
    Words changedPaths(bool onlySelected) const
    {
        Words paths;
        for (const Json& change : json({"diff", box, "--json"}))
            if (onlySelected ? change["selected"] == true : change["ignored"] == false)
                paths.push_back(change["path"]);
        return paths;
    }
    /// What the agent wrote into these files, and that has not left the sandbox before.
    Marks newIn(const Words& paths) const
    {
        if (paths.empty())
            return {};
        return minus(writtenBy('a', marksIn(inPlain("cat -- " + text::showCommand(paths)))), delivered);
    }

    void agentWorks()
    {
        const auto script = work.ofAgent(1 + work.below(4));
        story += "agent: " + script + '\n';
        const auto before = projectState();
        ASSERT_EQ(inBox(script), inPlain(script));
        ASSERT_EQ(projectState(), before);
    }

    void userWorks() { user(work.ofUser(1 + work.below(3), true)); }

    void exportSome()
    {
        auto paths = changedPaths(true);
        Words arguments{"export"};
        if (paths.size() > 1 && work.below(3) == 0) {
            paths.resize(paths.size() / 2);
            arguments.insert(arguments.end(), paths.begin(), paths.end());
        }
        Export past{host(listFiles), {}, newIn(paths)};
        const auto usersOwn = uncommitted();
        const auto earlier = marksIn(host(RandomWork::marksInFiles));
        const auto refs = host("git for-each-ref; git ls-files --stage");
        auto outcome = run(arguments);
        const bool conflicts = outcome.status == 3;
        if (conflicts) {
            ASSERT_EQ(host(listFiles), past.before);
            arguments.insert(arguments.end(), {"--mine", "."});
            outcome = run(arguments);
        }
        ASSERT_EQ(outcome.status, 0);
        const auto inProject = marksIn(host(RandomWork::marksInFiles));
        ASSERT_THAT(minus(usersOwn, inProject), IsEmpty());
        ASSERT_EQ(host("git for-each-ref; git ls-files --stage"), refs);
        if (!conflicts) {
            ASSERT_THAT(minus(past.marks, inProject), IsEmpty());
            for (const auto& path : exportedIn(outcome.out)) {
                const auto show = "cat -- " + text::showCommand({path});
                if (!outcome.err.contains(path + " was merged") && !inPlain(show).empty()) {
                    ASSERT_EQ(outside(show).out, inPlain(show)) << path;
                }
            }
        }
        past.after = host(listFiles);
        broughtBack.merge(minus(inProject, earlier));
        delivered.insert(past.marks.begin(), past.marks.end());
        if (!outcome.out.empty())
            exports.push_back(std::move(past));
    }

    void exportToBranch()
    {
        const auto paths = changedPaths(true);
        const auto name = "out-" + box;
        Export past{host(listFiles), host(listFiles), newIn(paths)};
        const auto before = projectState();
        Words arguments{"export", "--branch", name, "--theirs", "."};
        arguments.insert(arguments.end(), paths.begin(), paths.end());
        if (paths.empty())
            return;
        const auto outcome = run(arguments);
        if (outcome.status == 3) {
            ASSERT_EQ(projectState(), before);
            return;
        }
        ASSERT_EQ(outcome.status, 0);
        ASSERT_EQ(host(listFiles), past.before);
        if (outcome.out.empty())
            return;
        ASSERT_THAT(minus(past.marks, marksIn(outside("git grep -h '' " + name).out)), IsEmpty());
        if (work.below(3) > 0) {
            mustRun({"undo"});
            ASSERT_EQ(projectState(), before);
            return;
        }
        delivered.insert(past.marks.begin(), past.marks.end());
        exports.push_back(std::move(past));
        hasBranched = true;
    }

    void undo()
    {
        if (exports.empty())
            return;
        const auto before = host(listFiles);
        const auto usersOwn = minus(uncommitted(), seen);
        const auto status = run({"undo"}).status;
        if (status == 3 && before != exports.back().after) {
            ASSERT_EQ(host(listFiles), before);
            return;
        }
        ASSERT_EQ(status, 0);
        if (before == exports.back().after) {
            ASSERT_EQ(host(listFiles), exports.back().before);
        }
        ASSERT_THAT(minus(usersOwn, marksIn(host(RandomWork::marksInFiles))), IsEmpty());
        exports.pop_back();
    }

    void update()
    {
        const auto before = projectState();
        const auto inProject = marksIn(host(RandomWork::marksInFiles));
        const auto inFiles = minus(writtenBy('a', marksIn(inPlain(RandomWork::marksInFiles))), delivered);
        const auto anywhere = minus(writtenBy('a', marksIn(inPlain(RandomWork::marksAnywhere))), delivered);
        const bool conflicts = run({"update"}).status == 3;
        if (conflicts) {
            ASSERT_NO_FATAL_FAILURE(expectPlainCopy());
        }
        mustRun({"update", "--theirs", "."});
        copyAgain();
        const auto now = marksIn(inPlain(RandomWork::marksInFiles));
        ASSERT_THAT(minus(inFiles, now), IsEmpty());
        ASSERT_THAT(minus(anywhere, marksIn(inPlain(RandomWork::marksAnywhere))), IsEmpty());
        if (!conflicts) {
            ASSERT_THAT(minus(minus(writtenBy('u', inProject), seen), now), IsEmpty());
        }
        ASSERT_EQ(projectState(), before);
        seen.insert(inProject.begin(), inProject.end());
    }

    void discard()
    {
        if (changedPaths(false).empty())
            return;
        const auto before = projectState();
        mustRun({"discard", "."});
        ASSERT_THAT(changedPaths(false), IsEmpty());
        if (work.below(3) > 0)
            mustRun({"discard", "--undo"});
        else
            copyAgain();
        ASSERT_EQ(projectState(), before);
    }

    void snapshot()
    {
        const auto tag = "point" + std::to_string(++made);
        mustRun({"snapshot", tag});
        host("cp -a ~/plain ~/" + tag);
        snapshots.push_back(tag);
    }

    void goBackTo(const std::string& tag) const { host("rm -rf ~/plain; cp -a ~/" + tag + " ~/plain"); }

    void restore()
    {
        if (snapshots.empty())
            return snapshot();
        const auto tag = snapshots[work.below(snapshots.size())];
        mustRun({"restore", tag});
        goBackTo(tag);
    }

    /// The work goes on in the fork, and its source goes for good.
    void fork()
    {
        const auto name = "fork" + std::to_string(++made);
        Words arguments{"fork", name};
        if (!snapshots.empty() && work.below(2) == 0) {
            arguments.insert(arguments.end(), {"--from", snapshots.back()});
            goBackTo(snapshots.back());
        }
        mustRun(arguments);
        mustRun({"rm", "--force", "--purge"});
        box = name;
        snapshots.clear();
        exports.clear();
    }

    void stopOrStart()
    {
        mustRun({"stop"});
        if (work.below(2) == 0)
            mustRun({"start"});
        else if (work.below(2) == 0)
            succeed({"daemon", "stop"});
    }

    void removeAndRecover()
    {
        const auto listed = changedPaths(false);
        auto onlyHere = minus(writtenBy('a', marksIn(inPlain(RandomWork::marksAnywhere))), delivered);
        onlyHere = minus(onlyHere, marksIn(host(RandomWork::marksAnywhere)));
        if (onlyHere.empty())
            return;
        mustRun({"stop"});
        ASSERT_NE(run({"rm"}).status, 0) << testing::PrintToString(onlyHere);
        mustRun({"rm", "--force"});
        if (work.below(2) == 0)
            succeed({"daemon", "stop"});
        mustRun({"recover"});
        ASSERT_EQ(changedPaths(false), listed);
    }

    struct Export {
        std::string before;
        std::string after;
        Marks marks;
    };

    RandomWork work{static_cast<unsigned>(GetParam())};
    std::string box = "box";
    std::string story;
    Marks seen;        ///< The marks that the sandbox has been given.
    Marks delivered;   ///< Those of the agent that have been exported.
    Marks broughtBack; ///< Those that the user had dropped, and that came back as the agent's work.
    std::vector<Export> exports;
    Words snapshots;
    int made = 0;
    bool hasBranched = false;
};

TEST_P(Differential, NoContentIsLostAndTheSandboxAgreesWithAPlainCopy)
{
    const std::vector<std::pair<std::size_t, std::function<void()>>> steps{
        {9, [&] { agentWorks(); }}, {6, [&] { userWorks(); }},   {4, [&] { exportSome(); }},
        {4, [&] { update(); }},     {2, [&] { undo(); }},        {1, [&] { exportToBranch(); }},
        {1, [&] { discard(); }},    {1, [&] { snapshot(); }},    {1, [&] { restore(); }},
        {1, [&] { fork(); }},       {1, [&] { stopOrStart(); }}, {2, [&] { removeAndRecover(); }}};
    // Shuffled, not drawn, so that every seed meets every operation.
    std::vector<const std::function<void()>*> order;
    for (const auto& [times, step] : steps)
        order.insert(order.end(), times, &step);
    for (auto left = order.size(); left > 1; --left)
        std::swap(order[left - 1], order[work.below(left)]);

    ASSERT_NO_FATAL_FAILURE(expectPlainCopy());
    for (const auto* step : order) {
        ASSERT_NO_FATAL_FAILURE((*step)());
        ASSERT_NO_FATAL_FAILURE(expectPlainCopy());
    }

    // Once each side has taken everything from the other, their files are the same.
    ASSERT_NO_FATAL_FAILURE(update());
    if (Words arguments = changedPaths(false); !arguments.empty()) {
        arguments.insert(arguments.begin(), {"export", "--theirs", "."});
        mustRun(arguments);
    }
    ASSERT_THAT(changedPaths(false), IsEmpty());
    if (!hasBranched) {
        ASSERT_EQ(host(listFiles), inBox(listFiles));
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Differential, testing::Range(0, testSeedCount()));

} // namespace
} // namespace paddock::test
