#include "core/supervisor/turns/command_kinds.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <fnmatch.h>
#include <span>

namespace paddock::turns {
namespace {

bool isOneOf(const std::string& word, std::string_view patterns)
{
    return std::ranges::any_of(text::split(patterns, ' '), [&](const std::string& pattern) {
        return ::fnmatch(pattern.c_str(), word.c_str(), 0) == 0;
    });
}

bool hasWord(std::span<const std::string> words, std::string_view patterns)
{
    return std::ranges::any_of(words, [&](const std::string& word) { return isOneOf(word, patterns); });
}

/// The program's name, and the first arguments that are no options.
Argv leadingWords(const Argv& argv)
{
    constexpr std::size_t most = 4;
    Argv words;
    for (std::size_t at = 0; at < argv.size() && words.size() < most; ++at) {
        if (at > 0 && isOneOf(argv[at], "-c -C --prefix --dir --filter --package --workspace -w"))
            ++at;
        else if (at == 0 || !argv[at].starts_with('-'))
            words.push_back(sys::baseName(argv[at]));
    }
    words.resize(most);
    return words;
}

constexpr std::string_view shells = "sh bash dash zsh ksh fish -sh -bash -zsh";

} // namespace

bool isWrapper(const Argv& argv)
{
    const Argv words = leadingWords(argv);
    if (isOneOf(words[0], shells))
        return words[1].empty() || std::ranges::any_of(argv, [](const std::string& word) {
                   return word.starts_with('-') && !word.starts_with("--") && word.contains('c');
               });
    // Codex runs each command through a copy of itself.
    return (!argv.empty() && argv[0] == "/proc/self/exe") ||
           isOneOf(words[0], "env timeout nice nohup setsid stdbuf time xargs");
}

bool isLookingAround(const Argv& argv)
{
    const Argv words = leadingWords(argv);
    if (words[0] == "git")
        return words[1].empty() ||
               isOneOf(words[1],
                       "status diff diff-* log show show-ref rev-parse rev-list ls-files ls-tree "
                       "cat-file check-ignore blame grep describe symbolic-ref for-each-ref merge-base") ||
               (isOneOf(words[1], "branch remote config stash worktree") &&
                (hasWord(argv, "--get* --list --show-current -v list get-url") ||
                 (words[2].empty() && words[1] != "stash")));
    if (words[0] == "sed")
        return !hasWord(argv, "-i* -[!-]i* --in-place*");
    if (words[0] == "find")
        return !hasWord(argv, "-delete -exec* -ok*");
    return isOneOf(words[0],
                   "paddock-ask ls cat head tail nl wc grep egrep ugrep rg fd bfs tree file stat du df sort "
                   "uniq cut tr "
                   "awk jq diff cmp echo printf pwd which basename dirname readlink realpath date id whoami "
                   "uname hostname locale tput stty sleep true false test [[] ps pgrep printenv getconf "
                   "mktemp dircolors lesspipe") ||
           (argv.size() == 2 && isOneOf(argv[1], "--version --help"));
}

bool runsTests(const Argv& argv)
{
    const Argv words = leadingWords(argv);
    constexpr std::string_view runners =
        "pytest py.test unittest tox nox jest jest.js vitest vitest.mjs mocha _mocha ava "
        "karma rspec phpunit ctest bats prove";
    constexpr std::string_view scripts =
        "test test.* test_* test-* tests.* run?tests* runtests* *_test *_test.* *.test.*";
    if (isOneOf(words[0], runners) || (words[0] != "test" && isOneOf(words[0], scripts)))
        return true;
    if (isOneOf(words[0], shells) || isOneOf(words[0], "python* node ruby perl php"))
        return isOneOf(words[1], runners) || isOneOf(words[1], scripts) || hasWord(argv, "--test") ||
               (words[1] == "manage.py" && words[2] == "test");
    if (!isOneOf(words[0],
                 "npm npx pnpm yarn bun bunx deno uv uvx poetry pdm hatch bundle rake cargo go make just "
                 "ninja meson bazel mvn mvnw gradle gradlew dotnet swift mix zig playwright composer"))
        return false;
    if (isOneOf(words[1], "install i add remove uninstall get"))
        return false;
    const auto rest = std::span(words).subspan(1);
    return hasWord(rest, runners) || hasWord(rest, "test tests test:* nextest") ||
           (isOneOf(words[0], "make mvn mvnw gradle gradlew") && hasWord(rest, "check verify"));
}

} // namespace paddock::turns
