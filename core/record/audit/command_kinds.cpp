#include "core/record/audit/command_kinds.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <fnmatch.h>
#include <optional>
#include <span>

namespace paddock::audit {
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

std::optional<std::string> shellScriptOf(const Argv& argv)
{
    bool hasScript = false;
    for (std::size_t at = 1; isShell(argv) && at < argv.size(); ++at) {
        if (argv[at].starts_with('-'))
            hasScript = hasScript || (!argv[at].starts_with("--") && argv[at].contains('c'));
        else if (!argv[at - 1].ends_with('o'))
            return hasScript ? std::optional(argv[at]) : std::nullopt;
    }
    return std::nullopt;
}

/// leadingWords() from the package manager on, which may be a script for node.
Argv managersWords(const Argv& argv)
{
    Argv words = leadingWords(argv);
    if (isOneOf(words[0], "node nodejs corepack"))
        words.erase(words.begin());
    words[0] = words[0].substr(0, words[0].find_first_of("-."));
    return words;
}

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

bool isShell(const Argv& argv)
{
    return !argv.empty() && isOneOf(sys::baseName(argv[0]), shells);
}

std::string packageManagerOf(const Argv& argv)
{
    const auto name = managersWords(argv)[0];
    return isOneOf(name, "npm pnpm yarn uv cargo go") ? name : "";
}

bool changesPackages(const Argv& argv)
{
    const Argv words = managersWords(argv);
    return !packageManagerOf(argv).empty() &&
           ((words[0] == "yarn" && words[1].empty()) ||
            isOneOf(
                words[1],
                "install i in ci clean-install it install-test add remove rm uninstall un update up upgrade "
                "dedupe prune rebuild shrinkwrap audit sync lock generate-lockfile get mod"));
}

bool isBuildTool(const Argv& argv)
{
    return !packageManagerOf(argv).empty() || isOneOf(leadingWords(argv)[0], "make ninja cmake");
}

bool writesNoFile(const Argv& argv)
{
    return isOneOf(leadingWords(argv)[0],
                   "sleep true false paddock-ask env timeout nice setsid stdbuf xargs");
}

bool onlyPrints(const Argv& argv)
{
    return isLookingAround(argv) && !isOneOf(leadingWords(argv)[0], "sort uniq awk mktemp");
}

bool isPathOf(const std::string& word, const std::string& path)
{
    const auto plain = word.substr(word.starts_with("./") ? 2 : 0);
    return plain == path || (plain.starts_with('/') && plain.ends_with('/' + path)) ||
           path.ends_with('/' + plain);
}

bool saysItWrites(const Argv& argv, const std::string& path)
{
    if (changesPackages(argv)) {
        const auto manager = packageManagerOf(argv);
        return isOneOf(sys::baseName(path), manager == "go"      ? "go.mod go.sum"
                                            : manager == "cargo" ? "Cargo.toml Cargo.lock"
                                            : manager == "uv"
                                                ? "pyproject.toml uv.lock .venv"
                                                : "package.json package-lock.json npm-shrinkwrap.json "
                                                  "pnpm-lock.yaml yarn.lock node_modules");
    }
    if (argv.size() < 2 || isShell(argv))
        return false;
    const auto program = sys::baseName(argv[0]);
    if (isOneOf(program, "cp mv ln install"))
        return isPathOf(argv.back(), path);
    const bool inPlace = isOneOf(program, "tee touch chmod truncate patch black rustfmt") ||
                         hasWord(argv, "--write --fix --in-place*") ||
                         (isOneOf(program, "sed perl clang-format*") && hasWord(argv, "-i* -[!-]i")) ||
                         (isOneOf(program, "gofmt goimports prettier shfmt") && hasWord(argv, "-w"));
    return inPlace &&
           std::any_of(argv.begin() + 1, argv.end(), [&](const auto& word) { return isPathOf(word, path); });
}

Redirection redirectionIn(const Argv& argv, const std::string& path)
{
    // The record cuts longer ones.
    constexpr std::size_t longestWhole = 30'000;
    const auto script = shellScriptOf(argv);
    if (!script)
        return Redirection::Unknown;
    const auto name = sys::baseName(path);
    auto found = script->size() > longestWhole ? Redirection::Unknown : Redirection::None;
    for (auto at = script->find('>'); at != std::string::npos; at = script->find('>', at + 1)) {
        auto target = std::string_view(*script).substr(at + 1);
        target.remove_prefix(target.starts_with('|') ? 1 : 0);
        target = target.substr(0, target.find_first_of("\n;&|<>"));
        const auto end = target.find(name) + name.size();
        if (target.contains(name) &&
            std::string_view(" /'\">").contains(end > name.size() ? target[end - name.size() - 1] : '>') &&
            (end == target.size() || std::string_view(" '\")").contains(target[end])))
            return Redirection::Named;
        if (target.contains(name) || target.find_first_of("$`*\\") != target.npos)
            found = Redirection::Unknown;
    }
    return found;
}

std::string shortCommand(Argv argv, std::size_t longest)
{
    if (!argv.empty() && argv[0].starts_with('/'))
        argv[0] = sys::baseName(argv[0]);
    if (argv.size() > 1 && argv[1].starts_with('/') && isOneOf(argv[0], "node python*"))
        argv[1] = sys::baseName(argv[1]);
    auto script = shellScriptOf(argv);
    // Claude Code wraps each command in lines of its own.
    if (const auto eval = script ? script->find("&& eval '") : std::string::npos; eval != std::string::npos)
        if (const auto end = script->rfind('\'', script->rfind(" && pwd -P"));
            script->contains(" && pwd -P") && end > eval + 8)
            script = script->substr(eval + 9, end - eval - 9);
    const auto shown = script ? text::visible(text::trim(*script)) : text::showCommand(argv);
    while (longest < shown.size() && (shown[longest] & 0xc0) == 0x80)
        ++longest;
    return longest < shown.size() ? shown.substr(0, longest) + "…" : shown;
}

} // namespace paddock::audit
