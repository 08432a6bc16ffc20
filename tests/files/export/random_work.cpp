#include "tests/files/export/random_work.h"

#include <array>
#include <cstdlib>
#include <vector>

namespace paddock::test {
namespace {

constexpr const char* onlyMarks = " | grep -aoE '[ua]-[a-z]{12}' | sort -u;";

} // namespace

const std::string RandomWork::marksInFiles =
    std::string("grep -rh --exclude-dir=.git --exclude-dir=.trees '' .") + onlyMarks;
const std::string RandomWork::marksInHead = std::string("git grep -h '' HEAD") + onlyMarks;
const std::string RandomWork::marksAnywhere =
    std::string("{ grep -rh --exclude-dir=.git '' .; git rev-list --objects --no-object-names --all "
                "--indexed-objects $(git stash list --format=%H) | git cat-file --batch; }") +
    onlyMarks;

int testSeedCount()
{
    const char* given = std::getenv("PADDOCK_TEST_SEEDS");
    return given ? static_cast<int>(std::strtol(given, nullptr, 10)) : 3;
}

std::string RandomWork::mark(char who)
{
    std::string word{who, '-'};
    while (word.size() < 14)
        word += static_cast<char>('a' + below(26));
    return word;
}

std::string RandomWork::operation(char who, bool withAside)
{
    constexpr std::array files{"a", "b", "src/c", "src/deep/d", "e", "'src/f g'", "new/h"};
    const std::string file = files[below(files.size())];
    const std::string other = files[below(files.size())];
    const auto line = mark(who);
    const auto number = std::to_string(1 + below(30));
    const auto branch = std::string{who} + std::to_string(below(2));
    const auto room = [](const std::string& path) { return "mkdir -p \"$(dirname " + path + ")\"; "; };
    const auto append = room(file) + "echo " + line + " >> " + file;
    const auto insert = "sed -i '" + number + "i " + line + "' " + file;
    const auto tree = (who == 'a' ? ".trees/" : "~/trees/") + line.substr(2, 4);

    std::vector<std::string> choices{append,
                                     append,
                                     append,
                                     insert,
                                     insert,
                                     insert,
                                     "sed -i 's/^[1-4]0" + std::to_string(below(10)) + "$/" + line + "/' " +
                                         file,
                                     "rm " + file,
                                     room(other) + "mv -n " + file + ' ' + other,
                                     room(other) + "git mv " + file + ' ' + other,
                                     "[ -e lib ] && mv -T lib src || mv -T src lib",
                                     std::string(below(2) ? "chmod +x " : "chmod -x ") + file,
                                     "git add " + file,
                                     append + "; git add " + file + "; sed -i '$d' " + file,
                                     "git add -A; git commit -m all",
                                     "git commit -am tracked",
                                     "git checkout -- " + file,
                                     "git reset --hard",
                                     "git clean -fd",
                                     "git switch " + branch + " || git switch -c " + branch,
                                     "git switch main"};
    if (withAside)
        choices.insert(choices.end(), {"git stash", "git stash -u", "git stash pop",
                                       "git worktree add --detach " + tree + " && (cd " + tree + "; " +
                                           append + (below(2) ? "; git add -A; git commit -m aside)" : ")")});
    return choices[below(choices.size())];
}

std::string RandomWork::script(char who, std::size_t count, bool withAside)
{
    auto lines = std::string("export GIT_AUTHOR_DATE=") + date + " GIT_COMMITTER_DATE=" + date + '\n';
    while (count-- > 0)
        lines += "  { " + operation(who, withAside) + "; } &>/dev/null; echo $?\n";
    return lines;
}

std::string RandomWork::ofAgent(std::size_t count)
{
    return script('a', count, true);
}

std::string RandomWork::ofUser(std::size_t count, bool withAside)
{
    return script('u', count, withAside);
}

} // namespace paddock::test
