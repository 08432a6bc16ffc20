#include "core/features/automation/test_files.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/setup/agents/regular_file.h"

#include <algorithm>
#include <array>
#include <fnmatch.h>

namespace paddock::evaluation {
namespace {

constexpr std::size_t longestProjectFile = 1 << 20;

constexpr std::array testFolders{"test",     "tests",     "__tests__", "spec",         "specs",
                                 "testdata", "__mocks__", "e2e",       "__snapshots__"};
constexpr std::array testNames{"test.*",  "tests.*",  "test[_-]*", "*[_.-]test.*", "*[_.-]tests.*",
                               "*Test.*", "*Tests.*", "*.spec.*",  "*_spec.*",     "*.bats"};
constexpr std::array testSettings{
    "conftest.py",  "pytest.ini",   "tox.ini", "jest.config.*", "vitest.config.*",    ".mocharc*",
    "karma.conf.*", "phpunit.xml*", ".rspec",  "mocha.opts",    "playwright.config.*"};

bool matchesAnyPattern(const auto& patterns, const std::string& name)
{
    return std::ranges::any_of(patterns,
                               [&](const char* pattern) { return ::fnmatch(pattern, name.c_str(), 0) == 0; });
}

bool isTestFile(const std::string& path)
{
    const auto parts = text::split(path, '/');
    return !parts.empty() && (matchesAnyPattern(testNames, parts.back()) ||
                              std::ranges::any_of(parts, [](const std::string& part) {
                                  return matchesAnyPattern(testFolders, text::lowerAscii(part));
                              }));
}

/// The programs that a shell line starts, with the scripts that it hands to an interpreter.
std::vector<std::string> programsOf(std::string line)
{
    constexpr std::array interpreters{"sh", "bash", "dash", "zsh", "python*", "node", "ruby", "perl", "php"};
    std::ranges::replace_if(
        line, [](char letter) { return std::string_view("&|()\n").contains(letter); }, ';');
    std::vector<std::string> programs;
    for (const auto& simple : text::split(line, ';')) {
        for (const auto& word : text::split(simple, ' ')) {
            if (word.starts_with('-') || word.contains('='))
                continue;
            programs.push_back(word.starts_with("./") ? word.substr(2) : word);
            if (!matchesAnyPattern(interpreters, std::string(sys::baseName(word))))
                break;
        }
    }
    return programs;
}

bool changesTestScript(const review::Change& change)
{
    return std::ranges::any_of(change.hunks, [](const diff::Hunk& hunk) {
        return std::ranges::any_of(hunk.lines, [](const std::string& line) {
            return !line.starts_with(' ') && (line.contains("\"test") || line.contains("\"pretest"));
        });
    });
}

bool steersTests(const review::Change& change, const std::string& path, const std::string& command,
                 const std::string& folder)
{
    const std::string name(sys::baseName(path));
    if (name == "package.json")
        return changesTestScript(change);
    return matchesAnyPattern(testSettings, name) ||
           std::ranges::any_of(programsOf(command), [&](const std::string& program) {
               const std::string file = program == "make" ? "Makefile" : program;
               return path == (folder.empty() ? file : folder + '/' + file);
           });
}

} // namespace

std::string usualTestCommand(const std::string& project)
{
    const auto has = [&](const char* name) { return sys::exists(sys::joinPath(project, name)); };
    const auto read = [&](const char* name) {
        return agents::readRegularFile(sys::joinPath(project, name), longestProjectFile).value_or("");
    };
    // The script that `npm init` writes only fails.
    if (const auto package = read("package.json");
        package.contains("\"test\"") && !package.contains("no test specified"))
        return has("pnpm-lock.yaml") ? "pnpm test" : has("yarn.lock") ? "yarn test" : "npm test";
    if (has("Cargo.toml"))
        return "cargo test";
    if (has("go.mod"))
        return "go test ./...";
    if (has("pytest.ini") || has("conftest.py") || read("pyproject.toml").contains("pytest") ||
        (has("pyproject.toml") && has("tests")))
        return has("uv.lock") ? "uv run pytest" : "pytest";
    if (has("gradlew"))
        return "./gradlew test";
    if (has("pom.xml"))
        return "mvn test";
    const auto makefile = '\n' + read("Makefile");
    return makefile.contains("\ntest:") ? "make test" : makefile.contains("\ncheck:") ? "make check" : "";
}

TestChange testChangeOf(const review::Change& change, const std::string& command, const std::string& folder)
{
    const std::string& before = change.oldPath.empty() ? change.path : change.oldPath;
    if (steersTests(change, change.path, command, folder) || steersTests(change, before, command, folder) ||
        (change.status != review::Status::Added && isTestFile(before)))
        return TestChange::Edited;
    return isTestFile(change.path) ? TestChange::Added : TestChange::None;
}

} // namespace paddock::evaluation
