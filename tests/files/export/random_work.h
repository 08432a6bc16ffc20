#pragma once

#include <random>
#include <string>

namespace paddock::test {

/// How many seeds the random tests run: PADDOCK_TEST_SEEDS, or a few.
int testSeedCount();

/// Shell scripts of file and git operations, which do the same in any two copies of a project. Those that
/// fail are part of the test. Each line written is a mark that occurs nowhere else, and starts with "u-" for
/// the user or "a-" for the agent.
class RandomWork {
public:
    static constexpr const char* date = "2020-01-01T00:00:00Z";
    static constexpr const char* firstFiles =
        "mkdir -p src/deep; seq 100 130 > a; seq 200 230 > b; seq 300 330 > src/c; seq 400 430 > src/deep/d;"
        "echo /.trees/ > .gitignore";

    /// These print marks, one a line. "Anywhere" includes worktrees, refs, stashes and indexes.
    static const std::string marksInFiles;
    static const std::string marksInHead;
    static const std::string marksAnywhere;

    explicit RandomWork(unsigned seed) : m_random(seed) {}

    std::size_t below(std::size_t limit) { return m_random() % limit; }
    /// It prints the status of each operation.
    std::string ofAgent(std::size_t count);
    /// `withAside` allows stashes and worktrees, which a new sandbox need not show.
    std::string ofUser(std::size_t count, bool withAside);

private:
    std::string script(char who, std::size_t count, bool withAside);
    std::string operation(char who, bool withAside);
    std::string mark(char who);

    std::mt19937 m_random;
};

} // namespace paddock::test
